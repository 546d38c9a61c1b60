/** @file The channels of a composite, as the panel, the legend and the cursor name them. */

import { toHex } from "../kit/colours.js";

/**
 * @param {import("./session.js").Session} session
 * @param {number} index
 */
export function channelOf(session, index) {
  return {
    name: session.stats.channels?.[index]?.name || `Channel ${index}`,
    colour: toHex(session.vector(`channel${index}.color`).slice(0, 3)),
    isVisible: session.values[`channel${index}.visible`] === true,
  };
}

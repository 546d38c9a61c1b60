/** @file Channels, as the panel, the legend and the cursor name them. */

import { toHex } from "../kit/colours.js";

/**
 * What that many channels are called where the data does not name them.
 * @param {number} count
 * @returns {string[] | undefined}
 */
export const usualNames = (count) => ({ 2: ["x", "y"], 3: [..."RGB"], 4: [..."RGBA"] })[count];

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

/** @file Which of a stream's parameters the panel shows: those that bear on what is on show. */

import { indexParams } from "../link/axes.js";
import { isStill } from "../shell/stored.js";
import { hasOwnPicture } from "../world/layers.js";

/** @import { Session } from "../link/session.js" */
/** @import { Param } from "../link/types.js" */

/** These have their controls on the picture or in the toolbar. */
const ELSEWHERE =
  /^(input\..*|time\.(paused|step|restart|now|frame)|camera\.(fit|scale)|history\.(back|step|previous|next|pin|unpin|compare|wipe))$/;
const OF_DATA = /^(data|axis|display|view|time|history|labels|boxes|marks|caption|channel\d)\./;

/**
 * Whether the picture is nothing but layers, in their own colours.
 * @param {Session} session
 */
function showsOnlyLayers(session) {
  const { layers, display } = session.stats;
  if (!layers?.length || hasOwnPicture(session)) return false;
  return display?.mode === "colour" && !display.difference;
}

/** @param {Session} session */
const mixesChannels = ({ stats: { data, display } }) =>
  data?.channels !== 1 && display?.mode !== "scalar" && display?.mode !== "labels";

/** @param {Session} session */
const hasNoChannelToPick = ({ stats: { data, display, array } }) =>
  !array?.type.startsWith("complex") && (data?.channels === 1 || display?.mode === "composite");

/**
 * Parameters that the server lists, and when they are of no use.
 * @type {[RegExp, (session: Session) => boolean][]}
 */
const UNUSED = [
  // These would work on the 3-D world's picture, and so seem to be about its data.
  [/^(display\.(range|auto|log|channel|colormap)|view\.(zoom|center))$/, showsOnlyLayers],
  [/^display\.colormap$/, mixesChannels],
  [/^display\.channel$/, hasNoChannelToPick],
  [/^history\.depth$/, isStill],
  [/^labels\.(outline|opacity|hidden|zero)$/, ({ values }) => values["labels.visible"] === false],
  [/^boxes\.names$/, ({ values }) => values["boxes.visible"] === false],
];

/**
 * One that has been changed stays, so that it can be changed back. The server changes an automatic
 * range by itself.
 * @param {Session} session
 * @param {Param} param
 */
function isUnused(session, { name }) {
  if (!UNUSED.some(([names, applies]) => names.test(name) && applies(session))) return false;
  const witness = name === "display.range" ? "display.auto" : name;
  return String(session.values[witness]) === String(session.params.get(witness)?.default);
}

/**
 * @param {Session} session
 * @param {boolean} hasData Until there is some, the controls that are fitted to it are held back.
 */
export function shownParams(session, hasData) {
  const layerSwitches = new Set(session.stats.layers?.map(({ prefix }) => `${prefix}visible`));
  // A TIFF's page counts through the same pictures as its axes.
  const hasAxes = indexParams(session).length > 0;
  const hasOtherControl = (/** @type {Param} */ { name, saved }) =>
    ELSEWHERE.test(name) ||
    layerSwitches.has(name) ||
    (hasAxes && !saved && /(^|\.)page$/.test(name));
  const needsData = (/** @type {Param} */ param) =>
    !param.of_program && (OF_DATA.test(param.name) || session.params.has("camera.yaw"));
  return [...session.params.values()].filter(
    (param) =>
      !hasOtherControl(param) && !isUnused(session, param) && (hasData || !needsData(param)),
  );
}

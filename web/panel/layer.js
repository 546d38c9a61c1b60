/** @file A layer of the 3-D world in the panel: its heading, and the controls that are its own. */

import { h, setText } from "../kit/dom.js";
import { findLayer, hasOwnPicture } from "../world/layers.js";
import { clipControl } from "./clip.js";
import { Levels } from "./levels.js";
import { levelControl, opacityControl } from "./volume.js";

/** @import { Session } from "../link/session.js" */
/** @import { Layer } from "../world/layers.js" */
/** @import { Row } from "./groups.js" */

const COUNT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/**
 * @param {number | undefined} count
 * @param {string} noun
 */
function counted(count = 0, noun) {
  return `${count < 1e4 ? count : COUNT.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {Layer} layer */
function contentsOf({ kind, visible, count, faces, shape }) {
  if (!visible) return kind;
  if (kind === "volume") return shape?.toReversed().join(" × ") ?? kind;
  if (kind === "points") return counted(count, "point");
  return counted(faces, kind === "mesh" ? "triangle" : "line");
}

/**
 * What stands beside a group's title while that group is a layer.
 * @param {Session} session
 * @param {string} prefix
 * @param {AbortSignal} signal
 */
export function layerHeading(session, prefix, signal) {
  const name = `${prefix}visible`;
  const contents = h("small");
  const visible = h("input", { type: "checkbox", role: "switch" });
  visible.onchange = () => session.set({ [name]: visible.checked });
  const update = () => {
    const layer = findLayer(session, prefix);
    visible.checked = session.values[name] === true;
    visible.disabled = !session.canSet(name);
    visible.ariaLabel = `Show ${layer?.name}`;
    // Nobody needs to hide the only thing that there is.
    const isAlone = session.stats.layers?.length === 1 && !hasOwnPicture(session);
    visible.hidden = !layer || (visible.checked && isAlone);
    setText(contents, layer ? contentsOf(layer) : "");
  };
  session.watch(["values", "stats", "state"], update, signal);
  return [contents, visible];
}

/**
 * Equal ends make it automatic.
 * @param {Session} session
 * @param {string} prefix
 * @param {AbortSignal} signal
 */
function rangeControl(session, prefix, signal) {
  const name = `${prefix}range`;
  const measured = () => {
    const layer = findLayer(session, prefix);
    return { range: layer?.range ?? layer?.colorbar?.range, histogram: layer?.histogram };
  };
  const between = h("button", { class: "tool automatic", title: "Find the range" }, "Auto range");
  const levels = new Levels(session, { name, label: "Range", measured, between }, signal);
  between.onclick = () =>
    session.set({ [name]: (levels.isAutomatic && measured().range) || [0, 0] });
  const update = () => {
    const hasOtherChart = ["opacity", "level"].some((other) => session.params.has(prefix + other));
    levels.element.classList.toggle("bare", hasOtherChart || !measured().histogram);
    between.ariaPressed = String(levels.isAutomatic);
  };
  session.watch(["values", "stats"], update, signal);
  return levels.element;
}

/** By the parameter's name within its layer. */
const CONTROLS = new Map([
  ["range", rangeControl],
  ["opacity", opacityControl],
  ["level", levelControl],
  ["clip", clipControl],
]);

/**
 * @param {Session} session
 * @param {Layer} layer
 * @param {string} name One of its parameters.
 * @returns {Row | undefined} Nothing where the usual control serves.
 */
export function layerRow(session, { prefix, kind }, name) {
  const key = name.slice(prefix.length).replace(/^clip_[xyz]$/, "clip");
  const build = (kind === "volume" || key === "range") && CONTROLS.get(key);
  return build ? [key, (signal) => build(session, prefix, signal)] : undefined;
}

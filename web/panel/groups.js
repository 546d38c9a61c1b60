/** @file Which controls a stream's parameters get, and in which group of the panel each stands. */

import { h } from "../kit/dom.js";
import { BACKGROUND, findLayer } from "../world/layers.js";
import { axisControl, layoutControl, planeControl, yuvInUse } from "./array.js";
import { channelControl } from "./channel.js";
import { control } from "./controls.js";
import { layerRow } from "./layer.js";
import { displayLevels } from "./levels.js";

/** @import { Session } from "../link/session.js" */
/** @import { Param } from "../link/types.js" */
/** @import { View } from "../view/view.js" */
/** @typedef {[key: string, build: (signal: AbortSignal) => Element]} Row */

/** The server's own groups, in order. A program's come before them, and the passes' after the first. */
export const TITLES = new Map([
  ["data", "Data"],
  ["channels", "Channels"],
  ["overlays", "Overlays"],
  ["camera", "Camera"],
  ["display", "Display"],
  ["view", "View"],
  ["time", "Time"],
  ["history", "History"],
]);
/** These come first in their groups, in this order. */
const LEADING = ["data.array", "data.layout", "view.plane", "display.range", "view.pass"];
const AXIS = /^axis\.[a-z](?=(_mode)?$)/;
const CHANNEL = /^channel(\d)\.(range|color|visible|auto)$/;

/** @param {string} name */
const prefixOf = (name) => name.slice(0, name.indexOf(".") + 1);

/**
 * @param {Session} session
 * @param {Param} param
 */
function groupOf(session, { name, type }) {
  if (BACKGROUND.test(name)) {
    if (session.params.has("camera.yaw") && type === "color") return "display";
  } else if (findLayer(session, prefixOf(name))) {
    return prefixOf(name).slice(0, -1);
  }
  if (name === "data.missing") return "display";
  if (/^(labels|boxes|marks|caption)\./.test(name)) return "overlays";
  if (AXIS.test(name) || /^(view\.plane$|yuv\.)/.test(name)) return "data";
  return CHANNEL.test(name) ? "channels" : (name.match(/^[^.]+(?=\.)/)?.[0] ?? "");
}

/**
 * Parameters that share a control give the same key. Any other's key is its description.
 * @param {View} view
 * @param {Param} param
 * @returns {Row}
 */
function rowOf(view, param) {
  const { session } = view;
  const { name } = param;
  const layer = findLayer(session, prefixOf(name));
  const own = layer && layerRow(session, layer, name);
  if (own) return own;
  const axis = name.match(AXIS)?.[0];
  const channel = !layer && name.match(CHANNEL)?.[1];
  if (axis) return [axis, (signal) => axisControl(view, axis, signal)];
  if (channel) return [channel, (signal) => channelControl(session, Number(channel), signal)];
  if (name === "data.layout") return [name, (signal) => layoutControl(session, signal)];
  if (name === "view.plane") return [name, (signal) => planeControl(session, param, signal)];
  if (name === "display.range") return [name, (signal) => displayLevels(session, signal)];
  // The data decides this default, so it may change while the user types.
  const key = name === "camera.target" ? name : JSON.stringify(param);
  return [key, (signal) => control(session, param, signal)];
}

/** @param {View} view */
const fitButton = ({ fit }) =>
  h("button", { class: "button", onclick: () => fit.apply() }, "Fit to this window");

/** @param {Param} param */
const rankOf = ({ name }) =>
  LEADING.includes(name) ? LEADING.indexOf(name) : LEADING.length + Number(name === "data.missing");

/**
 * @param {View} view
 * @param {Param[]} shown
 * @returns {Map<string, Row[]>} By group, in the panel's order.
 */
export function groupedRows(view, shown) {
  const { session } = view;
  const sorted = shown.toSorted((a, b) => rankOf(a) - rankOf(b));
  const order = [...TITLES.keys()];
  const place = (/** @type {[string, Param[]]} */ [group, params]) => {
    if (TITLES.has(group)) return order.indexOf(group);
    return params.some(({ of_program }) => of_program) ? -1 : 0.5;
  };
  // A hidden layer may have no parameter listed but the switch in its heading.
  /** @type {Map<string, Param[]>} */
  const byGroup = new Map([
    ...(session.stats.layers ?? []).map(
      ({ prefix }) => /** @type {[string, Param[]]} */ ([prefix.slice(0, -1), []]),
    ),
    ...Map.groupBy(sorted, (param) => groupOf(session, param)),
  ]);
  const groups = [...byGroup].sort((a, b) => place(a) - place(b));
  return new Map(
    groups.map(([group, params]) => {
      const rows = new Map(params.map((param) => rowOf(view, param)));
      if (group === "view" && view.fit.isNeeded) rows.set("fit", () => fitButton(view));
      if (group === "data" && session.params.has("yuv.matrix")) {
        rows.set("yuv", (signal) => yuvInUse(session, signal));
      }
      return [group, [...rows]];
    }),
  );
}

/** @file The controls of an array: how its shape is read, and a slider for each axis. */

import { h, refiller, setText } from "../kit/dom.js";
import { changeButton, iconButton } from "../kit/icons.js";
import { axisLength, axisName, lastIndex, letterOf, stackParams } from "../link/axes.js";
import { control } from "./controls.js";
import { numberField, textField } from "./fields.js";
import { slider } from "./slider.js";

/** @import { Session } from "../link/session.js" */
/** @import { View } from "../view/view.js" */

const ORIGINS = {
  guess: "a guess",
  file: "from the file",
  program: "from the program",
  user: "as typed",
};
const LETTERS_HELP =
  "Type a letter for each axis: H rows, W columns, C channels, Z depth, T time, N batch.";

/**
 * What stands beside the title of the data's group while that is closed.
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export function arrayHeading(session, signal) {
  const element = h("small", { class: "shape" });
  const update = () => {
    const { array } = session.stats;
    setText(element, array ? `${array.shape.join(" × ")}, ${array.type}` : "");
  };
  session.watch(["stats"], update, signal);
  return element;
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export function layoutControl(session, signal) {
  const set = (/** @type {string} */ text) => session.set({ "data.layout": text.toUpperCase() });
  const field = textField({ class: "number", "aria-label": "Layout", title: LETTERS_HELP }, set);
  const reset = iconButton("reset", "Reset Layout", { onclick: () => set("") });
  const [origin, reading] = [h("small"), h("p", { class: "hint" })];
  const element = h(
    "fieldset",
    { class: "control layout", role: "none", "data-name": "data.layout" },
    h("span", { class: "label", title: "data.layout" }, "Layout ", origin),
    h("div", { class: "inputs" }, reset, field.element),
    reading,
    h("p", { class: "hint help" }, LETTERS_HELP),
  );
  const update = () => {
    const { array } = session.stats;
    element.disabled = !session.canSet("data.layout");
    reset.classList.toggle("absent", array?.layout_from !== "user" || element.disabled);
    field.show(String(session.values["data.layout"] || (array?.layout ?? "")));
    if (!array) return;
    const lengths = array.shape.map((length, i) => axisLength(array.layout[i], length));
    const unbroken = lengths.map((text) => text.replaceAll(" ", "\u00a0"));
    setText(origin, array.shape.length > 2 ? ORIGINS[array.layout_from] : "");
    setText(reading, `${unbroken.join(" × ")}, ${array.type}`);
  };
  session.watch(["values", "stats", "state"], update, signal);
  return element;
}

/**
 * @param {Session} session
 * @param {string} name The parameter.
 * @param {string} label
 */
function modeChoice(session, name, label) {
  const element = h("select", { "aria-label": label, title: name });
  element.onchange = () => session.set({ [name]: element.value });
  const list = refiller(element, (/** @type {string[]} */ options) =>
    options.map((value) => h("option", { value }, value)),
  );
  const update = () => {
    element.disabled = !session.canSet(name);
    list(session.params.get(name)?.options ?? []);
    if (element.value !== session.values[name]) element.value = String(session.values[name]);
  };
  return { element, update };
}

/**
 * It reads the axis's length afresh each time, since a series grows while it is dragged.
 * @param {View} view
 * @param {string} name The index's parameter, as in "axis.z".
 * @param {AbortSignal} signal
 */
export function axisControl({ session, player }, name, signal) {
  const label = axisName(name.slice(-1).toUpperCase());
  const seek = (/** @type {number} */ index) => player.seek(name, index);
  const range = () => ({ min: 0, max: lastIndex(session, name), isWhole: true });
  const track = slider(label, range, seek);
  const field = numberField(label, () => 1, seek);
  const mode = modeChoice(session, `${name}_mode`, `${label} mode`);
  const play = iconButton("play", `Play ${label}`, { onclick: () => player.toggle(name) });
  const [length, file] = [h("small"), h("p", { class: "hint" })];
  const index = h("div", { class: "index" }, play, track.element, field.element);
  const element = h(
    "div",
    { class: "control axis", "data-name": name },
    h("span", { class: "label", title: `${name}, counted from 0` }, `${label} `, length),
    mode.element,
    index,
    file,
  );
  const update = () => {
    const isPlaying = player.isPlaying(name);
    mode.update();
    index.hidden = mode.element.value !== "slice";
    element.classList.toggle("current", player.axis === name && stackParams(session).length > 1);
    for (const input of [play, track.element, field.element])
      input.disabled = !session.canSet(name);
    setText(length, axisLength(letterOf(session, name), range().max + 1));
    setText(file, (name === "axis.t" && session.stats.array?.file) || "");
    changeButton(play, isPlaying ? "pause" : "play", `${isPlaying ? "Pause" : "Play"} ${label}`);
    track.show(session.number(name));
    field.show(session.number(name));
  };
  player.addEventListener("change", update, { signal });
  session.watch(["values", "stats", "state"], update, signal);
  return element;
}

/**
 * Another plane has another depth, where the old index means nothing, so it starts in the middle.
 * That takes a second update: until the first is in force, the index is held to the old length.
 * @param {Session} session
 * @param {import("../link/types.js").Param} param
 * @param {AbortSignal} signal
 */
export function planeControl(session, param, signal) {
  return control(session, param, signal, async (plane) => {
    if (!(await session.set({ "view.plane": plane }))) return;
    await session.caughtUp();
    const middle = session.params.get("axis.z")?.default;
    if (middle !== undefined) session.set({ "axis.z": middle });
  });
}

/**
 * Says what "auto" has come to.
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export function yuvInUse(session, signal) {
  const element = h("p", { class: "hint yuv" });
  const update = () => {
    const { yuv } = session.stats;
    const matrix = yuv?.matrix.replace("bt", "BT.");
    setText(element, yuv ? `Read as ${matrix}, ${yuv.range} range` : "");
  };
  session.watch(["stats"], update, signal);
  return element;
}

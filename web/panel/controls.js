/** @file Makes a parameter's control from its description. */

import { fromHex, toHex } from "../kit/colours.js";
import { h } from "../kit/dom.js";
import { iconButton } from "../kit/icons.js";
import { snap, stepFor } from "../kit/numbers.js";
import { toast } from "../kit/toast.js";
import { labelOf } from "../link/params.js";
import { passLabel } from "../world/layers.js";
import { numberField, pad, textField } from "./fields.js";
import { slider } from "./slider.js";
import { textBox } from "./text-box.js";

/** @import { Session } from "../link/session.js" */
/** @import { Param, Value } from "../link/types.js" */

/**
 * @typedef {{session: Session, param: Param, label: string, set: (value: Value) => void}} Subject
 * @typedef {object} Editor
 * @property {HTMLElement[]} beside Stands in the label's row.
 * @property {HTMLElement} [below]
 * @property {() => void} update
 */

/** These are steered on the picture, so they need no pad, and their last digits mean nothing. */
const STEERED = /^(view|camera)\./;

/** @param {Param} param */
const digitsOf = ({ name }) => (STEERED.test(name) ? 5 : undefined);

/** @param {Subject} subject @returns {Editor} */
function numberEditor({ session, param, label, set }) {
  const isWhole = param.type === "int";
  // Without limits the slider covers the default's surroundings, and typing goes further.
  const initial = Number(param.default);
  const reach = Math.max(Math.abs(initial), isWhole ? 10 : 0) || 1;
  const min = Number(param.min ?? Math.min(0, 2 * initial, Number(param.max ?? Infinity) - reach));
  const max = Number(param.max ?? Math.max(initial + reach, min + reach));
  const stepAt = (/** @type {number} */ value) =>
    isWhole ? 1 : stepFor(min > 0 ? Math.min(max - min, 10 * value) : max - min);
  const field = numberField(label, stepAt, set);
  const track = slider(label, () => ({ min, max, isWhole }), set);
  const update = () => {
    field.show(session.number(param.name), digitsOf(param));
    track.show(session.number(param.name));
  };
  const isReading = param.read_only && param.min === undefined && param.max === undefined;
  return { beside: [field.element], below: isReading ? undefined : track.element, update };
}

/** @param {Subject} subject @returns {Editor} */
function vectorEditor({ session, param, label, set }) {
  const isSize = param.name === "view.size";
  // A shader's point without limits is in its pixels.
  const limits = () => {
    const { width = 1, height = 1 } = session.stats.data ?? {};
    const pair = (/** @type {Param["min"]} */ limit, /** @type {number[]} */ otherwise) =>
      otherwise.map((value, i) => (Array.isArray(limit) ? limit[i] : limit) ?? value);
    return [pair(param.min, [0, 0]), pair(param.max, [width, height])];
  };
  const fields = (isSize ? ["width", "height"] : ["x", "y"]).map((axis, i) =>
    numberField(
      `${label} ${axis}`,
      () => (isSize ? 1 : Math.min(stepFor(limits()[1][i] - limits()[0][i]), 0.01)),
      (value) => set(session.vector(param.name).with(i, value)),
    ),
  );
  const picker = STEERED.test(param.name) ? undefined : pad(limits, set);
  const update = () => {
    const point = session.vector(param.name);
    for (const [i, field] of fields.entries()) field.show(point[i], digitsOf(param));
    picker?.show(point);
  };
  return { beside: fields.map((field) => field.element), below: picker?.element, update };
}

/** @param {Subject} subject @returns {Editor} */
function positionEditor({ session, param, label, set }) {
  // The camera's reach tells which digits of a place can be seen.
  const reach = () => session.number("camera.distance") * session.number("camera.scale");
  const isTarget = param.name === "camera.target";
  const step = () => stepFor(isTarget ? reach() : 1);
  const fields = [..."xyz"].map((axis, i) =>
    numberField(`${label} ${axis}`, step, (value) =>
      set(session.vector(param.name).with(i, value)),
    ),
  );
  const update = () => {
    for (const [i, value] of session.vector(param.name).entries()) {
      fields[i].show(isTarget ? snap(value, step() / 100) : value);
    }
  };
  const below = h("div", { class: "triple" }, ...fields.map(({ element }) => element));
  return { beside: [], below, update };
}

/** @param {Subject} subject @returns {Editor} */
function colourEditor({ session, param, label, set }) {
  const enter = (/** @type {string} */ text) => {
    const given = fromHex(text);
    if (!given) return toast(`${label} needs #rrggbb or #rrggbbaa, not “${text}”.`, "error");
    set(session.vector(param.name).map((sample, i) => given[i] ?? sample));
  };
  const well = h("input", { type: "color", "aria-label": label });
  well.oninput = () => enter(well.value);
  const hex = textField(
    { class: "hex", title: "#rrggbb, or #rrggbbaa with alpha", "aria-label": `${label} in hex` },
    enter,
  );
  const update = () => {
    const colour = session.vector(param.name);
    well.value = toHex(colour.slice(0, 3));
    hex.show(colour[3] === 1 ? well.value : toHex(colour));
  };
  return { beside: [well, hex.element], update };
}

/** @param {Subject} subject @returns {Editor} */
function switchEditor({ session, param, label, set }) {
  const input = h("input", { type: "checkbox", role: "switch", "aria-label": label });
  input.onchange = () => set(input.checked);
  const update = () => {
    input.checked = session.values[param.name] === true;
  };
  return { beside: [input], update };
}

/** @param {Subject} subject @returns {Editor} */
function choiceEditor({ session, param, label, set }) {
  const options = (param.options ?? []).map((value) =>
    h("option", { value }, param.name === "view.pass" ? passLabel(session, value) : value),
  );
  const select = h("select", { "aria-label": label }, ...options);
  select.onchange = () => set(select.value);
  const update = () => {
    const value = String(session.values[param.name]);
    if (select.value !== value) select.value = value;
  };
  return { beside: [select], update };
}

/** @param {Subject} subject @returns {Editor} */
function textEditor({ session, param, label, set }) {
  const isWord = ["data.missing", "labels.hidden"].includes(param.name);
  const field = isWord
    ? textField({ class: "text", "aria-label": label, placeholder: "none" }, set)
    : textBox(label, (text) => session.set({ [param.name]: text }));
  const update = () => field.show(String(session.values[param.name]));
  return isWord
    ? { beside: [field.element], update }
    : { beside: [], below: field.element, update };
}

/** @param {Subject} subject @returns {Editor} */
function eventEditor({ label, set }) {
  const attributes = { class: "button trigger", "aria-label": `Trigger ${label}` };
  const button = h("button", { ...attributes, onclick: () => set(true) }, label);
  return { beside: [], below: button, update() {} };
}

const EDITORS = {
  float: numberEditor,
  int: numberEditor,
  vec2: vectorEditor,
  vec3: positionEditor,
  color: colourEditor,
  bool: switchEditor,
  enum: choiceEditor,
  text: textEditor,
  event: eventEditor,
};

/**
 * An editor under its label, with a button that resets its parameters.
 * @param {Session} session
 * @param {{names: string[], label: string, editor: Editor, restore?: () => unknown}} subject
 * @param {AbortSignal} signal
 */
export function labelledControl(session, { names, label, editor, restore }, signal) {
  const defaults = () =>
    Object.fromEntries(names.map((name) => [name, session.params.get(name)?.default ?? ""]));
  const onclick = () => {
    // The button is about to vanish.
    const next = element.querySelector("input, select, textarea, [role=slider]");
    if (next instanceof HTMLElement) next.focus({ preventScroll: true });
    if (restore) restore();
    else session.set(defaults());
  };
  const reset = iconButton("reset", `Reset ${label}`, { onclick });
  const element = h(
    "fieldset",
    { class: "control", role: "none", "data-name": names[0] },
    h("span", { class: "label", title: names.join(", ") }, label),
    h("div", { class: "inputs" }, reset, ...editor.beside),
    editor.below,
  );
  const hasDefault = session.params.get(names[0])?.type !== "event" && names[0] !== "view.size";
  const update = () => {
    element.disabled = !session.canSet(names[0]);
    const isChanged = Object.entries(defaults()).some(
      ([name, value]) => String(session.values[name]) !== String(value),
    );
    reset.classList.toggle("absent", !hasDefault || !isChanged || element.disabled);
    editor.update();
  };
  session.watch(["values", "stats", "state"], update, signal);
  return element;
}

/**
 * @param {Session} session
 * @param {Param} param
 * @param {AbortSignal} signal
 * @param {(value: Value) => unknown} [set] What a change does, if it is more than setting `param`.
 */
export function control(
  session,
  param,
  signal,
  set = (value) => session.set({ [param.name]: value }),
) {
  const label = labelOf(param);
  const editor = (EDITORS[param.type] ?? textEditor)({ session, param, label, set });
  const restore = () => set(session.params.get(param.name)?.default ?? param.default);
  return labelledControl(session, { names: [param.name], label, editor, restore }, signal);
}

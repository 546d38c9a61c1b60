/** @file The inputs that controls are made of. Each comes with a function that shows a value. */

import { h, newId, onArrows, onDrag } from "../kit/dom.js";
import { brief, clamp, inFull, percent, snap, stepFor } from "../kit/numbers.js";
import { toast } from "../kit/toast.js";
import { readNumber } from "../kit/typed-number.js";

/**
 * A box that grows with its text. A value from the server never overwrites what is being typed.
 * @param {Record<string, import("../kit/dom.js").Attribute>} attributes
 * @param {(text: string) => void} entered
 */
export function textField(attributes, entered) {
  const element = h("input", { autocomplete: "off", spellcheck: "false", ...attributes });
  let shown = "";
  let isEdited = false;
  const grow = () => element.style.setProperty("--length", String(element.value.length));
  const settle = () => {
    isEdited = false;
    if (element.value !== shown) {
      // Otherwise what is typed next would be added to a number that has just changed.
      const isSelected =
        element.selectionStart === 0 && element.selectionEnd === element.value.length;
      element.value = shown;
      if (isSelected && document.activeElement === element) element.select();
    }
    grow();
  };
  const commit = () => {
    if (isEdited) entered(element.value.trim());
    settle();
  };
  element.oninput = () => {
    isEdited = true;
    grow();
  };
  element.onfocus = () => element.select();
  element.onblur = commit;
  element.onkeydown = ({ key }) => {
    if (key === "Enter") commit();
    if (key === "Escape") settle();
  };
  const show = (/** @type {string} */ text) => {
    shown = text;
    if (!isEdited) settle();
  };
  return { element, show, commit };
}

/**
 * @param {string} label
 * @param {(value: number) => number} stepAt How far an arrow key moves from a value.
 * @param {(value: number) => void} changed
 */
export function numberField(label, stepAt, changed) {
  let current = 0;
  let dismiss = () => {};
  const attributes = { class: "number", role: "spinbutton", "aria-label": label };
  const { element, show, commit } = textField(attributes, (text) => {
    dismiss();
    try {
      changed(readNumber(text));
    } catch (error) {
      dismiss = toast(`${label} ${/** @type {Error} */ (error).message}`, "error");
    }
  });
  const step = (/** @type {number} */ steps) => {
    commit();
    changed(snap(current + steps * stepAt(current), stepAt(current)));
  };
  onArrows(element, step, ["Down", "Up"]);
  return {
    element,
    /**
     * @param {number} value
     * @param {number} [digits] For a value that nobody typed. Otherwise it is shown in full.
     */
    show(value, digits) {
      current = value;
      element.ariaValueNow = String(value);
      show(digits ? brief(value, digits) : inFull(value));
    },
  };
}

/**
 * A 2-D picker, with y upward as in a shader. The keyboard uses the fields beside it.
 * @param {() => number[][]} limits The least and the greatest point.
 * @param {(point: number[]) => void} changed
 */
export function pad(limits, changed) {
  const element = h("div", { class: "pad", "aria-hidden": "true" }, h("i"));
  const pick = (/** @type {number} */ x, /** @type {number} */ y) => {
    const [min, max] = limits();
    changed(
      [x, 1 - y].map((share, i) => {
        const span = max[i] - min[i];
        return snap(min[i] + clamp(share, 0, 1) * span, stepFor(span / 2));
      }),
    );
  };
  onDrag(element, () => element.getBoundingClientRect(), pick);
  const show = (/** @type {number[]} */ point) => {
    const [min, max] = limits();
    const [x, y] = point.map((value, i) => clamp((value - min[i]) / (max[i] - min[i] || 1), 0, 1));
    element.style.setProperty("--x", percent(x));
    element.style.setProperty("--y", percent(1 - y));
  };
  return { element, show };
}

/**
 * A row of choices, of which one is on.
 * @param {string} label
 * @param {Record<string, string>} choices Their labels, by value.
 * @param {(value: string) => void} changed
 */
export function segments(label, choices, changed) {
  const name = newId();
  const inputs = Object.keys(choices).map((value) =>
    h("input", { type: "radio", name, value, onchange: () => changed(value) }),
  );
  const element = h(
    "fieldset",
    { class: "segments", role: "radiogroup", "aria-label": label },
    ...inputs.map((input) => h("label", {}, input, h("span", {}, choices[input.value]))),
  );
  const show = (/** @type {string} */ value) => {
    for (const input of inputs) input.checked = input.value === value;
  };
  return { element, show, inputs };
}

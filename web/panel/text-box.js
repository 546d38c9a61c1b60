/** @file A box for sentences, such as a prompt. It wraps, and grows with its text. */

import { h } from "../kit/dom.js";

/**
 * Enter sends the text, as does leaving the box. What was typed stays until the server takes it or
 * the user presses Escape, and news from the server never overwrites it.
 * @param {string} label
 * @param {(text: string) => Promise<boolean>} entered Whether the text was taken.
 */
export function textBox(label, entered) {
  const input = h("textarea", { rows: 1, "aria-label": label, enterkeyhint: "send" });
  const hint = h("p", { class: "hint" }, "Enter sends. Shift + Enter starts a line.");
  // An unseen copy of the text gives the box its height.
  const copy = h("div", { "aria-hidden": "true" });
  const element = h("div", { class: "text-box" }, copy, input, hint);
  let shown = "";
  let isEdited = false;

  const update = () => {
    if (!isEdited && input.value !== shown) input.value = shown;
    if (copy.textContent !== `${input.value} `) copy.textContent = `${input.value} `;
    element.classList.toggle("edited", isEdited);
  };
  const send = async () => {
    const text = input.value;
    if (!isEdited || !(await entered(text)) || input.value !== text) return;
    isEdited = false;
    update();
  };
  input.oninput = () => {
    isEdited = true;
    update();
  };
  // Another window taking the focus is no reason to send half a sentence.
  input.onblur = () => document.activeElement === input || send();
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") {
      isEdited = false;
      update();
    } else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      send();
    }
  };
  const show = (/** @type {string} */ text) => {
    shown = text;
    update();
  };
  return { element, show };
}

/** @file A short message that goes away by itself, and that screen readers announce. */

import { byId, h } from "./dom.js";
import { icon } from "./icons.js";

const ICONS = /** @type {const} */ ({ done: "check", info: "info", error: "alert" });

let timer = 0;

/**
 * @param {string} text
 * @param {"done" | "info" | "error"} [kind]
 * @returns {() => void} Takes this message away, if it is still on show.
 */
export function toast(text, kind = "done") {
  const mark = icon(ICONS[kind]);
  const element = h("p", { class: kind }, mark, h("span", {}, text));
  byId("toast").replaceChildren(element);
  clearTimeout(timer);
  timer = setTimeout(() => byId("toast").replaceChildren(), kind === "error" ? 8000 : 2500);
  return () => element.remove();
}

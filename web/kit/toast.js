/** @file A short message that goes away by itself, and that screen readers announce. */

import { byId, h } from "./dom.js";
import { icon } from "./icons.js";

let timer = 0;

/**
 * @param {string} text
 * @param {"done" | "error"} [kind]
 */
export function toast(text, kind = "done") {
  const mark = icon(kind === "error" ? "alert" : "check");
  byId("toast").replaceChildren(h("p", { class: kind }, mark, h("span", {}, text)));
  clearTimeout(timer);
  timer = setTimeout(() => byId("toast").replaceChildren(), kind === "error" ? 8000 : 2500);
}

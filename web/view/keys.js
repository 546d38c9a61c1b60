/** @file Gives the keyboard to a shader that reads it, while its picture has the focus. */

import { h } from "../kit/dom.js";

/**
 * Returns the hint that says so.
 * @param {import("../link/session.js").Session} session
 * @param {HTMLElement} canvas
 */
export function forwardKeys(session, canvas) {
  /** Shadertoy's keyboard texture is indexed by the old `keyCode`. @type {Set<number>} */
  const held = new Set();
  const send = () => session.set({ "input.keys": [...held].join(",") });

  canvas.addEventListener("keydown", (event) => {
    if (!session.canSet("input.keys")) return;
    if (event.key === "Escape") return canvas.blur();
    if (event.ctrlKey || event.metaKey || /^(Tab|F\d+)$/.test(event.key)) return;
    event.preventDefault();
    if (held.has(event.keyCode)) return;
    held.add(event.keyCode);
    send();
  });
  canvas.addEventListener("keyup", (event) => held.delete(event.keyCode) && send());
  canvas.addEventListener("blur", () => {
    if (held.size === 0) return;
    held.clear();
    send();
  });

  const hint = h("p", { class: "keys glass" }, "Keys go to the shader", h("kbd", {}, "Esc"));
  session.watch(["params", "state"], () => {
    hint.hidden = !session.canSet("input.keys");
  });
  return hint;
}

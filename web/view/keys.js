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
  const values = () => ({ "input.keys": [...held].join(",") });
  const releaseAll = () => {
    if (held.size === 0) return;
    held.clear();
    session.release(values());
  };

  canvas.addEventListener("keydown", (event) => {
    if (!session.canSet("input.keys")) return;
    if (event.key === "Escape") return canvas.blur();
    if (event.ctrlKey || event.metaKey || /^(Tab|F\d+)$/.test(event.key)) return;
    event.preventDefault();
    if (held.has(event.keyCode)) return;
    held.add(event.keyCode);
    session.set(values());
  });
  canvas.addEventListener("keyup", (event) => {
    // macOS reports no key that is released while Command is down.
    if (event.key === "Meta") releaseAll();
    else if (held.delete(event.keyCode)) session.release(values());
  });
  canvas.addEventListener("blur", releaseAll);

  const hint = h("p", { class: "keys glass" }, "Keys go to the shader", h("kbd", {}, "Esc"));
  session.watch(["params", "state"], () => {
    hint.hidden = !session.canSet("input.keys");
    if (hint.hidden) releaseAll();
  });
  return hint;
}

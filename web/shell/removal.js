/** @file The button that removes a stream from the server. */

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { toast } from "../kit/toast.js";
import { removeStream } from "../link/api.js";

/**
 * The stream's last frame goes for good, so the first press only asks.
 * @param {{name: string, label?: string}} stream
 * @param {() => void} [removed]
 */
export function removeButton({ name, label = name }, removed) {
  const button = h("button", { type: "button", class: "remove" });
  let isAsking = false;
  const ask = (/** @type {boolean} */ wanted) => {
    isAsking = wanted;
    button.title = button.ariaLabel = `Remove ${label}${isAsking ? " for good" : ""}`;
    button.classList.toggle("asking", isAsking);
  };
  button.append(h("span", {}, "Remove for good?"), icon("trash"));
  button.onblur = button.onmouseleave = () => ask(false);
  button.onclick = async () => {
    ask(!isAsking);
    if (isAsking) return;
    try {
      await removeStream(name);
      toast(`Removed ${label}`);
      removed?.();
    } catch (error) {
      toast(`Cannot remove ${label}: ${/** @type {Error} */ (error).message}`, "error");
    }
  };
  ask(false);
  return button;
}

/** @file The handle between the stage and a dock under it, which resizes the dock or folds it away. */

import { byId, h, onArrows, onDrag } from "../kit/dom.js";
import { iconButton } from "../kit/icons.js";
import { clamp, percent } from "../kit/numbers.js";
import { recall, remember } from "../kit/storage.js";
import { showPanel } from "./window.js";

/** Shares of the height that the stage and the dock have between them. */
const [LEAST, USUAL, MOST] = [0.2, 0.32, 0.8];

/** Where the panel lies under the stage too, there is room for only one of the two. */
const cramped = matchMedia("(max-width: 820px) and (orientation: portrait)");

/** @param {HTMLElement} dock */
export function divider(dock) {
  const key = `${dock.id} share`;
  const name = dock.ariaLabel?.toLowerCase();
  const grip = h("div", { role: "separator", tabindex: 0, "aria-label": `Height of the ${name}` });
  const toggle = iconButton("chevron", `Hide or show the ${name}`, { "aria-controls": dock.id });
  toggle.prepend(h("span", {}, dock.ariaLabel ?? ""));
  const element = h("div", { class: "divider" }, grip, toggle);
  let share = Number(recall("localStorage", key)) || USUAL;

  const show = (/** @type {boolean} */ isOpen) => {
    dock.style.setProperty("--share", percent(share));
    grip.ariaValueNow = String(Math.round(100 * share));
    toggle.ariaExpanded = String(isOpen);
    element.classList.toggle("folded", !isOpen);
    if (isOpen && cramped.matches) showPanel(false);
  };
  const resize = (/** @type {number} */ wanted) => {
    share = clamp(wanted, LEAST, MOST);
    remember("localStorage", key, String(share));
    show(true);
  };
  const column = () => /** @type {HTMLElement} */ (dock.parentElement).getBoundingClientRect();
  // Docks further down, and half of the handle, lie under the pointer too.
  const below = () => column().bottom - dock.getBoundingClientRect().bottom + grip.offsetHeight / 2;
  onDrag(grip, column, (_, y) => resize(1 - y - below() / column().height));
  onArrows(grip, (steps) => resize(share + steps / 50), ["Down", "Up"]);
  toggle.onclick = () => show(element.classList.contains("folded"));
  byId("panel").addEventListener("show", () => cramped.matches && show(false));
  show(!cramped.matches);
  return element;
}

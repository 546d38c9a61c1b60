/** @file The controls that lie on the picture: a tile's name, zoom, and the divider of a wipe. */

import { h, onArrows, onDrag, onResize, setText } from "../kit/dom.js";
import { iconButton } from "../kit/icons.js";
import { brief, clamp, clockTime, percent, snap } from "../kit/numbers.js";

/** @import { Session } from "../link/session.js" */
/** @import { Navigator } from "./navigator.js" */

export const ZOOM_STEP = Math.SQRT2;

/**
 * Names a tile, and says in little room that its program has ended.
 * @param {Session} session
 * @param {() => void} dismissed
 */
export function caption(session, dismissed) {
  const [name, ended] = [h("span"), h("small")];
  const close = iconButton("close", "Close", { onclick: dismissed });
  session.watch(["params", "stats"], () => {
    const { ended_at } = session.stats;
    setText(name, session.label);
    close.title = close.ariaLabel = `Close ${session.label}`;
    setText(ended, ended_at ? "Ended" : "");
    ended.title = ended_at ? `The program ended at ${clockTime(1000 * ended_at)}` : "";
  });
  return h("header", { class: "caption glass" }, name, ended, close);
}

/**
 * @param {import("./view.js").View} view
 * @param {HTMLElement[]} tools Further buttons, each of which hides itself where it does not apply.
 * @param {AbortSignal} signal
 */
export function zoomBar({ session, navigator, canvas }, tools, signal) {
  const reset = h("button", { class: "tool", title: "Reset the view (0)" });
  reset.onclick = () => navigator.reset();
  const steps = h(
    "div",
    { role: "group", "aria-label": "Zoom" },
    iconButton("minus", "Zoom out", { onclick: () => navigator.zoom(1 / ZOOM_STEP) }, "-"),
    reset,
    iconButton("plus", "Zoom in", { onclick: () => navigator.zoom(ZOOM_STEP) }, "+"),
  );
  const element = h("div", { class: "zoom glass" }, ...tools, steps);
  const update = () => {
    const { hasCamera } = navigator;
    steps.hidden =
      !session.frame || session.captures || !(hasCamera || session.canSet("view.zoom"));
    if (steps.hidden) return;
    const size = hasCamera ? 1 / session.number("camera.distance") : navigator.magnification;
    setText(reset, `${brief(100 * size, 2)}%`);
    reset.ariaLabel = `${reset.textContent}, reset the view`;
    element.classList.toggle("zoomed", session.number("view.zoom") !== 1);
  };
  let aspect = 0;
  // The picture's proportions decide how large it lies in the canvas.
  const followAspect = () => {
    const { width = 0, height = 1 } = session.frame ?? {};
    if (width / height !== aspect) update();
    aspect = width / height;
  };
  session.watch(["values", "stats", "state"], update);
  session.watch(["frame"], followAspect);
  onResize(canvas, update, signal);
  return element;
}

/**
 * @param {Session} session
 * @param {Navigator} navigator
 */
export function wipe(session, navigator) {
  const element = h(
    "div",
    { class: "wipe", role: "slider", tabindex: 0, "aria-label": "Wipe" },
    h("span", { class: "glass" }, "Pinned"),
    h("span", { class: "glass" }, "Current"),
    h("i"),
  );
  const move = (/** @type {number} */ share) => {
    session.set({ "history.wipe": snap(clamp(share, 0, 1), 0.001) });
  };
  onDrag(element, () => navigator.box, move);
  onArrows(element, (steps) => move(session.number("history.wipe") + steps / 100));

  session.watch(["values", "stats", "frame"], () => {
    element.hidden = session.values["history.compare"] !== "wipe" || !session.stats.history?.pinned;
    if (element.hidden || !element.parentElement) return;
    const share = session.number("history.wipe");
    const { box } = navigator;
    const outer = element.parentElement.getBoundingClientRect();
    element.style.left = percent((box.x - outer.x + share * box.width) / outer.width);
    element.ariaValueNow = String(Math.round(100 * share));
  });
  return element;
}

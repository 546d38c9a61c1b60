/** @file Keyboard shortcuts. One table drives the keys and the help sheet. */

import { byId, h } from "../kit/dom.js";
import { ZOOM_STEP } from "../view/overlays.js";
import { openGallery } from "./gallery.js";
import { openDialog } from "./sheets.js";
import { saveFrame } from "./snapshot.js";
import { nextComparison, pin, restart, step, togglePause } from "./transport.js";
import { toggleFullScreen, togglePanel, toggleTheme } from "./window.js";

/** @import { Stage } from "./stage.js" */
/** @typedef {(view: import("../view/view.js").View, stage: Stage) => unknown} Action */

/**
 * An entry with no action is a gesture, or a key that the picture handles itself.
 * @type {Record<string, [key: string, meaning: string, action?: Action][]>}
 */
const SHORTCUTS = {
  Time: [
    ["Space", "Pause or play", ({ session }) => togglePause(session)],
    [",", "One frame back", ({ session }) => step(session, -1)],
    [".", "One frame on", ({ session }) => step(session, 1)],
    ["R", "Restart", ({ session }) => restart(session)],
    ["P", "Pin this frame", ({ session }) => pin(session)],
    ["C", "Compare: wipe, difference, off", ({ session }) => nextComparison(session)],
  ],
  Picture: [
    ["+", "Zoom in", ({ navigator }) => navigator.zoom(ZOOM_STEP)],
    ["-", "Zoom out", ({ navigator }) => navigator.zoom(1 / ZOOM_STEP)],
    ["0", "Reset the view", ({ navigator }) => navigator.reset()],
    ["1", "Actual pixels", ({ navigator }) => navigator.actualSize()],
    ["S", "Save as PNG", ({ session }) => saveFrame(session, "png")],
    ["F", "Full screen", toggleFullScreen],
  ],
  Page: [
    ["G", "All streams", (_, stage) => openGallery(stage)],
    ["[", "Previous stream", (_, stage) => stage.openNeighbour(-1)],
    ["]", "Next stream", (_, stage) => stage.openNeighbour(1)],
    ["H", "Hide or show the controls", togglePanel],
    ["I", "Quality and timings", () => byId("details").togglePopover()],
    ["T", "Light or dark", toggleTheme],
    ["?", "This sheet", openHelp],
  ],
  "On the picture": [
    ["Drag", "Orbit, steer the shader, or pan"],
    ["Shift + drag", "Pan"],
    ["Wheel", "Zoom"],
    ["Pinch", "Zoom and pan"],
    ["Double click", "Reset the view"],
    ["Arrows", "Orbit or pan"],
    ["Esc", "Take the keys back from a shader"],
  ],
};

export function openHelp() {
  const sections = Object.entries(SHORTCUTS).map(([title, entries]) => {
    const rows = entries.flatMap(([key, meaning]) => [
      h("dt", {}, meaning),
      h("dd", {}, h("kbd", {}, key)),
    ]);
    return h("section", {}, h("h3", {}, title), h("dl", {}, ...rows));
  });
  openDialog("Shortcuts", "shortcuts", () => [h("div", { tabindex: 0 }, ...sections)]);
}

/** These act again while their key is held. */
const REPEATING = [",", ".", "+", "-"];

/**
 * Whether the focused element has its own use for the key. Space presses a button only for someone
 * who went there with Tab: a click leaves the focus on it too.
 * @param {KeyboardEvent} event
 * @param {boolean} isFocusByPointer
 */
function isTaken({ target, key }, isFocusByPointer) {
  if (document.querySelector("dialog[open]")) return true;
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("input:not([type]), [type=password], option")) return true;
  if (key !== " ") return target.matches("select");
  return !isFocusByPointer && target.matches("button, summary, select, input:not([type=range])");
}

/** @param {Stage} stage */
export function listenForShortcuts(stage) {
  const entries = Object.values(SHORTCUTS).flat();
  let isFocusByPointer = false;
  addEventListener("pointerdown", () => {
    isFocusByPointer = true;
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") isFocusByPointer = false;
    // Many layouts type brackets with AltGr, which Windows reports as Control and Alt.
    const isChord = event.metaKey || event.ctrlKey || (event.altKey && /^\w$/.test(event.key));
    if (isChord && !event.getModifierState("AltGraph")) return;
    if (event.defaultPrevented || isTaken(event, isFocusByPointer) || !stage.selected) return;
    const key = { " ": "Space", "=": "+" }[event.key] ?? event.key.toUpperCase();
    const action = entries.find(([name]) => name === key)?.[2];
    if (!action) return;
    event.preventDefault();
    // Firefox presses a button when Space is released, whatever became of its going down.
    const { target } = event;
    if (key === "Space" && target instanceof HTMLElement && target.matches("button, select")) {
      target.blur();
    }
    if (!event.repeat || REPEATING.includes(key)) action(stage.selected, stage);
  });
}

/** @file Keyboard shortcuts. One table drives the keys and their list. */

import { byId, h } from "../kit/dom.js";
import { toggleOverlays } from "../overlays/layer.js";
import { ZOOM_STEP } from "../view/picture-controls.js";
import { openDialog } from "./dialogs.js";
import { openGallery } from "./gallery.js";
import { toggleLinkedTiles } from "./linked-tiles.js";
import { saveFrame } from "./snapshot.js";
import { nextComparison, pin, restart, step, togglePause, unpin } from "./transport.js";
import { toggleFullScreen, togglePanel, toggleTheme } from "./window.js";

/** @import { Stage } from "./stage.js" */
/** @import { View } from "../view/view.js" */
/** @typedef {(view: View, stage: Stage) => unknown} Action */

/**
 * Where there is no clock, its keys work an axis.
 * @param {View} view
 */
const hasOnlyAxes = ({ session, player }) =>
  !session.params.has("time.paused") && player.axis !== undefined;

/**
 * @param {View} view
 * @param {1 | -1} direction
 */
const stepFrame = (view, direction) =>
  hasOnlyAxes(view) ? view.player.step(direction) : step(view.session, direction);

/**
 * An entry with no action is a gesture, or a key that the picture handles itself.
 * @type {Record<string, [key: string, meaning: string, action?: Action][]>}
 */
const SHORTCUTS = {
  Time: [
    [
      "Space",
      "Pause or play",
      (view) => (hasOnlyAxes(view) ? view.player.toggle() : togglePause(view.session)),
    ],
    [",", "One frame back", (view) => stepFrame(view, -1)],
    [".", "One frame on", (view) => stepFrame(view, 1)],
    ["R", "Restart", ({ session }) => restart(session)],
    ["P", "Pin this frame", ({ session }) => pin(session)],
    ["U", "Remove the pin", ({ session }) => unpin(session)],
    ["C", "Compare: wipe, difference, off", ({ session }) => nextComparison(session)],
  ],
  "An array’s axes": [
    ["J", "One slice back", ({ player }) => player.step(-1)],
    ["K", "One slice on", ({ player }) => player.step(1)],
    ["L", "Play along the axis", ({ player }) => player.toggle()],
    ["A", "Next axis", ({ player }) => player.nextAxis()],
  ],
  Picture: [
    ["+", "Zoom in", ({ navigator }) => navigator.zoom(ZOOM_STEP)],
    ["-", "Zoom out", ({ navigator }) => navigator.zoom(1 / ZOOM_STEP)],
    ["0", "Reset the view", ({ navigator }) => navigator.reset()],
    ["1", "Actual pixels, or fit the 3-D world", ({ navigator }) => navigator.actualSizeOrFit()],
    ["B", "Hide or show the overlays", ({ session }) => toggleOverlays(session)],
    ["M", "Measure: rectangle, line, off", ({ measure }) => measure.next()],
    ["S", "Save as PNG", ({ session }) => saveFrame(session, "png")],
    ["V", "Record a video", () => byId("record").click()],
    ["F", "Full screen", toggleFullScreen],
  ],
  "The 3-D world": [
    ["X", "View along x", ({ navigator }) => navigator.camera.viewAlong(0, 1)],
    ["Y", "View along y", ({ navigator }) => navigator.camera.viewAlong(1, 1)],
    ["Z", "View along z", ({ navigator }) => navigator.camera.viewAlong(2, 1)],
    ["O", "Orthographic, for layers", ({ navigator }) => navigator.camera.toggleOrthographic()],
    ["W A S D", "Fly"],
    ["Q E", "Fly down or up"],
    ["Shift", "Fly faster"],
    ["Three fingers", "Fly"],
  ],
  Page: [
    ["G", "All streams", (_, stage) => openGallery(stage)],
    ["[", "Previous stream", (_, stage) => stage.openNeighbour(-1)],
    ["]", "Next stream", (_, stage) => stage.openNeighbour(1)],
    ["N", "Tiles share zoom, cursor and step", toggleLinkedTiles],
    ["H", "Hide or show the controls", togglePanel],
    ["I", "Quality and timings", () => byId("details").togglePopover()],
    ["T", "Light or dark", toggleTheme],
    ["?", "This list", openHelp],
  ],
  "On the picture": [
    ["Drag", "Orbit, steer or pan"],
    ["Shift + drag", "Pan"],
    ["Wheel", "Zoom"],
    ["Pinch", "Zoom and pan"],
    ["Double click", "Turn about it, or reset"],
    ["Arrows", "Orbit or pan"],
    ["Esc", "Take the keys back"],
    ["Shift + Esc", "The same, in a program"],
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
const REPEATING = [",", ".", "+", "-", "J", "K"];

/**
 * Whether the focused element has its own use for the key. Space presses a button only for someone
 * who went there with Tab: a click leaves the focus on it too.
 * @param {KeyboardEvent} event
 * @param {boolean} isFocusByPointer
 */
function isTaken({ target, key }, isFocusByPointer) {
  if (document.querySelector("dialog[open]")) return true;
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("input:not([type]), [type=password], textarea, option")) return true;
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

/** @file Keyboard shortcuts. One table drives the keys and their list. */

import { byId, h } from "../kit/dom.js";
import { OVERLAY_SWITCHES, toggleOverlays } from "../overlays/layer.js";
import { ZOOM_STEP } from "../view/picture-controls.js";
import { openDialog } from "./dialogs.js";
import { openGallery } from "./gallery.js";
import { toggleLinkedTiles } from "./linked-tiles.js";
import { saveFrame } from "./snapshot.js";
import { isStill } from "./stored.js";
import { nextComparison, pin, restart, step, togglePause, unpin } from "./transport.js";
import { toggleFullScreen, togglePanel, toggleTheme } from "./window.js";

/** @import { Stage } from "./stage.js" */
/** @import { View } from "../view/view.js" */
/** @typedef {(view: View, stage: Stage) => unknown} Action */
/** @typedef {(view: View) => boolean} Condition */

/**
 * Where there is no clock, its keys work an axis.
 * @param {View} view
 */
const hasOnlyAxes = ({ session, player }) =>
  !session.params.has("time.paused") && player.axis !== undefined;

/** @param {View} view */
const pauseOrPlay = (view) =>
  hasOnlyAxes(view) ? view.player.toggle() : togglePause(view.session);

/**
 * @param {View} view
 * @param {1 | -1} direction
 */
const stepFrame = (view, direction) =>
  hasOnlyAxes(view) ? view.player.step(direction) : step(view.session, direction);

/** @type {(...names: string[]) => Condition} */
const hasParam =
  (...names) =>
  ({ session }) =>
    names.some((name) => session.params.has(name));

const hasCamera = hasParam("camera.yaw");
/** @type {Condition} */
const isFlat = (view) => !hasCamera(view);
/** @type {Condition} */
const hasAxes = ({ player }) => player.axis !== undefined;
/** @type {Condition} */
const hasFrames = (view) => !isStill(view.session) || hasAxes(view);

/**
 * An entry with no action is a gesture, or a key that the picture handles itself. One with a
 * condition is listed only for streams that meet it.
 * @typedef {{key: string, does: string, action?: Action, when?: Condition}} Shortcut
 */

/** @type {Shortcut[]} */
const TIME = [
  { key: "Space", does: "Pause or play", action: pauseOrPlay, when: hasFrames },
  { key: ",", does: "One frame back", action: (view) => stepFrame(view, -1), when: hasFrames },
  { key: ".", does: "One frame on", action: (view) => stepFrame(view, 1), when: hasFrames },
  {
    key: "R",
    does: "Restart",
    action: (view) => restart(view.session),
    when: hasParam("time.restart"),
  },
  { key: "P", does: "Pin this frame", action: (view) => pin(view.session) },
  { key: "U", does: "Remove the pin", action: (view) => unpin(view.session) },
  {
    key: "C",
    does: "Compare: wipe, difference, off",
    action: (view) => nextComparison(view.session),
  },
];

/** @type {Shortcut[]} */
const AXES = [
  { key: "J", does: "One slice back", action: ({ player }) => player.step(-1) },
  { key: "K", does: "One slice on", action: ({ player }) => player.step(1) },
  { key: "L", does: "Play along the axis", action: ({ player }) => player.toggle() },
  { key: "A", does: "Next axis", action: ({ player }) => player.nextAxis() },
];

/** @type {Shortcut[]} */
const PICTURE = [
  { key: "+", does: "Zoom in", action: ({ navigator }) => navigator.zoom(ZOOM_STEP) },
  { key: "-", does: "Zoom out", action: ({ navigator }) => navigator.zoom(1 / ZOOM_STEP) },
  { key: "0", does: "Reset the view", action: ({ navigator }) => navigator.reset() },
  {
    key: "1",
    does: "Actual pixels",
    action: ({ navigator }) => navigator.actualSizeOrFit(),
    when: isFlat,
  },
  {
    key: "B",
    does: "Hide or show the overlays",
    action: (view) => toggleOverlays(view.session),
    when: hasParam(...OVERLAY_SWITCHES),
  },
  {
    key: "M",
    does: "Measure: rectangle, line, off",
    action: ({ measure }) => measure.next(),
    when: isFlat,
  },
  { key: "S", does: "Save as PNG", action: (view) => saveFrame(view.session, "png") },
  { key: "V", does: "Record a video", action: () => byId("record").click() },
  { key: "F", does: "Full screen", action: toggleFullScreen },
];

/** @type {Shortcut[]} */
const CAMERA = [
  { key: "1", does: "Fit" },
  { key: "X", does: "View along x", action: ({ navigator }) => navigator.camera.viewAlong(0, 1) },
  { key: "Y", does: "View along y", action: ({ navigator }) => navigator.camera.viewAlong(1, 1) },
  { key: "Z", does: "View along z", action: ({ navigator }) => navigator.camera.viewAlong(2, 1) },
  {
    key: "O",
    does: "Orthographic",
    action: ({ navigator }) => navigator.camera.toggleOrthographic(),
    when: hasParam("camera.orthographic"),
  },
  { key: "W A S D", does: "Fly" },
  { key: "Q E", does: "Fly down or up" },
  { key: "Shift", does: "Fly faster" },
  { key: "Three fingers", does: "Fly" },
];

/** @type {Shortcut[]} */
const PAGE = [
  { key: "G", does: "All streams", action: (_, stage) => openGallery(stage) },
  { key: "[", does: "Previous stream", action: (_, stage) => stage.openNeighbour(-1) },
  { key: "]", does: "Next stream", action: (_, stage) => stage.openNeighbour(1) },
  {
    key: "N",
    does: "Tiles share zoom, cursor and step",
    action: toggleLinkedTiles,
    when: (view) => view.element.matches(".tiled > *"),
  },
  { key: "H", does: "Hide or show the controls", action: togglePanel },
  { key: "I", does: "Quality and timings", action: () => byId("details").togglePopover() },
  { key: "T", does: "Light or dark", action: toggleTheme },
  { key: "?", does: "This list", action: openHelp },
];

/** @type {Shortcut[]} */
const GESTURES = [
  { key: "Drag", does: "Orbit", when: hasCamera },
  { key: "Drag", does: "Steer", when: ({ navigator }) => navigator.drag === "point" },
  { key: "Drag", does: "Pan", when: ({ navigator }) => navigator.drag === "pan" },
  { key: "Shift + drag", does: "Pan", when: ({ navigator }) => navigator.drag !== "pan" },
  { key: "Wheel", does: "Zoom" },
  { key: "Pinch", does: "Zoom and pan" },
  { key: "Double click", does: "Turn about that point", when: hasCamera },
  {
    key: "Double click",
    does: "Reset the view",
    when: ({ navigator }) => navigator.drag === "pan",
  },
  { key: "Arrows", does: "Orbit", when: hasCamera },
  { key: "Arrows", does: "Pan", when: isFlat },
  { key: "Esc", does: "Take the keys back", when: hasParam("input.keys", "camera.yaw") },
];

/** @type {[title: string, shortcuts: Shortcut[], when?: Condition][]} */
const SECTIONS = [
  ["Frames", TIME],
  ["Axes", AXES, hasAxes],
  ["Picture", PICTURE],
  ["Camera", CAMERA, hasCamera],
  ["Page", PAGE],
  ["On the picture", GESTURES, ({ session }) => !session.captures],
  [
    "On the picture",
    [{ key: "Shift + Esc", does: "Take the keys back" }],
    ({ session }) => session.captures,
  ],
];

/** @param {View | undefined} view */
export function openHelp(view) {
  const holds = (/** @type {Condition | undefined} */ when) => !when || (view && when(view));
  const sections = SECTIONS.filter(([, , when]) => holds(when)).map(([title, shortcuts]) => {
    const rows = shortcuts
      .filter(({ when }) => holds(when))
      .flatMap(({ key, does }) => [h("dt", {}, does), h("dd", {}, h("kbd", {}, key))]);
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
  if (target.matches("input:not([type]), [type=password], [type=search], textarea, option"))
    return true;
  if (key !== " ") return target.matches("select");
  return !isFocusByPointer && target.matches("button, summary, select, input:not([type=range])");
}

/** @param {Stage} stage */
export function listenForShortcuts(stage) {
  const entries = SECTIONS.flatMap(([, shortcuts]) => shortcuts);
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
    const action = entries.find((entry) => entry.key === key && entry.action)?.action;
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

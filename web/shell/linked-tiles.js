/** @file Has the other tiles follow the selected one: its zoom, its slice, its step and the cursor. */

import { h } from "../kit/dom.js";
import { iconButton } from "../kit/icons.js";
import { recall, remember } from "../kit/storage.js";
import { pointOf } from "../view/gestures.js";

/** @import { Session } from "../link/session.js" */
/** @import { Values } from "../link/types.js" */
/** @import { Point } from "../view/navigator.js" */
/** @import { View } from "../view/view.js" */

const SHARED =
  /^(view\.(zoom|center|plane)|camera\.(yaw|pitch|distance|pan|target|fov|orthographic))$/;
/** These are shared only between axes of the same length. */
const AXIS = /^(axis\.[nzt])(_mode)?$/;

const changes = new EventTarget();
let isLinked = recall("sessionStorage", "linked tiles") === "true";

export function toggleLinkedTiles() {
  isLinked = !isLinked;
  remember("sessionStorage", "linked tiles", String(isLinked));
  changes.dispatchEvent(new Event("change"));
}

/** @param {AbortSignal} signal */
export function linkButton(signal) {
  const label = "Share zoom, cursor and step between tiles";
  const button = iconButton(
    "link",
    label,
    { class: "tool link-tiles", onclick: toggleLinkedTiles },
    "N",
  );
  const update = () => {
    button.ariaPressed = String(isLinked);
  };
  changes.addEventListener("change", update, { signal });
  update();
  return button;
}

/**
 * @param {Session} leader
 * @param {Session} follower
 */
function shareView(leader, follower) {
  const isShared = (/** @type {string} */ name) => {
    const [, axis, isMode] = AXIS.exec(name) ?? [];
    if (!axis) return SHARED.test(name);
    // A slice may stay beside a projection. But a grid has its samples in other places.
    const hasGrid = [leader, follower].some(({ values }) => values[name] === "tile");
    return leader.params.get(axis)?.max === follower.params.get(axis)?.max && (!isMode || hasGrid);
  };
  const differing = Object.entries(leader.values).filter(
    ([name, value]) =>
      leader.params.has(name) && isShared(name) && String(value) !== String(follower.values[name]),
  );
  follower.set(Object.fromEntries(differing));
}

/**
 * @param {Session} leader
 * @returns {Values | undefined}
 */
function stepOf({ frame }) {
  const moment = frame?.annotations.moment;
  return moment && (moment.held ? { "history.step": moment.step } : { "history.back": 0 });
}

/**
 * @param {Session} leader
 * @param {Session} follower
 * @param {AbortSignal} signal
 */
function follow(leader, follower, signal) {
  let sentStep = "";
  const update = () => {
    if (!follower.canControl || follower.state !== "open") return;
    shareView(leader, follower);
    const step = stepOf(leader);
    // The follower shows its nearest frame, so its own step cannot tell whether it has been told.
    if (step && JSON.stringify(step) !== sentStep) follower.set(step);
    sentStep = JSON.stringify(step);
  };
  leader.watch(["values", "frame"], update, signal);
  follower.watch(["params"], update, signal);
}

/**
 * Marks a place in a tile, and has the tile read its values there.
 * @param {View} view
 * @param {AbortSignal} signal
 * @returns {(share: Point | undefined) => void} The place is in shares of the data's sides.
 */
function remoteCursor({ element, canvas, session, navigator }, signal) {
  const cross = h("i", { class: "linked-cursor", hidden: true });
  /** @type {Point | undefined} */
  let share;
  const place = () => {
    const { width, height } = navigator.dataSize;
    const at = share && navigator.onCanvas({ x: share.x * width, y: share.y * height });
    const outer = canvas.getBoundingClientRect();
    const inWindow = at && { x: outer.x + at.x, y: outer.y + at.y };
    const point = inWindow && navigator.isOnData(inWindow) ? inWindow : undefined;
    if (!point && cross.hidden) return;
    cross.hidden = !point;
    if (at) cross.style.translate = `${at.x}px ${at.y}px`;
    canvas.dispatchEvent(new CustomEvent("linkedcursor", { detail: point }));
  };
  const aim = (/** @type {typeof share} */ wanted) => {
    share = wanted;
    place();
  };
  element.querySelector(".readings")?.before(cross);
  session.watch(["frame"], () => share && place(), signal);
  signal.addEventListener("abort", () => {
    aim(undefined);
    cross.remove();
  });
  return aim;
}

/** @param {View} view */
const planeOf = ({ session }) => session.values["view.plane"] ?? "xy";

/**
 * @param {View[]} views
 * @param {AbortSignal} signal
 */
function shareCursor(views, signal) {
  const cursors = views.map((view) => remoteCursor(view, signal));
  for (const [own, { canvas, navigator }] of views.entries()) {
    const show = (/** @type {Point | undefined} */ point) => {
      const at = point && navigator.isOnData(point) ? navigator.locate(point) : undefined;
      const { width, height } = navigator.dataSize;
      const share = at && { x: at.x / width, y: at.y / height };
      for (const [i, aim] of cursors.entries()) {
        if (i !== own) aim(planeOf(views[i]) === planeOf(views[own]) ? share : undefined);
      }
    };
    canvas.addEventListener("pointermove", (event) => show(pointOf(event)), { signal });
    canvas.addEventListener("pointerleave", () => show(undefined), { signal });
  }
}

/** @param {import("./stage.js").Stage} stage */
export function linkTiles(stage) {
  let life = new AbortController();
  const relink = () => {
    life.abort();
    life = new AbortController();
    const { views, selected } = stage;
    if (!isLinked || !selected || views.length < 2) return;
    const { signal } = life;
    for (const view of views.filter((each) => each !== selected)) {
      follow(selected.session, view.session, signal);
      // The wheel zooms a tile without selecting it, and only the selected one leads.
      view.canvas.addEventListener("wheel", () => stage.select(view), { signal, capture: true });
    }
    shareCursor(views, signal);
  };
  stage.addEventListener("change", relink);
  changes.addEventListener("change", relink);
}

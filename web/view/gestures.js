/**
 * @file Reads drags, pinches, the wheel and the arrow keys on a picture. A tool that wants an event
 * for itself listens in the capture phase, and prevents its default.
 */

import { wheelPixels, wheelScrollsParent } from "../kit/dom.js";
import { toast } from "../kit/toast.js";
import { Press } from "./pointer.js";

/** @import { Session } from "../link/session.js" */
/** @import { Navigator, Point } from "./navigator.js" */

/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ARROW_PIXELS = 30;

/** How far three fingers fly as they cross the picture, in its heights at the target. */
const FLIGHT_HEIGHTS = 4;
/** A double click or tap must end within this time, and stay this near to where it began. */
const [DOUBLE_PRESS_MS, CLICK_PIXELS, TAP_PIXELS] = [700, 5, 24];

/** @param {MouseEvent} event */
export const pointOf = (event) => ({ x: event.clientX, y: event.clientY });

/** @param {Point[]} fingers */
function pinchOf([a, b]) {
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, span: Math.hypot(a.x - b.x, a.y - b.y) || 1 };
}

/**
 * @param {HTMLElement} canvas
 * @param {Session} session
 * @param {Navigator} navigator
 */
function followDrags(canvas, session, navigator) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  let action = "none";
  /** @type {Press | undefined} */
  let press;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.defaultPrevented) return;
    canvas.setPointerCapture(event.pointerId);
    press?.cancel();
    pointers.set(event.pointerId, pointOf(event));
    action = pointers.size > 1 || event.button !== 0 || event.shiftKey ? "pan" : navigator.drag;
    const isTouch = event.pointerType === "touch";
    press = action === "point" ? new Press(session, navigator, pointOf(event), isTouch) : undefined;
  });

  canvas.addEventListener("pointermove", (event) => {
    const from = pointers.get(event.pointerId);
    if (!from) return;
    const to = pointOf(event);
    const earlier = [...pointers.values()];
    pointers.set(event.pointerId, to);
    if (pointers.size > 2 && navigator.hasCamera) {
      const share = 1 / pointers.size / navigator.box.height;
      navigator.camera.fly([(from.x - to.x) * share, 0, (from.y - to.y) * share * FLIGHT_HEIGHTS]);
    } else if (pointers.size > 1) {
      const [before, after] = [earlier, [...pointers.values()]].map(pinchOf);
      navigator.move(before, after, after.span / before.span);
    } else if (action === "orbit") navigator.camera.orbit(to.x - from.x, to.y - from.y);
    else if (!press) navigator.move(from, to);
    else if (event.buttons & 1) press.move(to);
    else press.lift(); // with another button down, a release comes as a move
  });

  canvas.addEventListener("pointerup", () => press?.lift());
  // This follows every end of a drag: a release, a cancelled touch, or a dialog that opens.
  canvas.addEventListener("lostpointercapture", (event) => {
    press?.cancel();
    pointers.delete(event.pointerId);
  });
  canvas.addEventListener("blur", () => press?.cancel());
}

/**
 * Not every browser makes a double click of two taps, so presses are counted here.
 * @param {HTMLElement} canvas
 * @param {(point: Point) => unknown} pressed
 */
function onDoublePress(canvas, pressed) {
  /** The last four times that the main button or the first finger went down or up. @type {PointerEvent[]} */
  let events = [];
  const note = (/** @type {PointerEvent} */ event) => {
    const counts = event.isPrimary && event.button === 0 && !event.defaultPrevented;
    events = counts ? [...events.slice(-3), event] : [];
  };
  const isNearFirst = (/** @type {PointerEvent} */ { x, y, timeStamp, pointerType }) =>
    Math.hypot(x - events[0].x, y - events[0].y) <
      (pointerType === "mouse" ? CLICK_PIXELS : TAP_PIXELS) &&
    timeStamp - events[0].timeStamp < DOUBLE_PRESS_MS;
  canvas.addEventListener("pointerdown", note);
  canvas.addEventListener("pointerup", (event) => {
    note(event);
    if (events.length < 4 || events[0].type !== "pointerdown" || !events.every(isNearFirst)) return;
    events = [];
    pressed(pointOf(event));
  });
}

/**
 * @param {HTMLElement} canvas
 * @param {Session} session
 * @param {Navigator} navigator
 */
export function followGestures(canvas, session, navigator) {
  followDrags(canvas, session, navigator);

  const wheel = (/** @type {WheelEvent} */ event) => {
    if (event.defaultPrevented) return;
    if (navigator.drag === "none" || wheelScrollsParent()) return;
    event.preventDefault();
    // A trackpad's pinch comes as small turns of the wheel with Control held.
    const turn = wheelPixels(event).dy * (event.ctrlKey ? 5 : 1);
    navigator.move(pointOf(event), pointOf(event), 2 ** (-turn / 400));
  };
  canvas.addEventListener("wheel", wheel, { passive: false });
  canvas.addEventListener("contextmenu", (event) => {
    if (navigator.drag !== "none") event.preventDefault();
  });
  onDoublePress(canvas, async (point) => {
    if (navigator.drag === "pan") navigator.reset();
    if (navigator.hasCamera && !(await navigator.camera.turnAbout(point))) {
      toast("Nothing is there. Double-click an object to turn about it.", "info");
    }
  });
  canvas.addEventListener("keydown", (event) => {
    const [dx, dy] = ARROWS[event.key]?.map((sign) => sign * ARROW_PIXELS) ?? [];
    if (dx === undefined || event.defaultPrevented || event.altKey || event.metaKey) return;
    event.preventDefault();
    const { middle } = navigator;
    if (navigator.hasCamera && !event.shiftKey) navigator.camera.orbit(dx, dy);
    else navigator.move(middle, { x: middle.x + dx, y: middle.y + dy });
  });
}

/** @file The pointer and the keys on one chart. */

import { onArrows, wheelPixels } from "../kit/dom.js";

/**
 * @typedef {object} Target
 * @property {import("./axis.js").Axis} axis
 * @property {(x: number) => number} stepAt
 * @property {(x: number, y: number) => void} pointAt Puts the cursor on the nearest sample.
 * @property {(count: number) => void} moveCursor By that many samples.
 * @property {(steps: number[] | undefined) => void} select
 * @property {(step: number) => void} show That step's frame.
 */

const DRAG_PIXELS = 6;
const DOUBLE_CLICK_MS = 280;
const WHEEL_PIXELS_PER_DOUBLING = 200;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Target} target
 */
export function followGestures(canvas, target) {
  followPointer(canvas, target);
  followWheel(canvas, target);
  followKeys(canvas, target);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Target} target
 */
function followPointer(canvas, { axis, stepAt, pointAt, select, show }) {
  /** @type {number | undefined} */
  let startX;
  let isDragging = false;
  let clickTimer = 0;
  const stepsTo = (/** @type {number} */ x) => [startX ?? x, x].map(stepAt).sort((a, b) => a - b);
  const end = () => {
    [startX, isDragging] = [undefined, false];
    select(undefined);
  };
  canvas.onpointerdown = ({ button, offsetX, offsetY, pointerId }) => {
    if (button !== 0) return;
    startX = offsetX;
    canvas.setPointerCapture(pointerId);
    pointAt(offsetX, offsetY);
  };
  canvas.onpointermove = ({ offsetX, offsetY }) => {
    isDragging ||= startX !== undefined && Math.abs(offsetX - startX) > DRAG_PIXELS;
    if (isDragging) select(stepsTo(offsetX));
    pointAt(offsetX, offsetY);
  };
  canvas.onpointerup = ({ offsetX }) => {
    const step = axis.cursor;
    clearTimeout(clickTimer);
    if (isDragging) axis.zoomTo(stepsTo(offsetX));
    else if (startX !== undefined && step !== undefined) {
      // A double click that ends a zoom must not show a frame too.
      clickTimer = setTimeout(() => show(step), axis.zoom ? DOUBLE_CLICK_MS : 0);
    }
    end();
  };
  canvas.onpointercancel = end;
  canvas.onpointerleave = ({ pointerType }) => pointerType !== "touch" && axis.point(undefined);
  canvas.ondblclick = () => {
    clearTimeout(clickTimer);
    axis.zoomTo(undefined);
  };
}

/**
 * Where there are charts to scroll to, the wheel does that unless Ctrl is held, as in a pinch.
 * @param {HTMLCanvasElement} canvas
 * @param {Target} target
 */
function followWheel(canvas, { axis, stepAt }) {
  const turned = (/** @type {WheelEvent} */ event) => {
    const list = /** @type {HTMLElement} */ (canvas.closest(".chart-list"));
    const { dx, dy } = wheelPixels(event);
    if (Math.abs(dx) > Math.abs(dy)) {
      axis.pan(dx / canvas.clientWidth);
    } else if (event.ctrlKey || event.metaKey || list.scrollHeight <= list.clientHeight + 1) {
      axis.zoomBy(2 ** (-dy / WHEEL_PIXELS_PER_DOUBLING), stepAt(event.offsetX));
    } else {
      return;
    }
    event.preventDefault();
  };
  canvas.addEventListener("wheel", turned, { passive: false });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Target} target
 */
function followKeys(canvas, { axis, moveCursor, show }) {
  const centre = () => axis.cursor ?? (axis.range[0] + axis.range[1]) / 2;
  /** @type {Record<string, () => unknown>} */
  const actions = {
    "+": () => axis.zoomBy(2, centre()),
    "=": () => axis.zoomBy(2, centre()),
    "-": () => axis.zoomBy(1 / 2, centre()),
    0: () => axis.zoomTo(undefined),
    Enter: () => axis.cursor !== undefined && show(axis.cursor),
  };
  onArrows(canvas, moveCursor, ["Left", "Right"]);
  canvas.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
  });
  canvas.onblur = () => axis.point(undefined);
}

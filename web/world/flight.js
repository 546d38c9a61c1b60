/** @file Flies the camera while keys are held on its picture. */

import { combine } from "./vectors.js";

/**
 * To the right, up and forward. Keys go by their place, so other layouts have the same cluster.
 * @type {Record<string, number[]>}
 */
const DIRECTIONS = {
  KeyW: [0, 0, 1],
  KeyS: [0, 0, -1],
  KeyA: [-1, 0, 0],
  KeyD: [1, 0, 0],
  KeyQ: [0, -1, 0],
  KeyE: [0, 1, 0],
};
const HEIGHTS_PER_SECOND = 0.8;
const SHIFT_FACTOR = 4;
/** A key moves the camera this far at once, so that a short tap counts. */
const FIRST_MS = 20;
/** The camera does not jump after the page has stalled. */
const MOST_MS = 100;

/**
 * @param {HTMLElement} canvas
 * @param {import("../view/navigator.js").Navigator} navigator
 * @param {AbortSignal} signal
 */
export function followFlight(canvas, navigator, signal) {
  /** @type {Set<string>} */
  const held = new Set();
  let [isFast, last, request] = [false, 0, 0];

  const advance = (/** @type {number} */ ms) => {
    const step = (HEIGHTS_PER_SECOND * (isFast ? SHIFT_FACTOR : 1) * ms) / 1000;
    const directions = [...held].map((code) => DIRECTIONS[code]);
    navigator.camera.fly(combine(Array(held.size).fill(step), directions));
    last = performance.now();
    cancelAnimationFrame(request);
    request = requestAnimationFrame(() => {
      if (held.size === 0 || !navigator.hasCamera) held.clear();
      else advance(Math.min(performance.now() - last, MOST_MS));
    });
  };

  canvas.addEventListener("keydown", (event) => {
    isFast = event.shiftKey;
    const isChord = event.ctrlKey || event.metaKey || event.altKey;
    if (event.defaultPrevented || isChord || !navigator.hasCamera) return;
    if (event.key === "Escape") canvas.blur();
    if (!(event.code in DIRECTIONS)) return;
    event.preventDefault();
    if (held.has(event.code)) return;
    held.add(event.code);
    advance(FIRST_MS);
  });
  canvas.addEventListener("keyup", (event) => {
    isFast = event.shiftKey;
    // macOS reports no key that is released while Command is down.
    if (event.key === "Meta") held.clear();
    held.delete(event.code);
  });
  canvas.addEventListener("blur", () => held.clear());
  signal.addEventListener("abort", () => held.clear());
}

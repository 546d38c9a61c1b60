/** @file A slider for a number. The browser follows the pointer; the arrow keys are ours. */

import { h, onArrows } from "../kit/dom.js";
import { clamp, inFull, percent, snap, stepFor } from "../kit/numbers.js";

/** @typedef {{min: number, max: number, isWhole: boolean}} Range */

/** How many presses of an arrow key cross a logarithmic slider. */
const LOG_STEPS = 200;

/**
 * A range that spans more than two decades is logarithmic.
 * @param {Range} range
 */
const isLog = ({ min, max, isWhole }) => !isWhole && min > 0 && max / min > 100;

/**
 * Where a value lies on the track.
 * @param {Range} range
 * @param {number} value
 */
const place = (range, value) => (isLog(range) ? Math.log(Math.max(value, range.min)) : value);

/**
 * The round number at a place on the track. The ends are exact, round or not.
 * @param {Range} range
 * @param {number} at
 */
function valueAt(range, at) {
  const { min, max, isWhole } = range;
  const [low, high] = [place(range, min), place(range, max)];
  const margin = (high - low) * 1e-9;
  if (at <= low + margin) return min;
  if (at >= high - margin) return max;
  if (isLog(range)) return clamp(Number(Math.exp(at).toPrecision(3)), min, max);
  return clamp(snap(at, isWhole ? 1 : stepFor(max - min)), min, max);
}

/**
 * Steps from the value and not from the thumb, whose place the browser rounds.
 * @param {Range} range
 * @param {number} value
 * @param {number} steps
 */
export function stepAlong(range, value, steps) {
  const { min, max, isWhole } = range;
  // A typed value may lie past the end of a slider that has no true limits.
  if (steps > 0 ? value >= max : value <= min) return value;
  const linearStep = isWhole ? 1 : stepFor(max - min);
  const step = isLog(range) ? Math.log(max / min) / LOG_STEPS : linearStep;
  return valueAt(range, place(range, value) + steps * step);
}

/**
 * Chromium ends a drag when the slider's layout is rebuilt, as happens when an element joins or
 * leaves its fieldset. So whatever appears beside a slider must use `visibility`, and not `hidden`.
 * @param {string} label
 * @param {() => Range} getRange
 * @param {(value: number) => void} changed
 */
export function slider(label, getRange, changed) {
  const element = h("input", { type: "range", "aria-label": label });
  let current = 0;
  element.oninput = () => changed(valueAt(getRange(), element.valueAsNumber));
  onArrows(element, (steps) => changed(stepAlong(getRange(), current, steps)));

  const show = (/** @type {number} */ value) => {
    const range = getRange();
    const [low, high, at] = [range.min, range.max, value].map((each) => place(range, each));
    const share = (/** @type {number} */ each) => clamp((each - low) / (high - low || 1), 0, 1);
    const origin = isLog(range) ? 0 : share(0);
    current = value;
    const attributes = { step: range.isWhole ? 1 : "any", min: low, max: high };
    for (const [name, wanted] of Object.entries(attributes)) {
      if (element.getAttribute(name) !== String(wanted)) element.setAttribute(name, String(wanted));
    }
    element.value = String(at);
    element.ariaValueText = inFull(value);
    element.style.setProperty("--from", percent(Math.min(origin, share(at))));
    element.style.setProperty("--to", percent(Math.max(origin, share(at))));
  };
  return { element, show };
}

/** @file A chart's axes: where a number lies, and which numbers are written. */

import { brief, digitsFor, roundDown, snap, stepText } from "../kit/numbers.js";

/** Halved, so that the span of the largest doubles does not overflow. */
const halfSpan = (/** @type {number} */ low, /** @type {number} */ high) => high / 2 - low / 2;

export class Scale {
  /**
   * @param {number[]} range Of the numbers, which are above zero if `isLog`.
   * @param {number[]} pixels Where those two lie.
   */
  constructor(range, pixels, isLog = false) {
    this.range = range;
    this.pixels = pixels;
    this.isLog = isLog;
  }

  /** @param {number} value On a log scale, one that is not above zero lies at the low end. */
  place(value) {
    if (this.isLog && value <= 0) return this.pixels[0];
    const all = [...this.range, value];
    const [low, high, at] = this.isLog ? all.map(Math.log) : all;
    const share = halfSpan(low, at) / halfSpan(low, high);
    return this.pixels[0] + share * (this.pixels[1] - this.pixels[0]);
  }

  /** @param {number} pixel On a linear scale. */
  valueAt(pixel) {
    const share = (pixel - this.pixels[0]) / (this.pixels[1] - this.pixels[0]);
    return this.range[0] + share * (this.range[1] - this.range[0]);
  }
}

/**
 * A range that holds the values, and is never empty.
 * @param {number[]} values Finite ones.
 * @param {boolean} isLog
 */
export function rangeOf(values, isLog) {
  const shown = isLog ? values.filter((value) => value > 0) : values;
  if (shown.length === 0) return isLog ? [0.1, 10] : [0, 1];
  const [low, high] = [Math.min(...shown), Math.max(...shown)];
  if (halfSpan(low, high) > Math.abs(high) * 1e-15) return [low, high];
  const margin = Math.abs(high) / 10 || 1;
  return [low - margin, Math.min(high + margin, Number.MAX_VALUE)];
}

/**
 * Round numbers within the range: up to about `most`, and two at least, since one gives no scale.
 * @param {number[]} range
 * @param {number} most
 */
export function linearTicks([low, high], most, leastGap = 0) {
  const every = (/** @type {number} */ gap) => {
    const first = Math.ceil(low / gap);
    const count = Math.min(Math.floor(high / gap) - first + 1, most + 2) || 0;
    return Array.from({ length: Math.max(count, 0) }, (_, i) => snap((first + i) * gap, gap));
  };
  const gap = roundDown(2.4 * 2 * (halfSpan(low, high) / most));
  const ticks = every(Math.max(gap, leastGap));
  return ticks.length > 1 ? ticks : every(Math.max(roundDown(0.9 * gap), leastGap));
}

/**
 * @param {number[]} range
 * @param {number} most
 */
export function logTicks([low, high], most) {
  const decades = [Math.log10(low), Math.log10(high)];
  const span = decades[1] - decades[0];
  if (span < 1) return linearTicks([low, high], most);
  if (2 * span > most) return linearTicks(decades, most, 1).map((power) => Number(`1e${power}`));
  const factors = 3 * span <= most ? [1, 2, 5] : [1, 3];
  return Array.from({ length: Math.ceil(span) + 1 }, (_, i) => Math.floor(decades[0]) + i)
    .flatMap((power) => factors.map((factor) => Number(`${factor}e${power}`)))
    .filter((value) => value >= low && value <= high);
}

/**
 * If one needs an exponent, all get one.
 * @param {number[]} ticks
 * @param {number[]} range
 */
export function valueLabels(ticks, range) {
  const labels = ticks.map((value) => brief(value, digitsFor(range)));
  if (!labels.some((label) => label.includes("e"))) return labels;
  return labels.map((label) =>
    label === "0" ? label : Number(label).toExponential().replace("+", ""),
  );
}

/**
 * Short where all the ticks are round, as in 250k and 1.5M.
 * @param {number[]} ticks
 */
export function stepLabels(ticks) {
  const gap = ticks.length > 1 ? ticks[1] - ticks[0] : 0;
  const largest = Math.max(...ticks.map(Math.abs));
  const [unit, letter] =
    gap >= 1e5 && largest >= 1e6 ? [1e6, "M"] : gap >= 1e3 ? [1e3, "k"] : [1, ""];
  return ticks.map((step) => (step === 0 ? "0" : `${stepText(step / unit)}${letter}`));
}

/** @file Places a run's steps along the timeline. It knows nothing of the document. */

import { clamp, roundDown } from "../kit/numbers.js";

/**
 * The value at `x` on the line through the points (xs, ys), whose xs increase.
 * @param {number[]} xs
 * @param {number[]} ys
 * @param {number} x
 */
function interpolate(xs, ys, x) {
  const after = xs.findIndex((known) => known >= x);
  if (after <= 0) return ys[after === 0 ? 0 : ys.length - 1];
  const share = (x - xs[after - 1]) / (xs[after] - xs[after - 1]);
  return ys[after - 1] + share * (ys[after] - ys[after - 1]);
}

/**
 * Where steps only grow, the axis is one of steps, like a chart's. Where they repeat or start again,
 * it counts the stored frames instead.
 */
export class RunAxis {
  /**
   * @param {number[]} steps Of evenly spaced stored frames, with the first and the last.
   * @param {number[]} times Theirs, in milliseconds.
   * @param {number} stored How many frames there are in all.
   */
  constructor(steps, times, stored) {
    this.steps = steps;
    this.times = times;
    this.reach = Math.max(stored - 1, 0);
    this.first = steps[0];
    this.span = steps[steps.length - 1] - this.first;
    this.isBySteps = this.span > 0 && steps.every((step, i) => i === 0 || step > steps[i - 1]);
    /** Where each of `steps` lies, from 0 to 1. */
    this.shares = steps.map((step, i) =>
      this.isBySteps ? (step - this.first) / this.span : i / Math.max(steps.length - 1, 1),
    );
  }

  /**
   * Where a frame lies, from 0 to 1.
   * @param {number} step
   * @param {number} back
   */
  shareOf(step, back) {
    const share = this.isBySteps ? (step - this.first) / this.span : 1 - back / (this.reach || 1);
    return clamp(share, 0, 1);
  }

  /**
   * The update that shows the frame there. The right end is the present.
   * @param {number} share
   * @returns {Record<string, number>}
   */
  seek(share) {
    if (this.isBySteps && share < 1) {
      return { "history.step": Math.round(this.first + share * this.span) };
    }
    return { "history.back": Math.round((1 - share) * this.reach) };
  }

  /**
   * At most `most` + 1 labels: round steps, or else those of some stored frames.
   * @param {number} most
   */
  labels(most) {
    if (!this.isBySteps) {
      const stride = Math.ceil((this.steps.length - 1) / most) || 1;
      return this.steps
        .map((step, i) => ({ step, time: this.times[i], share: this.shares[i] }))
        .filter((_, i) => i % stride === 0);
    }
    const least = Math.max(this.span / most, 1);
    const stride = roundDown(least) === least ? least : roundDown(2.5 * roundDown(least));
    const start = Math.ceil(this.first / stride) * stride;
    const count = Math.floor((this.first + this.span - start) / stride) + 1;
    return Array.from({ length: count }, (_, i) => {
      const step = start + i * stride;
      const time = interpolate(this.steps, this.times, step);
      return { step, time, share: (step - this.first) / this.span };
    });
  }
}

/** @file The horizontal axis of a histogram. */

import { stepFor } from "../kit/numbers.js";

/** How soon a tail's scale turns from linear to logarithmic, as a share of the middle's width. */
const TAIL_KNEE = 0.08;
/** The widest that a tail gets, as a share of the middle's width. */
const TAIL_MOST = 0.4;

/**
 * Squeezes what lies past one end of the middle. Distances are in widths of the middle.
 * @param {number} reach How far the tail goes.
 */
function tail(reach) {
  const natural = Math.log1p(reach / TAIL_KNEE);
  const scale = Math.min(TAIL_KNEE, TAIL_MOST / natural);
  return {
    width: scale * natural,
    squeeze: (/** @type {number} */ distance) => scale * Math.log1p(distance / TAIL_KNEE),
    stretch: (/** @type {number} */ distance) => TAIL_KNEE * Math.expm1(distance / scale),
  };
}

/**
 * Relates values to shares of the chart's width. The middle is even, and holds the bulk of the data.
 * The tails are squeezed, so that a handle reaches a few bright stars and still resolves the sky.
 */
export class ValueAxis {
  #isLog;
  #start;
  #span;
  #left;
  #right;

  /**
   * @param {number[]} bulk The least and the greatest value of the middle.
   * @param {number[]} marks Other values that it must reach.
   * @param {boolean} wantsLog
   */
  constructor(bulk, marks, wantsLog) {
    this.#isLog = wantsLog && bulk.every((value) => value > 0);
    const all = [...bulk, ...marks].filter((value) => !this.#isLog || value > 0);
    this.low = Math.min(...all);
    this.high = Math.max(...all);
    const middle = bulk[0] === bulk[1] ? [this.low, this.high] : bulk.toSorted((a, b) => a - b);
    this.#start = this.#even(middle[0]);
    this.#span = this.#even(middle[1]) - this.#start || 1;
    this.#left = tail((this.#start - this.#even(this.low)) / this.#span);
    this.#right = tail(Math.max((this.#even(this.high) - this.#start) / this.#span - 1, 0));
  }

  /** The shares at which the middle starts and ends. */
  get middle() {
    return [this.#left.width / this.#width, (this.#left.width + 1) / this.#width];
  }

  /** @param {number} value */
  place(value) {
    const even = this.#even(this.#isLog ? Math.max(value, this.low) : value);
    const at = (even - this.#start) / this.#span;
    const squeezed =
      at < 0 ? -this.#left.squeeze(-at) : at > 1 ? 1 + this.#right.squeeze(at - 1) : at;
    return (this.#left.width + squeezed) / this.#width;
  }

  /** @param {number} share */
  value(share) {
    const at = share * this.#width - this.#left.width;
    const stretched =
      at < 0 ? -this.#left.stretch(-at) : at > 1 ? 1 + this.#right.stretch(at - 1) : at;
    const even = this.#start + stretched * this.#span;
    return this.#isLog ? Math.exp(even) : even;
  }

  /**
   * A round step that moves a value by up to a hundredth of the width.
   * @param {number} value
   */
  stepAt(value) {
    return stepFor(1000 * (this.value(this.place(value) + 0.001001) - value));
  }

  /**
   * The value at a share of the way from `low` to `high`, as the server spaces its bins.
   * @param {number} low
   * @param {number} high
   * @param {number} share
   */
  between(low, high, share) {
    return this.#isLog ? low * (high / low) ** share : low + (high - low) * share;
  }

  get #width() {
    return this.#left.width + 1 + this.#right.width;
  }

  /** @param {number} value */
  #even(value) {
    return this.#isLog ? Math.log(value) : value;
  }
}

/** @file The live histogram, with the display range's handles on it. */

import { h, onArrows, onDrag, svg } from "../kit/dom.js";
import { brief, clamp, digitsFor, percent, snap, stepFor } from "../kit/numbers.js";
import { numberField } from "./fields.js";

/** @import { Histogram } from "../link/types.js" */

const ENDS = ["Range low", "Range high"];
/** How near the handles may come, and how far a key moves one, as a share of the axis. */
const NOTCH = 0.005;

/** Relates values to shares of the chart's width. */
class Axis {
  /**
   * @param {number[]} marks Values that it must reach.
   * @param {boolean} wantsLog
   */
  constructor(marks, wantsLog) {
    const positive = marks.filter((mark) => mark > 0);
    this.isLog = wantsLog && positive.length > 1;
    this.low = Math.min(...(this.isLog ? positive : marks));
    this.high = Math.max(...marks);
  }

  /** @param {number} value */
  place(value) {
    const { low, high } = this;
    if (!this.isLog) return (value - low) / (high - low || 1);
    return Math.log(Math.max(value / low, 1)) / (Math.log(high / low) || 1);
  }

  /** @param {number} share */
  value(share) {
    const { low, high } = this;
    return this.isLog ? low * (high / low) ** share : low + (high - low || 1) * share;
  }

  /** @param {number} value */
  stepAt(value) {
    return stepFor(this.isLog ? value * this.#decades : this.high - this.low);
  }

  get #decades() {
    return Math.log10(this.high / this.low);
  }
}

/**
 * One filled outline for each channel, in a box of 1 by 1. Heights are square roots, so that a
 * flat background does not hide everything else.
 * @param {Histogram} histogram
 * @param {Axis} axis
 */
function outlines({ low, high, counts }, axis) {
  const channels = counts.slice(0, 3);
  const peak = Math.max(1, ...channels.flat());
  const [left, right] = [axis.place(low), axis.place(high)];
  return channels.map((bins, channel) => {
    const width = (right - left) / bins.length;
    const points = bins.map((n, i) => `${left + (i + 0.5) * width} ${1 - Math.sqrt(n / peak)}`);
    const colour = channels.length > 1 ? "RGB"[channel] : undefined;
    return svg("path", { class: colour, d: `M${left} 1L${points.join(" ")} ${right} 1` });
  });
}

export class Levels {
  #session;
  #plot = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" });
  #chart = h("div", { class: "histogram" }, this.#plot);
  #ends = ENDS.map((label, end) => this.#makeEnd(label, end));
  #axis = new Axis([0, 1], false);
  /** @type {Histogram | undefined} */
  #histogram;

  /**
   * @param {import("../link/session.js").Session} session
   * @param {AbortSignal} signal
   */
  constructor(session, signal) {
    this.#session = session;
    this.#chart.append(...this.#ends.map(({ handle }) => handle));
    this.element = h(
      "fieldset",
      { class: "control levels", role: "none", "data-name": "display.range" },
      this.#chart,
      this.#ends[0].field.element,
      h("span", { class: "label", title: "display.range" }, "Range"),
      this.#ends[1].field.element,
    );
    session.watch(["stats"], () => this.#redraw(), signal);
    session.watch(["values", "stats", "state"], () => this.#showRange(), signal);
  }

  get #range() {
    const { values, stats } = this.#session;
    // A difference is shown from zero, which says nothing of the data's range.
    const isFound = values["display.auto"] && values["history.compare"] !== "difference";
    return (isFound && stats.display?.range) || this.#session.vector("display.range");
  }

  /**
   * @param {string} label
   * @param {number} end 0 for the low one, 1 for the high.
   */
  #makeEnd(label, end) {
    const set = (/** @type {number} */ value) => {
      this.#session.set({ "display.range": this.#range.with(end, value), "display.auto": false });
    };
    const stepAt = (/** @type {number} */ value) => this.#axis.stepAt(value);
    const slide = (/** @type {number} */ share) => {
      const other = this.#axis.place(this.#range[1 - end]);
      const apart = end ? Math.max(share, other + NOTCH) : Math.min(share, other - NOTCH);
      const value = this.#axis.value(apart);
      set(snap(value, stepAt(value) / 10));
    };
    const handle = h("div", { class: "handle", role: "slider", tabindex: 0, "aria-label": label });
    const area = () => this.#chart.getBoundingClientRect();
    onDrag(handle, area, (share) => slide(clamp(share, 0, 1)));
    onArrows(handle, (steps) => slide(this.#axis.place(this.#range[end]) + steps * NOTCH));
    return { handle, field: numberField(label, stepAt, set) };
  }

  #redraw() {
    const { histogram = this.#histogram, display } = this.#session.stats;
    this.#histogram = histogram;
    // The axis holds still under a handle that is being dragged.
    if (!this.#chart.matches(":active")) {
      const reach = histogram ? [histogram.low, histogram.high] : [];
      this.#axis = new Axis([...this.#range, ...reach], Boolean(display?.log));
    }
    if (histogram) this.#plot.replaceChildren(...outlines(histogram, this.#axis));
  }

  #showRange() {
    const range = this.#range;
    const digits = digitsFor(range) + 1;
    this.element.disabled = !this.#session.canSet("display.range");
    for (const [end, { handle, field }] of this.#ends.entries()) {
      const share = clamp(this.#axis.place(range[end]), 0, 1);
      this.#chart.style.setProperty(end ? "--high" : "--low", percent(share));
      handle.ariaValueMin = String(this.#axis.low);
      handle.ariaValueMax = String(this.#axis.high);
      handle.ariaValueNow = brief(range[end], digits);
      handle.ariaDisabled = String(this.element.disabled);
      field.show(range[end], digits);
    }
  }
}

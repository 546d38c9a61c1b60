/** @file A live histogram, with the handles of a range on it. */

import { h, onArrows, onDrag, setText, svg } from "../kit/dom.js";
import { brief, clamp, digitsFor, percent, snap, zeroWithin } from "../kit/numbers.js";
import { numberField } from "./fields.js";
import { ValueAxis } from "./value-axis.js";

/** @import { Session } from "../link/session.js" */
/** @import { Histogram } from "../link/types.js" */

/**
 * @typedef {object} Subject
 * @property {string} name Of the range's parameter. It is automatic while the parameter "auto"
 *   beside it is on. Where there is none, it is automatic while its ends are equal.
 * @property {string} label
 * @property {() => {range?: number[], histogram?: Histogram}} measured What the server reports.
 * @property {HTMLElement} between Stands between the two fields.
 */

/** How near the handles may come, and how far a key moves one, as a share of the axis. */
const NOTCH = 0.005;

/**
 * One filled outline for each channel, in a box of 1 by 1. Heights are square roots, so that a
 * flat background does not hide everything else. The bins at the ends, which hold all that is black
 * or saturated, may be cut off.
 * @param {Histogram} histogram
 * @param {ValueAxis} axis
 */
function outlines({ low, high, counts }, axis) {
  const channels = counts.slice(0, 3);
  const peak = Math.max(1, ...channels.flatMap((bins) => bins.slice(1, -1)));
  const place = (/** @type {number} */ share) => axis.place(axis.between(low, high, share));
  return channels.map((bins, channel) => {
    const points = bins.map(
      (n, i) => `${place((i + 0.5) / bins.length)} ${1 - Math.sqrt(Math.min(n / peak, 1))}`,
    );
    const colour = channels.length > 1 ? "RGB"[channel] : undefined;
    return svg("path", { class: colour, d: `M${place(0)} 1L${points.join(" ")} ${place(1)} 1` });
  });
}

export class Levels {
  #session;
  #subject;
  #plot = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" });
  #chart = h("div", { class: "histogram" }, this.#plot);
  #ends;
  #axis = new ValueAxis([0, 1], [], false);
  /** @type {Histogram | undefined} */
  #histogram;

  /**
   * @param {Session} session
   * @param {Subject} subject
   * @param {AbortSignal} signal
   */
  constructor(session, subject, signal) {
    this.#session = session;
    this.#subject = subject;
    this.#ends = ["low", "high"].map((name, end) => this.#makeEnd(`${subject.label} ${name}`, end));
    this.#chart.append(...this.#ends.map(({ handle }) => handle));
    this.element = h(
      "fieldset",
      { class: "control levels", role: "none", "data-name": subject.name },
      this.#chart,
      this.#ends[0].field.element,
      subject.between,
      this.#ends[1].field.element,
    );
    session.watch(["stats"], () => this.#redraw(), signal);
    session.watch(["values", "stats", "state"], () => this.#showRange(), signal);
  }

  get isAutomatic() {
    const [low, high] = this.#session.vector(this.#subject.name);
    return Boolean(this.#session.values[this.#autoName] ?? low === high);
  }

  get #autoName() {
    return this.#subject.name.replace(/range$/, "auto");
  }

  /** How the picture is shown, where that bears on this range. A layer's has no "auto". */
  get #display() {
    return this.#session.params.has(this.#autoName) ? this.#session.stats.display : undefined;
  }

  get #range() {
    const { name, measured } = this.#subject;
    const [low, high] = (this.isAutomatic && measured().range) || this.#session.vector(name);
    return this.#isDifference ? [0, Math.abs(high - low)] : [low, high];
  }

  /** A difference is shown from zero, over the width of the range. */
  get #isDifference() {
    return Boolean(this.#display?.difference);
  }

  /**
   * @param {string} label
   * @param {number} end 0 for the low one, 1 for the high.
   */
  #makeEnd(label, end) {
    const set = (/** @type {number} */ value) => {
      const range = this.#range.with(end, value);
      this.#session.set({ [this.#subject.name]: range, [this.#autoName]: false });
    };
    const stepAt = (/** @type {number} */ value) => this.#axis.stepAt(value);
    const slide = (/** @type {number} */ share) => {
      const other = this.#axis.place(this.#range[1 - end]);
      const apart = end ? Math.max(share, other + NOTCH) : Math.min(share, other - NOTCH);
      if (apart === end) return set(end ? this.#axis.high : this.#axis.low);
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
    const { histogram = this.#histogram } = this.#subject.measured();
    this.#histogram = histogram;
    // The axis holds still under a handle that is being dragged.
    if (!this.#chart.matches(":active")) {
      const bulk = histogram ? [histogram.low, histogram.high] : this.#range;
      const marks = [...this.#range, histogram?.min ?? bulk[0], histogram?.max ?? bulk[1]];
      this.#axis = new ValueAxis(bulk, marks, Boolean(this.#display?.log));
      const [from, to] = this.#axis.middle.map(percent);
      this.#chart.style.setProperty("--even-from", from);
      this.#chart.style.setProperty("--even-to", to);
    }
    if (histogram) this.#plot.replaceChildren(...outlines(histogram, this.#axis));
  }

  #showRange() {
    const range = this.#range;
    // A range that was found has no last digit, but one that was typed has.
    const digits = digitsFor(range) + (this.isAutomatic ? 1 : 3);
    const isRough = this.isAutomatic && !this.#display?.log;
    this.element.disabled = !this.#session.canSet(this.#subject.name);
    for (const [end, { handle, field }] of this.#ends.entries()) {
      const share = clamp(this.#axis.place(range[end]), 0, 1);
      this.#chart.style.setProperty(end ? "--high" : "--low", percent(share));
      handle.ariaValueMin = String(this.#axis.low);
      handle.ariaValueMax = String(this.#axis.high);
      handle.ariaValueNow = brief(range[end], digits);
      handle.hidden = field.element.disabled = end === 0 && this.#isDifference;
      handle.ariaDisabled = String(this.element.disabled);
      field.show(isRough ? zeroWithin(range[end], range) : range[end], digits);
    }
  }
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export function displayLevels(session, signal) {
  const between = h("span", { class: "label", title: "display.range" });
  const measured = () => ({ ...session.stats.display, histogram: session.stats.histogram });
  const subject = { name: "display.range", label: "Range", measured, between };
  const { element } = new Levels(session, subject, signal);
  const update = () => {
    const { display } = session.stats;
    setText(between, display?.difference ? "Difference" : "Range");
    // A composite's channels have their own ranges, unless one is set here for all.
    element.hidden = display?.mode === "composite" && session.values["display.auto"] === true;
  };
  session.watch(["stats", "values"], update, signal);
  return element;
}

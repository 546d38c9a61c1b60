/** @file One curve's chart: its name, its read-out and its canvas. */

import { h, onResize, setText } from "../kit/dom.js";
import { brief, clamp, digitsFor, exact, stepText } from "../kit/numbers.js";
import { recall, remember } from "../kit/storage.js";
import { nearest, samplesOf, smooth } from "./columns.js";
import { followGestures } from "./gestures.js";
import { MARK_Y, paint } from "./paint.js";

/** @import { Sample } from "./columns.js" */

/**
 * What the charts of one stream share.
 * @typedef {object} Shared
 * @property {import("./feed.js").Feed} feed
 * @property {(axis: import("./axis.js").Axis) => number} smoothing The span of the average, or 0.
 * @property {() => number | undefined} heldStep
 * @property {(step: number) => void} show That step's frame.
 */

/** Within this many pixels to either side, the pointer's height chooses the sample. */
const REACH = 6;

/**
 * @param {number} value
 * @param {number} digits
 */
function valueText(value, digits) {
  if (Number.isFinite(value)) return brief(value, digits);
  return exact(Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf");
}

export class Chart {
  isVisible = false;
  #shared;
  #axis;
  #isLog;
  #isDrawDue = false;
  /** Asking for it while drawing would lay the page out anew for each chart. */
  #size = [0, 0];
  #value = h("b");
  #step = h("span", { class: "hint" });
  /** @type {import("./paint.js").Scales | undefined} */
  #scales;
  /** Of several samples at one step, the one that the pointer chose. @type {Sample | undefined} */
  #pointed;
  /** @type {number[] | undefined} */
  #selection;

  /**
   * @param {import("./feed.js").Entry} entry
   * @param {import("./axis.js").Axis} axis
   * @param {Shared} shared
   * @param {AbortSignal} signal
   */
  constructor(entry, axis, shared, signal) {
    const { name } = entry;
    this.entry = entry;
    this.#axis = axis;
    this.#shared = shared;
    this.#isLog = recall("localStorage", `log scale ${name}`) === "true";
    this.canvas = h("canvas", {
      tabindex: 0,
      role: "application",
      "aria-roledescription": "chart",
      "aria-label": `${name}. Arrow keys move the cursor, Enter shows that step, plus and minus zoom.`,
    });
    const reading = h("span", { class: "chart-reading" }, this.#value, this.#step);
    const head = h("header", {}, h("h3", { title: name }, name), reading, this.#logButton());
    this.element = h("article", { class: "chart" }, head, this.canvas);
    followGestures(this.canvas, {
      axis,
      stepAt: (x) =>
        this.#scales?.x.valueAt(clamp(x, this.#scales.x.pixels[0], this.#scales.x.pixels[1])) ?? 0,
      pointAt: (x, y) => this.#pointAt(x, y),
      moveCursor: (count) => this.#moveCursor(count),
      select: (steps) => {
        this.#selection = steps;
        this.redraw();
      },
      show: (step) => !entry.array && shared.show(step),
    });
    const resized = () => {
      this.#size = [this.canvas.clientWidth, this.canvas.clientHeight];
      this.redraw();
    };
    onResize(this.canvas, resized, signal);
    for (const type of ["zoom", "cursor"]) {
      axis.addEventListener(type, () => this.redraw(), { signal });
    }
  }

  /** A chart that is out of sight gives its pixels back: there may be thousands. */
  redraw() {
    if (!this.isVisible) this.canvas.width = 0;
    if (!this.isVisible || this.#isDrawDue) return;
    this.#isDrawDue = true;
    requestAnimationFrame(() => {
      this.#isDrawDue = false;
      this.#draw();
    });
  }

  get #curve() {
    return this.#shared.feed.curves.get(this.entry.name);
  }

  #logButton() {
    const label = `Log scale for ${this.entry.name}`;
    const button = h("button", { class: "tool", title: "Log scale", "aria-label": label }, "log");
    const show = () => {
      button.ariaPressed = String(this.#isLog);
    };
    button.onclick = () => {
      this.#isLog = !this.#isLog;
      remember("localStorage", `log scale ${this.entry.name}`, String(this.#isLog));
      show();
      this.redraw();
    };
    show();
    return button;
  }

  #samplesOnShow() {
    const [low, high] = this.#axis.range;
    return samplesOf(this.#curve?.columns ?? []).filter(({ step }) => step >= low && step <= high);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #pointAt(x, y) {
    const scales = this.#scales;
    if (!scales) return;
    const across = (/** @type {Sample} */ { step }) => Math.abs(scales.x.place(step) - x);
    const up = (/** @type {Sample} */ { value }) =>
      Math.abs((Number.isFinite(value) ? scales.y.place(value) : MARK_Y) - y);
    const samples = this.#samplesOnShow();
    const near = samples.filter((sample) => across(sample) <= REACH);
    const distance = (/** @type {Sample} */ sample) => Math.hypot(across(sample), up(sample));
    this.#pointed = near.length > 0 ? nearest(near, distance) : nearest(samples, across);
    this.#axis.point(this.#pointed?.step);
  }

  /** @param {number} count */
  #moveCursor(count) {
    const steps = [...new Set(this.#samplesOnShow().map(({ step }) => step))];
    const index = steps.indexOf(this.#picked()?.step ?? Number.NaN);
    this.#pointed = undefined;
    this.#axis.point(steps[clamp(index < 0 ? Infinity : index + count, 0, steps.length - 1)]);
  }

  #picked() {
    const { cursor } = this.#axis;
    if (cursor === undefined) return undefined;
    if (this.#pointed?.step === cursor && !this.entry.array) return this.#pointed;
    return this.#sampleNear(cursor);
  }

  /** @param {number | undefined} wanted */
  #sampleNear(wanted) {
    if (wanted === undefined) return undefined;
    return nearest(this.#samplesOnShow(), ({ step }) => Math.abs(step - wanted));
  }

  #draw() {
    const curve = this.#curve;
    if (!curve || this.#size[0] === 0) return;
    const span = this.#shared.smoothing(this.#axis);
    const smoothed = span > 0 ? smooth(curve.columns, span) : undefined;
    const picked = this.#picked();
    const heldStep = this.entry.array ? undefined : this.#shared.heldStep();
    this.#scales = paint(this.canvas, {
      size: this.#size,
      columns: curve.columns,
      smoothed,
      range: this.#axis.range,
      isLog: this.#isLog,
      heldStep,
      picked,
      selection: this.#selection,
    });
    const { step, value } = picked ?? this.#sampleNear(heldStep) ?? curve.last;
    const average = picked && smoothed && nearest(smoothed, (each) => Math.abs(each.step - step));
    const place = `${this.entry.array ? "index" : "step"} ${stepText(step)}`;
    const digits = Math.min(digitsFor(this.#scales.y.range) + 2, 15);
    setText(this.#value, valueText(value, digits));
    setText(this.#step, average ? `${place}, smoothed ${brief(average.value, digits - 1)}` : place);
    this.#value.title = String(value);
    this.#value.classList.toggle("nonfinite", !Number.isFinite(value));
  }
}

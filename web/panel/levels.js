/** @file The live histogram, with the display range's handles on it. */

import { h, onArrows, onDrag, svg } from "../kit/dom.js";
import { brief, clamp, digitsFor, percent, snap, stepFor } from "../kit/numbers.js";
import { numberField } from "./fields.js";

/** @import { Histogram } from "../link/types.js" */

const ENDS = ["Range low", "Range high"];

/**
 * One filled outline for each channel, in a box of 1 by 1. Heights are square roots, so that a
 * flat background does not hide everything else.
 * @param {Histogram} histogram
 * @param {(value: number) => number} place
 */
function outlines({ low, high, counts }, place) {
  const channels = counts.slice(0, 3);
  const peak = Math.max(1, ...channels.flat());
  return channels.map((bins, channel) => {
    const edge = (/** @type {number} */ i) => place(low + ((high - low) * i) / bins.length);
    const steps = bins.map((count, i) => `V${1 - Math.sqrt(count / peak)}H${edge(i + 1)}`);
    const colour = channels.length > 1 ? "RGB"[channel] : undefined;
    return svg("path", { class: colour, d: `M${edge(0)} 1${steps.join("")}V1z` });
  });
}

/**
 * @param {import("../link/session.js").Session} session
 * @param {AbortSignal} signal
 */
export function levels(session, signal) {
  const plot = svg("svg", {
    viewBox: "0 0 1 1",
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  });
  const chart = h("div", { class: "histogram" }, plot);
  let axis = [0, 1];
  let isDragging = false;
  /** @type {Histogram | undefined} */
  let histogram;

  const range = () =>
    (session.values["display.auto"] && !isDragging && session.stats.display?.range) ||
    session.vector("display.range");
  const place = (/** @type {number} */ value) => (value - axis[0]) / (axis[1] - axis[0] || 1);
  const step = () => stepFor(axis[1] - axis[0]);
  const set = (/** @type {number[]} */ ends) => {
    session.set({ "display.range": ends, "display.auto": false });
  };

  const ends = ENDS.map((label, end) => {
    const handle = h("div", { class: "handle", role: "slider", tabindex: 0, "aria-label": label });
    const slide = (/** @type {number} */ value) => {
      const other = range()[1 - end];
      const apart = end ? Math.max(value, other + step()) : Math.min(value, other - step());
      set(range().with(end, snap(apart, step())));
      isDragging = handle.matches(":active");
    };
    const area = () => chart.getBoundingClientRect();
    onDrag(handle, area, (x) => slide(axis[0] + clamp(x, 0, 1) * (axis[1] - axis[0])));
    onArrows(handle, (steps) => slide(range()[end] + steps * step()));
    handle.onlostpointercapture = () => {
      isDragging = false;
    };
    chart.append(handle);
    return { handle, field: numberField(label, step, (value) => set(range().with(end, value))) };
  });

  const element = h(
    "fieldset",
    { class: "control levels", role: "none", "data-name": "display.range" },
    chart,
    ends[0].field.element,
    h("span", { class: "label", title: "display.range" }, "Range"),
    ends[1].field.element,
  );

  function update() {
    element.disabled = !session.canSet("display.range");
    const shown = range();
    const isNew = session.stats.histogram !== undefined && session.stats.histogram !== histogram;
    histogram = session.stats.histogram ?? histogram;
    const before = String(axis);
    // The axis holds still under a handle that is being dragged.
    const marks = histogram ? [...shown, histogram.low, histogram.high] : shown;
    if (!isDragging) axis = [Math.min(...marks), Math.max(...marks)];
    if (histogram && (isNew || String(axis) !== before)) {
      plot.replaceChildren(...outlines(histogram, place));
    }
    for (const [end, { handle, field }] of ends.entries()) {
      chart.style.setProperty(end ? "--high" : "--low", percent(clamp(place(shown[end]), 0, 1)));
      [handle.ariaValueMin, handle.ariaValueMax] = axis.map(String);
      handle.ariaValueNow = brief(shown[end], digitsFor(shown) + 1);
      handle.ariaDisabled = String(element.disabled);
      field.show(shown[end], digitsFor(shown) + 1);
    }
  }
  session.watch(["values", "stats", "state"], update, signal);
  return element;
}

/** @file A volume's opacity curve and iso level, each drawn over the histogram of its range. */

import { h, onArrows, onDrag, refiller, setText, svg } from "../kit/dom.js";
import { brief, clamp, digitsFor, percent, snap, stepFor } from "../kit/numbers.js";
import { findLayer } from "../world/layers.js";
import { labelledControl } from "./controls.js";
import { Curve } from "./curve.js";
import { numberField } from "./fields.js";

/** @import { Session } from "../link/session.js" */
/** @import { Histogram } from "../link/types.js" */

/**
 * Heights are logarithms, since empty space outnumbers everything else by far.
 * @param {[Histogram | undefined, number[]]} subject
 */
function outline([histogram, [from, to]]) {
  if (!histogram || from === to) return [];
  const { low, high, counts } = histogram;
  const places = counts[0].map(
    (_, i, { length }) => (low + ((i + 0.5) / length) * (high - low) - from) / (to - from),
  );
  const peak = Math.log1p(
    Math.max(1, ...counts[0].filter((_, i) => Math.abs(places[i] - 0.5) <= 0.5)),
  );
  const points = counts[0].map((count, i) => `${places[i]} ${1 - Math.log1p(count) / peak}`);
  return [svg("path", { d: `M${places.at(0)} 1L${points.join(" ")} ${places.at(-1)} 1` })];
}

/**
 * A histogram that spans the range in use, over the colours of that range.
 * @param {Session} session
 * @param {string} prefix
 * @param {HTMLElement} handle
 */
function rangeChart(session, prefix, handle) {
  const plot = svg("svg", {
    viewBox: "0 0 1 1",
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  });
  const element = h("div", { class: "histogram whole" }, plot, handle);
  const show = refiller(plot, outline);
  const range = () => {
    const [low, high] = session.vector(`${prefix}range`);
    return low === high ? (findLayer(session, prefix)?.range ?? [0, 1]) : [low, high];
  };
  const valueAt = (/** @type {number} */ share) => range()[0] + share * (range()[1] - range()[0]);
  const update = () => {
    const layer = findLayer(session, prefix);
    show([layer?.histogram, range()]);
    const colours = layer?.colorbar?.colors;
    element.style.setProperty("--ramp", colours ? `linear-gradient(to right, ${colours})` : "none");
  };
  return { element, range, valueAt, update };
}

/**
 * @param {Session} session
 * @param {string} prefix
 * @param {AbortSignal} signal
 */
export function opacityControl(session, prefix, signal) {
  const name = `${prefix}opacity`;
  const curve = new Curve(
    (text) => session.set({ [name]: text }),
    ([x, y]) => `${Math.round(100 * y)}% at ${brief(chart.valueAt(x), digitsFor(chart.range()))}`,
  );
  const chart = rangeChart(session, prefix, curve.element);
  const reading = h("small");
  const update = () => {
    chart.update();
    curve.show(String(session.values[name] ?? ""));
    setText(reading, curve.reading || (session.canSet(name) ? "Press to add a point" : ""));
  };
  curve.element.addEventListener("select", update);
  const editor = { beside: [reading, curve.remover], below: chart.element, update };
  return labelledControl(session, { names: [name], label: "Opacity", editor }, signal);
}

/**
 * @param {Session} session
 * @param {string} prefix
 * @param {AbortSignal} signal
 */
export function levelControl(session, prefix, signal) {
  const name = `${prefix}level`;
  const handle = h("div", { class: "handle", role: "slider", tabindex: 0, "aria-label": "Level" });
  const chart = rangeChart(session, prefix, handle);
  const set = (/** @type {number} */ value) => session.set({ [name]: value });
  const step = () => stepFor(chart.valueAt(1) - chart.valueAt(0));
  const level = () => (session.values[name] === "auto" ? chart.valueAt(0.5) : session.number(name));
  const share = () => (level() - chart.valueAt(0)) / (chart.valueAt(1) - chart.valueAt(0));
  const slide = (/** @type {number} */ to) =>
    set(snap(chart.valueAt(clamp(to, 0, 1)), step() / 10));
  onDrag(chart.element, () => chart.element.getBoundingClientRect(), slide);
  onArrows(handle, (steps) => slide(share() + steps / 100));
  const field = numberField("Level", step, set);
  const update = () => {
    chart.update();
    field.show(level(), digitsFor(chart.range()) + 3);
    handle.style.left = percent(clamp(share() || 0, 0, 1));
    [handle.ariaValueMin, handle.ariaValueMax] = chart.range().map(String);
    handle.ariaValueNow = String(level());
  };
  const editor = { beside: [field.element], below: chart.element, update };
  return labelledControl(session, { names: [name], label: "Level", editor }, signal);
}

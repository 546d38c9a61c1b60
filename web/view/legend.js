/** @file Says what colours mean: a bar for one channel, a wheel for two, swatches for classes. */

import { h, refiller } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { brief, briefWithin, digitsFor, exact, snap, stepFor } from "../kit/numbers.js";
import { channelOf } from "../link/channels.js";

/** @import { Session } from "../link/session.js" */
/** @import { Display } from "../link/types.js" */
/** @typedef {{name: string, colour: string}} Swatch */

/** @type {Record<string, string | undefined>} */
const NAMES = { scalar: "Colour bar", vector: "Direction wheel" };

/**
 * @param {{range: number[], log?: boolean, colours?: string[]}} scale
 * @param {boolean} [isWhole] The data holds only integers, so a few classes get no label between two.
 */
export function colourBar({ range, log, colours = [] }, isWhole) {
  const [low, high] = range;
  const ramp = h("div", { class: "ramp", "data-colours": colours.join(" ") });
  ramp.style.background = `linear-gradient(to right, ${colours})`;
  const middle = log ? Math.sqrt(low * high) : snap((low + high) / 2, stepFor(high - low) / 10);
  const hasNoMiddle = isWhole && !log && high - low < 100 && !Number.isInteger(middle);
  const labels = [low, middle, high].map((value, i) => {
    const text = log ? brief(value, digitsFor(range)) : briefWithin(value, range);
    return h("span", {}, i === 1 && hasNoMiddle ? "" : text);
  });
  return [ramp, h("div", { class: "ticks" }, ...labels)];
}

/** @param {Display} display */
function directionWheel({ range, colours = [] }) {
  const wheel = h(
    "div",
    { class: "wheel", "data-colours": colours.join(" ") },
    h("i", {}, "+x"),
    h("i", {}, "+y"),
  );
  const hues = `conic-gradient(from 90deg, ${colours})`;
  wheel.style.background = `radial-gradient(closest-side, black, transparent), ${hues}`;
  const [low, high] = range.map((value) => brief(value, digitsFor(range)));
  return [wheel, h("p", {}, h("span", { class: "place" }, "Magnitude"), `${low} to ${high}`)];
}

/** @param {Swatch[]} swatches */
function swatchList(swatches) {
  const items = swatches.map(({ name, colour }) => {
    const item = h("li", { class: "swatch" }, name);
    item.style.setProperty("--swatch", colour);
    return item;
  });
  return h("ul", {}, ...items);
}

/**
 * @param {Session} session
 * @param {Display} display
 * @returns {Swatch[]}
 */
function swatchesOf(session, { mode, classes = [], missing }) {
  const channels = mode === "composite" ? (session.stats.channels ?? []) : [];
  return [
    ...channels.map((_, i) => channelOf(session, i)).filter(({ isVisible }) => isVisible),
    ...classes.map(({ value, colour }) => ({ name: exact(value), colour })),
    ...(missing ? [{ name: "No data", colour: missing }] : []),
  ];
}

/** @param {[Display, Swatch[], boolean]} subject */
function explain([display, swatches, isWhole]) {
  const { mode, difference, range } = display;
  const scale = mode === "colour" ? `, 0 to ${brief(range[1])}` : "";
  return [
    Boolean(difference) && h("p", { class: "place title" }, `|Current − pinned|${scale}`),
    ...(mode === "scalar" ? colourBar(display, isWhole) : []),
    mode === "vector" && h("div", { class: "compass" }, ...directionWheel(display)),
    swatches.length > 0 && swatchList(swatches),
  ];
}

/** @param {Session} session */
export function legend(session) {
  const element = h("div", { role: "group", hidden: true });
  const show = refiller(element, explain);
  session.watch(["stats", "values"], () => {
    const { display, array } = session.stats;
    if (display) show([display, swatchesOf(session, display), /int|bool/.test(array?.type ?? "")]);
    element.hidden = !display || !element.hasChildNodes();
    if (!display) return;
    element.className = `legend glass ${display.mode}`;
    element.ariaLabel = NAMES[display.mode] ?? "Legend";
    const length = element.querySelector(".ticks")?.textContent?.length ?? 0;
    element.style.setProperty("--length", String(length));
  });
  return element;
}

/**
 * Says on the picture itself why it is black or flat, as with a log scale over negative data, or
 * why overlays are missing.
 * @param {Session} session
 */
export function displayWarning(session) {
  const element = h("div", { class: "warning", role: "status" });
  const show = refiller(element, (/** @type {string} */ text) => [
    text !== "" && h("p", { class: "glass" }, icon("info"), h("span", {}, text)),
  ]);
  session.watch(["stats"], () => {
    const { display, overlays } = session.stats;
    show(display?.warning ?? overlays?.warning ?? "");
  });
  return element;
}

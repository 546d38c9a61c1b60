/** @file Says what colours mean: a labelled bar for one channel, a wheel for two. */

import { h, refiller } from "../kit/dom.js";
import { brief, digitsFor } from "../kit/numbers.js";

/** @import { Display } from "../link/types.js" */

/** @param {Display} display */
function colourBar({ range, log, colours = [] }) {
  const [low, high] = range;
  const ramp = h("div", { class: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${colours})`;
  const values = [low, log ? Math.sqrt(low * high) : (low + high) / 2, high];
  const labels = values.map((value) => h("span", {}, brief(value, digitsFor(range))));
  return [ramp, h("div", { class: "ticks" }, ...labels)];
}

/** @param {Display} display */
function directionWheel({ range, colours = [] }) {
  const wheel = h("div", { class: "wheel" }, h("i", {}, "+x"), h("i", {}, "+y"));
  const hues = `conic-gradient(from 90deg, ${colours})`;
  wheel.style.background = `radial-gradient(closest-side, black, transparent), ${hues}`;
  const [low, high] = range.map((value) => brief(value, digitsFor(range)));
  return [wheel, h("p", {}, h("span", { class: "place" }, "Magnitude"), `${low} to ${high}`)];
}

/** @param {import("../link/session.js").Session} session */
export function legend(session) {
  const element = h("div", { role: "group" });
  const show = refiller(element, (/** @type {Display} */ display) =>
    display.mode === "vector" ? directionWheel(display) : colourBar(display),
  );
  session.watch(["stats"], () => {
    const { display } = session.stats;
    element.hidden = !display || display.mode === "colour";
    if (!display || element.hidden) return;
    element.className = `legend glass ${display.mode}`;
    element.ariaLabel = display.mode === "vector" ? "Direction wheel" : "Colour bar";
    show(display);
    element.style.setProperty("--length", String(element.textContent?.length));
  });
  return element;
}

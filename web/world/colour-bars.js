/** @file A colour bar for each layer that a value colours. */

import { h, refiller } from "../kit/dom.js";
import { briefWithin, snap, stepFor } from "../kit/numbers.js";
import { drawnLayers } from "./layers.js";

/** @import { ColourBar } from "./layers.js" */

/** More would hide the picture. The others show once some layers are switched off. */
const MOST_BARS = 4;

/** @param {ColourBar} bar */
function colourBar({ label, range, colors }) {
  const [low, high] = range;
  const ramp = h("div", { class: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${colors})`;
  const values = [low, snap((low + high) / 2, stepFor(high - low) / 10), high];
  const ticks = values.map((value) => h("span", {}, briefWithin(value, range)));
  const element = h(
    "div",
    { class: "legend glass scalar", role: "group", "aria-label": `Colour bar of ${label}` },
    h("p", { class: "place" }, label),
    ramp,
    h("div", { class: "ticks" }, ...ticks),
  );
  element.style.setProperty("--length", String(element.lastChild?.textContent?.length));
  return element;
}

/** @param {import("../link/session.js").Session} session */
export function colourBars(session) {
  const element = h("div", { class: "colour-bars" });
  const show = refiller(element, (/** @type {ColourBar[]} */ bars) => bars.map(colourBar));
  session.watch(["frame"], () => {
    // An output such as "points.depth" does not have the layers' colours.
    const layers = String(session.values["view.pass"]).includes(".") ? [] : drawnLayers(session);
    const bars = layers.flatMap(({ name, colorbar }) => {
      if (!colorbar) return [];
      const isPlain = layers.length === 1 || colorbar.label === name;
      return { ...colorbar, label: isPlain ? colorbar.label : `${name}: ${colorbar.label}` };
    });
    show(bars.slice(0, MOST_BARS));
  });
  return element;
}

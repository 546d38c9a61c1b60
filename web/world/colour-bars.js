/** @file A colour bar for each layer that a value colours. */

import { h, refiller } from "../kit/dom.js";
import { colourBar } from "../view/legend.js";
import { drawnLayers } from "./layers.js";

/** @import { ColourBar } from "./layers.js" */

/** More would hide the picture. The others show once some layers are switched off. */
const MOST_BARS = 4;

/** @param {ColourBar} bar */
function layerBar({ label, range, colors }) {
  const element = h(
    "div",
    { class: "legend glass scalar", role: "group", "aria-label": `Colour bar of ${label}` },
    h("p", { class: "place" }, label),
    ...colourBar({ range, colours: colors }),
  );
  element.style.setProperty("--length", String(element.lastChild?.textContent?.length));
  return element;
}

/** @param {import("../link/session.js").Session} session */
export function colourBars(session) {
  const element = h("div", { class: "colour-bars" });
  const show = refiller(element, (/** @type {ColourBar[]} */ bars) => bars.map(layerBar));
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

/** @file The 3-D world's buttons in the zoom bar. */

import { iconButton } from "../kit/icons.js";
import { drawnLayers } from "./layers.js";

/** @param {import("../view/view.js").View} view */
export function worldTools({ session, navigator, guides }) {
  const fit = iconButton("fit", "Fit", { onclick: () => navigator.camera.fit() }, "1");
  const bounds = iconButton("cube", "Bounds", {});
  const update = () => {
    fit.hidden = !session.frame || !navigator.hasCamera;
    bounds.hidden = drawnLayers(session).length === 0;
    bounds.ariaPressed = String(guides.showsBounds);
    bounds.classList.toggle("on", guides.showsBounds);
  };
  bounds.onclick = () => {
    guides.toggleBounds();
    update();
  };
  session.watch(["frame", "params", "state"], update);
  return [bounds, fit];
}

/** @file The 3-D world's buttons in the zoom bar. */

import { iconButton } from "../kit/icons.js";
import { boundsOf } from "./guides.js";

/** @param {import("../view/view.js").View} view */
export function worldTools({ session, navigator, guides }) {
  const fit = iconButton("fit", "Fit", { onclick: () => navigator.camera.fit() }, "1");
  const bounds = iconButton("cube", "Bounds", {});
  const update = () => {
    fit.hidden = !session.frame || !navigator.hasCamera;
    bounds.hidden = !boundsOf(session);
    bounds.ariaPressed = String(guides.showsBounds);
  };
  bounds.onclick = () => {
    guides.toggleBounds();
    update();
  };
  session.watch(["frame", "params", "state"], update);
  return [bounds, fit];
}

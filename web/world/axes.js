/** @file The axes in the picture's corner. They turn with the camera, and each end is a button. */

import { h, svg } from "../kit/dom.js";
import { cameraOf, columnsOf } from "./projection.js";

/** @param {import("../view/view.js").View} view */
export function axes({ session, navigator, canvas }) {
  const lines = [..."xyz"].map((name) => svg("line", { class: name }));
  const ends = [..."xyz"].flatMap((name, axis) =>
    [1, -1].map((sign) => {
      const label = `View from ${sign > 0 ? "+" : "−"}${name}`;
      const title = sign > 0 ? `${label} (${name.toUpperCase()})` : label;
      const attributes = { class: `${name} ${sign > 0 ? "plus" : "minus"}`, "aria-label": label };
      const button = h("button", { ...attributes, title }, sign > 0 && name);
      button.onclick = ({ detail: clicks }) => {
        navigator.camera.viewAlong(axis, sign);
        if (clicks > 0) canvas.focus(); // so that the keys go on flying
      };
      return { button, axis, sign };
    }),
  );
  const element = h(
    "fieldset",
    { class: "axes", "aria-label": "Axes" },
    svg("svg", { viewBox: "-1 -1 2 2", "aria-hidden": "true" }, ...lines),
    ...ends.map(({ button }) => button),
  );

  session.watch(["frame", "params", "state"], () => {
    const camera = cameraOf(session);
    element.hidden = !camera;
    if (!camera) return;
    element.disabled = !navigator.hasCamera;
    const [right, down, forward] = columnsOf(camera);
    for (const [axis, line] of lines.entries()) {
      line.setAttribute("x2", String(right[axis]));
      line.setAttribute("y2", String(down[axis]));
    }
    for (const { button, axis, sign } of ends) {
      button.style.setProperty("--x", (sign * right[axis]).toFixed(3));
      button.style.setProperty("--y", (sign * down[axis]).toFixed(3));
      button.style.zIndex = String(Math.round(10 - 9 * sign * forward[axis]));
    }
  });
  return element;
}

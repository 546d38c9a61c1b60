/** @file The canvas that boxes, marks and captions are drawn on, and the switch for all overlays. */

import { h, onResize, setText } from "../kit/dom.js";

/** @import { Session } from "../link/session.js" */
/** @import { Caption } from "./tags.js" */

const DRAWN_SWITCHES = ["boxes.visible", "marks.visible", "caption.visible"];
export const OVERLAY_SWITCHES = ["labels.visible", ...DRAWN_SWITCHES];

/**
 * Whether the stream has overlays that only the page draws, so the server's files lack them.
 * @param {Session} session
 */
export const showsDrawnOverlays = ({ params, values }) =>
  DRAWN_SWITCHES.some((name) => params.has(name) && values[name]);

/** @param {Session} session */
export function toggleOverlays(session) {
  const names = OVERLAY_SWITCHES.filter((name) => session.params.has(name));
  const isOn = names.some((name) => session.values[name]);
  session.set(Object.fromEntries(names.map((name) => [name, !isOn])));
}

/**
 * The captions are also its text, which is what a screen reader gets of a canvas.
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export function overlayLayer(session, signal) {
  const element = h("canvas", { class: "drawn-overlays", width: 1, height: 1 });
  session.overlays.attach(element);
  const resize = () => {
    const { width, height } = element.getBoundingClientRect();
    const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (across > 0 && down > 0) {
      const isTile = element.closest(".tiled") !== null;
      session.overlays.resize({ width: across, height: down, ratio: devicePixelRatio, isTile });
    }
  };
  onResize(element, resize, signal);
  addEventListener("resize", resize, { signal }); // which a change of the pixel ratio also sends
  session.watch(["frame"], () => {
    /** @type {Caption[]} */
    const captions = session.frame?.annotations.overlays?.captions ?? [];
    setText(element, captions.map(({ text }) => text).join("\n"));
  });
  return element;
}

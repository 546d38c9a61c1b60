/** @file What is drawn over the 3-D world: its bounds, clipping boxes, and the point it turns about. */

import { onResize, svg } from "../kit/dom.js";
import { recall, remember } from "../kit/storage.js";
import { centreOf, edgesOf, labelsOf, outlineOf, unionOf } from "./box.js";
import { drawnLayers, hasOwnPicture } from "./layers.js";
import { projectionOf } from "./projection.js";

/** @import { Session } from "../link/session.js" */
/** @import { View } from "../view/view.js" */
/** @import { Box, Layer } from "./layers.js" */
/** @import { Projection } from "./projection.js" */

const TICK_PIXELS = 4;
const PIVOT_MS = 900;

/**
 * @param {string} kind
 * @param {(number[][] | undefined)[]} lines
 */
function path(kind, lines) {
  const moves = lines.map((line) => (line ? `M${line.flat().map((each) => each.toFixed(1))}` : ""));
  return svg("path", { class: kind, d: moves.join("") });
}

/**
 * The box around the layers, without their strays. A program's own picture gets none, since what it
 * draws may lie in front of the box.
 * @param {Session} session
 */
export function boundsOf(session) {
  const boxes = drawnLayers(session).flatMap(({ core, bounds }) => core ?? bounds ?? []);
  return boxes.length > 0 && !hasOwnPicture(session) ? unionOf(boxes) : undefined;
}

/**
 * The page has no depth to hide lines with, so it draws only those that nothing in the box can hide.
 * @param {Box} box
 * @param {Projection} projection
 * @param {import("./box.js").Room} room
 */
function drawBounds(box, projection, room) {
  const lines = outlineOf(edgesOf(box, projection));
  const labels = labelsOf(box, projection, room);
  const ticks = labels
    .filter(({ isName }) => !isName)
    .map(({ at, outward }) => [at, at.map((each, i) => each + TICK_PIXELS * outward[i])]);
  const texts = labels.map((label) => {
    const [x, y] = centreOf(label);
    const kind = `${"xyz"[label.axis]} ${label.isName ? "name" : "number"}`;
    return svg("text", { class: kind, x, y }, label.text);
  });
  return [
    path("bounds", [...lines.map((ends) => projection.projectLine(ends)), ...ticks]),
    ...texts,
  ];
}

/**
 * @param {Session} session
 * @param {Layer} layer
 * @param {Projection} projection
 */
function drawClip(session, { prefix, bounds }, projection) {
  if (!bounds || !session.params.has(`${prefix}clip_x`)) return [];
  const shares = [..."xyz"].map((axis) => session.vector(`${prefix}clip_${axis}`));
  if (shares.every(([from, to]) => from === 0 && to === 1)) return [];
  const [low, high] = [0, 1].map((end) =>
    bounds.low.map((start, axis) => start + shares[axis][end] * (bounds.high[axis] - start)),
  );
  const seen = edgesOf({ low, high }, projection).filter(({ facing }) => facing > 0);
  const lines = seen.map(({ ends }) => projection.projectLine(ends));
  return [path("clip", lines)];
}

/** @param {HTMLElement} canvas */
function roomOn(canvas) {
  const outer = canvas.getBoundingClientRect();
  const covers = canvas.parentElement?.querySelectorAll(".legend, .axes, .caption") ?? [];
  const taken = [...covers].map((cover) => {
    const { x, y, width, height } = cover.getBoundingClientRect();
    const half = [width / 2, height / 2];
    return { centre: [x - outer.x + half[0], y - outer.y + half[1]], half };
  });
  return { size: [outer.width, outer.height], taken };
}

export class Guides {
  showsBounds = recall("localStorage", "bounds") !== "false";
  element = svg("svg", { class: "guides", "aria-hidden": "true" });
  #lines = svg("g");
  #pivot = svg("circle", { class: "pivot", r: 4 });
  #view;

  /**
   * @param {View} view
   * @param {AbortSignal} signal
   */
  constructor(view, signal) {
    this.#view = view;
    this.element.append(this.#lines, this.#pivot);
    view.session.watch(["frame"], () => this.#draw());
    onResize(view.canvas, () => this.#draw(), signal);
    view.navigator.camera.addEventListener("turn", () => {
      this.#draw();
      for (const animation of this.#pivot.getAnimations()) animation.cancel();
      this.#pivot.animate({ opacity: [1, 1, 0] }, PIVOT_MS);
    });
  }

  toggleBounds() {
    this.showsBounds = !this.showsBounds;
    remember("localStorage", "bounds", String(this.showsBounds));
    this.#draw();
  }

  #draw() {
    const { session, canvas } = this.#view;
    const projection = projectionOf(this.#view);
    this.element.toggleAttribute("hidden", !projection);
    if (!projection) return;
    const box = this.showsBounds && boundsOf(session);
    const drawn = svg(
      "g",
      {},
      ...(box ? drawBounds(box, projection, roomOn(canvas)) : []),
      ...drawnLayers(session).flatMap((layer) => drawClip(session, layer, projection)),
    );
    if (!drawn.isEqualNode(this.#lines)) this.#lines.replaceChildren(...drawn.children);
    const target = session.params.has("camera.target") && session.vector("camera.target");
    const [x, y] = (target && projection.project(target)) || [-99, -99];
    this.#pivot.setAttribute("transform", `translate(${x} ${y})`);
  }
}

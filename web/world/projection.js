/** @file Where things in space lie on the picture on show, by the camera that it was drawn with. */

import { combine, dot, minus } from "./vectors.js";

/** @import { View } from "../view/view.js" */
/** @import { Vector } from "./vectors.js" */
/** @typedef {{c2w: number[], K: number[], reach?: number, orthographic?: boolean}} Camera */

/** Lines end this near to the eye, as a share of their far end's depth. */
const NEAR = 1e-3;

/** @param {import("../link/session.js").Session} session */
export const cameraOf = ({ frame }) =>
  /** @type {Camera | undefined} */ (frame?.annotations.camera);

/**
 * Right, down and forward, and then the eye.
 * @param {Camera} camera
 */
export const columnsOf = ({ c2w }) => [0, 1, 2, 3].map((i) => [c2w[i], c2w[4 + i], c2w[8 + i]]);

export class Projection {
  #camera;
  #axes;
  #eye;
  #origin;
  #pixel;

  /**
   * @param {Camera} camera
   * @param {View["navigator"]["placement"]} placement Of the camera's image.
   */
  constructor(camera, { origin, pixel }) {
    const columns = columnsOf(camera);
    this.#camera = camera;
    this.#axes = columns.slice(0, 3);
    this.#eye = columns[3];
    this.#origin = origin;
    this.#pixel = pixel;
  }

  /**
   * The direction in which the camera sees `point`.
   * @param {Vector} point
   */
  rayTo(point) {
    return this.#camera.orthographic ? this.#axes[2] : minus(point, this.#eye);
  }

  /**
   * In CSS pixels from the canvas's corner, or nothing for a point behind the eye.
   * @param {Vector} point
   */
  project(point) {
    const seen = this.#inCamera(point);
    return this.#camera.orthographic || seen[2] > 0 ? this.#flatten(seen) : undefined;
  }

  /**
   * The ends of the part of a line that is in front of the eye, if any is.
   * @param {Vector[]} ends
   */
  projectLine(ends) {
    const [near, far] = ends.map((end) => this.#inCamera(end)).sort((a, b) => a[2] - b[2]);
    if (this.#camera.orthographic) return [near, far].map((end) => this.#flatten(end));
    if (far[2] <= 0) return undefined;
    const cut = near[2] < NEAR * far[2] ? (NEAR * far[2] - near[2]) / (far[2] - near[2]) : 0;
    return [combine([1 - cut, cut], [near, far]), far].map((end) => this.#flatten(end));
  }

  /** @param {Vector} point */
  #inCamera(point) {
    return this.#axes.map((axis) => dot(minus(point, this.#eye), axis));
  }

  /** @param {Vector} seen */
  #flatten(seen) {
    const { K, orthographic, reach = 1 } = this.#camera;
    const depth = orthographic ? reach : seen[2];
    return [0, 1].map(
      (i) => this.#origin[i] + this.#pixel[i] * ((K[i] * seen[i]) / depth + K[2 + i]),
    );
  }
}

/** @param {View} view */
export function projectionOf({ session, navigator }) {
  const camera = cameraOf(session);
  return camera && navigator.box.width > 0
    ? new Projection(camera, navigator.placement)
    : undefined;
}

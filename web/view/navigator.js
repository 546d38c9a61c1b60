/** @file Turns movements on the screen into parameters: the camera, zoom and pan. */

import { clamp } from "../kit/numbers.js";
import { CameraControls } from "../world/camera-controls.js";

/** @typedef {{x: number, y: number}} Point In the window's CSS pixels, unless stated. */

export class Navigator {
  #session;
  #canvas;

  /**
   * @param {import("../link/session.js").Session} session
   * @param {HTMLCanvasElement} canvas
   */
  constructor(session, canvas) {
    this.#session = session;
    this.#canvas = canvas;
    this.camera = new CameraControls(session, this);
  }

  /** What a plain drag does. */
  get drag() {
    if (this.#session.captures) return "none";
    if (this.#session.canSet("camera.yaw")) return "orbit";
    if (this.#session.canSet("input.pointer")) return "point";
    return this.#session.canSet("view.center") ? "pan" : "none";
  }

  /** Whether this viewer moves a 3-D camera. */
  get hasCamera() {
    return this.drag === "orbit";
  }

  /** Where the picture lies in the window. The canvas centres it, in proportion. */
  get box() {
    const outer = this.#canvas.getBoundingClientRect();
    const { width, height } = this.#session.frame ?? outer;
    const scale = Math.min(outer.width / width, outer.height / height);
    const x = outer.x + (outer.width - width * scale) / 2;
    const y = outer.y + (outer.height - height * scale) / 2;
    return new DOMRect(x, y, width * scale, height * scale);
  }

  get middle() {
    const { x, y, width, height } = this.box;
    return { x: x + width / 2, y: y + height / 2 };
  }

  /**
   * The place in the data, in its pixels from the top left, that is on show at `point`.
   * @param {Point} point
   */
  locate(point) {
    const { box } = this;
    const shown = this.#session.frame?.shown;
    return (
      shown && {
        x: shown.x + ((point.x - box.x) / box.width) * shown.width,
        y: shown.y + ((point.y - box.y) / box.height) * shown.height,
      }
    );
  }

  /**
   * The reverse of locate(), in CSS pixels from the canvas's corner.
   * @param {Point} place
   */
  onCanvas(place) {
    const [{ box }, outer] = [this, this.#canvas.getBoundingClientRect()];
    const shown = this.#session.frame?.shown ?? box;
    return {
      x: box.x - outer.x + ((place.x - shown.x) / shown.width) * box.width,
      y: box.y - outer.y + ((place.y - shown.y) / shown.height) * box.height,
    };
  }

  /** Where the data's corner lies on the canvas, and how large its pixels are there. */
  get placement() {
    const [origin, next] = [0, 1].map((at) => this.onCanvas({ x: at, y: at }));
    return { origin: [origin.x, origin.y], pixel: [next.x - origin.x, next.y - origin.y] };
  }

  /**
   * Whether `point` lies on the data, and not on the margin around it.
   * @param {Point} point
   */
  isOnData(point) {
    const { left, right, top, bottom } = this.box;
    if (point.x < left || point.x >= right || point.y < top || point.y >= bottom) return false;
    const { x, y } = this.locate(point) ?? { x: -1, y: -1 };
    const { width, height } = this.dataSize;
    return x >= 0 && x < width && y >= 0 && y < height;
  }

  /** The first picture can come before the stats. The server keeps a program's pointer inside. */
  get dataSize() {
    return this.#session.stats.data ?? { width: Infinity, height: Infinity };
  }

  /**
   * Magnifies by `factor`, and moves what lies at `from` to `to`.
   * @param {Point} from
   * @param {Point} to
   */
  move(from, to, factor = 1) {
    if (this.hasCamera) this.camera.move(from, to, factor);
    else if (this.drag !== "none") this.#moveView(from, to, factor);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.move(this.middle, this.middle, factor);
  }

  /** Device pixels for each pixel of the data. */
  get magnification() {
    return this.#fitted * (this.#session.number("view.zoom") || 1) * devicePixelRatio;
  }

  /** The 3-D world has no pixels of its own, so it is fitted. */
  actualSizeOrFit() {
    if (this.hasCamera) this.camera.fit();
    else this.zoom(1 / this.magnification);
  }

  reset() {
    if (this.hasCamera) this.camera.reset();
    this.#session.set({ "view.zoom": 1, "view.center": [0.5, 0.5] });
  }

  /** CSS pixels for the width of a pixel of the data, at a zoom of 1. */
  get #fitted() {
    const { box } = this;
    const data = this.#session.stats.data ?? box;
    return Math.min(box.width / data.width, box.height / (data.height * this.#aspect));
  }

  get #aspect() {
    return this.#session.stats.display?.aspect ?? 1;
  }

  /**
   * Works from the values and not from the frame on show, which lags behind them.
   * @param {Point} from
   * @param {Point} to
   * @param {number} factor
   */
  #moveView(from, to, factor) {
    const { data } = this.#session.stats;
    if (!data?.width) return;
    const { middle } = this;
    const before = this.#session.number("view.zoom");
    const zoom = this.#session.limit("view.zoom", before * factor);
    const center = /** @type {const} */ (["x", "y"]).map((axis, i) => {
      const shift = (from[axis] - middle[axis]) / before - (to[axis] - middle[axis]) / zoom;
      const side = this.#fitted * (i ? data.height * this.#aspect : data.width);
      return clamp(this.#session.vector("view.center")[i] + shift / side, 0, 1);
    });
    this.#session.set({ "view.zoom": zoom, "view.center": center });
  }
}

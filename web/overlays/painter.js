/**
 * @file Draws a picture's boxes, marks and captions on a canvas of their own, at the screen's
 * resolution. It runs in the stream's worker, in the same task as the picture is drawn, so the two
 * reach the screen together however busy the page is. link.js is the other end of its port.
 */

import { clamp } from "../kit/numbers.js";
import { drawShapes } from "./shapes.js";
import { drawCaptions } from "./tags.js";

/** @import { Rectangle } from "../link/frame.js" */
/** @import { Annotations } from "../link/annotations.js" */
/** @typedef {{width: number, height: number, ratio: number}} Size In device pixels. */
/** @typedef {{width: number, height: number, shown: Rectangle, annotations: Annotations}} Picture */

/** Canvases lose precision with coordinates that lie very far outside them. */
const FAR = 1e5;
const BACKGROUND = "#0e0f12";

/**
 * @param {Rectangle} a
 * @param {Rectangle} b
 * @returns {Rectangle} With no width or no height, if they do not meet.
 */
function intersection(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.max(Math.min(a.x + a.width, b.x + b.width) - x, 0);
  return { x, y, width, height: Math.max(Math.min(a.y + a.height, b.y + b.height) - y, 0) };
}

/** A canvas as large as the view, and the way from the data's pixels to its own. */
export class Surface {
  #shown;

  /**
   * @param {OffscreenCanvasRenderingContext2D} context
   * @param {Size} size
   * @param {Picture} picture
   */
  constructor(context, size, { width, height, shown }) {
    const scale = Math.min(size.width / width, size.height / height);
    const [x, y] = [(size.width - width * scale) / 2, (size.height - height * scale) / 2];
    this.context = context;
    this.ratio = size.ratio;
    /** Where the picture lies. */
    this.box = { x, y, width: width * scale, height: height * scale };
    /** Nothing is drawn outside this. */
    this.bounds = this.box;
    this.#shown = shown;
  }

  /** @param {number} x In the data. */
  x(x) {
    return this.box.x + ((x - this.#shown.x) / this.#shown.width) * this.box.width;
  }

  /** @param {number} y In the data. */
  y(y) {
    return this.box.y + ((y - this.#shown.y) / this.#shown.height) * this.box.height;
  }

  /**
   * From two opposite corners in the data to whole pixels.
   * @param {number} x0
   * @param {number} y0
   * @param {number} x1
   * @param {number} y1
   */
  rectangle(x0, y0, x1, y1) {
    const [a, b, c, d] = [this.x(x0), this.y(y0), this.x(x1), this.y(y1)].map((at) =>
      Math.round(clamp(at, -FAR, FAR)),
    );
    const [width, height] = [Math.abs(c - a), Math.abs(d - b)];
    return { x: Math.min(a, c), y: Math.min(b, d), width, height };
  }

  /** @param {number[]} area Of the data: x, y, width and height. */
  visiblePart([x, y, width, height]) {
    return intersection(this.rectangle(x, y, x + width, y + height), this.bounds);
  }

  /**
   * Calls `draw` with the part of `area` that is in view, if any is, and clips to that.
   * @param {number[]} area
   * @param {(visible: Rectangle) => void} draw
   */
  within(area, draw) {
    const visible = this.visiblePart(area);
    if (visible.width === 0 || visible.height === 0) return;
    this.context.save();
    this.context.beginPath();
    this.context.rect(visible.x, visible.y, visible.width, visible.height);
    this.context.clip();
    draw(visible);
    this.context.restore();
  }
}

/**
 * On each side of a wipe, only that frame's own are drawn.
 * @param {Surface} surface
 * @param {Annotations} annotations
 */
function drawOverlays(surface, { overlays, shapes, pinned_shapes }) {
  const { size, wipe = 0, captions, pinned_captions } = overlays;
  const { box } = surface;
  const split = wipe * box.width;
  for (const side of [
    { x: box.x, width: split, shapes: pinned_shapes, captions: pinned_captions },
    { x: box.x + split, width: box.width - split, shapes, captions },
  ]) {
    surface.bounds = { ...box, x: side.x, width: side.width };
    drawShapes(surface, side.shapes ?? {});
    drawCaptions(surface, side.captions ?? [], [0, 0, ...size]);
  }
}

/** @param {Annotations} annotations */
export const hasDrawnOverlays = ({ overlays, shapes, pinned_shapes }) =>
  Boolean(overlays && (shapes || pinned_shapes || overlays.captions || overlays.pinned_captions));

export class OverlayPainter {
  #pictureCanvas;
  /** @type {OffscreenCanvasRenderingContext2D | undefined} */
  #context;
  /** @type {Size} */
  #size = { width: 1, height: 1, ratio: 1 };
  /** The one on the other canvas. @type {Picture | undefined} */
  #picture;

  /**
   * @param {MessagePort} port
   * @param {OffscreenCanvas} pictureCanvas
   */
  constructor(port, pictureCanvas) {
    this.#pictureCanvas = pictureCanvas;
    port.onmessage = ({ data }) => {
      this.#context ??= data.canvas?.getContext("2d");
      this.#size = data.size ?? this.#size;
      if (!data.capture) return this.#picture && this.draw(this.#picture);
      const bitmap = this.#capture(data.capture === "data");
      port.postMessage(bitmap, bitmap ? [bitmap] : []);
    };
  }

  /** @param {Picture} picture The one that has just been drawn. */
  draw({ width, height, shown, annotations }) {
    this.#picture = { width, height, shown, annotations };
    if (!this.#context) return;
    const { canvas } = this.#context;
    const isNeeded = hasDrawnOverlays(annotations);
    // An empty canvas of full size would still be blended over every frame.
    const size = isNeeded ? this.#size : { width: 1, height: 1 };
    if (canvas.width !== size.width || canvas.height !== size.height) {
      Object.assign(canvas, { width: size.width, height: size.height });
    } else if (isNeeded) {
      this.#context.clearRect(0, 0, size.width, size.height);
    }
    if (isNeeded) drawOverlays(new Surface(this.#context, this.#size, this.#picture), annotations);
  }

  /** @param {boolean} isCropped To the data, without the margins around it. */
  #capture(isCropped) {
    const canvas = new OffscreenCanvas(1, 1);
    const context = canvas.getContext("2d", { alpha: false });
    if (!this.#picture || !this.#context || !context) return undefined;
    const surface = new Surface(context, this.#size, this.#picture);
    const dataSize = isCropped && this.#picture.annotations.overlays?.size;
    const crop = dataSize
      ? surface.visiblePart([0, 0, ...dataSize])
      : { x: 0, y: 0, ...this.#size };
    Object.assign(canvas, { width: crop.width || 1, height: crop.height || 1 });
    context.fillStyle = BACKGROUND;
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.translate(-Math.round(crop.x), -Math.round(crop.y));
    const { x, y, width, height } = surface.box;
    context.drawImage(this.#pictureCanvas, x, y, width, height);
    context.drawImage(this.#context.canvas, 0, 0);
    return canvas.transferToImageBitmap();
  }
}

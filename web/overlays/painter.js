/**
 * @file Draws a picture's boxes, marks and captions at the screen's resolution, on a canvas that
 * covers the picture's own. The picture is copied there too, since two canvases can reach the screen
 * at different times, which would put a box over another frame. It runs in the stream's worker, and
 * link.js is the other end of its port.
 */

import { clamp } from "../kit/numbers.js";
import { drawShapes } from "./shapes.js";
import { drawCaptions, placeCaptions } from "./tags.js";

/** @import { Rectangle } from "../link/frame.js" */
/** @import { Annotations } from "../link/annotations.js" */
/** @typedef {{width: number, height: number, ratio: number, isTile?: boolean}} Size In device pixels. */
/** @typedef {{width: number, height: number, shown: Rectangle, annotations: Annotations}} Picture */

/** Canvases lose precision with coordinates that lie very far outside them. */
const FAR = 1e5;
/** The CSS pixels at the top of a view that a tile's name, or the names of a wipe's sides, take. */
const NAMES_HEIGHT = 44;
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
 * @param {boolean} [isTile]
 */
function drawOverlays(surface, { overlays, shapes, pinned_shapes }, isTile) {
  const { size, wipe = 0, captions, pinned_captions } = overlays;
  const { box } = surface;
  const top = isTile || "wipe" in overlays ? NAMES_HEIGHT * surface.ratio : 0;
  const split = wipe * box.width;
  for (const side of [
    { x: box.x, width: split, shapes: pinned_shapes, captions: pinned_captions },
    { x: box.x + split, width: box.width - split, shapes, captions },
  ]) {
    surface.bounds = { ...box, x: side.x, width: side.width };
    const placed = placeCaptions(surface, side.captions ?? [], [0, 0, ...size], top);
    drawShapes(surface, side.shapes ?? {}, placed);
    drawCaptions(surface, placed);
  }
}

/** @param {Annotations} annotations */
const hasDrawnOverlays = ({ overlays, shapes, pinned_shapes }) =>
  Boolean(overlays && (shapes || pinned_shapes || overlays.captions || overlays.pinned_captions));

/**
 * Setting a canvas's size clears it and allocates it anew, even if the size is the same.
 * @param {OffscreenCanvas} canvas
 * @param {{width: number, height: number}} size
 */
function resize(canvas, { width, height }) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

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
    if (hasDrawnOverlays(annotations)) this.#compose(this.#context, this.#picture);
    else resize(this.#context.canvas, { width: 1, height: 1 }); // which leaves it transparent
  }

  /**
   * @param {OffscreenCanvasRenderingContext2D} context
   * @param {Picture} picture
   */
  #compose(context, picture) {
    // The page's size is rounded, and a picture that is meant to match it must not be resampled.
    const { width, height, ratio, isTile } = this.#size;
    const matches = Math.abs(picture.width - width) <= 1 && Math.abs(picture.height - height) <= 1;
    const size = matches ? { width: picture.width, height: picture.height, ratio } : this.#size;
    const surface = new Surface(context, size, picture);
    const { box } = surface;
    resize(context.canvas, size);
    if (!matches) {
      context.fillStyle = BACKGROUND;
      context.fillRect(0, 0, width, height);
    }
    context.drawImage(this.#pictureCanvas, box.x, box.y, box.width, box.height);
    if (hasDrawnOverlays(picture.annotations)) drawOverlays(surface, picture.annotations, isTile);
    surface.bounds = box;
    return surface;
  }

  /** @param {boolean} isCropped To the data, without the margins around it. */
  #capture(isCropped) {
    const whole = new OffscreenCanvas(1, 1);
    const context = whole.getContext("2d");
    if (!this.#picture || !context) return undefined;
    const surface = this.#compose(context, this.#picture);
    const dataSize = this.#picture.annotations.overlays?.size;
    if (!isCropped || !dataSize) return whole.transferToImageBitmap();
    const { x, y, width, height } = surface.visiblePart([0, 0, ...dataSize]);
    const part = new OffscreenCanvas(Math.max(width, 1), Math.max(height, 1));
    part.getContext("2d")?.drawImage(whole, -Math.round(x), -Math.round(y));
    return part.transferToImageBitmap();
  }
}

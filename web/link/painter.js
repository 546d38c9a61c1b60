/** @file Decodes a frame's parts side by side, and draws frames whole and in order. */

/** @import { Frame, Part } from "./frame.js" */
/** @import { Decoder } from "./video.js" */

/**
 * @typedef {object} Listener
 * @property {(frame: Frame) => void} taken The frame has gone to the decoder, and is next.
 * @property {(frame: Frame, decodeMs: number) => void} drawn
 * @property {(frame: Frame, error: Error) => void} failed The painter has closed itself.
 */

/**
 * Quicker than a bitmap, whose Blob goes by way of another process. Plain HTTP does not offer it.
 * @param {Part["data"]} data
 */
async function decodeJpeg(data) {
  const decoder = new ImageDecoder({ type: "image/jpeg", data, colorSpaceConversion: "none" });
  try {
    return (await decoder.decode()).image;
  } finally {
    decoder.close();
  }
}

/** Paints one unbroken run of frames, from a key frame on. */
export class Painter {
  #context;
  #listener;
  #openVideo;
  /** @type {Decoder | undefined} */
  #video;
  /** When the last two frames are drawn. */
  #turns = [Promise.resolve(), Promise.resolve()];
  #hasKey = false;
  #isClosed = false;

  /**
   * @param {OffscreenCanvasRenderingContext2D} context
   * @param {() => Decoder} openVideo
   * @param {Listener} listener
   */
  constructor(context, openVideo, listener) {
    this.#context = context;
    this.#openVideo = openVideo;
    this.#listener = listener;
  }

  /**
   * Two frames decode at a time, but each is acknowledged only once the one before it is drawn.
   * That tells the server how fast this browser is, and keeps the queue here short.
   * @param {Frame} frame
   */
  push(frame) {
    this.#hasKey ||= frame.isKey;
    if (!this.#hasKey) return;
    const [older, previous] = this.#turns;
    this.#turns = [previous, older.then(() => this.#paint(frame, previous))];
  }

  close() {
    this.#isClosed = true;
    this.#video?.close(new Error("closed"));
  }

  /**
   * @param {Frame} frame
   * @param {Promise<void>} turn
   */
  async #paint(frame, turn) {
    if (this.#isClosed) return;
    const start = performance.now();
    const decoding = Promise.allSettled(frame.parts.map((part) => this.#decode(frame, part)));
    turn.then(() => this.#isClosed || this.#listener.taken(frame));
    const results = await decoding;
    const decodeMs = performance.now() - start;
    await turn;

    const images = results.flatMap((result) => ("value" in result ? [result.value] : []));
    const failure = results.find((result) => "reason" in result);
    if (failure && !this.#isClosed) {
      this.close();
      this.#listener.failed(frame, failure.reason);
    }
    // A video picture may have been dropped.
    if (!this.#isClosed && images.every((image) => image !== undefined)) {
      this.#draw(frame, images);
      this.#listener.drawn(frame, decodeMs);
    }
    for (const image of images) image?.close();
  }

  /**
   * @param {Frame} frame
   * @param {Part} part
   */
  async #decode(frame, part) {
    if (frame.codec === "h264") {
      this.#video ??= this.#openVideo();
      return this.#video.decode(frame, part.data);
    }
    if (frame.codec === "jpeg" && "ImageDecoder" in globalThis) return decodeJpeg(part.data);
    const file = new Blob([part.data], { type: `image/${frame.codec}` });
    return createImageBitmap(file, { colorSpaceConversion: "none" });
  }

  /**
   * @param {Frame} frame
   * @param {CanvasImageSource[]} images
   */
  #draw(frame, images) {
    const { canvas } = this.#context;
    if (canvas.width !== frame.width) canvas.width = frame.width;
    if (canvas.height !== frame.height) canvas.height = frame.height;
    for (const [i, { x, y, width, height }] of frame.parts.entries()) {
      this.#context.drawImage(images[i], 0, 0, width, height, x, y, width, height);
    }
  }
}

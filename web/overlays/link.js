/** @file The page's end of the port to a worker's OverlayPainter. */

export class OverlayLink {
  #channel = new MessageChannel();
  /** Captures are answered in order. @type {((bitmap?: ImageBitmap) => void)[]} */
  #waiting = [];
  #isClosed = false;
  /** For the worker. */
  port = this.#channel.port2;

  constructor() {
    this.#channel.port1.onmessage = ({ data }) => this.#waiting.shift()?.(data);
  }

  /** @param {HTMLCanvasElement} element It lies over the picture's canvas, and is as large. */
  attach(element) {
    const canvas = element.transferControlToOffscreen();
    this.#channel.port1.postMessage({ canvas }, [canvas]);
  }

  /** @param {import("./painter.js").Size} size */
  resize(size) {
    this.#channel.port1.postMessage({ size });
  }

  /**
   * The picture with its overlays, as they are on the screen; or nothing, if there is none.
   * @param {"view" | "data"} capture The whole view, or the data without the margins around it.
   * @returns {Promise<ImageBitmap | undefined>}
   */
  async capture(capture) {
    if (this.#isClosed) return undefined;
    this.#channel.port1.postMessage({ capture });
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  close() {
    this.#isClosed = true;
    this.#channel.port1.close();
    for (const resolve of this.#waiting.splice(0)) resolve();
  }
}

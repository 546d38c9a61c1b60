/** @file The worker's H.264 decoders: WebCodecs, or else the page's thread (media-source.js). */

/** @import { Frame, Part } from "./frame.js" */

/**
 * @typedef {object} Decoder
 * @property {(frame: Frame, data: Part["data"]) => Promise<VideoFrame | undefined>} decode Gives
 *   nothing for a picture that was dropped.
 * @property {(reason: Error) => void} close Pictures that are still awaited fail with `reason`.
 */

/**
 * Null in place of a request ends the video.
 * @typedef {{number: number, isKey: boolean, width: number, height: number,
 *   data: Part["data"]}} MediaRequest
 * @typedef {{number?: number, picture?: VideoFrame,
 *   error?: {name: string, message: string}}} MediaAnswer
 */

/** A decoder that holds a picture back for this long has failed. */
const STALL_MS = 3000;

/** Why WebCodecs cannot decode video here, or "" if it can. */
export async function whyNoWebCodecs() {
  if (!isSecureContext) {
    return "This browser decodes live video only on HTTPS or localhost. Use ssh -L, or --cert and --key.";
  }
  if (!("VideoDecoder" in globalThis)) return "This browser has no WebCodecs.";
  const { supported } = await VideoDecoder.isConfigSupported({ codec: "avc1.42e028" });
  return supported ? "" : "This browser has no H.264 decoder.";
}

/**
 * The WebCodecs name of a stream's profile and level, from the SPS in a key frame.
 * @param {Uint8Array} unit
 */
export function codecName(unit) {
  const at = unit.findIndex(
    (byte, i) => (byte & 0x1f) === 7 && unit[i - 1] === 1 && unit[i - 2] === 0 && unit[i - 3] === 0,
  );
  if (at < 0) throw new Error("a key frame has no SPS");
  const digits = [...unit.subarray(at + 1, at + 4)].map((n) => n.toString(16).padStart(2, "0"));
  return `avc1.${digits.join("")}`;
}

/** @implements {Decoder} */
export class WebCodecsVideo {
  /** @type {{resolve: (picture: VideoFrame) => void, reject: (error: Error) => void}[]} */
  #waiting = [];
  #decoder = new VideoDecoder({
    output: (picture) => {
      const waiter = this.#waiting.shift();
      if (waiter) waiter.resolve(picture);
      else picture.close();
    },
    error: (error) => this.close(error),
  });
  #acceleration;

  /** @param {HardwareAcceleration} acceleration */
  constructor(acceleration) {
    this.#acceleration = acceleration;
  }

  /**
   * @param {Frame} frame
   * @param {Uint8Array} data
   * @returns {Promise<VideoFrame>}
   */
  async decode(frame, data) {
    if (frame.isKey) {
      this.#decoder.configure({
        codec: codecName(data),
        optimizeForLatency: true,
        hardwareAcceleration: this.#acceleration,
      });
    }
    const type = frame.isKey ? "key" : "delta";
    this.#decoder.decode(new EncodedVideoChunk({ type, timestamp: frame.number, data }));
    const timer = setTimeout(() => this.close(new Error("it holds pictures back")), STALL_MS);
    try {
      return await new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
    } finally {
      clearTimeout(timer);
    }
  }

  /** @param {Error} reason */
  close(reason) {
    if (this.#decoder.state !== "closed") this.#decoder.close();
    for (const waiter of this.#waiting.splice(0)) waiter.reject(reason);
  }
}

/** @implements {Decoder} */
export class MediaSourceVideo {
  /** @type {Map<number | undefined, PromiseWithResolvers<VideoFrame | undefined>>} */
  #waiting = new Map();
  /** @type {Error | undefined} */
  #failure;
  #port;

  /** @param {MessagePort} port */
  constructor(port) {
    this.#port = port;
    port.onmessage = (/** @type {MessageEvent<MediaAnswer>} */ { data }) => {
      if (data.error) this.close(new DOMException(data.error.message, data.error.name));
      const waiter = this.#waiting.get(data.number);
      this.#waiting.delete(data.number);
      if (waiter) waiter.resolve(data.picture);
      else data.picture?.close();
    };
  }

  /**
   * @param {Frame} frame
   * @param {Part["data"]} data
   */
  async decode({ number, isKey, width, height }, data) {
    if (this.#failure) throw this.#failure;
    /** @type {PromiseWithResolvers<VideoFrame | undefined>} */
    const waiter = Promise.withResolvers();
    this.#waiting.set(number, waiter);
    this.#port.postMessage({ number, isKey, width, height, data });
    return waiter.promise;
  }

  /** @param {Error} reason */
  close(reason) {
    if (!this.#failure) this.#port.postMessage(null);
    this.#failure ??= reason;
    for (const waiter of this.#waiting.values()) waiter.reject(reason);
    this.#waiting.clear();
  }
}

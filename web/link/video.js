/** @file H.264 through WebCodecs, one picture out for each access unit in. */

/** A decoder that holds a picture back for this long has failed. */
const STALL_MS = 3000;

/** Why this browser cannot decode video, or "" if it can. */
export async function whyNoVideo() {
  if (!isSecureContext) {
    return "Browsers decode video only on HTTPS or localhost. Use ssh -L, or --cert and --key.";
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

export class Video {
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
   * @param {import("./frame.js").Frame} frame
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

  /** @param {Error} reason What pictures that are still awaited fail with. */
  close(reason) {
    if (this.#decoder.state !== "closed") this.#decoder.close();
    for (const waiter of this.#waiting.splice(0)) waiter.reject(reason);
  }
}

/**
 * @file H.264 where there is no WebCodecs, as on plain HTTP. A video element that nobody sees plays
 * the frames through Media Source Extensions, and its pictures are drawn as a decoder's would be.
 * Workers have no elements, so the worker sends each frame here, to the page's thread.
 */

import { mp4Fragment, mp4Header } from "./mp4.js";
import { codecName } from "./video.js";

/** @import { MediaRequest, MediaAnswer } from "./video.js" */

/**
 * Each picture lasts one tick, whenever it comes. The element then runs out of pictures, waits, and
 * shows the next at once. With shorter ticks Chromium drops many as late.
 */
const TICKS_PER_SECOND = 60;
/** A picture that takes longer is not waited for. */
const PATIENCE_MS = 120;
/** When this many more pictures have been late than on time, JPEG would serve better. */
const MOST_LATE = 12;
/** The browser keeps all that follows a key frame, so after this much a new one is needed. */
const MOST_BYTES = 64e6;

/** Plays one key frame and what follows it. */
class Playback {
  count = 0;
  #element = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  #bytes = 0;
  /** @type {Promise<SourceBuffer>} Ready for more, once the last append has ended. */
  #buffer;
  #failed;

  /**
   * @param {MediaRequest} keyFrame
   * @param {(index: number, picture: VideoFrame) => void} shown
   * @param {(error: Error) => void} failed
   */
  constructor(keyFrame, shown, failed) {
    const [element, source] = [this.#element, new MediaSource()];
    this.#failed = failed;
    element.src = URL.createObjectURL(source);
    element.onerror = () => this.#failed(new Error(element.error?.message));
    this.#buffer = new Promise((opened) => source.addEventListener("sourceopen", opened)).then(() =>
      source.addSourceBuffer(`video/mp4; codecs="${codecName(keyFrame.data)}"`),
    );
    this.#append(mp4Header(keyFrame.data, keyFrame, TICKS_PER_SECOND));
    element.play().catch((error) => this.#failed(error));

    /** @type {VideoFrameRequestCallback} */
    const present = (_, { mediaTime }) => {
      if (!element.src) return;
      element.requestVideoFrameCallback(present);
      shown(Math.round(mediaTime * TICKS_PER_SECOND), new VideoFrame(element));
    };
    element.requestVideoFrameCallback(present);
  }

  /** @param {MediaRequest} frame */
  push({ data, isKey }) {
    this.#bytes += data.length;
    if (this.#bytes > MOST_BYTES) throw new DOMException("it is full", "QuotaExceededError");
    this.#append(mp4Fragment(data, isKey, this.count++));
  }

  close() {
    this.#failed = () => {};
    URL.revokeObjectURL(this.#element.src);
    this.#element.removeAttribute("src");
    this.#element.load();
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  #append(bytes) {
    this.#buffer = this.#buffer.then((buffer) => {
      buffer.appendBuffer(bytes);
      return new Promise((done) => {
        buffer.onupdateend = () => done(buffer);
      });
    });
    this.#buffer.catch((error) => this.#failed(error));
  }
}

/** Answers each of a worker's requests once: with a picture, with nothing, or with an error. */
export class MediaSourceDecoder {
  #channel = new MessageChannel();
  /** @type {Playback | undefined} */
  #playback;
  /** @type {Map<number, {number: number, timer: number}>} By their place in the playback. */
  #awaited = new Map();
  #lateness = 0;

  constructor() {
    this.#channel.port1.onmessage = ({ data }) => (data ? this.#decode(data) : this.#stop());
  }

  /** For the worker, or null if this browser cannot do it. */
  get port() {
    const isAble =
      globalThis.MediaSource?.isTypeSupported('video/mp4; codecs="avc1.42e028"') &&
      "requestVideoFrameCallback" in HTMLVideoElement.prototype &&
      "VideoFrame" in globalThis;
    return isAble ? this.#channel.port2 : null;
  }

  close() {
    this.#stop();
    this.#channel.port1.close();
  }

  /** @param {MediaRequest} frame */
  #decode(frame) {
    try {
      if (frame.isKey) {
        this.#stop();
        this.#playback = new Playback(frame, this.#show.bind(this), this.#fail.bind(this));
      }
      if (!this.#playback) return this.#post({ number: frame.number });
      const index = this.#playback.count;
      const timer = setTimeout(() => this.#giveUpOn(index), PATIENCE_MS);
      this.#awaited.set(index, { number: frame.number, timer });
      this.#playback.push(frame);
    } catch (error) {
      this.#fail(/** @type {Error} */ (error));
    }
  }

  /**
   * The element may have dropped pictures before this one.
   * @param {number} index
   * @param {VideoFrame} picture
   */
  #show(index, picture) {
    if (!this.#awaited.has(index)) return picture.close();
    this.#lateness = Math.max(this.#lateness - 1, 0);
    for (const older of this.#awaited.keys()) if (older < index) this.#answer(older);
    this.#answer(index, picture);
  }

  /** @param {number} index */
  #giveUpOn(index) {
    if (document.hidden || ++this.#lateness < MOST_LATE) return this.#answer(index);
    this.#lateness = 0;
    this.#fail(new Error(`without WebCodecs it takes over ${PATIENCE_MS} ms for a picture`));
  }

  /**
   * @param {number} index
   * @param {VideoFrame} [picture]
   */
  #answer(index, picture) {
    const request = this.#awaited.get(index);
    if (!request) return;
    this.#awaited.delete(index);
    clearTimeout(request.timer);
    this.#post({ number: request.number, picture });
  }

  /** @param {Error} error */
  #fail({ name, message }) {
    this.#post({ error: { name, message } });
    this.#stop();
  }

  #stop() {
    for (const index of this.#awaited.keys()) this.#answer(index);
    this.#playback?.close();
    this.#playback = undefined;
  }

  /** @param {MediaAnswer} answer */
  #post(answer) {
    this.#channel.port1.postMessage(answer, answer.picture ? [answer.picture] : []);
  }
}

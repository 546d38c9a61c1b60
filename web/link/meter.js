/** @file Measures rates and delays as the viewer meets them. Times are in milliseconds. */

/** @import { Drawn } from "./types.js" */

/**
 * `order` is a revision, or for a captured event its number.
 * @typedef {{at: number, order: number, kind: "update" | "camera" | "captured"}} Input
 */

const WINDOW_MS = 2000;
const DELAYS_KEPT = 9;
const INPUTS_KEPT = 256;

export class Meter {
  /** @type {{at: number, bytes: number, decodeMs: number, isNew: boolean}[]} */
  #frames = [];
  /** Those that no picture has answered yet. @type {Input[]} */
  #inputs = [];
  /** @type {number[]} */
  #delays = [];
  #renderedAt = 0;
  /** When an input's picture was last drawn. */
  answeredAt = -Infinity;

  /**
   * @param {number} at When the user gave an input.
   * @param {number} revision What it became.
   * @param {string[]} [names] The parameters that it set.
   */
  input(at, revision, names = []) {
    const movesCamera = names.some((name) => name.startsWith("camera."));
    this.#add({ at, order: revision, kind: movesCamera ? "camera" : "update" });
  }

  /**
   * @param {number} at When the user gave an event that a program captures.
   * @param {number} number What the server called it.
   */
  captured(at, number) {
    this.#add({ at, order: number, kind: "captured" });
  }

  /**
   * @param {number} at
   * @param {Pick<Drawn, "bytes" | "decodeMs" | "renderedAt" | "revision">
   *   & Partial<Pick<Drawn, "annotations">>} frame
   */
  drawn(at, { bytes, decodeMs, renderedAt, revision, annotations }) {
    // The pieces that make a resting picture exact are not new pictures.
    this.#frames = this.#recent(at);
    this.#frames.push({ at, bytes, decodeMs, isNew: renderedAt !== this.#renderedAt });
    this.#renderedAt = renderedAt;

    // The server shows a program's last picture again while the program is drawing the next.
    const { revision: camera = revision, input: captured = 0 } = annotations?.answers ?? {};
    const reached = { update: revision, camera, captured };
    const answered = this.#inputs.filter(({ order, kind }) => order <= reached[kind]);
    if (answered.length === 0) return;
    if (at - this.answeredAt > WINDOW_MS) this.#delays = [];
    this.#inputs = this.#inputs.filter((input) => !answered.includes(input));
    // A program draws for the newest input, and may have had no use for those before it.
    const counted = annotations?.answers ? answered.slice(-1) : answered;
    this.#delays = [...this.#delays, ...counted.map((input) => at - input.at)].slice(-DELAYS_KEPT);
    this.answeredAt = at;
  }

  /** The median time from input to picture, over the last few inputs. NaN before the first. */
  get delay() {
    return [...this.#delays].sort((a, b) => a - b)[this.#delays.length >> 1] ?? Number.NaN;
  }

  /** @param {number} now */
  rates(now) {
    const frames = this.#recent(now);
    // The oldest frame only marks where the span starts.
    const counted = frames.slice(1);
    const perSecond = counted.length && 1000 / Math.max(now - frames[0].at, WINDOW_MS / 4);
    return {
      fps: counted.filter((frame) => frame.isNew).length * perSecond,
      bitRate: counted.reduce((sum, frame) => sum + 8 * frame.bytes, 0) * perSecond,
      decodeMs: frames.reduce((sum, frame) => sum + frame.decodeMs, 0) / frames.length,
      isIdle: frames.length === 0,
    };
  }

  /** @param {Input} input */
  #add(input) {
    this.#inputs = [...this.#inputs.slice(1 - INPUTS_KEPT), input];
  }

  /** @param {number} now */
  #recent(now) {
    return this.#frames.filter((frame) => now - frame.at <= WINDOW_MS);
  }
}

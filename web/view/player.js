/** @file Steps and plays through an array's axes. */

import { clamp } from "../kit/numbers.js";
import { lastIndex, stackParams } from "../link/axes.js";

/** An axis plays in about this time, as far as the limits on the rate allow. */
const ROUND_SECONDS = 4;
const [LEAST_FPS, MOST_FPS] = [5, 30];

/** It sends a "change" event when the current axis changes, or playing starts or stops. */
export class Player extends EventTarget {
  #session;
  #chosen = "";
  /** @type {AbortController | undefined} */
  #playing;

  /**
   * @param {import("../link/session.js").Session} session
   * @param {AbortSignal} signal
   */
  constructor(session, signal) {
    super();
    this.#session = session;
    signal.addEventListener("abort", () => this.stop());
  }

  /** The parameter that keys and playing move: the last one used, or else the first on a slice. */
  get axis() {
    const names = stackParams(this.#session);
    if (this.#session.params.has(this.#chosen)) return this.#chosen;
    return names.find((name) => this.#isSliced(name)) ?? names.at(0);
  }

  /** @param {string} name */
  isPlaying(name) {
    return this.#playing !== undefined && this.axis === name;
  }

  /**
   * Shows one slice. Another axis may go on playing meanwhile.
   * @param {string} name
   * @param {number} index
   */
  seek(name, index) {
    if (!this.#playing || name === this.axis) this.#choose(name);
    this.#show(name, index);
  }

  /** @param {number} steps */
  step(steps) {
    if (this.axis) this.seek(this.axis, this.#session.number(this.axis) + steps);
  }

  nextAxis() {
    const names = stackParams(this.#session);
    if (this.axis) this.#choose(names[(names.indexOf(this.axis) + 1) % names.length]);
  }

  toggle(name = this.axis) {
    if (!name || this.isPlaying(name)) return this.stop();
    this.#choose(name);
    this.#playing = new AbortController();
    this.dispatchEvent(new Event("change"));
    this.#play(name, this.#playing.signal);
  }

  stop() {
    this.#playing?.abort();
    this.#playing = undefined;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {string} name */
  #choose(name) {
    this.#chosen = name;
    this.stop();
  }

  /** @param {string} name */
  #isSliced(name) {
    return (this.#session.values[`${name}_mode`] ?? "slice") === "slice";
  }

  /**
   * @param {string} name
   * @param {number} index
   */
  #show(name, index) {
    const mode = this.#isSliced(name) ? undefined : { [`${name}_mode`]: "slice" };
    return this.#session.set({ ...mode, [name]: clamp(index, 0, lastIndex(this.#session, name)) });
  }

  /**
   * Each slice is drawn before the next is asked for, so a slow disk or link skips none.
   * @param {string} name
   * @param {AbortSignal} signal
   */
  async #play(name, signal) {
    const session = this.#session;
    do {
      const length = lastIndex(session, name) + 1;
      const fps = clamp(length / ROUND_SECONDS, LEAST_FPS, MOST_FPS);
      const interval = new Promise((resolve) => setTimeout(resolve, 1000 / fps));
      if (!(await this.#show(name, (session.number(name) + 1) % length))) break;
      await Promise.all([interval, session.caughtUp()]);
    } while (!signal.aborted && this.#isSliced(name));
    if (!signal.aborted) this.stop();
  }
}

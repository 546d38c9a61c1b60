/** @file Asks the server for a picture of exactly the canvas's device pixels. */

import { recall, remember } from "../kit/storage.js";

const SETTLE_MS = 120;

/** It sends a "resize" event once the canvas has come to rest at a new size. */
export class Fit extends EventTarget {
  /** The share of device pixels, along each side, that the user wants rendered. */
  share;
  #session;
  #pixels = [0, 0];
  #isAlone = false;
  #timer = 0;

  /**
   * @param {import("../link/session.js").Session} session
   * @param {HTMLCanvasElement} canvas
   * @param {AbortSignal} signal
   */
  constructor(session, canvas, signal) {
    super();
    this.#session = session;
    this.share = Number(recall("sessionStorage", `resolution ${session.name}`)) || 1;
    session.wantedSize = () => this.#size;
    const observer = new ResizeObserver(([entry]) => this.#resized(entry));
    // Safari cannot count device pixels.
    const canCount = "devicePixelContentBoxSize" in ResizeObserverEntry.prototype;
    observer.observe(canvas, { box: canCount ? "device-pixel-content-box" : "content-box" });
    signal.addEventListener("abort", () => {
      observer.disconnect();
      clearTimeout(this.#timer);
    });

    // Viewers share one picture, so only someone who is alone resizes it unasked.
    session.watch(["stats", "state", "params"], () => {
      const wasAlone = this.#isAlone;
      this.#isAlone = session.stats.viewers === 1 && session.canSet("view.size");
      if (this.#isAlone && !wasAlone) this.apply();
    });
  }

  /** @param {number} share */
  choose(share) {
    this.share = share;
    remember("sessionStorage", `resolution ${this.#session.name}`, String(share));
    this.apply();
  }

  /** Whether the picture has another size than this window's, and this viewer may change that. */
  get isNeeded() {
    const [session, size] = [this.#session, this.#size];
    return (
      session.canSet("view.size") && !!size && String(size) !== String(session.values["view.size"])
    );
  }

  apply() {
    if (this.isNeeded) this.#session.set({ "view.size": this.#size ?? [] });
  }

  get #size() {
    if (this.#pixels.includes(0)) return undefined;
    return this.#pixels.map((side) => Math.ceil(side * this.share));
  }

  /** @param {ResizeObserverEntry} entry */
  #resized({ contentRect, devicePixelContentBoxSize }) {
    const box = devicePixelContentBoxSize?.[0];
    const counted = [box?.inlineSize, box?.blockSize];
    // The count knows how edges were rounded, but ignores an emulated pixel ratio.
    this.#pixels = [contentRect.width, contentRect.height].map((side, axis) => {
      const estimate = side * devicePixelRatio;
      return Math.abs(counted[axis] - estimate) <= 1 ? counted[axis] : Math.round(estimate);
    });
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (this.#isAlone) this.apply();
      this.dispatchEvent(new Event("resize"));
    }, SETTLE_MS);
  }
}

/** @file The axis of steps that charts share: its zoom, and the cursor on it. */

import { clamp } from "../kit/numbers.js";

const LEAST_SPAN = 2;

/** It sends a "zoom" event and a "cursor" event. */
export class Axis extends EventTarget {
  /** Of all its curves. */
  extent = [0, 1];
  /** @type {number[] | undefined} */
  zoom;
  /** @type {number | undefined} */
  cursor;

  get range() {
    const [low, high] = this.zoom ?? this.extent;
    return low < high ? [low, high] : [low - 1, high + 1];
  }

  /** @param {number[] | undefined} range The whole, if there is none. */
  zoomTo(range) {
    const [first, last] = this.extent;
    const span = range ? Math.max(range[1] - range[0], LEAST_SPAN) : Infinity;
    const low = range ? clamp((range[0] + range[1] - span) / 2, first, last - span) : first;
    this.zoom = span < last - first ? [low, low + span] : undefined;
    this.dispatchEvent(new Event("zoom"));
  }

  /**
   * @param {number} factor Above 1 to zoom in.
   * @param {number} step That stays in its place.
   */
  zoomBy(factor, step) {
    this.zoomTo(this.range.map((end) => step + (end - step) / factor));
  }

  /** @param {number} share Of what is on show. */
  pan(share) {
    const [low, high] = this.range;
    this.zoomTo(this.range.map((end) => end + share * (high - low)));
  }

  /** @param {number | undefined} step */
  point(step) {
    this.cursor = step;
    this.dispatchEvent(new Event("cursor"));
  }
}

/** @file Gives the pointer to a shader or a program: a press, its moves, and always its release. */

import { clamp } from "../kit/numbers.js";

/** @import { Navigator, Point } from "./navigator.js" */

/** A finger may be the first of a pinch, until it has moved this far or stayed this long. */
const TOUCH_SLOP_PIXELS = 10;
const TOUCH_WAIT_MS = 400;
/** A side times this is still inside the last pixel, even as a float32. */
const JUST_INSIDE = 1 - 1e-6;

/** One press of a button or a finger, from its start to its end. */
export class Press {
  #session;
  #navigator;
  #start;
  #last;
  #timer = 0;
  /** @type {"undecided" | "down" | "over"} */
  #state = "undecided";

  /**
   * @param {import("../link/session.js").Session} session
   * @param {Navigator} navigator
   * @param {Point} point
   * @param {boolean} isTouch
   */
  constructor(session, navigator, point, isTouch) {
    this.#session = session;
    this.#navigator = navigator;
    this.#start = this.#last = point;
    if (!navigator.isOnData(point)) this.#state = "over";
    else if (isTouch) this.#timer = setTimeout(() => this.#begin(), TOUCH_WAIT_MS);
    else this.#begin();
  }

  /** @param {Point} point */
  move(point) {
    this.#last = point;
    const distance = Math.hypot(point.x - this.#start.x, point.y - this.#start.y);
    if (distance > TOUCH_SLOP_PIXELS) this.#begin();
    if (this.#state === "down") this.#session.set(this.#valuesAt(point, true));
  }

  /** The button or the finger has lifted. A quick tap is pressed only now. */
  lift() {
    this.#begin();
    this.cancel();
  }

  /** Releases what was pressed, and presses nothing that was not. */
  cancel() {
    clearTimeout(this.#timer);
    if (this.#state === "down") this.#session.release(this.#valuesAt(this.#last, false));
    this.#state = "over";
  }

  #begin() {
    if (this.#state !== "undecided") return;
    this.#state = "down";
    this.#session.set(this.#valuesAt(this.#start, true));
  }

  /**
   * @param {Point} point
   * @param {boolean} isPressed
   */
  #valuesAt(point, isPressed) {
    const { x, y } = this.#navigator.locate(point) ?? { x: 0, y: 0 };
    const { width, height } = this.#navigator.dataSize;
    const inside = [clamp(x, 0, width * JUST_INSIDE), clamp(y, 0, height * JUST_INSIDE)];
    return { "input.pointer": inside, "input.pressed": isPressed };
  }
}

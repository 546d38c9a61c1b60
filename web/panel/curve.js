/**
 * @file A curve of straight lines in a unit square, whose points are dragged, added and removed.
 * Its text is "x,y x,y", with x never decreasing.
 */

import { h, onArrows, onDrag, svg } from "../kit/dom.js";
import { iconButton } from "../kit/icons.js";
import { clamp, percent, snap } from "../kit/numbers.js";
import { toast } from "../kit/toast.js";

const MOST_POINTS = 20;
const KEY_STEP = 0.01;

/** @param {string} text */
const parse = (text) => (text.match(/\S+/g) ?? []).map((pair) => pair.split(",").map(Number));

export class Curve {
  /** Holds the curve and its points, and takes the pointer. */
  element = h("div", { class: "curve" });
  remover = iconButton("trash", "Remove the point", { onclick: () => this.#remove() }, "Delete");
  #line = svg("path");
  /** @type {HTMLElement[]} */
  #knobs = [];
  /** @type {number[][]} */
  #points = [];
  #chosen = -1;
  #changed;
  #describe;

  /**
   * @param {(text: string) => void} changed It must call show() before it returns.
   * @param {(point: number[]) => string} describe Puts a point into words.
   */
  constructor(changed, describe) {
    this.#changed = changed;
    this.#describe = describe;
    const { element } = this;
    element.append(svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, this.#line));
    let offset = [0, 0];
    // A double click on a free place adds a point, and must not remove it again.
    let pressesOnPoints = 0;
    element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      const { x, y, width, height } = element.getBoundingClientRect();
      const at = [(event.clientX - x) / width, 1 - (event.clientY - y) / height];
      const index = this.#knobs.indexOf(/** @type {HTMLElement} */ (event.target));
      pressesOnPoints = index < 0 ? 0 : pressesOnPoints + 1;
      // A point that is taken by its edge does not jump.
      offset = index < 0 ? [0, 0] : this.#points[index].map((each, i) => each - at[i]);
      this.#choose(index < 0 ? this.#add(at) : index);
    });
    // The browser would take the focus from the point again.
    element.addEventListener("mousedown", (event) => event.preventDefault());
    const area = () => element.getBoundingClientRect();
    onDrag(element, area, (x, y) => this.#move(x + offset[0], 1 - y + offset[1]));
    element.addEventListener("dblclick", () => pressesOnPoints >= 2 && this.#remove());
  }

  /** The chosen point in words, or "". */
  get reading() {
    return this.#points[this.#chosen] ? this.#describe(this.#points[this.#chosen]) : "";
  }

  /** @param {string} text */
  show(text) {
    const points = parse(text);
    this.#points = points;
    while (this.#knobs.length > points.length) this.#knobs.pop()?.remove();
    while (this.#knobs.length < points.length) this.#addKnob();
    for (const [i, knob] of this.#knobs.entries()) {
      knob.style.left = percent(points[i][0]);
      knob.style.top = percent(1 - points[i][1]);
      knob.ariaValueNow = String(Math.round(100 * points[i][1]));
      knob.ariaValueText = this.#describe(points[i]);
      knob.classList.toggle("chosen", i === this.#chosen);
    }
    const whole = [[0, points.at(0)?.[1] ?? 0], ...points, [1, points.at(-1)?.[1] ?? 0]];
    this.#line.setAttribute("d", `M${whole.map(([x, y]) => `${x} ${1 - y}`).join(" ")}`);
    this.remover.classList.toggle("absent", !this.#canRemove);
  }

  get #canRemove() {
    return this.#points.length > 2 && this.#points[this.#chosen] !== undefined;
  }

  #addKnob() {
    const index = this.#knobs.length;
    const knob = h("i", { role: "slider", tabindex: 0, "aria-label": `Point ${index + 1}` });
    const nudge = (/** @type {number} */ dx, /** @type {number} */ dy) => {
      const [x, y] = this.#points[index];
      this.#move(x + dx * KEY_STEP, y + dy * KEY_STEP);
    };
    knob.onfocus = () => this.#choose(index);
    onArrows(knob, (steps) => nudge(steps, 0), ["Left", "Right"]);
    onArrows(knob, (steps) => nudge(0, steps), ["Down", "Up"]);
    knob.addEventListener("keydown", ({ key }) => {
      if (key === "Delete" || key === "Backspace") this.#remove();
      if (key === "Enter") this.#divide(index);
    });
    this.#knobs.push(knob);
    this.element.append(knob);
  }

  /** @param {number} index */
  #choose(index) {
    if (index !== this.#chosen) {
      this.#chosen = index;
      this.show(this.#points.join(" "));
      this.element.dispatchEvent(new Event("select"));
    }
    this.#knobs[index]?.focus({ preventScroll: true });
  }

  /**
   * @param {number[]} point
   * @returns {number} Its index, or -1 if there is no room.
   */
  #add(point) {
    if (this.#points.length >= MOST_POINTS) {
      toast(`A curve has at most ${MOST_POINTS} points.`, "error");
      return -1;
    }
    const index = this.#points.filter(([x]) => x <= point[0]).length;
    this.#set(this.#points.toSpliced(index, 0, point));
    return index;
  }

  /**
   * Adds a point halfway to the next, or to the one before the last.
   * @param {number} index
   */
  #divide(index) {
    const [a, b = this.#points[index - 1] ?? a] = this.#points.slice(index);
    this.#choose(this.#add(a.map((each, i) => (each + b[i]) / 2)));
  }

  /**
   * The chosen point stays between its neighbours.
   * @param {number} x
   * @param {number} y
   */
  #move(x, y) {
    const [points, i] = [this.#points, this.#chosen];
    if (!points[i]) return;
    this.#set(points.with(i, [clamp(x, points[i - 1]?.[0] ?? 0, points[i + 1]?.[0] ?? 1), y]));
  }

  #remove() {
    if (!this.#canRemove) return;
    const index = this.#chosen;
    this.#set(this.#points.toSpliced(index, 1));
    this.#choose(Math.max(index - 1, 0));
  }

  /** @param {number[][]} points */
  #set(points) {
    const rounded = points.map((point) => point.map((each) => snap(clamp(each, 0, 1), 0.001)));
    if (rounded.join(" ") !== this.#points.join(" ")) this.#changed(rounded.join(" "));
  }
}

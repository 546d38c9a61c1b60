/** @file Draws a rectangle or a line on the picture, and keeps its measurement up to date. */

import { onResize, svg } from "../kit/dom.js";
import { iconButton } from "../kit/icons.js";
import { newestOnly } from "../kit/newest-only.js";
import { clamp } from "../kit/numbers.js";
import { pointOf } from "../view/gestures.js";
import { resultCard } from "./card.js";

/** @import { Point } from "../view/navigator.js" */
/** @import { View } from "../view/view.js" */
/** @typedef {"rect" | "line"} Kind */
/** @typedef {{kind: Kind, ends: Point[]}} Region Two pixels of the data, and both belong to it. */

const REST_MS = 100;
/** A press this near to an end, in CSS pixels, moves that end. */
const GRAB_DISTANCE = 9;

/**
 * The four numbers of a `measure` message.
 * @param {Region} region
 */
function numbersOf({ kind, ends: [a, b] }) {
  if (kind === "line") return [a.x, a.y, b.x, b.y];
  return [Math.min(a.x, b.x), Math.min(a.y, b.y), Math.abs(b.x - a.x) + 1, Math.abs(b.y - a.y) + 1];
}

export class MeasureTool {
  #view;
  /** What a drag draws, if anything. @type {Kind | undefined} */
  #kind;
  /** @type {Region | undefined} */
  #region;
  /** A costly measurement is asked for less often. */
  #ask = newestOnly(
    () => this.#measure(),
    (tookMs) => Math.max(REST_MS, tookMs),
  );
  #card;
  #buttons;
  outline = svg("svg", { class: "region", "aria-hidden": "true" });

  /**
   * @param {View} view It has its canvas, session and navigator.
   * @param {AbortSignal} signal
   */
  constructor(view, signal) {
    this.#view = view;
    this.#card = resultCard(view.session, () => this.choose(undefined));
    const button = (/** @type {Kind} */ kind, /** @type {string} */ label) => {
      const onclick = () => this.choose(this.#kind === kind ? undefined : kind);
      return iconButton(kind, label, { onclick, "aria-pressed": "false" }, "M");
    };
    this.#buttons = {
      rect: button("rect", "Measure a rectangle"),
      line: button("line", "Measure along a line"),
    };
    this.#followPointer();
    view.session.watch(["frame", "stats"], () => this.#update());
    view.session.watch(["params"], () => {
      for (const each of this.buttons) each.hidden = !this.#applies;
      if (!this.#applies) this.choose(undefined);
    });
    let plane = view.session.values["view.plane"];
    view.session.watch(["values"], () => {
      if (plane === view.session.values["view.plane"]) return;
      plane = view.session.values["view.plane"];
      this.#region = undefined; // its coordinates were along other axes
      this.choose(this.#kind);
    });
    const stop = (/** @type {KeyboardEvent} */ { key }) => {
      const closesDialog = document.querySelector("dialog[open], :popover-open");
      if (key === "Escape" && !closesDialog) this.choose(undefined);
    };
    addEventListener("keydown", stop, { signal });
    onResize(view.canvas, () => this.#drawOutline(), signal);
  }

  get buttons() {
    return Object.values(this.#buttons);
  }

  get card() {
    return this.#card.element;
  }

  /** From none to a rectangle, to a line, and to none again. */
  next() {
    if (!this.#applies) return;
    this.choose(this.#kind === undefined ? "rect" : this.#kind === "rect" ? "line" : undefined);
  }

  /** @param {Kind | undefined} kind */
  choose(kind) {
    this.#kind = kind;
    this.#region = kind && this.#region && { ...this.#region, kind };
    for (const [own, button] of Object.entries(this.#buttons)) {
      button.ariaPressed = String(own === kind);
    }
    if (!this.#region) this.#card.show(undefined);
    this.#update();
  }

  /** A 3-D world's pixels are only colours. */
  get #applies() {
    return !this.#view.session.params.has("camera.yaw");
  }

  #followPointer() {
    const { canvas } = this.#view;
    /** The end that is being dragged. @type {number | undefined} */
    let dragged;
    const press = (/** @type {PointerEvent} */ event) => {
      const pixel = this.#pixelAt(pointOf(event));
      if (!this.#kind || !pixel || event.button !== 0 || event.shiftKey || !event.isPrimary) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      canvas.setPointerCapture(event.pointerId);
      dragged = this.#endNear(pointOf(event));
      if (dragged === undefined) this.#region = { kind: this.#kind, ends: [pixel, pixel] };
      dragged ??= 1;
      this.#update();
    };
    canvas.addEventListener("pointerdown", press, { capture: true });
    canvas.addEventListener("pointermove", (event) => {
      const pixel = this.#pixelAt(pointOf(event));
      if (dragged === undefined || !this.#region || !pixel || !event.isPrimary) return;
      this.#region = { ...this.#region, ends: this.#region.ends.with(dragged, pixel) };
      this.#update();
    });
    canvas.addEventListener("lostpointercapture", () => {
      dragged = undefined;
    });
  }

  /**
   * The nearest pixel of the data.
   * @param {Point} point
   */
  #pixelAt(point) {
    const { navigator } = this.#view;
    const [at, { width, height }] = [navigator.locate(point), navigator.dataSize];
    if (!at) return undefined;
    return { x: clamp(Math.floor(at.x), 0, width - 1), y: clamp(Math.floor(at.y), 0, height - 1) };
  }

  /** @param {Point} point */
  #endNear(point) {
    const outer = this.#view.canvas.getBoundingClientRect();
    const index = this.#handles.findLastIndex(
      ({ x, y }) => Math.hypot(outer.x + x - point.x, outer.y + y - point.y) <= GRAB_DISTANCE,
    );
    return index < 0 ? undefined : index;
  }

  /** On the canvas: the centres of a line's ends, or the outer corners of a rectangle's. */
  get #handles() {
    const region = this.#region;
    if (!region || !this.#view.session.frame) return [];
    return region.ends.map((end, i) => {
      const [x, y] = /** @type {const} */ (["x", "y"]).map((axis) => {
        const isFar = end[axis] + i / 2 > region.ends[1 - i][axis];
        return end[axis] + (region.kind === "line" ? 0.5 : Number(isFar));
      });
      return this.#view.navigator.onCanvas({ x, y });
    });
  }

  #drawOutline() {
    const handles = this.#handles;
    if (handles.length === 0) return this.outline.replaceChildren();
    const [a, b] = handles;
    const way = this.#region?.kind === "line" ? `L${b.x} ${b.y}` : `H${b.x}V${b.y}H${a.x}z`;
    const d = `M${a.x} ${a.y}${way}`;
    this.outline.replaceChildren(
      svg("path", { d }),
      svg("path", { d }),
      ...handles.map(({ x, y }) => svg("circle", { cx: x, cy: y, r: 4 })),
    );
  }

  #update() {
    if (!this.#region && !this.outline.hasChildNodes()) return;
    this.#drawOutline();
    this.#ask();
  }

  async #measure() {
    if (!this.#region) return;
    const [{ kind }, numbers] = [this.#region, numbersOf(this.#region)];
    /** @type {any} */
    const answer = await this.#view.session.request({ type: "measure", [kind]: numbers });
    if (this.#region && answer) this.#card.show({ kind, numbers, answer });
  }
}

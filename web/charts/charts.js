/** @file The dock of a stream's curves: a chart for each, on one axis of steps. */

import { h, keyedChildren, onResize, setText } from "../kit/dom.js";
import { stepText } from "../kit/numbers.js";
import { toast } from "../kit/toast.js";
import { momentOf } from "../shell/stored.js";
import { Axis } from "./axis.js";
import { Chart } from "./chart.js";
import { Feed } from "./feed.js";
import { csvButton, smoothingControl } from "./toolbar.js";

/** @import { Entry } from "./feed.js" */

/** More curves than this get a field to filter them by. */
const FEW_CURVES = 6;
/** A frame is far from the step that was clicked beyond this share of all steps. */
const FAR_SHARE = 0.1;

class Dock {
  #session;
  #feed;
  #steps = new Axis();
  /** A 1-D array runs along its indices instead. */
  #indices = new Axis();
  /** By their elements. @type {Map<Element, Chart>} */
  #charts = new Map();
  #list = h("div", { class: "chart-list" });
  #placeCharts;
  #visibility = new IntersectionObserver((changes) => this.#noteVisibility(changes), {
    root: this.#list,
  });
  #smoothing = smoothingControl(() => this.#redraw());
  #filter = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter curves" });
  #hint = h("span", { class: "hint" });
  #reset = h("button", { class: "button", hidden: true }, "Reset zoom");
  /** @type {number | undefined} */
  #heldStep;

  /**
   * @param {import("../link/session.js").Session} session
   * @param {AbortSignal} signal
   */
  constructor(session, signal) {
    this.#session = session;
    this.#feed = new Feed(session, () => this.#requests(), signal);
    this.#placeCharts = keyedChildren(this.#list, signal);
    const tools = [this.#smoothing.element, this.#filter, this.#hint, this.#reset];
    const bar = h("div", { class: "chart-tools" }, ...tools, csvButton(session.name));
    this.element = h("div", { class: "charts" }, bar, this.#list);

    this.#feed.addEventListener("list", () => this.#listCharts());
    this.#feed.addEventListener("data", () => this.#redraw());
    this.#filter.oninput = () => this.#listCharts();
    for (const axis of [this.#steps, this.#indices]) {
      axis.addEventListener("zoom", () => this.#followZoom());
      this.#reset.addEventListener("click", () => axis.zoomTo(undefined));
    }
    session.watch(["stats", "values", "params"], () => this.#followStream(), signal);
    onResize(this.#list, () => this.#feed.refresh(), signal);
    this.#followTheme(signal);
    signal.addEventListener("abort", () => this.#visibility.disconnect());
  }

  /** @param {AbortSignal} signal */
  #followTheme(signal) {
    const theme = new MutationObserver(() => this.#redraw());
    theme.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    signal.addEventListener("abort", () => theme.disconnect());
    const system = matchMedia("(prefers-color-scheme: dark)");
    system.addEventListener("change", () => this.#redraw(), { signal });
  }

  #followStream() {
    const session = this.#session;
    const { curves, data, error } = session.stats;
    // A new connection has no statistics at first, and the charts stay meanwhile.
    if (curves !== undefined || this.#charts.size === 0) {
      const hasPicture = data && !this.#feed.list.some(({ array }) => array);
      this.element.hidden = !curves;
      this.element.classList.toggle("alone", !hasPicture && !error);
    }
    this.#showHint();
    const heldStep =
      session.number("history.back") > 0 ? session.number("history.step") : undefined;
    if (heldStep === this.#heldStep) return;
    this.#heldStep = heldStep;
    this.#redraw();
  }

  /**
   * The curves may reach far past the stored frames, as they do once a job has resumed.
   * @param {number} step
   */
  async #showStep(step) {
    const session = this.#session;
    if (!(await session.set({ "history.step": step }))) return;
    await session.caughtUp();
    const shown = momentOf(session)?.step ?? step;
    const [low, high] = this.#steps.extent;
    if (Math.abs(shown - step) <= FAR_SHARE * (high - low)) return;
    const advice = session.stats.recording ? " Open the recording to see all frames." : "";
    toast(`The nearest stored frame is of step ${stepText(shown)}.${advice}`, "info");
  }

  #showHint() {
    const hasFrames = this.#session.canSet("history.step") && !this.element.matches(".alone");
    const use = hasFrames ? "Drag to zoom. Click to see that step." : "Drag to zoom.";
    const isEmpty = this.#charts.size === 0 && this.#filter.value;
    setText(this.#hint, isEmpty ? "No curve has that in its name." : use);
  }

  #followZoom() {
    this.#reset.hidden = !this.#steps.zoom && !this.#indices.zoom;
    this.#feed.refresh();
  }

  /** @param {Entry} entry */
  #axisOf({ array }) {
    return array ? this.#indices : this.#steps;
  }

  #listCharts() {
    const { list } = this.#feed;
    this.#filter.hidden = list.length <= FEW_CURVES;
    const part = this.#filter.hidden ? "" : this.#filter.value.trim().toLowerCase();
    this.#placeCharts(
      list
        .filter(({ name }) => name.toLowerCase().includes(part))
        .map((entry) => [`${entry.array} ${entry.name}`, (life) => this.#addChart(entry, life)]),
    );
    this.#followStream();
  }

  /**
   * @param {Entry} entry
   * @param {AbortSignal} signal
   */
  #addChart(entry, signal) {
    const shared = {
      feed: this.#feed,
      smoothing: this.#smoothing.spanOn,
      heldStep: () => this.#heldStep,
      show: (/** @type {number} */ step) => this.#showStep(step),
    };
    const chart = new Chart(entry, this.#axisOf(entry), shared, signal);
    this.#charts.set(chart.element, chart);
    this.#visibility.observe(chart.element);
    signal.addEventListener("abort", () => {
      this.#visibility.unobserve(chart.element);
      this.#charts.delete(chart.element);
    });
    return chart.element;
  }

  /** @param {IntersectionObserverEntry[]} changes */
  #noteVisibility(changes) {
    for (const { target, isIntersecting } of changes) {
      const chart = this.#charts.get(target);
      if (!chart) continue;
      chart.isVisible = isIntersecting;
      chart.redraw();
    }
    this.#feed.refresh();
  }

  /** @param {Axis} axis */
  #visibleOn(axis) {
    const charts = [...this.#charts.values()];
    return charts.filter((chart) => chart.isVisible && this.#axisOf(chart.entry) === axis);
  }

  #requests() {
    return [this.#steps, this.#indices].map((axis) => {
      const charts = this.#visibleOn(axis);
      const columns = charts[0]?.canvas.clientWidth ?? 0;
      return { entries: charts.map(({ entry }) => entry), range: axis.zoom, columns };
    });
  }

  #redraw() {
    for (const axis of [this.#steps, this.#indices]) {
      const charts = this.#visibleOn(axis);
      const ends = charts.flatMap(({ entry }) => this.#feed.curves.get(entry.name)?.steps ?? []);
      if (ends.length > 0) axis.extent = [Math.min(...ends), Math.max(...ends)];
      for (const chart of charts) chart.redraw();
    }
    this.#smoothing.show(this.#feed.list.at(0)?.array ? this.#indices : this.#steps);
  }
}

/**
 * @param {import("../view/view.js").View} view
 * @param {AbortSignal} signal
 */
export const charts = (view, signal) => new Dock(view.session, signal).element;

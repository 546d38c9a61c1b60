/** @file What the page knows of one stream: its parameters, statistics and newest frame. */

import { toast } from "../kit/toast.js";
import { Connection } from "./connection.js";
import { Meter } from "./meter.js";

/** @import { Drawn, Message, Param, Report, Sample, Stats, Values } from "./types.js" */
/** @typedef {"state" | "params" | "values" | "stats" | "frame"} Topic */

const STILL_MS = 5000;

export class Session {
  /** @type {Map<string, Param>} */
  params = new Map();
  /** The server's values, under this page's changes that are still on their way. @type {Values} */
  values = {};
  /** @type {Stats} */
  stats = {};
  /** @type {Drawn | undefined} */
  frame;
  canControl = false;
  /** Why there is no H.264, or "". */
  noVideo = "";
  /** What went wrong since the last picture, or "". */
  failure = "";
  pinned = { codec: "auto", quality: 0 };
  meter = new Meter();

  #events = new EventTarget();
  #connection;
  /** @type {Values} */
  #confirmed = {};
  /** @type {Set<Values>} */
  #unconfirmed = new Set();
  #stillness = 0;

  /**
   * @param {string} name
   * @param {HTMLCanvasElement} canvas
   */
  constructor(name, canvas) {
    this.name = name;
    this.#connection = new Connection(name, canvas.transferControlToOffscreen(), {
      report: (report) => this.#hear(report),
      changed: () => this.#stateChanged(),
    });
  }

  get state() {
    return this.#connection.state;
  }

  /**
   * Calls `update` now, and whenever one of `topics` changes.
   * @param {Topic[]} topics
   * @param {() => void} update
   * @param {AbortSignal} [signal]
   */
  watch(topics, update, signal) {
    for (const topic of topics) this.#events.addEventListener(topic, update, { signal });
    update();
  }

  /** @param {string} name */
  canSet(name) {
    const param = this.params.get(name);
    return this.canControl && this.state === "open" && param !== undefined && !param.read_only;
  }

  /** @param {string} name */
  number(name) {
    return Number(this.values[name] ?? 0);
  }

  /** @param {string} name */
  vector(name) {
    const value = this.values[name];
    return Array.isArray(value) ? value : [0, 0];
  }

  /**
   * Shows the change at once, and takes it back if the server refuses. Parameters that this viewer
   * cannot set are left out.
   * @param {Values} wanted
   * @returns {Promise<boolean>} Whether it was accepted.
   */
  async set(wanted) {
    const params = Object.fromEntries(Object.entries(wanted).filter(([name]) => this.canSet(name)));
    if (Object.keys(params).length === 0) return false;
    const start = performance.now();
    this.#unconfirmed.add(params);
    this.#merge({});
    return new Promise((resolve) => {
      this.#connection.request({ type: "set", params }, (answer) => {
        this.#unconfirmed.delete(params);
        const accepted = answer?.type === "values" ? answer : undefined;
        this.#merge(accepted?.values ?? {});
        if (accepted && !("view.size" in params)) this.meter.input(start, accepted.revision);
        if (answer?.type === "error") toast(answer.message, "error");
        resolve(accepted !== undefined);
      });
    });
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Promise<Sample[] | null>}
   */
  probe(x, y) {
    return new Promise((resolve) => {
      this.#connection.request({ type: "probe", x, y }, (answer) => {
        resolve(answer?.type === "probe" ? answer.value : null);
      });
    });
  }

  /** @param {Partial<Session["pinned"]>} choice */
  pin(choice) {
    this.pinned = { ...this.pinned, ...choice };
    this.#connection.send({ type: "quality", ...this.pinned });
    this.#emit("stats");
  }

  /** @param {boolean} hidden */
  setHidden(hidden) {
    this.#connection.setHidden(hidden);
  }

  close() {
    clearTimeout(this.#stillness);
    this.#connection.close();
  }

  #stateChanged() {
    if (this.state === "open") {
      this.meter = new Meter();
      this.stats = {};
      if (this.pinned.codec !== "auto" || this.pinned.quality) this.pin({});
    }
    this.#emit("state");
  }

  /** @param {Report} report */
  #hear(report) {
    if ("message" in report) this.#read(report.message);
    if ("drawn" in report) this.#drawn(report.drawn);
    if ("failure" in report) this.#fail(report.failure);
    if ("noVideo" in report) {
      this.noVideo = report.noVideo;
      if (this.pinned.codec === "h264") this.pin({ codec: "auto" });
      this.#emit("stats");
    }
  }

  /** @param {Message} message */
  #read(message) {
    if (message.type === "stream") {
      this.params = new Map(message.params.map((param) => [param.name, param]));
      this.canControl = message.can_control;
      this.values = this.#confirmed = message.values;
      this.#emit("params");
      this.#merge({});
    } else if (message.type === "values") {
      this.#merge(message.values);
    } else if (message.type === "stats") {
      this.stats = message;
      this.#emit("stats");
    } else if (message.type === "error") {
      this.#fail(message.message);
    }
  }

  /** @param {Drawn} frame */
  #drawn(frame) {
    this.frame = frame;
    this.meter.drawn(performance.now(), frame);
    if (this.failure) this.#fail("");
    // When pictures stop, one question tells a resting stream from a dead link.
    clearTimeout(this.#stillness);
    this.#stillness = setTimeout(() => this.probe(-1, -1), STILL_MS);
    this.#emit("frame");
  }

  /** @param {string} failure */
  #fail(failure) {
    this.failure = failure;
    this.#emit("stats");
  }

  /** @param {Values} confirmed */
  #merge(confirmed) {
    this.#confirmed = { ...this.#confirmed, ...confirmed };
    this.values = Object.assign({}, this.#confirmed, ...this.#unconfirmed);
    this.#emit("values");
  }

  /** @param {Topic} topic */
  #emit(topic) {
    this.#events.dispatchEvent(new Event(topic));
  }
}

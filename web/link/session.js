/** @file What the page knows of one stream: its parameters, statistics and newest frame. */

import { clamp } from "../kit/numbers.js";
import { recall, remember } from "../kit/storage.js";
import { toast } from "../kit/toast.js";
import { applyChanges } from "./annotations.js";
import { Connection } from "./connection.js";
import { Meter } from "./meter.js";
import { Overdue } from "./overdue.js";

/** @import { Drawn, Message, Param, Probe, Report, Stats, Values } from "./types.js" */
/** @typedef {"state" | "params" | "values" | "stats" | "frame"} Topic */

export class Session {
  /** @type {Map<string, Param>} */
  params = new Map();
  /** The server's values, under this page's changes that are still on their way. @type {Values} */
  values = {};
  /** Values that were set for parameters which are not listed at present. @type {Values} */
  hidden = {};
  /** @type {Stats} */
  stats = {};
  /** @type {Drawn | undefined} */
  frame;
  /** Where in the 3-D world a probe last found something. @type {number[] | undefined} */
  lastProbedPosition;
  canControl = false;
  /** Its program takes all input on the picture. */
  captures = false;
  /** The server answers, but one frame has been holding up its rendering. */
  isStalled = false;
  wasRemoved = false;
  /** Why there is no H.264, or "". */
  noVideo = "";
  /** What went wrong since the last picture, or "". */
  failure = "";
  /** What this viewer has chosen, which outlasts a reload. */
  pinned = { codec: "auto", quality: 0 };
  meter = new Meter();
  /** The size that this window would have the picture. @type {() => number[] | undefined} */
  wantedSize = () => undefined;

  #events = new EventTarget();
  #messages = new EventTarget();
  #connection;
  #overdue = new Overdue();
  /** Of the last frame. @type {Drawn["annotations"]} */
  #annotations = {};
  /** @type {Values} */
  #confirmed = {};
  /** @type {Set<Values>} */
  #unconfirmed = new Set();
  /** The revision of this page's last accepted change. */
  #revision = 0;
  /** The server's last refusal, which is on show until one of its parameters is set well. */
  #refusal = { names: /** @type {string[]} */ ([]), dismiss() {} };

  /**
   * @param {string} name
   * @param {HTMLCanvasElement} canvas
   */
  constructor(name, canvas) {
    this.name = name;
    /** The name as its author typed it. */
    this.label = name;
    Object.assign(this.pinned, JSON.parse(recall("sessionStorage", `quality ${name}`) ?? "{}"));
    this.#connection = new Connection(name, canvas.transferControlToOffscreen(), {
      report: (report) => this.#receive(report),
      whenAlone: () => {
        const size = this.wantedSize();
        return size && { type: "set", params: { "view.size": size } };
      },
      established: () => this.#startAfresh(),
      changed: () => {
        if (this.state === "open") this.#overdue.settle(true);
        this.#emit("state");
      },
    });
  }

  get state() {
    return this.#connection.state;
  }

  get overlays() {
    return this.#connection.overlays;
  }

  get heardAt() {
    return this.#connection.heardAt;
  }

  /** Whether the picture and the statistics have come, and the picture shows this page's changes. */
  get isSettled() {
    const isDrawn = this.frame !== undefined && this.frame.revision >= this.#revision;
    return isDrawn && this.#unconfirmed.size === 0 && this.stats.data !== undefined;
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
   * The nearest number that a parameter takes.
   * @param {string} name
   * @param {number} value
   */
  limit(name, value) {
    const { min = -Infinity, max = Infinity } = this.params.get(name) ?? {};
    return clamp(value, Number(min), Number(max));
  }

  /**
   * Shows the change at once, and takes it back if the server refuses. Parameters that this viewer
   * cannot set are left out.
   * @param {Values} wanted
   * @returns {Promise<boolean>} Whether it was accepted.
   */
  async set(wanted) {
    const params = Object.fromEntries(Object.entries(wanted).filter(([name]) => this.canSet(name)));
    if (this.canControl && this.state !== "open") this.#overdue.refuse(this.#paramsOf(wanted));
    if (Object.keys(params).length === 0) return false;
    const start = performance.now();
    this.#unconfirmed.add(params);
    this.#merge({});
    return new Promise((resolve) => {
      this.#connection.request({ type: "set", params }, (answer) => {
        this.#unconfirmed.delete(params);
        const accepted = answer?.type === "values" ? answer : undefined;
        this.#revision = accepted?.revision ?? this.#revision;
        this.#merge(accepted?.values ?? {});
        if (accepted && !("view.size" in params)) {
          this.meter.input(start, accepted.revision, Object.keys(params));
        }
        if (!answer) this.#overdue.add(this.#paramsOf(params));
        if (accepted && this.#refusal.names.some((name) => name in params)) this.#refusal.dismiss();
        if (answer?.type === "error") {
          this.#refusal = { names: Object.keys(params), dismiss: toast(answer.message, "error") };
        }
        resolve(accepted !== undefined);
      });
    });
  }

  /** Resolves when the picture shows this page's changes so far, or it is clear that none will. */
  caughtUp() {
    const waiting = new AbortController();
    return new Promise((resolve) => {
      const check = () => {
        const isDrawn = (this.frame?.revision ?? 0) >= this.#revision;
        if (!isDrawn && !this.stats.error && this.state === "open") return;
        waiting.abort();
        resolve(undefined);
      };
      this.watch(["frame", "stats", "state"], check, waiting.signal);
    });
  }

  /**
   * Lets go of keys or a button. It is sent over a silent link too, since the press may yet arrive.
   * @param {Values} params
   */
  release(params) {
    if (this.state === "silent") this.#connection.send({ type: "set", params });
    else this.set(params);
  }

  /**
   * @param {object} message
   * @returns {Promise<Message | undefined>} Its answer or error, or nothing if the link fails first.
   */
  request(message) {
    return new Promise((resolve) => this.#connection.request(message, resolve));
  }

  /** @param {object} message One that has no answer. */
  send(message) {
    this.#connection.send(message);
  }

  /**
   * Calls `heard` with each message of that type which is not the answer to a request.
   * @param {string} type
   * @param {(message: any) => void} heard
   * @param {AbortSignal} [signal]
   */
  listen(type, heard, signal) {
    const pass = (/** @type {Event} */ event) => heard(/** @type {CustomEvent} */ (event).detail);
    this.#messages.addEventListener(type, pass, { signal });
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Promise<Probe | undefined>}
   */
  async probe(x, y) {
    const answer = await this.request({ type: "probe", x, y });
    if (answer?.type !== "probe") return undefined;
    this.lastProbedPosition = answer.position ?? this.lastProbedPosition;
    return answer;
  }

  /** @param {Partial<Session["pinned"]>} choice */
  pin(choice) {
    this.pinned = { ...this.pinned, ...choice };
    remember("sessionStorage", `quality ${this.name}`, JSON.stringify(this.pinned));
    this.#connection.send({ type: "quality", ...this.pinned });
    this.#emit("stats");
  }

  /** @param {boolean} hidden */
  setHidden(hidden) {
    this.#connection.setHidden(hidden);
  }

  close() {
    this.#connection.close();
  }

  #startAfresh() {
    this.#overdue.settle(false);
    this.meter = new Meter();
    this.stats = {};
    this.#revision = 0; // a server that has started again counts from the beginning
    this.wasRemoved = this.isStalled = false;
    if (this.pinned.codec !== "auto" || this.pinned.quality) this.pin({});
  }

  /** @param {Values} update */
  #paramsOf(update) {
    return Object.keys(update).flatMap((name) => this.params.get(name) ?? []);
  }

  /** @param {Report} report */
  #receive(report) {
    if ("message" in report) this.#read(report.message);
    if ("drawn" in report) {
      this.#annotations = applyChanges(this.#annotations, report.changes);
      this.#drawn({ ...report.drawn, annotations: this.#annotations });
    }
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
      this.hidden = message.hidden ?? {};
      this.label = message.label ?? this.name;
      this.canControl = message.can_control;
      this.captures = message.capture === true;
      this.values = this.#confirmed = message.values;
      this.#emit("params");
      this.#merge({});
    } else if (message.type === "values") {
      this.#merge(message.values);
    } else if (message.type === "stats") {
      // A mend that changes no pixel brings no picture.
      if (this.stats.error && !message.error) this.failure = "";
      this.stats = message;
      this.#emit("stats");
    } else if (message.type === "pong") {
      this.#noteStall(message.rendering === false);
    } else if (message.type === "removed") {
      this.wasRemoved = true;
      this.frame = undefined;
    } else if (message.type === "error") {
      this.#fail(message.message);
    }
    this.#messages.dispatchEvent(new CustomEvent(message.type, { detail: message }));
  }

  /** @param {Drawn} frame */
  #drawn(frame) {
    this.frame = frame;
    this.meter.drawn(performance.now(), frame);
    if (this.failure) this.#fail("");
    this.#noteStall(false);
    this.#emit("frame");
  }

  /** @param {boolean} isStalled */
  #noteStall(isStalled) {
    if (isStalled === this.isStalled) return;
    this.isStalled = isStalled;
    this.#emit("state");
  }

  /** @param {string} failure */
  #fail(failure) {
    this.failure = failure;
    this.#emit("stats");
  }

  /** @param {Values} confirmed It may name a parameter that is not listed, or no longer. */
  #merge(confirmed) {
    const listed = Object.entries(confirmed).filter(([name]) => this.params.has(name));
    this.#confirmed = { ...this.#confirmed, ...Object.fromEntries(listed) };
    this.values = Object.assign({}, this.#confirmed, ...this.#unconfirmed);
    this.#emit("values");
  }

  /** @param {Topic} topic */
  #emit(topic) {
    this.#events.dispatchEvent(new Event(topic));
  }
}

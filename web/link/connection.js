/** @file Keeps a worker connected to one stream, and pairs requests with their answers. */

import { getStreams, isUnauthorised, socketUrl } from "./api.js";

/** @import { Message, Report } from "./types.js" */
/** @typedef {"connecting" | "open" | "lost" | "missing" | "refused" | "blocked"} State */

const RETRY_MS = [100, 250, 500, 1000, 2000];
/** A link that stays silent this long after a request is dead, whatever TCP believes. */
const SILENCE_MS = 15000;

export class Connection {
  /** @type {State} */
  state = "connecting";
  #name;
  #listener;
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** @type {Map<number, (answer?: Message) => void>} */
  #requests = new Map();
  #lastId = 0;
  #failures = 0;
  #retry = 0;
  #watchdog = 0;
  #isHidden = false;
  #isDormant = false;
  #isClosed = false;

  /**
   * @param {string} name
   * @param {OffscreenCanvas} canvas
   * @param {{report: (report: Report) => void, changed: () => void}} listener
   */
  constructor(name, canvas, listener) {
    this.#name = name;
    this.#listener = listener;
    this.#worker.onmessage = (event) => this.#hear(event.data);
    this.#worker.onerror = (event) => {
      listener.report({ failure: event.message ?? "The decoder did not load. Reload the page." });
    };
    this.#worker.postMessage({ canvas }, [canvas]);
    this.#connect();
  }

  /**
   * Calls `answered` once, with nothing if the connection is lost first.
   * @param {object} message
   * @param {(answer?: Message) => void} answered
   */
  request(message, answered) {
    if (this.state !== "open") return answered();
    this.#requests.set(++this.#lastId, answered);
    this.#watchdog ||= setTimeout(() => this.#lose(), SILENCE_MS);
    this.send({ ...message, id: this.#lastId });
  }

  /** @param {object} message */
  send(message) {
    this.#worker.postMessage({ send: message });
  }

  /**
   * A hidden viewer gets no pictures, and does not try to reconnect.
   * @param {boolean} hidden
   */
  setHidden(hidden) {
    if (hidden === this.#isHidden) return;
    this.#isHidden = hidden;
    this.send({ type: "visibility", hidden });
    if (this.#isDormant) this.#reconnect();
  }

  close() {
    this.#isClosed = true;
    clearTimeout(this.#retry);
    clearTimeout(this.#watchdog);
    this.#worker.terminate();
  }

  #connect() {
    this.#worker.postMessage({ connect: socketUrl(this.#name) });
  }

  /** @param {Report} report */
  #hear(report) {
    if ("closed" in report) return this.#lose();
    this.#calm();
    if ("message" in report) {
      const { message } = report;
      if (message.type === "stream" && this.state !== "open") this.#opened();
      if ("id" in message && message.id !== undefined) {
        this.#requests.get(message.id)?.(message);
        this.#requests.delete(message.id);
        return;
      }
    }
    this.#listener.report(report);
  }

  #calm() {
    clearTimeout(this.#watchdog);
    this.#watchdog = 0;
  }

  #opened() {
    this.#failures = 0;
    if (this.#isHidden) this.send({ type: "visibility", hidden: true });
    this.#enter("open");
  }

  #lose() {
    this.#calm();
    if (this.state === "open") this.#enter("lost");
    for (const answered of this.#requests.values()) answered();
    this.#requests.clear();
    this.#retryLater();
  }

  #retryLater() {
    clearTimeout(this.#retry);
    const wait = RETRY_MS[Math.min(this.#failures++, RETRY_MS.length - 1)];
    this.#retry = setTimeout(() => this.#reconnect(), wait);
  }

  /** A failed WebSocket never says why, so HTTP is asked first. */
  async #reconnect() {
    this.#isDormant = this.#isHidden;
    if (this.#isDormant) return;
    /** @type {State | undefined} */
    const obstacle = await getStreams().then(
      (streams) => (streams.some(({ name }) => name === this.#name) ? undefined : "missing"),
      (error) => (isUnauthorised(error) ? "refused" : "lost"),
    );
    if (this.#isClosed) return;
    if (obstacle) {
      this.#enter(obstacle);
      this.#retryLater();
    } else {
      if (this.state === "connecting" && this.#failures > 2) this.#enter("blocked");
      this.#connect();
    }
  }

  /** @param {State} state */
  #enter(state) {
    this.state = state;
    this.#listener.changed();
  }
}

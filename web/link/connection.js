/** @file Keeps a worker connected to one stream, and pairs requests with their answers. */

import { OverlayLink } from "../overlays/link.js";
import { getSocketUrl, getStreams, isUnauthorised } from "./api.js";
import { MediaSourceDecoder } from "./media-source.js";
import { noteTokenAccepted } from "./token.js";

/** @import { Message, Report, Summary } from "./types.js" */
/**
 * A "silent" connection is still there, but the server does not answer on it.
 * @typedef {"connecting" | "open" | "silent" | "lost" | "missing" | "refused" | "blocked"} State
 */

/**
 * @typedef {object} Listener
 * @property {(report: Report) => void} report
 * @property {() => object | undefined} whenAlone A message for a stream that has no other viewer,
 *   which goes before the first picture is asked for.
 * @property {() => void} established A new socket works.
 * @property {() => void} changed The state has changed.
 */

const RETRY_MS = [100, 250, 500, 1000, 2000];
/** The server is pinged after this long without a message. */
const QUIET_MS = 1000;
/** With no answer for this long, the user is told. */
const SILENT_MS = 3000;
/** After this much more the link is dead, whatever TCP believes. One huge frame may take less. */
const DEAD_MS = 12000;

export class Connection {
  /** @type {State} */
  state = "connecting";
  /** When the server was last heard, in milliseconds since the epoch, or 0. */
  heardAt = 0;
  overlays = new OverlayLink();
  #name;
  #listener;
  #worker = new Worker(new URL("../joined/page.js", import.meta.url), { type: "module" });
  #media = new MediaSourceDecoder();
  /** @type {Map<number, (answer?: Message) => void>} */
  #requests = new Map();
  #lastId = 0;
  #failures = 0;
  #retry = 0;
  #watchdog = 0;
  /** Whether the stream has described itself on the present socket. */
  #isEstablished = false;
  #isHidden = false;
  #isDormant = false;
  #isClosed = false;

  /**
   * @param {string} name
   * @param {OffscreenCanvas} canvas
   * @param {Listener} listener
   */
  constructor(name, canvas, listener) {
    this.#name = name;
    this.#listener = listener;
    this.#worker.onmessage = (event) => this.#receive(event.data);
    this.#worker.onerror = (event) => {
      listener.report({ failure: event.message ?? "The decoder did not load. Reload the page." });
    };
    const mediaPort = this.#media.port;
    const overlayPort = this.overlays.port;
    const moved = [canvas, overlayPort, ...(mediaPort ? [mediaPort] : [])];
    this.#worker.postMessage({ canvas, overlayPort, mediaPort }, moved);
    requestAnimationFrame(() => this.#reconnect()); // by then the canvas has a size
  }

  /**
   * Calls `answered` once, with nothing if the connection is lost or falls silent first.
   * @param {object} message
   * @param {(answer?: Message) => void} answered
   */
  request(message, answered) {
    if (this.state !== "open") return answered();
    this.#requests.set(++this.#lastId, answered);
    this.send({ ...message, id: this.#lastId });
  }

  /** @param {object} message */
  send(message) {
    this.#worker.postMessage({ send: message });
  }

  /**
   * A hidden viewer gets no pictures, sends no pings, and does not try to reconnect.
   * @param {boolean} hidden
   */
  setHidden(hidden) {
    if (hidden === this.#isHidden) return;
    this.#isHidden = hidden;
    this.send({ type: "visibility", hidden });
    if (this.#isEstablished) this.#pingWhenQuiet();
    if (this.#isDormant) this.#reconnect();
  }

  close() {
    this.#isClosed = true;
    clearTimeout(this.#retry);
    clearTimeout(this.#watchdog);
    this.#worker.terminate();
    this.#media.close();
    this.overlays.close();
  }

  /**
   * @param {string} url
   * @param {boolean} isAlone
   */
  #connect(url, isAlone) {
    const opening = isAlone ? this.#listener.whenAlone() : undefined;
    const first = opening && { ...opening, id: ++this.#lastId };
    this.#worker.postMessage({ connect: url, first });
    this.#after(QUIET_MS + SILENT_MS, () => this.#fallSilent());
  }

  /** @param {Report} report */
  #receive(report) {
    if ("closed" in report) return this.#lose();
    const message = "message" in report ? report.message : undefined;
    if (message?.type === "stream" && !this.#isEstablished) this.#establish();
    if (this.#isEstablished && (message || "drawn" in report)) {
      this.heardAt = Date.now();
      this.#pingWhenQuiet();
      if (this.state !== "open") this.#enter("open");
    }
    if (!message || !("id" in message) || message.id === undefined) {
      return this.#listener.report(report);
    }
    const answered = this.#requests.get(message.id);
    this.#requests.delete(message.id);
    if (answered) answered(message);
    else if (message.type !== "error") this.#listener.report(report); // a pong, or a late answer
  }

  /**
   * Sets the one timer that watches the link.
   * @param {number} ms
   * @param {() => void} act
   */
  #after(ms, act) {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(act, ms);
  }

  #pingWhenQuiet() {
    this.#after(QUIET_MS, () => {
      if (this.#isHidden) return;
      this.send({ type: "ping", id: ++this.#lastId });
      this.#after(SILENT_MS, () => this.#fallSilent());
    });
  }

  #establish() {
    this.#isEstablished = true;
    this.#failures = 0;
    noteTokenAccepted();
    if (this.#isHidden) this.send({ type: "visibility", hidden: true });
    this.#listener.established();
  }

  #fallSilent() {
    this.#enter("silent");
    this.#abandonRequests();
    this.#after(DEAD_MS, () => this.#lose());
  }

  #lose() {
    clearTimeout(this.#watchdog);
    this.#isEstablished = false;
    if (this.state === "open" || this.state === "silent") this.#enter("lost");
    this.#abandonRequests();
    this.#retryLater();
  }

  #abandonRequests() {
    for (const answered of this.#requests.values()) answered();
    this.#requests.clear();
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
    /** @type {(Summary & {url: string}) | State} */
    const found = await Promise.all([getStreams(), getSocketUrl(this.#name)]).then(
      ([streams, url]) => {
        const summary = streams.find(({ name }) => name === this.#name);
        return summary ? { ...summary, url } : "missing";
      },
      (error) => (isUnauthorised(error) ? "refused" : "lost"),
    );
    if (this.#isClosed) return;
    if (typeof found === "string") {
      this.#enter(found);
      this.#retryLater();
    } else {
      if (this.state === "connecting" && this.#failures > 2) this.#enter("blocked");
      this.#connect(found.url, found.viewers === 0);
    }
  }

  /** @param {State} state */
  #enter(state) {
    this.state = state;
    this.#listener.changed();
  }
}

/** @file Fetches the curves that are in sight, and of those only what is new. */

import { getCharts } from "../link/api.js";
import { readColumn, readSample } from "./columns.js";

/** @import { Column, Sample } from "./columns.js" */

/**
 * @typedef {object} Curve
 * @property {number} revision
 * @property {number[]} steps The least and the greatest.
 * @property {Sample} last
 * @property {number} width Of a column, in steps.
 * @property {Column[]} columns
 * @property {string} query That the columns answer.
 */

/** @typedef {{name: string, array?: boolean}} Entry */

/** @typedef {{entries: Entry[], range: number[] | undefined, columns: number}} CurveRequest */

const PAUSE_MS = { usual: 400, movingArray: 30, failure: 2000 };
const MOST_CURVES = 32;
const MOST_COLUMNS = 2048;

/** It sends a "list" event when the names change, and a "data" event when the curves do. */
export class Feed extends EventTarget {
  /** @type {Entry[]} */
  list = [];
  /** By name. @type {Map<string, Curve>} */
  curves = new Map();

  #session;
  #requests;
  #listVersion = 0;
  #arrayChangedAt = -Infinity;
  #isWanted = true;
  #wake = () => {};

  /**
   * @param {import("../link/session.js").Session} session
   * @param {() => CurveRequest[]} requests What is in sight, in groups that share an axis.
   * @param {AbortSignal} signal
   */
  constructor(session, requests, signal) {
    super();
    this.#session = session;
    this.#requests = requests;
    let known = "";
    const follow = () => {
      const state = `${session.state} ${session.stats.state} ${session.stats.curves}`;
      if (state !== known) this.refresh();
      known = state;
    };
    session.watch(["stats", "state"], follow, signal);
    document.addEventListener("visibilitychange", () => this.refresh(), { signal });
    signal.addEventListener("abort", () => this.#wake());
    queueMicrotask(() => this.#run(signal));
  }

  /** Asks again as soon as the request that is under way has been answered. */
  refresh() {
    this.#isWanted = true;
    this.#wake();
  }

  /** @param {AbortSignal} signal */
  async #run(signal) {
    while (!signal.aborted) {
      this.#isWanted = false;
      const pause = await this.#fetchAll(signal).catch(() => PAUSE_MS.failure);
      if (this.#isWanted) continue;
      await new Promise((resolve) => {
        const timer = pause === undefined ? undefined : setTimeout(resolve, pause);
        this.#wake = () => resolve(clearTimeout(timer));
      });
    }
  }

  /**
   * @param {AbortSignal} signal
   * @returns {Promise<number | undefined>} When to ask again, if ever.
   */
  async #fetchAll(signal) {
    const { state, stats } = this.#session;
    if (state !== "open" || !stats.curves || document.hidden) return undefined;
    const requests = this.#requests().filter(({ entries }) => entries.length > 0);
    if (requests.length === 0) {
      await this.#fetch({ entries: [], range: undefined, columns: 2 }, signal);
      return undefined;
    }
    for (const request of requests) {
      for (let i = 0; i < request.entries.length; i += MOST_CURVES) {
        await this.#fetch(
          { ...request, entries: request.entries.slice(i, i + MOST_CURVES) },
          signal,
        );
      }
    }
    if (performance.now() < this.#arrayChangedAt + PAUSE_MS.usual) return PAUSE_MS.movingArray;
    const hasArray = this.list.some(({ array }) => array); // a stored frame brings another
    return stats.state === "ended" && !hasArray ? undefined : PAUSE_MS.usual;
  }

  /**
   * @param {CurveRequest} request
   * @param {AbortSignal} signal
   */
  async #fetch({ entries, range, columns }, signal) {
    const query = new URLSearchParams({
      columns: String(Math.min(Math.max(Math.round(columns), 2), MOST_COLUMNS)),
      ...(range && { from: String(Math.floor(range[0])), to: String(Math.ceil(range[1])) }),
      ...(entries[0]?.array && { fresh: "1" }),
    }).toString();
    const wanted = entries.flatMap(({ name }) => {
      const index = this.list.findIndex((entry) => entry.name === name);
      const known = this.curves.get(name);
      if (index < 0) return [];
      return known?.query === query ? `${index}:${known.revision}:${known.width}` : `${index}`;
    });
    const whole = `${query}&list_version=${this.#listVersion}&curves=${wanted}`;
    const answer = await getCharts(this.#session.name, whole, signal);
    if (answer.list) this.#takeList(answer.list, answer.list_version);
    const changes = answer.curves.map((/** @type {any} */ curve) => this.#takeCurve(curve, query));
    if (answer.list) this.dispatchEvent(new Event("list"));
    if (answer.list || changes.includes(true)) this.dispatchEvent(new Event("data"));
  }

  /**
   * What is known of a curve stays on show until it has been fetched anew.
   * @param {Entry[]} list
   * @param {number} version
   */
  #takeList(list, version) {
    this.list = list;
    this.#listVersion = version;
    const names = new Set(list.map(({ name }) => name));
    for (const [name, curve] of this.curves) {
      curve.query = "";
      if (!names.has(name)) this.curves.delete(name);
    }
    this.#isWanted ||= this.curves.size > 0;
  }

  /**
   * @param {any} update The columns from the step `from` on.
   * @param {string} query
   */
  #takeCurve({ index, revision, steps, last, width, from, columns }, query) {
    const { name, array } = this.list[index];
    const old = this.curves.get(name);
    if (old?.query === query && old.revision === revision && columns.length === 0) return false;
    if (array) this.#arrayChangedAt = performance.now();
    const kept = old?.columns.filter(({ step }) => step < from) ?? [];
    const all = [...kept, ...columns.map(readColumn)];
    this.curves.set(name, { revision, steps, last: readSample(last), width, columns: all, query });
    return true;
  }
}

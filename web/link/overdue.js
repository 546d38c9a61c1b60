/** @file Tells the user what became of the changes that the server did not confirm. */

import { toast } from "../kit/toast.js";
import { labelOf } from "./params.js";

/** @import { Param } from "./types.js" */

/** The page sets these by itself, so nobody misses one that is lost. */
const UNASKED = /^(input\..*|view\.size)$/;
const NAMED_MOST = 4;

/** @param {Param[]} params */
const labelsOf = (params) => params.filter(({ name }) => !UNASKED.test(name)).map(labelOf);

/** @param {string[]} labels */
function changeTo(labels) {
  const list = new Intl.ListFormat("en-GB").format(labels);
  return `change to ${labels.length > NAMED_MOST ? `${labels.length} controls` : list}`;
}

export class Overdue {
  /** @type {Set<string>} */
  #labels = new Set();

  /**
   * These were sent, and may be waiting in a socket's buffer.
   * @param {Param[]} params
   */
  add(params) {
    const labels = labelsOf(params);
    if (labels.length === 0) return;
    for (const label of labels) this.#labels.add(label);
    const what = changeTo([...this.#labels]);
    toast(`Your ${what} did not arrive in time. It may still take effect.`, "error");
  }

  /**
   * These were never sent.
   * @param {Param[]} params
   */
  refuse(params) {
    const labels = labelsOf(params);
    if (labels.length > 0) toast(`Your ${changeTo(labels)} was not sent: no connection.`, "error");
  }

  /** @param {boolean} isSameSocket If so, all that was sent on it has arrived. */
  settle(isSameSocket) {
    if (this.#labels.size === 0) return;
    const what = changeTo([...this.#labels]);
    this.#labels.clear();
    if (isSameSocket) toast(`The server answers again, and now has your ${what}.`);
    else toast(`Connected again. Check your ${what}, which may have been lost.`, "error");
  }
}

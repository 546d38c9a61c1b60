/** @file What the server tells of a stream's stored frames, and moving through them. */

/** @import { Session } from "../link/session.js" */

/**
 * @typedef {object} History
 * @property {number} stored
 * @property {boolean} pinned
 * @property {number[]} [steps] Only a run has these.
 * @property {number[]} [times]
 * @property {number} [most_bytes]
 * @property {"memory" | "count" | "frame_size"} [bound_by]
 */
/** @typedef {{step: number, time: number, held: boolean}} Moment */

const REPLAY_INTERVAL_MS = 1000 / 15;

/** @param {Session} session */
export const historyOf = (session) => /** @type {History | undefined} */ (session.stats.history);

/**
 * Of the picture on the canvas, if that is a run's.
 * @param {Session} session
 */
export const momentOf = (session) =>
  /** @type {Moment | undefined} */ (session.frame?.annotations.moment);

/** @param {Session} session */
export const isRun = (session) => historyOf(session)?.steps !== undefined;

/** @param {Session} session */
export const isHeld = (session) =>
  session.number("history.back") > 0 || Boolean(momentOf(session)?.held);

/**
 * Shows one stored frame after the other, none of them before the last is on the canvas. From the
 * present it starts at the first.
 * @param {Session} session
 * @param {AbortSignal} signal Stops it. It also stops at the present.
 */
export async function replay(session, signal) {
  /** @type {Record<string, number | boolean>} */
  let update = isHeld(session)
    ? { "history.next": true }
    : { "history.back": historyOf(session)?.stored ?? 0 };
  do {
    const interval = new Promise((resolve) => setTimeout(resolve, REPLAY_INTERVAL_MS));
    if (!(await session.set(update))) return;
    await Promise.all([session.caughtUp(), interval]);
    update = { "history.next": true };
  } while (!signal.aborted && momentOf(session)?.held && !session.stats.error);
}

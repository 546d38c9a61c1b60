/** @file What the server tells of a stream's stored frames, and moving through them. */

import { stackParams } from "../link/axes.js";

/** @import { Session } from "../link/session.js" */

/** @typedef {{step: number, time: number, held: boolean}} Moment */

const REPLAY_INTERVAL_MS = 1000 / 15;

/**
 * Of the picture on the canvas, if that is a run's.
 * @param {Session} session
 */
export const momentOf = (session) =>
  /** @type {Moment | undefined} */ (session.frame?.annotations.moment);

/**
 * Until the statistics come, the parameters tell.
 * @param {Session} session
 */
export const isRun = ({ stats: { history }, params }) =>
  history ? history.steps !== undefined : params.has("history.step");

/**
 * It has no clock, and no earlier frame to go back to. All that a stack stores is the slices that
 * were looked at, and its axes lead back to those.
 * @param {Session} session
 */
export function isStill(session) {
  if (isRun(session) || session.params.has("time.paused") || isHeld(session)) return false;
  return (session.stats.history?.stored ?? 0) < 2 || stackParams(session).length > 0;
}

/**
 * Its frames are in files, so no limit on memory is reported.
 * @param {Session} session
 */
export const isRecording = ({ stats: { history } }) =>
  history?.steps !== undefined && history.most_bytes === undefined;

/**
 * Of the sources that make a run, only a running program is offered the pointer.
 * @param {Session} session
 */
export const hasProgram = (session) => isRun(session) && session.params.has("input.pressed");

/** @param {Session} session */
export const hasOnlyCurves = ({ stats }) => Boolean(stats.curves) && !stats.data;

/** @param {Session} session */
export const isHeld = (session) =>
  session.number("history.back") > 0 || Boolean(momentOf(session)?.held);

/**
 * The start of a downloaded file's name. That of a stored frame has its step.
 * @param {Session} session
 */
export function fileStem(session) {
  const moment = momentOf(session);
  return moment?.held ? `${session.label}-step${moment.step}` : session.label;
}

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
    : { "history.back": session.stats.history?.stored ?? 0 };
  do {
    const interval = new Promise((resolve) => setTimeout(resolve, REPLAY_INTERVAL_MS));
    if (!(await session.set(update))) return;
    await Promise.all([session.caughtUp(), interval]);
    update = { "history.next": true };
  } while (!signal.aborted && momentOf(session)?.held && !session.stats.error);
}

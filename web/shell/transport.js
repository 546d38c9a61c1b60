/** @file Time and history: pause, step, scrub back, pin and compare. */

import { h, setText } from "../kit/dom.js";
import { changeButton, iconButton } from "../kit/icons.js";
import { clamp, percent } from "../kit/numbers.js";
import { segments } from "../panel/fields.js";
import { hasOnlyCurves, isHeld, isRecording, isRun, isStill } from "./stored.js";

/** @import { Session } from "../link/session.js" */

const COMPARISONS = { off: "Off", wipe: "Wipe", difference: "Difference" };

/** @param {Session} session */
const reachOf = (session) => Math.max((session.stats.history?.stored ?? 0) - 1, 0);

/** @param {Session} session */
export function togglePause(session) {
  const isPaused = session.values["time.paused"];
  session.set(isPaused ? { "time.paused": false, "history.back": 0 } : { "time.paused": true });
}

/**
 * For a stream with no timeline. It pauses too, or the few frames that it stores would be gone
 * before the user gets to them.
 * @param {Session} session
 * @param {number} back
 */
function lookBack(session, back) {
  session.set({ "history.back": clamp(back, 0, reachOf(session)), "time.paused": true });
}

/**
 * Moves through the stored frames, and from the newest on to a fresh one.
 * @param {Session} session
 * @param {1 | -1} direction
 */
export function step(session, direction) {
  const back = session.number("history.back") - direction;
  if (isRun(session) && direction < 0) session.set({ "history.previous": true });
  else if (isRun(session) && isHeld(session)) session.set({ "history.next": true });
  else if (back < 0) session.set({ "time.paused": true, "time.step": true });
  else lookBack(session, back);
}

/** @param {Session} session */
export const restart = (session) => session.set({ "time.restart": true, "history.back": 0 });

/** @param {Session} session */
export const pin = (session) => session.set({ "history.pin": true });

/** @param {Session} session */
export const unpin = (session) => session.set({ "history.unpin": true, "history.compare": "off" });

/**
 * Pins the frame on show, if there is nothing yet to compare with.
 * @param {Session} session
 * @param {string} mode
 */
function compare(session, mode) {
  const needsPin = mode !== "off" && !session.stats.history?.pinned;
  session.set({ "history.compare": mode, ...(needsPin && { "history.pin": true }) });
}

/** @param {Session} session */
export function nextComparison(session) {
  const modes = Object.keys(COMPARISONS);
  const current = modes.indexOf(String(session.values["history.compare"]));
  compare(session, modes[(current + 1) % modes.length]);
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
function clock(session, signal) {
  const pause = iconButton("pause", "Pause", { onclick: () => togglePause(session) }, "Space");
  const buttons = Object.entries({
    "time.restart": iconButton("restart", "Restart", { onclick: () => restart(session) }, "R"),
    "time.paused": pause,
    "time.step": iconButton("step", "Step", { onclick: () => step(session, 1) }, "."),
  });
  const element = h(
    "fieldset",
    { class: "clock", "aria-label": "Time" },
    ...buttons.map(([, button]) => button),
  );
  const update = () => {
    const isPaused = session.values["time.paused"];
    for (const [name, button] of buttons) {
      button.hidden = !session.params.has(name);
      button.disabled = !session.canSet(name);
    }
    // A recording is played on its timeline.
    const isReplayed = isRecording(session) && !session.params.has("time.restart") && !isPaused;
    element.hidden = isReplayed || buttons.every(([, button]) => button.hidden);
    changeButton(pause, isPaused ? "play" : "pause", isPaused ? "Play" : "Pause");
  };
  session.watch(["values", "stats", "state"], update, signal);
  return element;
}

/**
 * What the button beside the stored frames says.
 * @param {Session} session
 */
function describeMoment(session) {
  const back = session.number("history.back");
  if (isRun(session) && isHeld(session)) {
    const isLive = session.values["time.paused"] === false && session.params.has("time.paused");
    return isLive && !isRecording(session) ? "Go live" : "Go to newest";
  }
  if (back > 0) return `−${back}`;
  if (session.state !== "open") return "Offline";
  if (isRecording(session)) return "Newest";
  if (session.stats.state === "ended") return "Ended";
  if (session.stats.state === "waiting") return "Waiting";
  return session.values["time.paused"] ? "Paused" : "Live";
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
function history(session, signal) {
  const scrubber = h("input", {
    type: "range",
    min: 0,
    max: 0,
    "aria-label": "Stored frames",
    title: "Drag back through the last frames",
  });
  scrubber.oninput = () => lookBack(session, -scrubber.valueAsNumber);
  const live = h("button", { class: "live", title: "Return to the live picture" });
  // Looking back does not pause a run, so coming back leaves its pause as it is.
  live.onclick = () =>
    session.set({
      "history.back": 0,
      ...(!(isRun(session) && isHeld(session)) && { "time.paused": false }),
    });
  const pinButton = iconButton("pin", "Pin this frame", { onclick: () => pin(session) }, "P");
  const modes = segments("Compare with the pinned frame", COMPARISONS, (mode) => {
    compare(session, mode);
  });
  const unpinButton = iconButton("close", "Remove the pin", { onclick: () => unpin(session) }, "U");
  const comparison = h("div", { class: "comparison" }, modes.element, unpinButton);
  const element = h(
    "fieldset",
    { class: "history", "aria-label": "History" },
    scrubber,
    live,
    comparison,
    pinButton,
  );
  const update = () => {
    const back = session.number("history.back");
    const reach = Math.max(reachOf(session), back);
    const isPinned = Boolean(session.stats.history?.pinned);
    element.hidden = !session.params.has("history.back") || hasOnlyCurves(session);
    element.disabled = !session.canSet("history.back");
    element.classList.toggle("still", isStill(session));
    scrubber.hidden = isRun(session) || isStill(session);
    live.hidden = isStill(session);
    scrubber.disabled = reach === 0;
    scrubber.min = String(-Math.max(reach, 1));
    scrubber.value = String(-back);
    scrubber.ariaValueText = back ? `${back} back` : "newest";
    scrubber.style.setProperty("--to", percent(1 - back / Math.max(reach, 1)));
    setText(live, describeMoment(session));
    live.classList.toggle("on", live.textContent === "Live");
    live.classList.toggle("held", isRun(session) && isHeld(session));
    pinButton.classList.toggle("on", isPinned);
    const mode = String(session.values["history.compare"]);
    comparison.hidden = !isPinned && mode === "off";
    modes.show(mode);
  };
  session.watch(["values", "stats", "state", "frame"], update, signal);
  return element;
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export const transport = (session, signal) => [clock(session, signal), history(session, signal)];

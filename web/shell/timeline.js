/** @file The strip under a run's picture: its steps and times, and the frame on show. */

import { h, onResize, refiller, setText } from "../kit/dom.js";
import { changeButton, icon, iconButton } from "../kit/icons.js";
import { brief, clockTime, percent, stepText } from "../kit/numbers.js";
import { RunAxis } from "./run-axis.js";
import { hasOnlyCurves, hasProgram, isHeld, momentOf, replay } from "./stored.js";

/** @import { Session } from "../link/session.js" */
/** @import { History } from "../link/types.js" */
/** @import { View } from "../view/view.js" */

/** The room that a step and its time need, in CSS pixels. */
const LABEL_WIDTH = 140;
const POSITIONS = 10000;
const MINUTE = 60e3;

/** @type {Record<string, Record<string, number | boolean>>} */
const KEYS = {
  ArrowLeft: { "history.previous": true },
  ArrowDown: { "history.previous": true },
  ArrowRight: { "history.next": true },
  ArrowUp: { "history.next": true },
  Home: { "history.back": 2 ** 31 - 1 },
  End: { "history.back": 0 },
};

/**
 * As exact as a run of that length needs, and with the day unless that is today.
 * @param {number} time
 * @param {number} length
 */
function timeText(time, length) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], {
    ...(!isToday && { month: "short", day: "numeric" }),
    hour: "2-digit",
    minute: "2-digit",
    second: length < 20 * MINUTE ? "2-digit" : undefined,
    hourCycle: "h23",
  });
}

/** @param {number} bytes */
const sizeText = (bytes) =>
  bytes < 2 ** 30 ? `${brief(bytes / 2 ** 20, 3)} MiB` : `${brief(bytes / 2 ** 30, 3)} GiB`;

/**
 * A few words on the limit that has cost the run some of its frames, and what to do about it.
 * @param {History} history
 * @param {number} depth
 */
function describeBound({ bound_by, stored, most_bytes = 0 }, depth) {
  const size = sizeText(most_bytes);
  const remedy = "Start the server with a larger --history-memory, or record the run.";
  if (bound_by === "frame_size") {
    return [`Too large to store in ${size}`, `A frame may take half of that memory. ${remedy}`];
  }
  if (bound_by === "memory" && stored <= depth + 1) {
    return [`Only the last ${stored} fit in ${size}`, `Older frames are dropped. ${remedy}`];
  }
  const thinned = `The newest ${depth} frames are all kept, and older ones are thinned out.`;
  if (bound_by === "memory") return [`Thinned to fit in ${size}`, `${thinned} ${remedy}`];
  if (bound_by === "count") return ["Thinned", `${thinned} Record the run to keep them all.`];
  return ["", ""];
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
function buttons(session, signal) {
  /** @type {AbortController | undefined} */
  let playing;
  const stop = () => playing?.abort();
  const move = (/** @type {Record<string, number | boolean>} */ update) => {
    stop();
    session.set(update);
  };
  const toggle = async () => {
    if (playing) return stop();
    playing = new AbortController();
    update();
    await replay(session, AbortSignal.any([playing.signal, signal]));
    playing = undefined;
    update();
  };
  const previous = iconButton(
    "previous",
    "Previous frame",
    { onclick: () => move(KEYS.ArrowLeft) },
    ",",
  );
  const play = iconButton("replay", "Replay", { onclick: toggle });
  const next = iconButton("next", "Next frame", { onclick: () => move(KEYS.ArrowRight) }, ".");
  const update = () => {
    changeButton(play, playing ? "pause" : "replay", playing ? "Stop the replay" : "Replay");
    next.ariaDisabled = String(!isHeld(session));
  };
  session.watch(["values", "frame"], update, signal);
  return { elements: [previous, play, next], move };
}

/**
 * @param {RunAxis} axis
 * @param {number} width
 */
function describeScale(axis, width) {
  const length = axis.times[axis.times.length - 1] - axis.times[0];
  const labels = axis
    .labels(Math.max(width / LABEL_WIDTH, 1))
    .filter(({ share }) => (1 - share) * width > LABEL_WIDTH * 0.75);
  const times = labels.map(({ time }) => timeText(time, length));
  return {
    ticks: axis.reach < axis.steps.length ? axis.shares : [],
    labels: labels.map(({ step, share }, i) => ({
      step: stepText(step),
      time: times[i] === times[i - 1] ? "" : times[i],
      share,
    })),
  };
}

/** @param {ReturnType<typeof describeScale>} scale */
function drawScale({ ticks, labels }) {
  const place = (/** @type {HTMLElement} */ element, /** @type {number} */ share) => {
    element.style.left = percent(share);
    return element;
  };
  return [
    ...ticks.map((share) => place(h("i"), share)),
    ...labels.map(({ step, time, share }) =>
      place(h("span", {}, h("b", {}, step), time && ` · ${time}`), share),
    ),
  ];
}

/**
 * @param {Session} session
 * @param {(update: Record<string, number | boolean>) => void} move
 * @param {AbortSignal} signal
 */
function track(session, move, signal) {
  const slider = h("input", { type: "range", max: POSITIONS, "aria-label": "Stored frames" });
  const scale = h("div", { class: "steps", "aria-hidden": "true" });
  const showScale = refiller(scale, drawScale);
  /** @type {RunAxis | undefined} */
  let axis;
  let width = 0;
  // While it is dragged, new frames must not move the steps under the pointer.
  let isDragged = false;
  const show = (/** @type {number} */ share) => {
    slider.valueAsNumber = share * POSITIONS;
    slider.style.setProperty("--to", percent(share));
  };
  const showPosition = () => {
    const moment = momentOf(session);
    if (!axis || !moment) return;
    slider.ariaValueText = `Step ${moment.step}`;
    if (!isDragged)
      show(moment.held ? axis.shareOf(moment.step, session.number("history.back")) : 1);
  };
  const update = () => {
    const { steps, times = [], stored = 0 } = session.stats.history ?? {};
    if (isDragged || !steps) return;
    axis = new RunAxis(steps, times, stored);
    showScale(steps.length > 1 ? describeScale(axis, width) : { ticks: [], labels: [] });
    showPosition();
  };
  const drop = () => {
    isDragged = false;
    update();
  };
  slider.addEventListener("pointerdown", () => {
    isDragged = true;
  });
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, drop, { signal });
  slider.addEventListener("input", () => {
    const share = slider.valueAsNumber / POSITIONS;
    show(share);
    if (axis) move(axis.seek(share));
  });
  slider.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(KEYS, event.key) || event.altKey || event.metaKey) return;
    event.preventDefault();
    move(KEYS[event.key]);
  });
  const resized = () => {
    width = scale.clientWidth;
    update();
  };
  show(1);
  onResize(scale, resized, signal);
  session.watch(["stats"], update, signal);
  session.watch(["frame", "values"], showPosition, signal);
  return h("div", { class: "track" }, scale, slider);
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
function readout(session, signal) {
  const step = h("b");
  const time = h("time");
  const update = () => {
    const moment = momentOf(session);
    if (!moment) return;
    setText(step, `Step ${stepText(moment.step)}`);
    setText(time, timeText(moment.time, 0));
    time.title = clockTime(moment.time);
  };
  session.watch(["frame"], update, signal);
  return h("div", { class: "moment" }, step, time);
}

/**
 * A running program has one from the start, so that the picture is not resized when its second frame
 * comes. Any other run has one once there is something to go back to, or a limit to tell of.
 * @param {View} view
 * @param {AbortSignal} signal
 */
export function timeline({ session }, signal) {
  const { elements, move } = buttons(session, signal);
  const note = h("span");
  const bound = h("p", { class: "bound", hidden: true }, icon("info"), note);
  const element = h(
    "fieldset",
    { class: "timeline", "aria-label": "Timeline" },
    ...elements,
    track(session, move, signal),
    bound,
    readout(session, signal),
  );
  const update = () => {
    const history = session.stats.history;
    const hasPast = history?.steps !== undefined && history.stored > 1;
    const isWanted = hasPast || history?.bound_by || hasProgram(session);
    element.hidden = !isWanted || hasOnlyCurves(session);
    element.disabled = !hasPast || !session.canSet("history.back");
    element.classList.toggle("held", isHeld(session));
    if (!history) return;
    const [words, advice] = describeBound(history, session.number("history.depth"));
    setText(note, words);
    bound.title = `${words}. ${advice}`;
    bound.hidden = !words;
  };
  session.watch(["stats", "state", "values", "frame"], update, signal);
  return element;
}

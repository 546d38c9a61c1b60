/** @file The status line. */

import { h, setText } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { bitRate, clockTime, dimensions, duration } from "../kit/numbers.js";
import { hasProgram } from "./stored.js";

/** @import { Session } from "../link/session.js" */

const REFRESH_MS = 250;
/** How long the delay from an input is shown, before the round trip takes its place again. */
const DELAY_SHOWN_MS = 10000;

export const CODEC_NAMES = { jpeg: "JPEG", png: "PNG", h264: "H.264" };
const STATES = {
  connecting: "Connecting",
  open: "Connected",
  silent: "No answer",
  lost: "Reconnecting",
  missing: "No such stream",
  refused: "Token needed",
  blocked: "WebSocket refused",
};

/**
 * @param {Session} session
 * @returns {[state: string, text: string]}
 */
function stateOf(session) {
  const { state, stats, isStalled, wasRemoved } = session;
  const ended = stats.ended_at ? ` at ${clockTime(1000 * stats.ended_at)}` : "";
  if (wasRemoved) return ["removed", "Removed"];
  if (state !== "open") return [state, STATES[state]];
  if (isStalled) return ["stalled", "Rendering is held up"];
  if (stats.busy) return ["busy", "Reading…"];
  if (stats.state === "ended") return ["ended", `Ended${ended}`];
  // The toolbar says so too, but not while a stored frame is on show.
  if (hasProgram(session) && session.values["time.paused"]) return ["paused", "Program paused"];
  return stats.state === "waiting" ? ["waiting", "Waiting"] : [state, STATES[state]];
}

/**
 * Calls `update` a few times a second while pictures flow, and not at all at rest.
 * @param {Session} session
 * @param {() => void} update
 * @param {AbortSignal} signal
 */
export function watchRates(session, update, signal) {
  let timer = 0;
  const tick = () => {
    update();
    timer = session.meter.rates(performance.now()).isIdle ? 0 : setTimeout(tick, REFRESH_MS);
  };
  session.watch(["frame", "stats", "state"], () => timer || tick(), signal);
  signal.addEventListener("abort", () => clearTimeout(timer));
}

/** @param {Session} session */
function latencyOf({ meter, stats }) {
  const isRecent = performance.now() - meter.answeredAt < DELAY_SHOWN_MS;
  if (isRecent) return `${duration(meter.delay)} input to picture`;
  return stats.round_trip ? `${duration(stats.round_trip)} round trip` : "";
}

/** @param {Session} session */
function qualityOf({ frame, stats, pinned }) {
  const codec = frame?.isExact ? "png" : stats.codec;
  if (!codec) return "";
  if (codec === "png") return CODEC_NAMES.png;
  // Unless it is pinned, video's quality follows the bit rate, which stands beside it.
  const quality = stats.quality && (codec === "jpeg" || pinned.quality) ? ` ${stats.quality}` : "";
  const scale = stats.scale && stats.scale < 1 ? ` at ${Math.round(100 * stats.scale)}% size` : "";
  return CODEC_NAMES[codec] + quality + scale;
}

/**
 * @param {Session} session
 * @returns {Record<string, string>}
 */
function readings(session) {
  const { frame, stats, meter } = session;
  if (session.state !== "open") return {};
  const rates = meter.rates(performance.now());
  return {
    fps: `${rates.fps.toFixed(rates.fps > 0 && rates.fps < 9.95 ? 1 : 0)} fps`,
    latency: latencyOf(session),
    rate: bitRate(rates.bitRate),
    codec: qualityOf(session),
    video: session.noVideo && "No video",
    recorded: stats.recording ? "Recording to disk" : "",
    viewers: stats.viewers && stats.viewers > 1 ? `${stats.viewers} viewers` : "",
    size: frame ? dimensions(frame) : "",
    renderer: [stats.backend?.toUpperCase(), stats.renderer || stats.device]
      .filter(Boolean)
      .join(" · "),
  };
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export function status(session, signal) {
  const state = h("span", { class: "state", role: "status" });
  const title = "The picture is lossless: these are the pixels that the server holds";
  const exact = h("span", { class: "exact", title }, icon("check"), "Exact");
  const left = ["fps", "latency", "rate", "codec", "video"];
  const cells = [...left, "recorded", "viewers", "size", "renderer"].map((name) =>
    h("span", { class: name }),
  );
  const more = { class: "readouts", popovertarget: "details", title: "Quality and timings (I)" };

  const update = () => {
    const texts = readings(session);
    for (const cell of cells) setText(cell, texts[cell.className] ?? "");
    cells[left.indexOf("video")].title = session.noVideo;
  };
  const mark = () => {
    const [kind, text] = stateOf(session);
    setText(state, text);
    state.dataset.state = kind;
    exact.hidden = session.state !== "open" || !session.frame?.isExact;
  };
  watchRates(session, update, signal);
  session.watch(["frame", "stats", "state", "values"], mark, signal);
  return [
    state,
    h("button", more, ...cells.slice(0, left.length), icon("chevron")),
    exact,
    h("span", { class: "machine" }, ...cells.slice(left.length)),
  ];
}

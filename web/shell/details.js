/** @file The popover behind the status line: codec and quality, stage timings, and the machine. */

import { h, refiller, setText } from "../kit/dom.js";
import { bitRate, dimensions, duration, percent } from "../kit/numbers.js";
import { segments } from "../panel/fields.js";
import { slider } from "../panel/slider.js";
import { CODEC_NAMES, watchRates } from "./status.js";

/** @import { Session } from "../link/session.js" */
/** @import { View } from "../view/view.js" */

/**
 * @param {string} label
 * @param {Node[]} inputs
 */
const row = (label, ...inputs) =>
  h("div", { class: "control" }, h("span", { class: "label" }, label), ...inputs);

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
function qualityChoice(session, signal) {
  const codecs = segments("Codec", { auto: "Auto", ...CODEC_NAMES }, (codec) => {
    session.pin({ codec });
  });
  const range = () => ({ min: 1, max: 100, isWhole: true });
  const level = slider("Quality", range, (quality) => session.pin({ quality }));
  const current = () => session.pinned.quality || session.stats.quality || 85;
  const modes = segments("Quality mode", { auto: "Auto", fixed: "Fixed" }, (mode) => {
    session.pin({ quality: mode === "auto" ? 0 : current() });
  });
  const number = h("output");
  const why = h("p", { class: "hint" });
  const update = () => {
    codecs.show(session.pinned.codec);
    for (const input of codecs.inputs) input.disabled = input.value === "h264" && !!session.noVideo;
    modes.show(session.pinned.quality ? "fixed" : "auto");
    level.show(current());
    setText(number, String(current()));
    setText(why, session.noVideo && `No video. ${session.noVideo}`);
  };
  session.watch(["stats"], update, signal);
  return [row("Codec", codecs.element), why, row("Quality", number, modes.element, level.element)];
}

/** @param {View} view */
function resolutionChoice({ session, fit }) {
  const shares = { "1.0": "Full", 0.5: "Half", 0.25: "Quarter" };
  const choice = segments("Resolution", shares, (share) => fit.choose(Number(share)));
  choice.show(fit.share === 1 ? "1.0" : String(fit.share));
  return session.canSet("view.size") ? [row("Resolution", choice.element)] : [];
}

/** @param {{name: string, ms: number}[]} stages */
function timings(stages) {
  const longest = Math.max(...stages.map(({ ms }) => ms));
  return stages.flatMap(({ name, ms }) => {
    const bar = h("i");
    bar.style.width = percent(ms / longest || 0);
    return [h("dt", {}, name), h("dd", {}, h("span", { class: "bar" }, bar), duration(ms))];
  });
}

/** @param {Session} session */
function factsOf({ stats, meter }) {
  const { data } = stats;
  return {
    "Input to picture": meter.delay >= 0 ? duration(meter.delay) : "Move a control to measure it",
    "Round trip": stats.round_trip && duration(stats.round_trip),
    Bandwidth: stats.bandwidth && bitRate(stats.bandwidth),
    Data: data?.width && `${dimensions(data)} pixels of ${data.channels} × ${data.type}`,
    "Back end": stats.backend?.toUpperCase(),
    Device: stats.device,
    Renderer: stats.renderer,
    "Video encoder": stats.encoder,
    Fallback: stats.fallback,
  };
}

/**
 * @param {View} view
 * @param {AbortSignal} signal
 */
export function details(view, signal) {
  const { session } = view;
  const stages = h("dl", { class: "stages" });
  const facts = h("dl", { class: "facts" });
  const showStages = refiller(stages, timings);
  const showFacts = refiller(facts, (/** @type {ReturnType<factsOf>} */ all) =>
    Object.entries(all).flatMap(([name, text]) =>
      text ? [h("dt", {}, name), h("dd", {}, text)] : [],
    ),
  );
  const update = () => {
    const ms = session.meter.rates(performance.now()).decodeMs || session.frame?.decodeMs;
    showStages([
      ...(session.stats.stages ?? []),
      ...(ms ? [{ name: "decode (browser)", ms }] : []),
    ]);
    showFacts(factsOf(session));
  };
  watchRates(session, update, signal);
  return [
    h("h2", {}, "Quality"),
    ...qualityChoice(session, signal),
    ...resolutionChoice(view),
    h("h2", {}, "Time for each frame"),
    stages,
    h("h2", {}, "Link and machine"),
    facts,
  ];
}

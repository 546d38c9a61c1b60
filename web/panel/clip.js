/** @file A volume's clipping box: for each axis, a slider with two ends. */

import { h, onArrows, onDrag, setText } from "../kit/dom.js";
import { brief, clamp, digitsFor, percent, snap } from "../kit/numbers.js";
import { findLayer } from "../world/layers.js";
import { labelledControl } from "./controls.js";

/** @import { Session } from "../link/session.js" */

const NOTCH = 0.005;

/**
 * @param {Session} session
 * @param {string} prefix
 * @param {number} axis
 */
function axisRow(session, prefix, axis) {
  const letter = "xyz"[axis];
  const name = `${prefix}clip_${letter}`;
  const move = (/** @type {number} */ end, /** @type {number} */ share) => {
    const [from, to] = session.vector(name);
    const kept = end ? clamp(share, from + NOTCH, 1) : clamp(share, 0, to - NOTCH);
    session.set({ [name]: [from, to].with(end, clamp(snap(kept, NOTCH / 5), 0, 1)) });
  };
  const track = h("div", { class: "track" });
  const knobs = ["from", "to"].map((word, end) => {
    const knob = h("i", { role: "slider", tabindex: 0, "aria-label": `Clip ${letter} ${word}` });
    onArrows(knob, (steps) => move(end, session.vector(name)[end] + 2 * NOTCH * steps));
    return knob;
  });
  track.append(...knobs);
  // The nearer end follows, so two that lie on each other can be parted.
  let held = 0;
  const area = () => track.getBoundingClientRect();
  track.addEventListener("pointerdown", ({ clientX }) => {
    const [from, to] = session.vector(name);
    held = Number((clientX - area().x) / area().width > (from + to) / 2);
  });
  onDrag(track, area, (share) => move(held, share));

  const numbers = h("small");
  const update = () => {
    const shares = session.vector(name);
    const { low, high } = findLayer(session, prefix)?.bounds ?? { low: [0, 0, 0], high: [1, 1, 1] };
    const digits = digitsFor([low[axis], high[axis]]);
    const texts = shares.map((share) =>
      brief(low[axis] + share * (high[axis] - low[axis]), digits),
    );
    for (const [end, knob] of knobs.entries()) {
      track.style.setProperty(end ? "--to" : "--from", percent(shares[end]));
      knob.ariaValueNow = String(Math.round(100 * shares[end]));
      knob.ariaValueText = texts[end];
    }
    setText(numbers, texts.join(" to "));
  };
  const element = h(
    "div",
    { class: "interval" },
    h("b", { class: letter }, letter),
    track,
    numbers,
  );
  return { name, element, update };
}

/**
 * @param {Session} session
 * @param {string} prefix
 * @param {AbortSignal} signal
 */
export function clipControl(session, prefix, signal) {
  const rows = [0, 1, 2].map((axis) => axisRow(session, prefix, axis));
  const editor = {
    beside: [],
    below: h("div", { class: "intervals" }, ...rows.map(({ element }) => element)),
    update() {
      for (const row of rows) row.update();
    },
  };
  const names = rows.map(({ name }) => name);
  return labelledControl(session, { names, label: "Clip", editor }, signal);
}

/** @file The stored samples under the cursor, asked of the server. */

import { h, refiller } from "../kit/dom.js";
import { newestOnly } from "../kit/newest-only.js";
import { pointOf } from "./gestures.js";
import { describeProbe } from "./reading.js";

/** @import { Line } from "./reading.js" */

const REST_MS = 50;

/** @param {Line} line */
function lineOf(line) {
  const cells = line.map(({ kind, name = "", colour, text }) => {
    const label = h("i", { class: /^[RGB]$/.test(name) ? name : undefined }, name);
    if (colour) label.style.setProperty("--swatch", colour);
    label.classList.toggle("swatch", colour !== undefined);
    return h("span", { class: kind }, label, text);
  });
  return h("p", {}, ...cells);
}

/**
 * @param {import("../link/session.js").Session} session
 * @param {import("./navigator.js").Navigator} navigator
 * @param {HTMLElement} canvas
 * @param {AbortSignal} signal
 */
export function probe(session, navigator, canvas, signal) {
  const element = h("div", { class: "probe glass", hidden: true });
  const show = refiller(element, (/** @type {Line[]} */ lines) => lines.map(lineOf));
  /** @type {import("./navigator.js").Point | undefined} */
  let cursor;

  const ask = newestOnly(
    async () => {
      const at = !signal.aborted && cursor && navigator.locate(cursor);
      if (!at) return;
      const answer = await session.probe(Math.floor(at.x), Math.floor(at.y));
      const lines = answer ? describeProbe(session, answer) : [];
      element.hidden = lines.length === 0 || !cursor;
      show(lines);
    },
    () => REST_MS,
  );

  const aim = (/** @type {typeof cursor} */ point) => {
    cursor = point;
    if (point) ask();
    else element.hidden = true;
  };
  canvas.addEventListener("pointermove", (event) => aim(pointOf(event)));
  canvas.addEventListener("pointerdown", (event) => aim(pointOf(event)));
  // A finger covers what it points at, so its reading stays after it has lifted.
  canvas.addEventListener(
    "pointerleave",
    (event) => event.pointerType === "touch" || aim(undefined),
  );
  canvas.addEventListener("keyup", ({ key }) => key.startsWith("Arrow") && aim(navigator.middle));
  canvas.addEventListener("linkedcursor", (event) =>
    aim(/** @type {CustomEvent} */ (event).detail),
  );
  canvas.addEventListener("blur", () => aim(undefined));
  session.watch(["frame", "stats"], () => cursor && ask());
  return element;
}

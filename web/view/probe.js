/** @file The stored samples under the cursor, asked of the server. */

import { h, refiller } from "../kit/dom.js";
import { exact } from "../kit/numbers.js";
import { pointOf } from "./gestures.js";

/** @import { Sample } from "../link/types.js" */

const REST_MS = 50;
const CHANNELS = [[""], ["x", "y"], ["R", "G", "B"], ["R", "G", "B", "A"]];

/** @param {{x: number, y: number, samples: Sample[]}} reading */
function describe({ x, y, samples }) {
  const names = CHANNELS[samples.length - 1];
  return [
    h("span", { class: "place" }, `${x}, ${y}`),
    ...samples.map((sample, i) =>
      h("span", { class: "sample" }, h("i", { class: names[i] }, names[i]), exact(sample)),
    ),
  ];
}

/**
 * @param {import("../link/session.js").Session} session
 * @param {import("./navigator.js").Navigator} navigator
 * @param {HTMLElement} canvas
 * @param {AbortSignal} signal
 */
export function probe(session, navigator, canvas, signal) {
  const element = h("p", { class: "probe glass", hidden: true });
  const show = refiller(element, describe);
  /** @type {import("./navigator.js").Point | undefined} */
  let cursor;
  let isAsking = false;
  let isStale = false;

  /** One question at a time, always about the newest place. */
  async function ask() {
    isStale = true;
    if (isAsking) return;
    isAsking = true;
    while (isStale && !signal.aborted) {
      isStale = false;
      const at = cursor && navigator.locate(cursor);
      if (!at) break;
      const [x, y] = [Math.floor(at.x), Math.floor(at.y)];
      const samples = await session.probe(x, y);
      element.hidden = !samples || !cursor;
      if (samples) show({ x, y, samples });
      await new Promise((resolve) => setTimeout(resolve, REST_MS));
    }
    isAsking = false;
  }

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
  canvas.addEventListener("blur", () => aim(undefined));
  session.watch(["frame"], () => cursor && ask());
  return element;
}

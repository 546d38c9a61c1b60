/** @file Records the view in the browser, for a stream whose overlays only the page draws. */

import { h } from "../kit/dom.js";

/** Which of these a browser can write depends on its codecs. */
const TYPES = ["video/mp4;codecs=avc1", "video/webm;codecs=vp9", "video/webm"];
const BITS_PER_PIXEL_SECOND = 6;
/** A recorder takes a picture only when one is drawn, so a still one is drawn again this often. */
const STILL_MS = 200;
/** A player seeks to key frames, and Chromium hands over its MP4 only at one. */
const KEY_FRAME_MS = 2000;

/**
 * Keeps `canvas` like the view. If the view is resized, it is fitted inside.
 * @param {import("../link/session.js").Session} session
 * @param {HTMLCanvasElement} canvas
 * @param {AbortSignal} signal
 * @param {() => void} ended The stream has been closed.
 */
function mirror(session, canvas, signal, ended) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  let isBusy = false;
  async function copy() {
    if (isBusy) return;
    isBusy = true;
    const bitmap = await session.overlays.capture("view");
    if (!bitmap) return ended();
    const scale = Math.min(canvas.width / bitmap.width, canvas.height / bitmap.height);
    const isSame = bitmap.width - canvas.width <= 1 && bitmap.height - canvas.height <= 1;
    const factor = isSame ? Math.max(scale, 1) : scale;
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.drawImage(bitmap, 0, 0, bitmap.width * factor, bitmap.height * factor);
    bitmap.close();
    isBusy = false;
  }
  const timer = setInterval(copy, STILL_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  session.watch(["frame"], copy, signal);
}

/**
 * Records until `signal` aborts, or the video has `mostBytes`.
 * @param {import("../link/session.js").Session} session
 * @param {AbortSignal} signal
 * @param {number} mostBytes
 */
export async function recordView(session, signal, mostBytes) {
  const first = await session.overlays.capture("view");
  if (!first || signal.aborted) throw new Error("no picture came");
  // H.264 needs even sides.
  const canvas = h("canvas", { width: first.width & ~1, height: first.height & ~1 });
  first.close();
  canvas.getContext("2d"); // Firefox captures no canvas that has none
  const mimeType = TYPES.find((type) => MediaRecorder.isTypeSupported(type));
  const videoBitsPerSecond = Math.max(BITS_PER_PIXEL_SECOND * canvas.width * canvas.height, 1e6);
  const options = { mimeType, videoBitsPerSecond, videoKeyFrameIntervalDuration: KEY_FRAME_MS };
  const mirroring = new AbortController();
  /** @type {Blob[]} */
  const chunks = [];
  try {
    const recorder = new MediaRecorder(canvas.captureStream(), options);
    mirror(session, canvas, mirroring.signal, () => recorder.stop());
    let size = 0;
    recorder.ondataavailable = ({ data }) => {
      chunks.push(data);
      size += data.size;
      if (size >= mostBytes) recorder.stop();
    };
    signal.addEventListener("abort", () => recorder.stop());
    recorder.start(1000);
    await new Promise((resolve) => recorder.addEventListener("stop", resolve));
  } finally {
    mirroring.abort();
  }
  return new Blob(chunks, { type: mimeType?.split(";")[0] });
}

/** @file The record button, which saves the live stream as a video. */

import { download, h, setText } from "../kit/dom.js";
import { changeButton, iconButton } from "../kit/icons.js";
import { minutesAndSeconds } from "../kit/numbers.js";
import { toast } from "../kit/toast.js";
import { getVideo } from "../link/api.js";
import { FragmentEnds } from "../link/fragment-ends.js";
import { showsDrawnOverlays } from "../overlays/layer.js";
import { recordView } from "../overlays/record-view.js";

/** @import { Session } from "../link/session.js" */

/** The recording waits in the browser until it is saved. */
const MAX_BYTES = 2e9;
/** Chunks are gathered into Blobs of this size, which the browser may keep on disk. */
const BLOB_BYTES = 16 << 20;
/** The most of a slow link that a recording takes from the live picture. */
const LINK_SHARE = 0.3;
/** On a shorter round trip, the measured bandwidth is only the browser's speed of decoding. */
const REMOTE_MS = 5;

/**
 * The bit rate to ask for, or nothing if the link has room for the server's own choice.
 * @param {Session} session
 */
function limitedBitRate(session) {
  const { bandwidth, round_trip = 0 } = session.stats;
  if (!bandwidth || round_trip < REMOTE_MS) return undefined;
  const [width, height] = session.vector("view.size");
  const usual = Math.max(6 * width * height, 1e6);
  const limit = Math.max(Math.round(LINK_SHARE * bandwidth), 1e4);
  return limit < usual ? limit : undefined;
}

/**
 * Reads until `signal` aborts, the stream ends or the limit is reached. A picture that has arrived
 * only in part is left out.
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} body
 * @param {AbortSignal} signal
 * @returns {Promise<{video: Blob, cutShort: string}>}
 */
async function collect(body, signal) {
  const reader = body.getReader();
  const [blobs, chunks] = /** @type {BlobPart[][]} */ ([[], []]);
  const ends = new FragmentEnds();
  let gathered = 0;
  while (ends.size < MAX_BYTES) {
    const { value } = await reader.read().catch(() => ({ value: undefined }));
    if (!value) break;
    chunks.push(value);
    ends.read(value);
    if (ends.size - gathered < BLOB_BYTES) continue;
    blobs.push(new Blob(chunks.splice(0)));
    gathered = ends.size;
  }
  const cause = ends.size >= MAX_BYTES ? "it reached 2 GB" : "the server ended it";
  const video = new Blob([...blobs, ...chunks]).slice(0, ends.last, "video/mp4");
  return { video, cutShort: signal.aborted ? "" : cause };
}

/**
 * The server's video has no boxes, marks or captions, so with those the browser encodes the view.
 * @param {Session} session
 * @param {AbortSignal} signal
 */
async function makeVideo(session, signal) {
  if (!showsDrawnOverlays(session)) {
    return collect(await getVideo(session.name, limitedBitRate(session), signal), signal);
  }
  const video = await recordView(session, signal, MAX_BYTES);
  const cause = video.size >= MAX_BYTES ? "it reached 2 GB" : "its picture went away";
  return { video, cutShort: signal.aborted ? "" : cause };
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal Stops it.
 */
async function record(session, signal) {
  const { label } = session;
  try {
    const { video, cutShort } = await makeVideo(session, signal);
    const file = `${label}.${video.type.split("/")[1]}`;
    if (video.size === 0) throw new Error("no picture came");
    download(video, file);
    if (cutShort) toast(`Saved ${file}. The recording stopped because ${cutShort}.`, "error");
    else toast(`Saved ${file}`);
  } catch (error) {
    const cause = signal.aborted ? "no picture came" : /** @type {Error} */ (error).message;
    toast(`Cannot record ${label}: ${cause}`, "error");
  }
}

/**
 * A recording goes on when another stream is selected.
 * @param {() => Session | undefined} selected
 */
export function recordButton(selected) {
  /** @type {AbortController | undefined} */
  let recording;
  const elapsed = h("span");
  const button = iconButton("record", "Record", { id: "record", onclick: toggle }, "V");
  button.append(elapsed);

  function show() {
    button.classList.toggle("recording", recording !== undefined);
    changeButton(button, "record", recording ? "Stop recording" : "Record");
    setText(elapsed, recording ? minutesAndSeconds(0) : "");
  }

  async function toggle() {
    if (recording) return recording.abort();
    const session = selected();
    if (!session) return;
    recording = new AbortController();
    const { signal } = recording;
    const start = performance.now();
    const tick = () => setText(elapsed, minutesAndSeconds(performance.now() - start));
    const timer = setInterval(tick, 250);
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal });
    show();
    await record(session, signal);
    clearInterval(timer);
    recording.abort();
    recording = undefined;
    show();
  }
  return button;
}

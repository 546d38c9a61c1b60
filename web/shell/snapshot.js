/** @file Downloads what is on show, or any pass, as a picture or as its exact data. */

import { download, h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { toast } from "../kit/toast.js";
import { getArray, getFrame } from "../link/api.js";
import { stackParams } from "../link/axes.js";
import { showsDrawnOverlays } from "../overlays/layer.js";

/** @import { Session } from "../link/session.js" */

/** A download that takes longer than this says that it has begun. */
const QUICK_MS = 700;

/**
 * @param {string} file
 * @param {Promise<Blob>} content
 */
async function save(file, content) {
  const timer = setTimeout(() => toast(`Fetching ${file}…`), QUICK_MS);
  try {
    download(await content, file);
    toast(`Saved ${file}`);
  } catch (error) {
    toast(`Cannot save ${file}: ${/** @type {Error} */ (error).message}`, "error");
  }
  clearTimeout(timer);
}

/**
 * The picture with the boxes, marks and captions that only the page draws, at the screen's size.
 * @param {Session} session
 * @param {string} format
 */
async function captureView(session, format) {
  const bitmap = await session.overlays.capture("data");
  if (!bitmap) throw new Error("no picture has come");
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
  return canvas.convertToBlob({ type: format === "png" ? "image/png" : "image/jpeg" });
}

/**
 * @param {Session} session
 * @param {string} format
 * @param {string} [pass] The one on show, unless given.
 */
export function saveFrame(session, format, pass) {
  const isOnShow = !pass || pass === session.values["view.pass"];
  if (format === "npy" || !isOnShow || !showsDrawnOverlays(session)) {
    return saveFromServer(session, format, pass);
  }
  return save(`${session.label}.${format}`, captureView(session, format));
}

/**
 * @param {Session} session
 * @param {string} format
 * @param {string} [pass]
 */
function saveFromServer({ name, label, values }, format, pass) {
  const file = `${label}${pass && pass !== name ? `-${pass}` : ""}.${format}`;
  const isOther = pass && pass !== values["view.pass"];
  return save(file, getFrame(name, format, isOther ? { pass } : {}));
}

/**
 * @param {string} title
 * @param {string} detail
 * @param {() => void} onclick
 */
function choice(title, detail, onclick) {
  const text = h("span", {}, h("b", {}, title), h("small", {}, detail));
  return h("button", { class: "choice", popovertarget: "snapshot", onclick }, text, icon("save"));
}

/**
 * @param {Session} session
 * @param {(format: string) => () => void} frame Makes the action that saves the chosen pass.
 */
function dataChoices(session, frame) {
  const { name, label, stats } = session;
  const isComparing = stats.history?.pinned && session.values["history.compare"] !== "off";
  const what = isComparing ? "The current frame" : undefined;
  const whole = (/** @type {string} */ file) => () => save(file, getArray(name));
  if (session.params.has("camera.yaw") && !stats.array) {
    return [choice("NumPy array", "The points, in their own coordinates", whole(`${label}.npy`))];
  }
  if (!stats.array || stackParams(session).length === 0) {
    return [choice("NumPy array", `${what ?? "The data"}, at full size and depth`, frame("npy"))];
  }
  const form = `${stats.array.shape.join(" × ")}, ${stats.array.type}`;
  return [
    choice("NumPy array", `${what ?? "The plane on show"}, at full size and depth`, frame("npy")),
    choice("Whole array", form, whole(`${label}-whole.npy`)),
  ];
}

/** @param {Session} session */
export function snapshot(session) {
  const passes = session.params.get("view.pass")?.options ?? [];
  const options = passes.map((value) =>
    h("option", { value, selected: value === session.values["view.pass"] }, value),
  );
  const select = h("select", {}, ...options);
  const frame = (/** @type {string} */ format) => () => saveFrame(session, format, select.value);
  const pass = h("label", { class: "control" }, h("span", { class: "label" }, "Pass"), select);
  const bare = () => saveFromServer(session, "png", select.value);
  const pictures = showsDrawnOverlays(session)
    ? [
        choice("PNG", "The picture and its overlays, as on the screen", frame("png")),
        choice("JPEG", "The same, smaller", frame("jpg")),
        choice("Full-size PNG", "Lossless, without boxes, marks or caption", bare),
      ]
    : [
        choice("PNG", "The picture, lossless", frame("png")),
        choice("JPEG", "The picture, smaller", frame("jpg")),
      ];
  return [
    h("h2", {}, "Snapshot"),
    ...(passes.length > 1 ? [pass] : []),
    ...pictures,
    ...dataChoices(session, frame),
  ];
}

/** @file Downloads what is on show, or any pass, as a picture or as its exact data. */

import { download, h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { toast } from "../kit/toast.js";
import { getArray, getFrame } from "../link/api.js";
import { stackParams } from "../link/axes.js";
import { showsDrawnOverlays } from "../overlays/layer.js";
import { drawsWorld, passLabel, WORLD_LABEL } from "../world/layers.js";
import { drawFigure, hasLegends } from "./figure.js";
import { fileStem } from "./stored.js";

/** @import { Session } from "../link/session.js" */
/** @import { View } from "../view/view.js" */

/** A download that takes longer than this says that it has begun. */
const QUICK_MS = 700;
const LAYER_DATA = { points: "positions", mesh: "vertices", lines: "vertices", volume: "voxels" };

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
  return save(`${fileStem(session)}.${format}`, captureView(session, format));
}

/**
 * @param {Session} session
 * @param {string} format
 * @param {string} [pass]
 */
function saveFromServer(session, format, pass) {
  const isOther = pass && pass !== session.values["view.pass"];
  const isNamed = pass && pass !== session.name && passLabel(session, pass) !== WORLD_LABEL;
  const file = `${fileStem(session)}${isNamed ? `-${pass}` : ""}.${format}`;
  return save(file, getFrame(session.name, format, isOther ? { pass } : {}));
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
 * @param {View} view
 * @param {string} pass
 */
function pictureChoices(view, pass) {
  const { session } = view;
  const frame = (/** @type {string} */ format) => () => saveFrame(session, format, pass);
  const isOnShow = !pass || pass === session.values["view.pass"];
  const figure = () => save(`${fileStem(session)}-figure.png`, drawFigure(view));
  const pictures =
    isOnShow && showsDrawnOverlays(session)
      ? [
          choice("PNG", "The picture and its overlays", frame("png")),
          choice("JPEG", "The same, smaller", frame("jpg")),
          choice("Full-size PNG", "Lossless, without boxes, marks or caption", () =>
            saveFromServer(session, "png", pass),
          ),
        ]
      : [
          choice("PNG", "The picture, lossless", frame("png")),
          choice("JPEG", "The picture, smaller", frame("jpg")),
        ];
  if (!isOnShow || !hasLegends(view)) return pictures;
  return [...pictures, choice("Figure", "As on the screen, with legends and scale", figure)];
}

/**
 * @param {Session} session
 * @param {import("../link/types.js").ArrayFacts} array
 */
function wholeArrayChoice(session, { shape, type }) {
  const saveWhole = () => save(`${fileStem(session)}-whole.npy`, getArray(session.name));
  return choice("Whole array", `${shape.join(" × ")}, ${type}`, saveWhole);
}

/**
 * The world's picture is no data, so the arrays that it is drawn from are offered instead.
 * @param {Session} session
 */
function worldChoices(session) {
  const { array, layers = [] } = session.stats;
  const ofLayers = layers.map(({ name, kind }) => {
    const saveLayer = () => save(`${fileStem(session)}-${name}.npy`, getArray(session.name, name));
    return choice("NumPy array", `The ${LAYER_DATA[kind]} of ${name}`, saveLayer);
  });
  // An array that is shown as a volume or as points is the one layer.
  return array ? [wholeArrayChoice(session, array)] : ofLayers;
}

/**
 * @param {Session} session
 * @param {string} pass
 */
function dataChoices(session, pass) {
  if (drawsWorld(session, pass)) return worldChoices(session);
  const { array, history, layers } = session.stats;
  const isStack = array && stackParams(session).length > 0;
  const isComparing = history?.pinned && session.values["history.compare"] !== "off";
  const image = layers?.length ? "This pass’s image" : isStack ? "The plane on show" : "The data";
  const detail = `${isComparing ? "The current frame" : image}, at full size and depth`;
  const plane = choice("NumPy array", detail, () => saveFrame(session, "npy", pass));
  return isStack ? [plane, wholeArrayChoice(session, array)] : [plane];
}

/** @param {View} view */
export function snapshot(view) {
  const { session } = view;
  const passes = session.params.get("view.pass")?.options ?? [];
  const options = passes.map((value) =>
    h(
      "option",
      { value, selected: value === session.values["view.pass"] },
      passLabel(session, value),
    ),
  );
  const select = h("select", {}, ...options);
  const pass = h("label", { class: "control" }, h("span", { class: "label" }, "Pass"), select);
  const choices = h("div");
  const list = () =>
    choices.replaceChildren(
      ...pictureChoices(view, select.value),
      ...dataChoices(session, select.value),
    );
  select.onchange = list;
  list();
  return [h("h2", {}, "Snapshot"), ...(passes.length > 1 ? [pass] : []), choices];
}

/** @file What is drawn to the data's own scale: the index of each tile, and the scale bar. */

import { h, onResize, refiller } from "../kit/dom.js";
import { brief, roundDown } from "../kit/numbers.js";
import { samplesPerPixel, shortName } from "../link/axes.js";

/** @import { Session } from "../link/session.js" */
/** @import { ArrayFacts, Tiles } from "../link/types.js" */
/** @import { Navigator } from "./navigator.js" */

/**
 * Where the sliced array's samples lie on the canvas, in CSS pixels: the first one's corner, the
 * size of each, and the canvas's own size.
 * @typedef {{origin: number[], scale: number[], size: number[]}} Placement
 */

/** The room that a label needs. Where tiles are smaller, only every few have one. */
const LABEL_HEIGHT = 34;
const LETTER_WIDTH = 7;
const SCALE_BAR_MOST = 130;

/**
 * @param {Tiles} tiles
 * @param {ArrayFacts["channel_names"]} channelNames
 * @param {number} number Counted row by row.
 */
function tileName({ axes, counts }, channelNames, number) {
  const names = counts.map((count, i) => {
    const stride = counts.slice(i + 1).reduce((product, each) => product * each, 1);
    const index = Math.floor(number / stride) % count;
    const name = axes[i] === "C" && channelNames?.[index];
    return `${counts.length > 1 ? shortName(axes[i]) : ""}${index}${name ? ` ${name}` : ""}`;
  });
  return names.join(" ");
}

/** @param {[Tiles, ArrayFacts["channel_names"], Placement]} subject */
function tileLabels([tiles, channelNames, { origin, scale, size }]) {
  const count = tiles.counts.reduce((product, each) => product * each);
  const sides = [tiles.width * scale[0], tiles.height * scale[1]];
  const room = [20 + LETTER_WIDTH * tileName(tiles, channelNames, count - 1).length, LABEL_HEIGHT];
  const [columns, rows] = [tiles.columns, Math.ceil(count / tiles.columns)].map((length, axis) => {
    const stride = Math.ceil(room[axis] / sides[axis]);
    const first = Math.max(Math.floor(-origin[axis] / sides[axis] / stride), 0) * stride;
    const end = Math.min((size[axis] - origin[axis]) / sides[axis], length);
    return Array.from({ length: Math.ceil((end - first) / stride) }, (_, i) => first + i * stride);
  });
  const cell = (/** @type {number} */ column, /** @type {number} */ row) => {
    const name = h("span", {}, tileName(tiles, channelNames, row * tiles.columns + column));
    const element = h("div", {}, name);
    const [left, top] = [origin[0] + column * sides[0], origin[1] + row * sides[1]];
    // A tile that is partly out of sight keeps its label in sight.
    element.style.inset = `${Math.max(top, -1)}px auto auto ${Math.max(left, -1)}px`;
    element.style.width = `${sides[0] + Math.min(left + 1, 0)}px`;
    element.style.height = `${sides[1] + Math.min(top + 1, 0)}px`;
    return element;
  };
  return rows.flatMap((row) =>
    columns
      .filter((column) => row * tiles.columns + column < count)
      .map((column) => cell(column, row)),
  );
}

/** @param {[pixelsPerUnit: number, unit: string]} subject */
function scaleBar([pixelsPerUnit, unit]) {
  const length = roundDown(SCALE_BAR_MOST / pixelsPerUnit);
  const bar = h("i");
  bar.style.width = `${length * pixelsPerUnit}px`;
  return [h("span", {}, `${brief(length)} ${unit}`.trim()), bar];
}

/**
 * @param {Session} session
 * @param {Navigator} navigator
 * @param {HTMLElement} canvas
 * @returns {Placement | undefined}
 */
function placementOf({ frame, stats: { array, data } }, navigator, canvas) {
  if (!frame || !data?.width || !array || !(array.tiles || array.spacing)) return undefined;
  if (frame.annotations.world) return undefined; // a volume's picture is not to the array's scale
  const { width, height } = canvas.getBoundingClientRect();
  if (width === 0 || height === 0) return undefined;
  const { origin, pixel } = navigator.placement;
  const scale = samplesPerPixel(array, data).map((samples, axis) => pixel[axis] / samples);
  return { origin, scale, size: [width, height] };
}

/**
 * @param {Session} session
 * @param {Navigator} navigator
 * @param {HTMLElement} canvas
 * @param {AbortSignal} signal
 */
export function marks(session, navigator, canvas, signal) {
  const tiles = h("div", { class: "tiles", "aria-hidden": "true" });
  const scale = h("div", { class: "scale glass", role: "group", "aria-label": "Scale bar" });
  const showTiles = refiller(tiles, tileLabels);
  const showScale = refiller(scale, scaleBar);
  const update = () => {
    const placement = placementOf(session, navigator, canvas);
    const { array } = session.stats;
    tiles.hidden = !(placement && array?.tiles);
    scale.hidden = !(placement && array?.spacing);
    if (!placement) return;
    if (array?.tiles) showTiles([array.tiles, array.channel_names, placement]);
    if (array?.spacing) showScale([placement.scale[0] / array.spacing[0], array.unit ?? ""]);
  };
  onResize(canvas, update, signal);
  session.watch(["frame", "stats"], update);
  return { tiles, scale };
}

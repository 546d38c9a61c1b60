/** @file Draws text on a patch of colour: the names of boxes, and captions. */

/** @import { Surface } from "./painter.js" */
/** @typedef {{lines: string[], size: number, width: number, height: number}} Tag */
/** @typedef {{text: string, area?: number[]}} Caption With an area, it is one tile's. */
/** @typedef {Tag & {x: number, y: number, area: number[]}} PlacedCaption */

/** In CSS pixels. */
const [SMALL_TEXT, LARGE_TEXT] = [11, 13];
const CAPTION_MARGIN = 8;
const INDEX_HEIGHT = 17;
const LEAST_CAPTIONED_TILE = 48;
/** As shares of the text's size. */
const [LINE_HEIGHT, PADDING] = [1.4, 0.4];
const CAPTION_COLOUR = "#101216e0";

/**
 * @param {Surface} surface
 * @param {number} size
 */
function chooseFont({ context }, size) {
  context.font = `500 ${size}px Inter, system-ui, sans-serif`;
}

/**
 * How much of `text` fits, in whole characters and at least one.
 * @param {Surface} surface
 * @param {string} text
 * @param {number} width
 */
function fitting({ context }, text, width) {
  const characters = [...text.slice(0, width)];
  const start = (/** @type {number} */ count) => characters.slice(0, count).join("");
  if (context.measureText(start(Infinity)).width <= width) return start(Infinity) || text[0];
  let [low, high] = [1, characters.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (context.measureText(start(middle)).width <= width) low = middle;
    else high = middle;
  }
  return start(low);
}

/**
 * Breaks lines at spaces, and ends with an ellipsis if `most` lines are too few.
 * @param {Surface} surface
 * @param {string} text
 * @param {number} width
 * @param {number} most
 */
function wrap(surface, text, width, most) {
  /** @type {string[]} */
  const lines = [];
  let rest = text.trim();
  while (rest && lines.length < most) {
    const [paragraph] = rest.split("\n", 1);
    let line = paragraph && fitting(surface, paragraph, Math.max(width, 1));
    const space = line.lastIndexOf(" ");
    const isLast = lines.length === most - 1;
    if (line !== paragraph && space > 0 && !isLast) line = line.slice(0, space);
    rest = rest.slice(line.length).replace(/^[ \n]/, "");
    lines.push(rest && isLast ? `${[...line].slice(0, -1).join("")}…` : line);
  }
  return lines;
}

/**
 * @param {Surface} surface
 * @param {string} text
 * @param {number} room The most that its width may be.
 * @returns {Tag}
 */
export function tagOf(surface, text, room, textSize = SMALL_TEXT, mostLines = 1) {
  const size = textSize * surface.ratio;
  chooseFont(surface, size);
  const lines = wrap(surface, text, room - 2 * PADDING * size, mostLines);
  const widest = Math.max(0, ...lines.map((line) => surface.context.measureText(line).width));
  const [width, height] = [widest + 2 * PADDING * size, lines.length * LINE_HEIGHT * size];
  return { lines, size, width: Math.ceil(width), height: Math.ceil(height) };
}

/** @param {string} colour As "#rrggbb". */
function inkFor(colour) {
  const [r, g, b] = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b > 130 ? "#0e0f12" : "#ffffff";
}

/**
 * @param {Surface} surface
 * @param {Tag} tag
 * @param {{x: number, y: number}} corner
 * @param {string} colour
 */
export function drawTag(surface, { lines, size, width, height }, { x, y }, colour) {
  const { context } = surface;
  context.fillStyle = colour;
  context.beginPath();
  context.roundRect(Math.round(x), Math.round(y), width, height, size / 5);
  context.fill();
  chooseFont(surface, size);
  context.fillStyle = inkFor(colour);
  for (const [i, line] of lines.entries()) {
    const baseline = Math.round(y + (i * LINE_HEIGHT + 1.05) * size);
    context.fillText(line, Math.round(x + PADDING * size), baseline);
  }
}

/**
 * A tile's caption lies along its foot, and any other at the picture's top. Both are clear of the
 * tiles' indices.
 * @param {Surface} surface
 * @param {Caption[]} captions
 * @param {number[]} whole The data's area.
 * @param {number} top Something else lies on the surface above this.
 * @returns {PlacedCaption[]} Those that are in view.
 */
export function placeCaptions(surface, captions, whole, top) {
  const { ratio } = surface;
  return captions.flatMap(({ text, area }) => {
    const { x, y, width, height } = surface.visiblePart(area ?? whole);
    if (Math.min(width, height) < (area ? LEAST_CAPTIONED_TILE * ratio : 1)) return [];
    if (area) {
      const tag = tagOf(surface, text, width, SMALL_TEXT, 2);
      return { ...tag, area, x, y: y + height - tag.height };
    }
    const tag = tagOf(surface, text, width - 2 * CAPTION_MARGIN * ratio, LARGE_TEXT, 6);
    const corner = { x: x + (width - tag.width) / 2, y: Math.max(y + INDEX_HEIGHT * ratio, top) };
    return { ...tag, area: whole, ...corner };
  });
}

/**
 * @param {Surface} surface
 * @param {PlacedCaption[]} captions
 */
export function drawCaptions(surface, captions) {
  for (const caption of captions) {
    surface.within(caption.area, () => drawTag(surface, caption, caption, CAPTION_COLOUR));
  }
}

/** @file Draws boxes and marks. It runs in the stream's worker. */

import { drawTag, tagOf } from "./tags.js";

/** @import { Surface } from "./painter.js" */
/** @import { Rectangle } from "../link/frame.js" */

/**
 * Shapes of one kind. Each cell is one picture of a batch, and has the next `count` of them.
 * @typedef {object} ShapeList
 * @property {{area: number[], count: number}[]} cells
 * @property {string} xy Their coordinates, as little-endian floats in base64.
 * @property {(string | null)[]} [names]
 * @property {Record<string, string>} [colours] Of the mask's classes, by name.
 */
/** @typedef {{boxes?: ShapeList, marks?: ShapeList}} Shapes */

const COLOURS = ["#ffd23f", "#3fd0ff", "#ff6b8b", "#5fe38a", "#c79bff", "#ff9a4d", "#e8f0ff"];
const MARK_COLOUR = "#4fffd0";
const SHADOW = "#000000a0";
/** In CSS pixels. A crowd of shapes is drawn thinner and with no shadow, which is also quicker. */
const LINE_WIDTH = 2;
const MARK_RADIUS = 3.5;
const CROWD = 1000;
/** Names that would cover others are left out, and so are those past this many in view. */
const MOST_NAMES = 500;

/** The colour of each class of box that has been seen, so that it never changes. */
const classColours = new Map();

/**
 * A name's class is what comes before its score or number, as "car" does in "car 0.93".
 * @param {ShapeList} list
 * @param {string} name
 */
function colourOf({ colours = {} }, name) {
  const kind = name.replace(/[\s\d.,:;=#%()[\]+-]*$/, "") || name.split(" ")[0];
  const own = [name, kind].find((key) => Object.hasOwn(colours, key));
  if (own !== undefined) return colours[own];
  const key = /^\d*\.\d/.test(kind) ? "" : kind; // a score alone names no class
  if (!classColours.has(key) && classColours.size < 4096) {
    classColours.set(key, COLOURS[classColours.size % COLOURS.length]);
  }
  return classColours.get(key) ?? COLOURS[0];
}

/** @type {WeakMap<ShapeList, {xy: Float32Array, colours: string[]}>} */
const decoded = new WeakMap();

/** @param {ShapeList} list */
function decode(list) {
  let known = decoded.get(list);
  if (!known) {
    const text = atob(list.xy);
    const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
    const colours = list.names?.map((name) => colourOf(list, name ?? "")) ?? [];
    known = { xy: new Float32Array(bytes.buffer), colours };
    decoded.set(list, known);
  }
  return known;
}

/**
 * Calls `draw` for each cell in view, with drawing clipped to it.
 * @param {Surface} surface
 * @param {ShapeList} list
 * @param {(first: number, end: number, area: Rectangle) => void} draw
 */
function forEachCell(surface, list, draw) {
  let end = 0;
  for (const { area, count } of list.cells) {
    const first = end;
    end += count;
    surface.within(area, (visible) => draw(first, end, visible));
  }
}

/**
 * @param {Rectangle} a
 * @param {Rectangle} b
 */
const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/**
 * A name stands on its box, or inside it where there is no room above.
 * @param {Surface} surface
 * @param {{box: Rectangle, name: string, colour: string}[]} named
 * @param {Rectangle} area
 * @param {Rectangle[]} captions
 */
function drawNames(surface, named, area, captions) {
  const taken = captions.filter((caption) => overlap(caption, area));
  const edge = Math.round((LINE_WIDTH * surface.ratio) / 2);
  for (const { box, name, colour } of named) {
    const tag = tagOf(surface, name, area.width);
    const x = Math.max(Math.min(box.x - edge, area.x + area.width - tag.width), area.x);
    const place = [box.y - tag.height, Math.max(box.y, area.y), box.y + box.height]
      .map((y) => ({ x, y, width: tag.width, height: tag.height }))
      .find((each) => each.y >= area.y && !taken.some((other) => overlap(each, other)));
    if (!place) continue;
    taken.push(place);
    drawTag(surface, tag, place, colour);
  }
}

/**
 * @param {Surface} surface
 * @param {ShapeList} list
 * @param {Rectangle[]} captions
 */
function drawBoxes(surface, list, captions) {
  const { context, ratio } = surface;
  const { xy, colours } = decode(list);
  let namesLeft = MOST_NAMES;
  forEachCell(surface, list, (first, end, area) => {
    const boxes = [];
    for (let i = first; i < end; i++) {
      const box = surface.rectangle(xy[4 * i], xy[4 * i + 1], xy[4 * i + 2], xy[4 * i + 3]);
      const reach = { ...box, width: box.width + 1, height: box.height + 1 };
      if (overlap(reach, area)) {
        boxes.push({ box, name: list.names?.[i] ?? "", colour: colours[i] ?? COLOURS[0] });
      }
    }
    const isCrowd = boxes.length > CROWD;
    const width = Math.max(Math.round((isCrowd ? 1 : LINE_WIDTH) * ratio), 1);
    const shift = (width % 2) / 2; // so that a line covers whole pixels
    for (const isShadow of isCrowd ? [false] : [true, false]) {
      context.lineWidth = isShadow ? width + 2 : width;
      for (const { box, colour } of boxes) {
        context.strokeStyle = isShadow ? SHADOW : colour;
        context.strokeRect(box.x + shift, box.y + shift, box.width || 0.5, box.height || 0.5);
      }
    }
    const named = isCrowd ? [] : boxes.filter(({ name }) => name).slice(0, namesLeft);
    namesLeft -= named.length;
    if (named.length > 0) drawNames(surface, named, area, captions);
  });
}

/**
 * @param {Surface} surface
 * @param {ShapeList} list
 */
function drawMarks(surface, list) {
  const { context, ratio } = surface;
  const { xy } = decode(list);
  const radius = MARK_RADIUS * ratio;
  forEachCell(surface, list, (first, end, area) => {
    const points = [];
    for (let i = first; i < end; i++) {
      const [x, y] = [surface.x(xy[2 * i]), surface.y(xy[2 * i + 1])];
      const dot = { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius };
      if (overlap(dot, area)) points.push({ x, y });
    }
    Object.assign(context, { fillStyle: MARK_COLOUR, strokeStyle: SHADOW, lineWidth: 2 * ratio });
    for (const { x, y } of points) {
      if (points.length > CROWD) {
        context.fillRect(x - ratio, y - ratio, 2 * ratio, 2 * ratio);
        continue;
      }
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.stroke();
      context.fill();
    }
  });
}

/**
 * @param {Surface} surface
 * @param {Shapes} shapes
 * @param {Rectangle[]} captions Names keep clear of these.
 */
export function drawShapes(surface, { boxes, marks }, captions) {
  if (boxes) drawBoxes(surface, boxes, captions);
  if (marks) drawMarks(surface, marks);
}

/** @file The lines and numbers of a box around the data, as the camera sees it. */

import { brief, briefWithin, digitsFor, roundDown, snap } from "../kit/numbers.js";
import { combine } from "./vectors.js";

/** @import { Box } from "./layers.js" */
/** @import { Projection } from "./projection.js" */
/** @import { Vector } from "./vectors.js" */

/**
 * @typedef {object} Edge
 * @property {number} axis
 * @property {Vector[]} ends The low one first.
 * @property {number} facing How many of its two faces the camera sees. With one it is in the outline.
 */

/** @typedef {{at: number[], outward: number[], text: string, axis: number, isName?: boolean}} Label */

/**
 * The size of the canvas, and the parts of it that other things cover.
 * @typedef {{size: number[], taken: {centre: number[], half: number[]}[]}} Room
 */

/** In CSS pixels. An edge that looks shorter gets no numbers. */
const [SHORTEST_EDGE, LETTER_WIDTH, LINE_HEIGHT] = [48, 7, 12];
const TEXT_GAP = 7;

/**
 * @param {Box[]} boxes
 * @returns {Box}
 */
export const unionOf = (boxes) => ({
  low: [0, 1, 2].map((axis) => Math.min(...boxes.map(({ low }) => low[axis]))),
  high: [0, 1, 2].map((axis) => Math.max(...boxes.map(({ high }) => high[axis]))),
});

/**
 * @param {Box} box
 * @param {Projection} projection
 * @returns {Edge[]} Those that have a length.
 */
export function edgesOf({ low, high }, projection) {
  /** Whether the camera sees the low face across each axis, and the high one. */
  const sees = [
    projection.rayTo(low).map((d) => d > 1e-9),
    projection.rayTo(high).map((d) => d < -1e-9),
  ];
  const axes = [0, 1, 2].filter((axis) => high[axis] > low[axis]);
  return axes.flatMap((axis) =>
    [0, 1, 2, 3].map((corner) => {
      const [u, v, uSide, vSide] = [(axis + 1) % 3, (axis + 2) % 3, corner & 1, corner >> 1];
      const start = low.with(u, [low, high][uSide][u]).with(v, [low, high][vSide][v]);
      const facing = Number(sees[uSide][u]) + Number(sees[vSide][v]);
      return { axis, ends: [start, start.with(axis, high[axis])], facing };
    }),
  );
}

/**
 * The box's outline, and the first part of each near edge that starts on it. The nearest corner is
 * left out, since it would lie in the middle of the data.
 * @param {Edge[]} edges
 */
export function outlineOf(edges) {
  const [outline, near] = [1, 2].map((count) =>
    edges.filter(({ facing }) => facing === count).map(({ ends }) => ends),
  );
  const corners = new Set(outline.flat().map(String));
  const stubs = near
    .flatMap((ends) => [ends, ends.toReversed()])
    .filter(([start]) => corners.has(String(start)))
    .map((pair) => [pair[0], combine([0.94, 0.06], pair)]);
  return [...outline, ...stubs];
}

/**
 * The ends' own values, and then round ones between them.
 * @param {number[]} range
 * @param {number} count About how many there is room for.
 */
function ticksOf([low, high], count) {
  const digits = digitsFor([low, high]);
  const step = roundDown((2.5 * (high - low)) / Math.min(count, 8));
  const first = Math.ceil(low / step);
  const length = Math.min(Math.floor(high / step) - first + 1, 20);
  const between = Array.from({ length }, (_, i) => snap((first + i) * step, step));
  return [
    ...[low, high].map((value) => ({ value, text: briefWithin(value, [low, high]) })),
    ...between.map((value) => ({ value, text: brief(value, digits + 1) })),
  ];
}

/**
 * Numbers along one edge of the outline, on its outer side.
 * @param {Edge} edge
 * @param {number[][]} line Its ends on the canvas.
 * @param {number[]} middle Of the box, on the canvas.
 * @param {Projection} projection
 * @returns {Label[]}
 */
function labelsAlong({ axis, ends }, [a, b], middle, projection) {
  const length = Math.hypot(b[0] - a[0], b[1] - a[1]);
  if (length < SHORTEST_EDGE) return [];
  const normal = [(a[1] - b[1]) / length, (b[0] - a[0]) / length];
  const side = Math.sign(normal[0] * (a[0] - middle[0]) + normal[1] * (a[1] - middle[1])) || 1;
  const outward = normal.map((each) => each * side);
  const range = ends.map((end) => end[axis]);
  const numbers = ticksOf(range, length / 56).flatMap(({ value, text }) => {
    const at = projection.project(ends[0].with(axis, value));
    return at ? { at, outward, text, axis } : [];
  });
  const room = Math.max(...numbers.map((label) => depthOf(label))) + 8;
  const at = [0, 1].map((i) => (a[i] + b[i]) / 2 + room * outward[i]);
  return numbers.length > 0
    ? [...numbers, { at, outward, text: "xyz"[axis], axis, isName: true }]
    : [];
}

/** @param {Label} label */
const sizeOf = ({ text }) => [LETTER_WIDTH * text.length + 6, LINE_HEIGHT];

/**
 * How much room it takes, away from its edge.
 * @param {Label} label
 */
const depthOf = (label) =>
  sizeOf(label).reduce((sum, side, i) => sum + side * Math.abs(label.outward[i]), 0);

/**
 * Where the middle of its text goes.
 * @param {Label} label
 */
export const centreOf = (label) =>
  label.at.map((each, i) => each + (TEXT_GAP + depthOf(label) / 2) * label.outward[i]);

/**
 * Keeps each label that has room, and is clear of those before it.
 * @param {Label[]} labels
 * @param {Room} room
 */
function withoutClashes(labels, { size, taken }) {
  const others = [...taken];
  return labels.filter((label) => {
    const [centre, half] = [centreOf(label), sizeOf(label).map((side) => side / 2)];
    const isInside = centre.every((each, i) => each >= half[i] && each <= size[i] - half[i]);
    const clashes = others.some((other) =>
      centre.every((each, i) => Math.abs(each - other.centre[i]) < half[i] + other.half[i]),
    );
    if (isInside && !clashes) others.push({ centre, half });
    return isInside && !clashes;
  });
}

/**
 * Each axis has its numbers on one edge of the outline: the lower or the left one, unless another
 * has more of itself on the canvas.
 * @param {Box} box
 * @param {Projection} projection
 * @param {Room} room
 */
export function labelsOf(box, projection, room) {
  const middle = projection.project(combine([0.5, 0.5], [box.low, box.high]));
  if (!middle) return [];
  const outline = edgesOf(box, projection).filter(({ facing }) => facing === 1);
  const labels = [0, 1, 2].flatMap((axis) => {
    const choices = outline
      .filter((edge) => edge.axis === axis)
      .map((edge) => {
        const line = projection.projectLine(edge.ends);
        const along = withoutClashes(line ? labelsAlong(edge, line, middle, projection) : [], room);
        const [x, y] = along[0]?.outward ?? [0, 0];
        return { along, merit: Math.min(along.length, 3) + 0.3 * y - 0.2 * x };
      });
    return choices.sort((a, b) => b.merit - a.merit)[0]?.along ?? [];
  });
  return withoutClashes(labels, room);
}

/** @file Draws one chart. Sizes are in CSS pixels, and colours come from the canvas's style. */

import { clamp } from "../kit/numbers.js";
import { samplesOf } from "./columns.js";
import { linearTicks, logTicks, rangeOf, Scale, stepLabels, valueLabels } from "./scale.js";

/** @import { Column, Sample } from "./columns.js" */

/**
 * @typedef {object} Drawing
 * @property {number[]} size
 * @property {Column[]} columns
 * @property {Sample[] | undefined} smoothed
 * @property {number[]} range Of the steps on show.
 * @property {boolean} isLog
 * @property {number} [heldStep] Of the stored frame on show.
 * @property {Sample} [picked] Under the cursor.
 * @property {number[]} [selection] Two steps, while the user drags between them.
 */

/** @typedef {{x: Scale, y: Scale}} Scales */

const MARGIN = { top: 10, right: 12, bottom: 22, label: 7 };
/** Samples that are this far apart get a dot each. */
const DOT_SPACING = 10;
/** Where the mark of a NaN or an infinity lies. */
export const MARK_Y = 4;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Drawing} drawing
 * @returns {Scales}
 */
export function paint(canvas, drawing) {
  const [width, height] = drawing.size;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const colours = readColours(canvas);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  context.lineJoin = "round";

  const scales = drawAxes(context, drawing, width, height, colours);
  const [left, right] = scales.x.pixels;
  context.beginPath();
  context.rect(left - 4, 0, right - left + 8, scales.y.pixels[0] + 4);
  context.clip();
  drawCurve(context, drawing, scales, colours);
  drawNonfinite(context, drawing.columns, scales, colours.bad);
  drawCursors(context, drawing, scales, colours);
  return scales;
}

/**
 * A canvas does not understand light-dark(), so the style sheet puts each colour in a property of
 * the canvas that resolves it.
 * @param {HTMLCanvasElement} canvas
 */
function readColours(canvas) {
  const style = getComputedStyle(canvas);
  return {
    curve: style.color,
    grid: style.borderTopColor,
    label: style.borderBottomColor,
    bad: style.borderLeftColor,
    held: style.borderRightColor,
  };
}

/** @typedef {ReturnType<typeof readColours>} Colours */

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Drawing} drawing
 * @param {number} width
 * @param {number} height
 * @param {Colours} colours
 */
function drawAxes(context, { columns, range, isLog }, width, height, colours) {
  const all = samplesOf(columns).filter(({ value }) => Number.isFinite(value));
  const within = all.filter(({ step }) => step >= range[0] && step <= range[1]);
  const values = (within.length > 1 ? within : all).map(({ value }) => value);
  const y = new Scale(rangeOf(values, isLog), [height - MARGIN.bottom, MARGIN.top], isLog);
  const ticks = (isLog ? logTicks : linearTicks)(y.range, clamp(Math.floor(height / 28), 3, 12));
  const labels = valueLabels(ticks, y.range);
  const labelWidth = Math.max(28, ...labels.map((label) => context.measureText(label).width));
  const x = new Scale(range, [Math.ceil(labelWidth) + MARGIN.label, width - MARGIN.right]);

  context.textAlign = "right";
  context.textBaseline = "middle";
  for (const [i, value] of ticks.entries()) {
    context.fillStyle = colours.grid;
    context.fillRect(x.pixels[0], Math.floor(y.place(value)), x.pixels[1] - x.pixels[0], 1);
    context.fillStyle = colours.label;
    context.fillText(labels[i], x.pixels[0] - MARGIN.label, y.place(value));
  }
  drawSteps(context, x, y.pixels[0], colours);
  return { x, y };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scale} x
 * @param {number} bottom
 * @param {Colours} colours
 */
function drawSteps(context, x, bottom, colours) {
  const room = Math.max(context.measureText(x.range[1].toFixed()).width + 24, 48);
  const steps = linearTicks(
    x.range,
    Math.max(Math.floor((x.pixels[1] - x.pixels[0]) / room), 2),
    1,
  );
  context.textAlign = "center";
  for (const [i, label] of stepLabels(steps).entries()) {
    const at = x.place(steps[i]);
    const last = x.pixels[1] + MARGIN.right - context.measureText(label).width / 2;
    context.fillStyle = colours.grid;
    context.fillRect(Math.floor(at), MARGIN.top, 1, bottom - MARGIN.top + 3);
    context.fillStyle = colours.label;
    context.fillText(label, Math.min(at, last), bottom + 13);
  }
}

/**
 * The line breaks where a column has nothing but NaN.
 * @param {Column[]} columns
 */
function unbrokenRuns(columns) {
  /** @type {Column[][]} */
  const runs = [[]];
  for (const column of columns) {
    if (column.count === 0) runs.push([]);
    else runs[runs.length - 1].push(column);
  }
  return runs;
}

/**
 * Out along each column's greatest sample, and back along its least.
 * @param {Column[]} run
 */
function outlineOf(run) {
  const pairs = run.map(({ ends }) => ends.toSorted((a, b) => b.value - a.value));
  return [...pairs.map((pair) => pair[0]), ...pairs.map((pair) => pair[pair.length - 1]).reverse()];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Drawing} drawing
 * @param {Scales} scales
 * @param {Colours} colours
 */
function drawCurve(context, { columns, smoothed }, { x, y }, colours) {
  const trace = (/** @type {Sample[]} */ samples) => {
    context.beginPath();
    for (const { step, value } of samples) context.lineTo(x.place(step), y.place(value));
  };
  const isSparse = columns.length * DOT_SPACING < x.pixels[1] - x.pixels[0];
  context.strokeStyle = context.fillStyle = colours.curve;
  context.lineWidth = 1.25;
  for (const run of unbrokenRuns(columns)) {
    const outline = outlineOf(run);
    trace(outline);
    context.globalAlpha = smoothed ? 0.16 : 0.6;
    context.fill();
    context.globalAlpha = smoothed ? 0.3 : 1;
    context.stroke();
    if (!isSparse && run.length > 1) continue;
    for (const { step, value } of outline) dot(context, x.place(step), y.place(value), 2);
  }
  context.globalAlpha = 1;
  context.lineWidth = 1.75;
  trace(smoothed ?? []);
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
function dot(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Column[]} columns
 * @param {Scales} scales
 * @param {string} colour
 */
function drawNonfinite(context, columns, { x, y }, colour) {
  const [lines, marks] = [new Path2D(), new Path2D()];
  for (const { nonfinite } of columns) {
    if (!nonfinite) continue;
    const at = x.place(nonfinite.step);
    lines.rect(at - 1, MARK_Y, 2, y.pixels[0] - MARK_Y);
    marks.moveTo(at - 4, MARK_Y - 3);
    marks.lineTo(at + 4, MARK_Y - 3);
    marks.lineTo(at, MARK_Y + 4);
  }
  context.fillStyle = colour;
  context.fill(marks);
  context.globalAlpha = 0.25;
  context.fill(lines);
  context.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Drawing} drawing
 * @param {Scales} scales
 * @param {Colours} colours
 */
function drawCursors(context, { heldStep, picked, selection }, { x, y }, colours) {
  const [bottom, top] = y.pixels;
  const band = (/** @type {number} */ from, /** @type {number} */ width) =>
    context.fillRect(Math.round(from), top, width, bottom - top);
  context.fillStyle = colours.held;
  if (heldStep !== undefined) band(x.place(heldStep) - 1, 2);
  context.fillStyle = colours.label;
  if (picked) band(x.place(picked.step) - 0.5, 1);
  context.fillStyle = colours.curve;
  if (picked && Number.isFinite(picked.value)) {
    dot(context, x.place(picked.step), y.place(picked.value), 3.5);
  }
  context.globalAlpha = 0.18;
  if (selection) band(x.place(selection[0]), x.place(selection[1]) - x.place(selection[0]));
}

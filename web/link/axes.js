/** @file The axes of the array on show: their names, and which can be stepped through. */

/** @import { Session } from "./session.js" */
/** @import { ArrayFacts } from "./types.js" */

/**
 * For each letter of a layout: the axis's name, what it counts, and its name in an index.
 * @type {Record<string, [name: string, counts: string, short: string] | undefined>}
 */
const LETTERS = {
  N: ["Batch", "item", "n"],
  T: ["Time", "frame", "t"],
  Z: ["Depth", "slice", "z"],
  D: ["Depth", "slice", "z"],
  C: ["Channel", "channel", "c"],
  H: ["Row", "row", "y"],
  W: ["Column", "column", "x"],
};

/** @param {string} letter */
export const axisName = (letter) => LETTERS[letter]?.[0] ?? `Axis ${letter}`;

/** @param {string} letter */
export const shortName = (letter) => LETTERS[letter]?.[2] ?? letter.toLowerCase();

/**
 * As in "64 slices".
 * @param {string} letter
 * @param {number} length
 */
export function axisLength(letter, length) {
  const noun = LETTERS[letter]?.[1];
  return noun ? `${length} ${noun}${length === 1 ? "" : "s"}` : `${length} along ${letter}`;
}

/**
 * The parameters that hold an index, as in "axis.z".
 * @param {Session} session
 */
export const indexParams = (session) =>
  [...session.params.keys()].filter((name) => /^axis\.[a-z]$/.test(name));

/**
 * Those of them that are more than the colours of one picture.
 * @param {Session} session
 */
export const stackParams = (session) =>
  indexParams(session).filter((name) => session.values[`${name}_mode`] !== "color");

/**
 * The letter of the axis that a parameter moves along. Depth is whichever the plane leaves out.
 * @param {Session} session
 * @param {string} name
 */
export function letterOf({ stats: { array } }, name) {
  const unseen = [..."ZHW"].find((letter) => !array?.axes.includes(letter));
  return (name === "axis.z" && unseen) || name.slice(-1).toUpperCase();
}

/**
 * @param {Session} session
 * @param {string} name
 */
export const lastIndex = (session, name) => Number(session.params.get(name)?.max ?? 0);

/**
 * How many of the array's samples one pixel of the data on show spans, across and down. That is 1,
 * unless a pass has resized the slice.
 * @param {ArrayFacts} array
 * @param {{width: number, height: number}} data
 */
export function samplesPerPixel({ shape, layout, axes, tiles }, data) {
  const [rows, columns] = axes.map((letter) => shape[layout.indexOf(letter)] ?? 1);
  if (!tiles) return [columns / data.width, rows / data.height];
  const count = tiles.counts.reduce((product, each) => product * each);
  const height = Math.ceil(count / tiles.columns) * tiles.height;
  return [(tiles.columns * tiles.width) / data.width, height / data.height];
}

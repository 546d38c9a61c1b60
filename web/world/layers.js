/** @file What the server says of the 3-D world's layers. */

/** @import { Session } from "../link/session.js" */
/** @import { Vector } from "./vectors.js" */

/** @typedef {{low: Vector, high: Vector}} Box */
/** @typedef {{label: string, colormap: string, range: number[], colors: string[]}} ColourBar */

/**
 * A hidden layer has only the first four.
 * @typedef {object} Layer
 * @property {string} name
 * @property {string} [label] Of a volume: its channel's name.
 * @property {string} prefix Of its parameters: "hull.", or "" where it is the stream's only source.
 * @property {"points" | "mesh" | "lines" | "volume"} kind
 * @property {boolean} visible
 * @property {number} [count] Of vertices.
 * @property {number} [faces] Triangles or segments.
 * @property {number[]} [shape] Of a volume: Z, Y, X.
 * @property {Box} [bounds]
 * @property {Box} [core] The bounds without strays, where there are any.
 * @property {ColourBar} [colorbar]
 * @property {number[]} [range] Of a volume's values, as in use.
 * @property {number} [level] Of its isosurface, as in use.
 * @property {import("../link/types.js").Histogram} [histogram]
 */

/** The parameter of the whole world's background, whichever pass draws it. */
export const BACKGROUND = /^(points\.|world\.)?background$/;

/**
 * Whether a program draws the picture, so that layers are only added to it. Such a stream has no
 * background to choose.
 * @param {Session} session
 */
export const hasOwnPicture = ({ params }) =>
  ![...params.keys()].some((name) => BACKGROUND.test(name));

/**
 * The visible layers of the picture on show.
 * @param {Session} session
 */
export function drawnLayers({ frame }) {
  const world = /** @type {{layers?: Layer[]} | undefined} */ (frame?.annotations.world);
  return (world?.layers ?? []).filter(({ visible }) => visible);
}

/**
 * @param {Session} session
 * @param {string} prefix
 */
export const findLayer = ({ stats }, prefix) =>
  stats.layers?.find((layer) => layer.prefix === prefix);

/**
 * Whether a pass is the one that draws the layers. Only that has their depth among its outputs.
 * @param {Session} session
 * @param {string} pass
 */
export const drawsWorld = ({ stats, params }, pass) =>
  Boolean(stats.layers?.length && params.get("view.pass")?.options?.includes(`${pass}.depth`));

export const WORLD_LABEL = "3-D world";

/**
 * The pass that draws a program's layers is called "points", whatever they are.
 * @param {Session} session
 * @param {string} pass Or one of its outputs, as in "points.depth".
 */
export function passLabel({ stats, params }, pass) {
  const [name, output] = pass.split(".");
  if (name !== "points" || !stats.layers || !params.has("history.step")) return pass;
  return output ? `${WORLD_LABEL}: ${output}` : WORLD_LABEL;
}

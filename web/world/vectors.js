/** @file Sums and products of vectors in three dimensions. */

/** @typedef {number[]} Vector */

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** @type {(a: Vector, b: Vector) => Vector} */
export const minus = (a, b) => a.map((value, i) => value - b[i]);

/** @type {(a: Vector) => Vector} */
export const normalised = (a) => a.map((value) => value / Math.hypot(...a));

/**
 * The sum of the vectors, each times its weight.
 * @type {(weights: number[], vectors: Vector[]) => Vector}
 */
export const combine = (weights, vectors) =>
  [0, 1, 2].map((axis) => weights.reduce((sum, weight, i) => sum + weight * vectors[i][axis], 0));

/** @type {(axis: number, sign?: number) => Vector} */
export const unit = (axis, sign = 1) => [0, 0, 0].with(axis, sign);

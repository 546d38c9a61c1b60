/** @file A curve as the server reduces it: a column for each short run of steps. */

/** @typedef {{step: number, value: number}} Sample */

/**
 * @typedef {object} Column
 * @property {number} step In its middle.
 * @property {number} count Of its finite samples.
 * @property {number} mean
 * @property {Sample[]} ends The least and the greatest of them, in the order of their steps.
 * @property {Sample} [nonfinite] Its first NaN or infinity.
 */

/** @type {Record<string, number>} */
const NONFINITE = { nan: Number.NaN, inf: Infinity, "-inf": -Infinity };

/**
 * @param {(number | string)[]} numbers
 * @returns {Sample}
 */
export function readSample([step, value]) {
  return { step: Number(step), value: typeof value === "string" ? NONFINITE[value] : value };
}

/**
 * @param {(number | string)[]} numbers As the protocol has them.
 * @returns {Column}
 */
export function readColumn(numbers) {
  const first = readSample(numbers);
  const { step, value: mean } = first;
  if (numbers.length === 2) {
    return Number.isFinite(mean)
      ? { step, count: 1, mean, ends: [first] }
      : { step, count: 0, mean, ends: [], nonfinite: first };
  }
  const count = Number(numbers[2]);
  const ends = count > 0 ? [readSample(numbers.slice(3)), readSample(numbers.slice(5))] : [];
  const nonfinite = numbers.length > 7 ? readSample(numbers.slice(8)) : undefined;
  return { step, count, mean, ends: ends.sort((a, b) => a.step - b.step), nonfinite };
}

/**
 * The exponential moving average at each column that has a finite sample. Samples fade by steps and
 * not by their count, so a curve that is plotted once an epoch lags no more than the loss does.
 * @param {Column[]} columns
 * @param {number} span The steps over which a sample's weight falls to 1/e.
 * @returns {Sample[]}
 */
export function smooth(columns, span) {
  let [average, weight, lastStep] = [0, 0, -Infinity];
  return columns
    .filter(({ count }) => count > 0)
    .map(({ step, count, mean }) => {
      weight = weight * Math.exp((lastStep - step) / span) + count;
      average = (1 - count / weight) * average + (count / weight) * mean;
      lastStep = step;
      return { step, value: average };
    });
}

/**
 * The true samples that the columns hold, in the order of their steps.
 * @param {Column[]} columns
 */
export function samplesOf(columns) {
  const all = columns.flatMap(({ ends, nonfinite }) => (nonfinite ? [...ends, nonfinite] : ends));
  return all.sort((a, b) => a.step - b.step);
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} distance
 * @returns {T | undefined}
 */
export function nearest(items, distance) {
  let [best, least] = [items.at(0), Infinity];
  for (const item of items) {
    const own = distance(item);
    if (own < least) [best, least] = [item, own];
  }
  return best;
}

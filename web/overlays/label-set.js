/** @file Reads and writes the text of labels.hidden, such as "3, 7..9, 255". */

/** @typedef {[first: bigint, last: bigint]} Span */

const [LEAST, MOST] = [-(2n ** 63n), 2n ** 63n - 1n];

/**
 * @param {string} text
 * @returns {Span[]}
 */
function parse(text) {
  return [...text.matchAll(/([+-]?\d+)?\.\.([+-]?\d+)?|[+-]?\d+/g)].map(([all, first, last]) =>
    all.includes("..")
      ? [BigInt(first ?? LEAST), BigInt(last ?? MOST)]
      : [BigInt(all), BigInt(all)],
  );
}

/** @param {Span[]} spans They may touch or overlap, and be empty. */
function write(spans) {
  /** @type {Span[]} */
  const joined = [];
  for (const [first, last] of spans.toSorted(([a], [b]) => (a < b ? -1 : 1))) {
    const before = joined.at(-1);
    if (first > last) continue;
    if (!before || first > before[1] + 1n) joined.push([first, last]);
    else if (last > before[1]) before[1] = last;
  }
  const end = (/** @type {bigint} */ label) => (label === LEAST || label === MOST ? "" : label);
  return joined.map(([a, b]) => (a === b ? `${a}` : `${end(a)}..${end(b)}`)).join(",");
}

/**
 * @param {string} text
 * @param {bigint} label
 */
export const hasLabel = (text, label) =>
  parse(text).some(([first, last]) => label >= first && label <= last);

/**
 * @param {string} text
 * @param {bigint} label
 */
export function toggleLabel(text, label) {
  if (!hasLabel(text, label)) return write([...parse(text), [label, label]]);
  /** @type {(span: Span) => Span[]} */
  const cut = ([first, last]) => [
    [first, last < label ? last : label - 1n],
    [first > label ? first : label + 1n, last],
  ];
  return write(parse(text).flatMap(cut));
}

/** @param {bigint} label */
export const allBut = (label) => toggleLabel("..", label);

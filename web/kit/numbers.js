/** @file Numbers, as people read them. */

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * Rounded to `digits` significant digits, though never within the whole part.
 * @param {number} value
 */
export function brief(value, digits = 4) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e8)) {
    return Number(value.toPrecision(digits)).toExponential().replace("+", "");
  }
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

/**
 * The shortest text that reads back as the same float32.
 * @param {number} value
 */
function asFloat32(value) {
  let digits = 1;
  while (digits < 9 && Math.fround(Number(brief(value, digits))) !== Math.fround(value)) digits++;
  return brief(value, digits);
}

/**
 * A parameter's value with all the digits that someone gave it, and none that rounding added.
 * @param {number} value
 */
export function inFull(value) {
  if (Number.isSafeInteger(value)) return String(value);
  const text = brief(value, 15);
  return text.length > 14 && Math.fround(value) === value ? asFloat32(value) : text;
}

/**
 * A stored sample, with just the digits that tell it from its neighbours in its type.
 * @param {import("../link/types.js").Sample} sample An integer past 2⁵³ comes as text.
 * @param {boolean} [isDouble]
 */
export function exact(sample, isDouble = false) {
  if (typeof sample === "string") return { nan: "NaN", inf: "+∞", "-inf": "−∞" }[sample] ?? sample;
  const isFloat32 = !isDouble && !Number.isSafeInteger(sample) && Math.fround(sample) === sample;
  if (isFloat32) return asFloat32(sample);
  return Math.abs(sample) < 1e16 ? String(sample) : sample.toExponential().replace("+", "");
}

/**
 * The power of ten that crosses `span` in 100 to 1000 steps.
 * @param {number} span
 */
export const stepFor = (span) => 10 ** Math.floor(Math.log10(Math.abs(span) || 1) - 2);

/**
 * @param {number} value
 * @param {number} step
 */
export const snap = (value, step) => Number((Math.round(value / step) * step).toPrecision(15));

/**
 * The greatest of 1, 2 or 5 times a power of ten that is not above `value`.
 * @param {number} value
 */
export function roundDown(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([5, 2].find((factor) => factor * power <= value) ?? 1);
}

/**
 * Enough digits to tell the ends of a range, and points between them, apart.
 * @param {number[]} range
 */
export function digitsFor([low, high]) {
  const ratio = Math.max(Math.abs(low), Math.abs(high)) / Math.abs(high - low);
  return Number.isFinite(ratio) ? clamp(3 + Math.floor(Math.log10(ratio)), 3, 15) : 4;
}

/**
 * A value that its scale cannot tell from zero reads better as 0 than as 1e-17.
 * @param {number} value
 * @param {number[]} range
 */
export const zeroWithin = (value, [low, high]) =>
  Math.abs(value) < 1e-6 * Math.abs(high - low) ? 0 : value;

/**
 * A value as a label on a scale.
 * @param {number} value
 * @param {number[]} range
 */
export const briefWithin = (value, range) => brief(zeroWithin(value, range), digitsFor(range));

/** @param {number} step */
export const stepText = (step) => step.toLocaleString("en");

/** @param {number} ms */
export const duration = (ms) => `${ms.toFixed(ms < 0.995 ? 2 : ms < 9.95 ? 1 : 0)} ms`;

/** @param {number} ms */
export function minutesAndSeconds(ms) {
  const seconds = Math.floor(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {number} bits Per second. */
export function bitRate(bits) {
  if (bits < 999500) return `${Math.round(bits / 1e3)} kbit/s`;
  return `${(bits / 1e6).toFixed(bits < 1e7 ? 1 : 0)} Mbit/s`;
}

/** @param {{width: number, height: number}} size */
export const dimensions = ({ width, height }) => `${width} × ${height}`;

/** @param {number} share */
export const percent = (share) => `${100 * share}%`;

/**
 * The time of day, with the date if it is not today.
 * @param {number} ms Since the epoch.
 */
export function clockTime(ms) {
  const date = new Date(ms);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], {
    timeStyle: "medium",
    hourCycle: "h23",
    dateStyle: isToday ? undefined : "medium",
  });
}

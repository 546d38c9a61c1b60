/** @file Colours as parameters hold them, from 0 to 1, and as CSS writes them. */

import { clamp } from "./numbers.js";

/** @param {number[]} samples */
export function toHex(samples) {
  const bytes = samples.map((sample) => Math.round(255 * clamp(sample, 0, 1)));
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/**
 * Reads #rgb, #rrggbb or #rrggbbaa, with or without the #. Returns nothing for other text.
 * @param {string} text
 */
export function fromHex(text) {
  const digits = text.replace(/^#/, "").replace(/^(\w)(\w)(\w)$/, "$1$1$2$2$3$3");
  if (!/^([\da-f]{2}){3,4}$/i.test(digits)) return undefined;
  return digits.match(/../g)?.map((pair) => Number.parseInt(pair, 16) / 255);
}

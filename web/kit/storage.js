/** @file Web storage, which a browser may refuse to a page in a frame. */

/** @typedef {"localStorage" | "sessionStorage"} Area */

/**
 * @param {Area} area
 * @param {string} key
 */
export function recall(area, key) {
  try {
    return window[area].getItem(`farglass ${key}`);
  } catch {
    return null;
  }
}

/**
 * Returns whether it was stored.
 * @param {Area} area
 * @param {string} key
 * @param {string} value
 */
export function remember(area, key, value) {
  try {
    window[area].setItem(`farglass ${key}`, value);
    return true;
  } catch {
    return false;
  }
}

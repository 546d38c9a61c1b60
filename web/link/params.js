/** @file What a parameter's description says to the page. */

/** @param {import("./types.js").Param} param */
export function labelOf({ name, label }) {
  if (label && label !== name) return label;
  const words = name.slice(name.indexOf(".") + 1).replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

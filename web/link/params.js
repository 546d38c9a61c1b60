/** @file What a parameter's description says to the page. */

/** @param {import("./types.js").Param} param */
export function labelOf({ name, label }) {
  const own = name.slice(name.indexOf(".") + 1);
  if (label && label !== name && label !== own) return label;
  const words = own.replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** @param {import("./session.js").Session} session */
export const programParams = ({ params }) =>
  [...params.values()].filter(({ of_program }) => of_program);

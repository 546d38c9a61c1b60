/** @file What a parameter's description says to the page. */

/** @param {import("./types.js").Param} param */
export function labelOf({ name, label }) {
  const own = name.slice(name.indexOf(".") + 1);
  if (label && label !== name && label !== own) return label;
  const words = own.replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * Whether a program declared it. In a run, the names of all others have a prefix.
 * @param {import("./session.js").Session} session
 * @param {import("./types.js").Param} param
 */
export const isOfProgram = ({ params }, { name }) =>
  params.has("history.step") && !name.includes(".");

/** @param {import("./session.js").Session} session */
export const programParams = (session) =>
  [...session.params.values()].filter((param) => isOfProgram(session, param));

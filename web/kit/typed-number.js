/** @file Reads a number as people type it, whatever their country. */

const PLAIN = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
/** 4,095 is four thousand in London and four in Paris. */
const AMBIGUOUS = /^[+-]?[1-9]\d{0,2},\d{3}$/;
const COMMA_GROUPS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
const POINT_GROUPS = /^[+-]?[1-9]\d{0,2}(\.\d{3})+,\d+$/;
const SPACE_IN_GROUPS = /(?<=\d)[\s_'’](?=\d{3}(?!\d))/g;

/**
 * Throws an error whose message follows a field's label, as in "Level needs a number".
 * @param {string} typed
 */
export function readNumber(typed) {
  let text = typed.trim().replaceAll("−", "-").replace(SPACE_IN_GROUPS, "");
  if (AMBIGUOUS.test(text)) {
    const readings = ["", "."].map((mark) => text.replace(",", mark));
    throw new Error(`could be ${readings.join(" or ")}. Type the one you mean.`);
  }
  if (COMMA_GROUPS.test(text)) text = text.replaceAll(",", "");
  if (POINT_GROUPS.test(text)) text = text.replaceAll(".", "");
  text = text.replace(",", ".");
  if (PLAIN.test(text) && Number.isFinite(Number(text))) return Number(text);
  throw new Error(`needs a number, not “${typed}”.`);
}

/** @file Reads the token and the streams from an address, or from text that a user has pasted. */

/**
 * Unlike in a form, a "+" here is no space.
 * @param {string} text
 */
const decode = (text) => new URLSearchParams(`t=${text.replaceAll("+", "%2B")}`).get("t") ?? "";

/**
 * Reads the first address in `text` that has a token or a ticket. People add `?stream=` at the very
 * end, after the token, so it is taken from there too, and stays as it was encoded.
 * @param {string} text
 * @returns {{token?: string, ticket?: string, stream?: string}}
 */
export function readCredentials(text) {
  const word = text.split(/\s+/).find((each) => /[#&?](token|ticket)=/.test(each)) ?? "";
  // Sentences and chat programs put marks around an address.
  const address = /^[<("'`]/.test(word) ? word.replace(/[>)"'`.,;]+$/, "") : word;
  const field = (/** @type {string} */ name) =>
    address.match(new RegExp(`[#&?]${name}=(.*?)(?=[#&]|\\?stream=|$)`))?.[1];
  const [token, ticket] = [field("token"), field("ticket")];
  return {
    token: token && decode(token),
    ticket: ticket && decode(ticket),
    stream: field("stream"),
  };
}

/**
 * Whether a server could have this token. Terminals and chat programs shorten long ones with "…".
 * @param {string} token
 */
export const isWellFormed = (token) => /^[!-~]+$/.test(token);

/**
 * The streams that an address's query names. A comma parts them, and %2C belongs to a name.
 * @param {string} search
 */
export function readStreamNames(search) {
  const list = search.match(/[?&]stream=([^&]*)/)?.[1] ?? "";
  const names = list.split(",").map((name) => new URLSearchParams(`n=${name}`).get("n")?.trim());
  return [...new Set(names.flatMap((name) => name || []))];
}

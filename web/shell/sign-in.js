/** @file Asks for the token, when the page has none or the server refuses it. */

import { h } from "../kit/dom.js";
import { isWellFormed, readCredentials } from "../link/address.js";
import { cameWithTicket, token, wasTokenAccepted } from "../link/token.js";

/** @returns {[title: string, advice: string]} */
function explain() {
  if (wasTokenAccepted()) {
    return [
      "The server was started again, with new tokens",
      "This link has expired. A guest needs a new one from the owner.",
    ];
  }
  if (cameWithTicket) {
    return ["This output has expired", "A notebook keeps no token. Run the cell again."];
  }
  if (!token) return ["This server needs a token", ""];
  if (isWellFormed(token)) return ["The server refuses this token", ""];
  if (token.includes("…")) {
    return ["This token is cut short", "It has “…” where a part was left out."];
  }
  return ["This is not a token", "A token has only ASCII characters, and no spaces."];
}

/** @param {string} pasted A token, an address, or a message with an address in it. */
function connect(pasted) {
  const { token = pasted.replace(/^token=/, ""), stream } = readCredentials(pasted);
  const search = stream ? `?stream=${stream}` : location.search;
  history.replaceState(null, "", `${search}#token=${encodeURIComponent(token)}`);
  location.reload();
}

export function signIn() {
  const field = h("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    placeholder: "Token or address",
    "aria-label": "Token",
  });
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    connect(field.value.trim());
  };
  const [title, advice] = explain();
  return h(
    "form",
    { class: "waiting", onsubmit: submit },
    h("h2", {}, title),
    advice !== "" && h("p", {}, advice),
    h(
      "p",
      {},
      "On the server’s machine, ",
      h("code", {}, "farglass url"),
      " prints its address. Open that, or paste it here.",
    ),
    h("div", { class: "row" }, field, h("button", { class: "button primary" }, "Connect")),
  );
}

/** @file Asks for the token, when the page has none or the server refuses it. */

import { h } from "../kit/dom.js";
import { token } from "../link/api.js";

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
    const text = field.value.trim();
    location.hash = text.match(/#(token=.*)/)?.[1] ?? `token=${encodeURIComponent(text)}`;
  };
  return h(
    "form",
    { class: "waiting", onsubmit: submit },
    h("h2", {}, token ? "The server refuses this token" : "This server needs a token"),
    h(
      "p",
      {},
      "Open the address that it printed when it started, or paste it here. ",
      h("code", {}, "farglass url"),
      " prints it again.",
    ),
    h("div", { class: "row" }, field, h("button", { class: "button primary" }, "Connect")),
  );
}

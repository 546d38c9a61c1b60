/** @file Dialogs and popovers, whose content lives only while they are open. */

import { h } from "../kit/dom.js";
import { iconButton } from "../kit/icons.js";

/** @typedef {(signal: AbortSignal) => Node[]} Content */

/**
 * Opened by a button whose `popovertarget` is `id`.
 * @param {string} id
 * @param {string} label
 * @param {Content} content
 */
export function addPopover(id, label, content) {
  const element = h("div", { id, popover: "auto", role: "dialog", "aria-label": label });
  let life = new AbortController();
  element.addEventListener("beforetoggle", (event) => {
    life.abort();
    life = new AbortController();
    if (event.newState === "open") element.replaceChildren(...content(life.signal));
  });
  document.body.append(element);
}

/**
 * @param {string} title
 * @param {string} kind
 * @param {(signal: AbortSignal, close: () => void) => Node[]} content
 */
export function openDialog(title, kind, content) {
  const life = new AbortController();
  /** @type {() => void} */
  const close = () => element.close();
  const element = h(
    "dialog",
    { class: kind, "aria-label": title },
    h("header", {}, h("h2", {}, title), iconButton("close", "Close", { onclick: close })),
    ...content(life.signal, close),
  );
  element.addEventListener("click", ({ target }) => target === element && close()); // the backdrop
  element.onclose = () => {
    life.abort();
    element.remove();
  };
  document.body.append(element);
  element.showModal();
}

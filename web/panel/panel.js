/** @file The side panel: a stream's notices, and its parameters grouped by pass. */

import { h, keyedChildren, refiller } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { groupedRows, TITLES } from "./groups.js";
import { load, resetAll, save } from "./presets.js";

/** @import { Session } from "../link/session.js" */
/** @import { View } from "../view/view.js" */

/** Which groups the user has opened or closed, kept from stream to stream. */
const folds = new Map([
  ["camera", false],
  ["time", false],
  ["history", false],
]);

/**
 * @param {View} view
 * @param {string} prefix
 * @param {AbortSignal} signal
 */
function section(view, prefix, signal) {
  const title = TITLES.get(prefix) ?? (prefix || view.session.label);
  const element = h(
    "details",
    { class: "group", "aria-label": title, open: folds.get(prefix) ?? true },
    h("summary", {}, h("h2", {}, title), icon("chevron")),
  );
  element.ontoggle = () => folds.set(prefix, element.open);
  const show = keyedChildren(element, signal);
  view.session.watch(["params"], () => show(groupedRows(view).get(prefix) ?? []), signal);
  return element;
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
function notices(session, signal) {
  const element = h("div", { class: "notices", role: "status" });
  const show = refiller(element, (/** @type {string[]} */ texts) =>
    texts.map((text) => h("p", {}, icon("info"), h("span", {}, text))),
  );
  const update = () => {
    const isGuest = session.params.size > 0 && !session.canControl;
    const guest = isGuest ? ["You are watching as a guest, so the controls are read-only."] : [];
    show([...guest, ...(session.stats.notices ?? [])]);
  };
  session.watch(["stats", "params"], update, signal);
  return element;
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
function footer(session, signal) {
  const actions = /** @type {const} */ ([
    ["save", "Save", save],
    ["load", "Load", load],
    ["reset", "Reset", resetAll],
  ]);
  const buttons = actions.map(([name, text, act]) => {
    const title = `${text} all parameters`;
    const attributes = { class: "button", title, "aria-label": title };
    return h("button", { ...attributes, onclick: () => act(session) }, icon(name), text);
  });
  const update = () => {
    for (const [i, button] of buttons.entries()) {
      button.disabled = session.state !== "open" || (i > 0 && !session.canControl);
    }
  };
  session.watch(["params", "state"], update, signal);
  return h("footer", {}, ...buttons);
}

/**
 * @param {View} view
 * @param {AbortSignal} signal
 */
export function panel(view, signal) {
  const { session } = view;
  const groups = h("div");
  const show = keyedChildren(groups, signal);
  const update = () => {
    const prefixes = [...groupedRows(view).keys()];
    show(prefixes.map((prefix) => [prefix, (life) => section(view, prefix, life)]));
  };
  session.watch(["params"], update, signal);
  return [h("div", { class: "scroll" }, notices(session, signal), groups), footer(session, signal)];
}

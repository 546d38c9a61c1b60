/** @file The side panel: a stream's notices, and its parameters grouped by pass. */

import { h, keyedChildren, refiller } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { findLayer } from "../world/layers.js";
import { groupedRows, showsOnlyLayers, TITLES } from "./groups.js";
import { layerHeading } from "./layer.js";
import { load, resetAll, save } from "./presets.js";

/** @import { Session } from "../link/session.js" */
/** @import { View } from "../view/view.js" */

/** Which groups the user has opened or closed, kept from stream to stream. @type {Map<string, boolean>} */
const folds = new Map();

/**
 * Several layers start as a list. The display of a rendered 3-D picture seldom needs a change.
 * @param {Session} session
 * @param {string} group
 */
function startsOpen(session, group) {
  const layers = session.stats.layers ?? [];
  if (findLayer(session, group && `${group}.`)) return layers.length === 1;
  if (group === "display" || group === "view") return layers.length === 0;
  return !["camera", "time", "history"].includes(group);
}

/**
 * Calls `update` whenever the groups or their rows may have changed.
 * @param {Session} session
 * @param {() => void} update
 * @param {AbortSignal} signal
 */
function watchGroups(session, update, signal) {
  let [params, layers] = [{}, ""];
  const check = () => {
    const now = `${session.stats.layers?.map(({ prefix, kind }) => prefix + kind)} ${showsOnlyLayers(session)}`;
    if (params !== session.params || layers !== now) update();
    [params, layers] = [session.params, now];
  };
  session.watch(["params", "stats"], check, signal);
}

/**
 * @param {View} view
 * @param {string} group
 * @param {AbortSignal} signal
 */
function section(view, group, signal) {
  const { session } = view;
  const title = TITLES.get(group) ?? (group || session.label);
  const heading = layerHeading(session, group && `${group}.`, signal);
  const summary = h("summary", {}, h("h2", {}, title), ...heading, icon("chevron"));
  const element = h(
    "details",
    { class: "group", "data-group": group, "aria-label": title },
    summary,
  );
  summary.onclick = ({ target }) => target === heading[1] || folds.set(group, !element.open);
  const show = keyedChildren(element, signal);
  /** @type {boolean | undefined} */
  let wasOpen;
  const update = () => {
    show(groupedRows(view).get(group) ?? []);
    const isOpen = startsOpen(session, group);
    if (isOpen !== wasOpen) element.open = folds.get(group) ?? isOpen;
    wasOpen = isOpen;
  };
  watchGroups(session, update, signal);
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
  watchGroups(session, update, signal);
  return [h("div", { class: "scroll" }, notices(session, signal), groups), footer(session, signal)];
}

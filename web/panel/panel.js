/** @file The side panel: a stream's notices, and its parameters grouped by pass. */

import { h, keyedChildren, refiller } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { stackParams } from "../link/axes.js";
import { programParams } from "../link/params.js";
import { findLayer } from "../world/layers.js";
import { arrayHeading } from "./array.js";
import { groupedRows, TITLES } from "./groups.js";
import { layerHeading } from "./layer.js";
import { load, resetAll, save } from "./presets.js";
import { shownParams } from "./relevance.js";

/** @import { Session } from "../link/session.js" */
/** @import { View } from "../view/view.js" */
/** @import { Row } from "./groups.js" */

/** Which groups the user has opened or closed, kept from stream to stream. @type {Map<string, boolean>} */
const folds = new Map();

/**
 * Several layers start as a list. What was rendered seldom needs another display, nor a plain picture
 * another layout. The view is set on the picture, unless another viewer has chosen its size.
 * @param {View} view
 * @param {string} group
 * @param {Row[]} rows
 */
function startsOpen({ session, fit }, group, rows) {
  const layers = session.stats.layers ?? [];
  if (findLayer(session, group && `${group}.`)) return layers.length === 1;
  const { array, display, viewers = 1 } = session.stats;
  if (group === "display") return layers.length === 0 && (!!array || display?.mode !== "colour");
  if (group === "view") return viewers > 1 && fit.isNeeded;
  if (group === "data") {
    const hasMore = rows.some(([key]) => key !== "data.layout" && key !== "axis.c");
    return hasMore || stackParams(session).length > 0;
  }
  return !["camera", "time", "history"].includes(group);
}

/**
 * @param {View} view
 * @param {string} group
 * @param {AbortSignal} signal
 */
function section(view, group, signal) {
  const { session } = view;
  const title =
    TITLES.get(group) ?? (findLayer(session, `${group}.`)?.label || group || session.label);
  const heading =
    group === "data"
      ? [arrayHeading(session, signal)]
      : layerHeading(session, group && `${group}.`, signal);
  const summary = h("summary", {}, h("h2", {}, title), ...heading, icon("chevron"));
  const element = h(
    "details",
    { class: "group", "data-group": group, "aria-label": title },
    summary,
  );
  summary.onclick = ({ target }) =>
    target instanceof HTMLInputElement || folds.set(group, !element.open);
  const showRows = keyedChildren(element, signal);
  /** @type {boolean | undefined} */
  let wasOpen;
  const show = (/** @type {Row[]} */ rows) => {
    showRows(rows);
    const isOpen = startsOpen(view, group, rows);
    // It never closes on someone who is working in it.
    const isInUse = element.open && element.matches(":focus-within");
    if (isOpen !== wasOpen && !isInUse) element.open = folds.get(group) ?? isOpen;
    wasOpen = isOpen;
  };
  return { element, show };
}

/**
 * @param {View} view
 * @param {AbortSignal} signal
 */
function sections(view, signal) {
  const { session } = view;
  const element = h("div");
  const place = keyedChildren(element, signal);
  /** @type {Map<string, ReturnType<section>>} */
  const byGroup = new Map();
  const add = (/** @type {string} */ group, /** @type {AbortSignal} */ life) => {
    const added = section(view, group, life);
    byGroup.set(group, added);
    life.addEventListener("abort", () => byGroup.delete(group));
    return added.element;
  };
  let [lastParams, lastOutline, hasData] = [{}, "", false];
  const update = () => {
    const { data, error, layers = [], viewers } = session.stats;
    // An error may be mended with a control, and a new connection has no statistics at first.
    hasData ||= Boolean(data || error);
    const shown = shownParams(session, hasData);
    const outline = String([
      shown.map(({ name }) => name),
      layers.map(({ prefix, kind }) => prefix + kind),
      stackParams(session),
      session.stats.display?.mode,
      viewers,
      view.fit.isNeeded,
    ]);
    if (session.params === lastParams && outline === lastOutline) return;
    [lastParams, lastOutline] = [session.params, outline];
    const groups = groupedRows(view, shown);
    place([...groups.keys()].map((group) => [group, (life) => add(group, life)]));
    for (const [group, rows] of groups) byGroup.get(group)?.show(rows);
  };
  view.fit.addEventListener("resize", update, { signal });
  session.watch(["params", "stats", "values"], update, signal);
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
    const canSteer = programParams(session).some(
      ({ name, saved }) => saved && session.canSet(name),
    );
    const isEnded = canSteer && session.stats.state === "ended";
    const ended = isEnded ? ["The program has ended. Its next run gets the values set here."] : [];
    show([...guest, ...ended, ...(session.stats.notices ?? [])]);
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
  const reset = buttons[2];
  const update = () => {
    const exception = programParams(session).length > 0 ? " but the program’s own" : "";
    reset.title = reset.ariaLabel = `Reset all parameters${exception}`;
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
  const content = h("div", { class: "scroll" }, notices(session, signal), sections(view, signal));
  return [content, footer(session, signal)];
}

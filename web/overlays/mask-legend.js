/** @file Lists a mask's classes. Each is a button that switches its class off and on. */

import { h, keyedChildren } from "../kit/dom.js";
import { allBut, hasLabel, toggleLabel } from "./label-set.js";

/** @import { Session } from "../link/session.js" */
/** @typedef {{value: number | string, colour: string, name?: string, absent?: true}} MaskClass */

/**
 * @param {Session} session
 * @returns {{classes: MaskClass[], has_more?: boolean}}
 */
export const maskClasses = ({ stats }) =>
  /** @type {{labels?: any}} */ (stats).labels ?? { classes: [] };

/** @param {Session} session */
const hiddenText = ({ values }) => String(values["labels.hidden"] ?? "");

/**
 * @param {Session} session
 * @param {bigint} label
 */
const isPainted = (session, label) =>
  !hasLabel(hiddenText(session), label) && (label !== 0n || session.values["labels.zero"] === true);

/**
 * @param {Session} session
 * @param {bigint} label
 * @param {boolean} isAlone Shows this class alone, or all again if it is alone already.
 */
function switchClass(session, label, isAlone) {
  const hidden = hiddenText(session);
  if (isAlone) {
    session.set({ "labels.hidden": hidden === allBut(label) ? "" : allBut(label) });
  } else if (label === 0n && !hasLabel(hidden, label)) {
    session.set({ "labels.zero": !isPainted(session, label) });
  } else {
    session.set({ "labels.hidden": toggleLabel(hidden, label) });
  }
  if (label === 0n && (isAlone || hasLabel(hidden, label))) {
    session.set({ "labels.zero": hidden !== allBut(label) });
  }
}

/**
 * @param {Session} session
 * @param {MaskClass} listed
 * @param {AbortSignal} signal
 */
function classButton(session, { value, colour, name }, signal) {
  const label = BigInt.asIntN(64, BigInt(value));
  const button = h("button", { class: "swatch" }, h("span", {}, name || String(value)));
  button.style.setProperty("--swatch", colour);
  button.title = `Class ${value}. Click to hide or show it, or with Shift to show it alone.`;
  button.onclick = ({ shiftKey }) => switchClass(session, label, shiftKey);
  const update = () => {
    const own = maskClasses(session).classes.find((each) => each.value === value);
    button.ariaPressed = String(isPainted(session, label));
    button.disabled = !session.canSet("labels.hidden");
    button.classList.toggle("absent", own?.absent === true);
  };
  session.watch(["stats", "values", "state"], update, signal);
  return button;
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export function maskLegend(session, signal) {
  const element = h("div", { class: "classes glass", role: "group", "aria-label": "Classes" });
  const more = h("span", { class: "place" }, "and more");
  const show = keyedChildren(element, signal);
  session.watch(["stats", "values"], () => {
    const { classes, has_more } = maskClasses(session);
    element.hidden = classes.length === 0 || !session.values["labels.visible"];
    /** @type {Parameters<typeof show>[0]} */
    const wanted = classes.map((listed) => [
      `${listed.value} ${listed.name}`,
      (life) => classButton(session, listed, life),
    ]);
    show(has_more ? [...wanted, ["more", () => more]] : wanted);
  });
  return element;
}

/** @file One channel of a composite: its colour, whether it shows, and its histogram and range. */

import { fromHex } from "../kit/colours.js";
import { h, setText } from "../kit/dom.js";
import { channelOf } from "../link/channels.js";
import { Levels } from "./levels.js";

/**
 * @param {import("../link/session.js").Session} session
 * @param {number} index
 * @param {AbortSignal} signal
 */
export function channelControl(session, index, signal) {
  const prefix = `channel${index}`;
  const well = h("input", { type: "color" });
  well.oninput = () => session.set({ [`${prefix}.color`]: [...(fromHex(well.value) ?? []), 1] });
  const visible = h("input", { type: "checkbox", role: "switch" });
  visible.onchange = () => session.set({ [`${prefix}.visible`]: visible.checked });
  const automatic = h("button", { class: "tool automatic", title: "Find the range" }, "Auto");
  automatic.onclick = () => session.set({ [`${prefix}.auto`]: !session.values[`${prefix}.auto`] });
  const label = h("span", { class: "label", title: prefix });
  const measured = () => session.stats.channels?.[index] ?? {};
  const subject = {
    name: `${prefix}.range`,
    label: channelOf(session, index).name,
    measured,
    between: automatic,
  };
  const levels = new Levels(session, subject, signal).element;
  const header = h("fieldset", { class: "control", role: "none" }, well, label, visible);
  const element = h("div", { class: "channel", "data-name": prefix }, header, levels);

  const update = () => {
    const { name, colour, isVisible } = channelOf(session, index);
    const isAutomatic = session.values[`${prefix}.auto`] === true;
    header.disabled = !session.canSet(`${prefix}.visible`);
    setText(label, name);
    well.ariaLabel = `Colour of ${name}`;
    well.value = colour;
    visible.ariaLabel = `Show ${name}`;
    visible.checked = isVisible;
    automatic.ariaLabel = `Automatic range of ${name}`;
    automatic.ariaPressed = String(isAutomatic);
    levels.hidden = !isVisible;
    element.style.setProperty("--channel", colour);
  };
  session.watch(["values", "stats", "state"], update, signal);
  return element;
}

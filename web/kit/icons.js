/** @file Line icons on a grid of 20, and buttons made of them. */

import { h, svg } from "./dom.js";

const RING = "M10 2.75a7.25 7.25 0 1 0 0 14.5 7.25 7.25 0 0 0 0-14.5z";
const PATHS = {
  alert: "M10 3.2 17.6 16.4H2.4zM10 8.4v3.4M10 14.1v.01",
  camera:
    "M2.75 7.5A1.5 1.5 0 0 1 4.25 6h2l1.4-2h4.7l1.4 2h2a1.5 1.5 0 0 1 1.5 1.5v7a1.5 1.5 0 0 1-1.5 1.5H4.25a1.5 1.5 0 0 1-1.5-1.5zM10 8.2a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
  check: "m4.5 10.5 3.7 3.7 7.3-8",
  chevron: "m6 8 4 4 4-4",
  close: "m5.5 5.5 9 9m0-9-9 9",
  controls:
    "M3 6.5h7.5m4 0H17M3 13.5h2.5m4 0H17M12.5 4.5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM7.5 11.5a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  cube: "M10 2.8 16.3 6.4v7.2L10 17.2l-6.3-3.6V6.4zM3.7 6.4 10 10l6.3-3.6M10 10v7.2",
  copy: "M7.5 7.5h9v9h-9zM12.5 7.5v-4h-9v9h4",
  expand: "M3.5 7.5v-4h4m5 0h4v4m0 5v4h-4m-5 0h-4v-4",
  fit: "M3.5 7V3.5H7m6 0h3.5V7m0 6v3.5H13m-6 0H3.5V13M10 7.2a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6z",
  grid: "M3.5 3.5h5v5h-5zM11.5 3.5h5v5h-5zM3.5 11.5h5v5h-5zM11.5 11.5h5v5h-5z",
  help: `${RING}M7.9 8.1a2.1 2.1 0 1 1 3.2 1.8c-.7.4-1.1.8-1.1 1.5M10 13.9v.01`,
  info: `${RING}M10 9.3v4.2M10 6.6v.01`,
  line: "M6 14l8-8M4.8 13.4a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6zM15.2 3a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6z",
  link: "M8.6 11.4a3.2 3.2 0 0 0 4.5 0l2.7-2.7a3.2 3.2 0 0 0-4.5-4.5l-.8.8M11.4 8.6a3.2 3.2 0 0 0-4.5 0l-2.7 2.7a3.2 3.2 0 0 0 4.5 4.5l.8-.8",
  load: "M10 12.5v-9M6.5 7 10 3.5 13.5 7M3.5 13v3.5h13V13",
  minus: "M5 10h10",
  next: "m8 5 5 5-5 5",
  pause: "M7 4.5v11M13 4.5v11",
  pin: "M7 3.5h6M8 3.5V8l-2.5 3.5h9L12 8V3.5M10 11.5V17",
  play: "M6.5 4.2v11.6L15.5 10z",
  plus: "M5 10h10M10 5v10",
  previous: "m12 5-5 5 5 5",
  record: `${RING}M10 7.6a2.4 2.4 0 1 0 0 4.8 2.4 2.4 0 0 0 0-4.8zM10 9.1a.9.9 0 1 0 0 1.8.9.9 0 0 0 0-1.8z`,
  rect: "M3.5 7.5v-3h3m2.2 0h2.6m2.2 0h3v3m0 5v3h-3m-2.2 0H8.7m-2.2 0h-3v-3M3.5 9.5v1m13-1v1",
  replay: "M3.2 3.8v3.6h3.6M3.5 7.4a7 7 0 1 1-.3 4M8.7 7.6v4.8l3.8-2.4z",
  reset: "M4 4.2V8h3.8M4.3 8a6 6 0 1 1-.1 3.6",
  restart: "M5 5v10M15 5v10l-7-5z",
  save: "M10 3.5v9M6.5 9l3.5 3.5L13.5 9M3.5 13v3.5h13V13",
  step: "M15 5v10M5 5v10l7-5z",
  theme: "M16.5 11.8A6.8 6.8 0 0 1 8.2 3.5a6.8 6.8 0 1 0 8.3 8.3z",
  trash: "M4 6h12M8 6V3.8h4V6M5.5 6l.7 10.2h7.6L14.5 6M8.5 9v4.5M11.5 9v4.5",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: `icon ${name}`, viewBox: "0 0 20 20", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}

/** @type {(label: string, key?: string | null) => string} */
const titleOf = (label, key) => (key ? `${label} (${key})` : label);

/**
 * @param {IconName} name
 * @param {string} label
 * @param {Record<string, import("./dom.js").Attribute>} attributes
 * @param {string} [key] Its shortcut.
 */
export function iconButton(name, label, attributes, key) {
  const own = { type: "button", class: "tool", title: titleOf(label, key), "aria-label": label };
  return h("button", { ...own, "aria-keyshortcuts": key, ...attributes }, icon(name));
}

/**
 * Gives a button from iconButton() another icon and label. It keeps its shortcut.
 * @param {HTMLElement} button
 * @param {IconName} name
 * @param {string} label
 */
export function changeButton(button, name, label) {
  if (button.ariaLabel === label) return;
  button.ariaLabel = label;
  button.title = titleOf(label, button.ariaKeyShortcuts);
  button.querySelector(".icon")?.replaceWith(icon(name));
}

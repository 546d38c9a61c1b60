/** @file The page's own switches: theme, side panel and full screen. */

import { byId } from "../kit/dom.js";
import { recall, remember } from "../kit/storage.js";

const root = document.documentElement;
const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

/** Choosing the system's theme goes back to following it. */
export function toggleTheme() {
  const theme = (root.dataset.theme || systemTheme()) === "dark" ? "light" : "dark";
  root.dataset.theme = theme === systemTheme() ? "" : theme;
  remember("localStorage", "theme", root.dataset.theme);
}

/**
 * The panel sends a "show" event when it is shown.
 * @param {boolean} isShown
 */
export function showPanel(isShown) {
  byId("panel").hidden = !isShown;
  byId("panel-switch").ariaExpanded = String(isShown);
  if (isShown) byId("panel").dispatchEvent(new Event("show"));
}

export function togglePanel() {
  showPanel(Boolean(byId("panel").hidden));
}

export function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else if (document.fullscreenEnabled) byId("stage").requestFullscreen();
}

export function restoreWindow() {
  root.dataset.theme = recall("localStorage", "theme") ?? "";
  // The panel starts closed only where it would leave the picture too little room.
  showPanel(innerWidth >= 700 || innerHeight >= 600);
}

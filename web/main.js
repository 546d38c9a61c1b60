/** @file Puts the page together. */

import { charts } from "./charts/charts.js";
import { byId, h, setText } from "./kit/dom.js";
import { icon, iconButton } from "./kit/icons.js";
import { panel } from "./panel/panel.js";
import { details } from "./shell/details.js";
import { addPopover } from "./shell/dialogs.js";
import { divider } from "./shell/divider.js";
import { openGallery } from "./shell/gallery.js";
import { linkTiles } from "./shell/linked-tiles.js";
import { recordButton } from "./shell/recording.js";
import { share } from "./shell/share.js";
import { listenForShortcuts, openHelp } from "./shell/shortcuts.js";
import { snapshot } from "./shell/snapshot.js";
import { Stage } from "./shell/stage.js";
import { status } from "./shell/status.js";
import { timeline } from "./shell/timeline.js";
import { transport } from "./shell/transport.js";
import { restoreWindow, toggleFullScreen, togglePanel, toggleTheme } from "./shell/window.js";

const stage = new Stage(byId("stage"));
const streamName = h("span", {}, "Streams");
let selection = new AbortController();

function followSelection() {
  const view = stage.selected;
  if (!view) return;
  selection.abort();
  selection = new AbortController();
  const { signal } = selection;
  byId("transport").replaceChildren(...transport(view.session, signal));
  byId("charts").replaceChildren(charts(view, signal));
  byId("timeline").replaceChildren(timeline(view, signal));
  byId("panel").replaceChildren(...panel(view, signal));
  byId("status").replaceChildren(...status(view.session, signal));
  for (const popover of document.querySelectorAll(":popover-open")) {
    /** @type {HTMLElement} */ (popover).hidePopover();
  }
  const showNames = () => {
    setText(streamName, view.session.label);
    document.title = `${stage.sessions.map(({ label }) => label).join(", ")} · Farglass`;
  };
  for (const session of stage.sessions) session.watch(["params"], showNames, signal);
}

function buildToolbar() {
  const picker = { class: "picker", title: "All streams (G)", "aria-haspopup": "dialog" };
  const onclick = () => openGallery(stage);
  byId("brand").append(
    h("button", { ...picker, onclick }, icon("grid"), streamName, icon("chevron")),
  );
  const fullScreen = {
    id: "full-screen",
    onclick: toggleFullScreen,
    hidden: !document.fullscreenEnabled,
  };
  const panelSwitch = { id: "panel-switch", "aria-controls": "panel", onclick: togglePanel };
  byId("actions").append(
    iconButton("camera", "Snapshot", { popovertarget: "snapshot" }),
    recordButton(() => stage.selected?.session),
    iconButton("link", "Share", { popovertarget: "share" }),
    iconButton("expand", "Full screen", fullScreen, "F"),
    iconButton("theme", "Light or dark", { id: "theme", onclick: toggleTheme }, "T"),
    iconButton("help", "Shortcuts", { id: "help", onclick: () => openHelp(stage.selected) }, "?"),
    iconButton("controls", "Controls", panelSwitch, "H"),
  );
  const nothing = () => [h("p", { class: "hint" }, "No stream is open.")];
  addPopover("snapshot", "Snapshot", () => (stage.selected ? snapshot(stage.selected) : nothing()));
  addPopover("details", "Quality and timings", (signal) =>
    stage.selected ? details(stage.selected, signal) : nothing(),
  );
  addPopover("share", "Share", share);
}

buildToolbar();
byId("charts").before(divider(byId("charts")));
stage.addEventListener("change", followSelection);
restoreWindow();
listenForShortcuts(stage);
linkTiles(stage);
stage.followAddress();
// A pasted address that differs only in its token does not load the page by itself.
addEventListener("hashchange", () => /(token|ticket)=/.test(location.hash) && location.reload());

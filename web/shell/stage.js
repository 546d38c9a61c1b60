/** @file The streams on show, which the address names, and which of them the controls belong to. */

import { h, refiller } from "../kit/dom.js";
import { toast } from "../kit/toast.js";
import { readStreamNames } from "../link/address.js";
import { getStreams, isUnauthorised } from "../link/api.js";
import { unreachable, waiting } from "../view/messages.js";
import { View } from "../view/view.js";
import { signIn } from "./sign-in.js";

export const TILES_MAX = 16;
const POLL_MS = 1000;

const ABSENCES = {
  refused: signIn,
  lost: unreachable,
  empty: () =>
    waiting("No streams yet", "The first one shows here as soon as a program publishes it."),
};

/** It sends a "change" event when the streams on show or the selection change. */
export class Stage extends EventTarget {
  /** @type {View | undefined} */
  selected;
  /** @type {Map<string, View>} */
  #views = new Map();
  #element;
  #veil = h("div", { class: "veil", role: "status" });
  #explain = refiller(this.#veil, (/** @type {keyof ABSENCES | false} */ why) => [
    why && ABSENCES[why](),
  ]);
  #poll = 0;

  /** @param {HTMLElement} element */
  constructor(element) {
    super();
    this.#element = element;
    element.append(this.#veil);
    new ResizeObserver(() => this.#arrange()).observe(element);
    addEventListener("popstate", () => this.followAddress());
  }

  get names() {
    return [...this.#views.keys()];
  }

  get views() {
    return [...this.#views.values()];
  }

  get sessions() {
    return this.views.map(({ session }) => session);
  }

  /** Shows the streams that the address names, or else the server's first. */
  async followAddress() {
    clearTimeout(this.#poll);
    const names = readStreamNames(location.search);
    if (names.length > TILES_MAX) toast(`Only the first ${TILES_MAX} streams are tiled.`, "error");
    if (names.length > 0) return this.#show(names.slice(0, TILES_MAX));
    try {
      const [first] = await getStreams();
      if (first) return this.#show([first.name]);
      this.#explain("empty");
    } catch (error) {
      this.#explain(isUnauthorised(error) ? "refused" : "lost");
      if (isUnauthorised(error)) return;
    }
    this.#poll = setTimeout(() => this.followAddress(), POLL_MS);
  }

  /** @param {string[]} names */
  open(names) {
    history.pushState(null, "", `?stream=${names.map(encodeURIComponent)}${location.hash}`);
    this.followAddress();
  }

  /** @param {1 | -1} direction */
  async openNeighbour(direction) {
    const streams = await getStreams().catch(() => []);
    const index = streams.findIndex(({ name }) => name === this.selected?.session.name);
    const next = streams.at((index + direction) % streams.length);
    if (next) this.open([next.name]);
  }

  /** @param {string[]} names */
  #show(names) {
    this.#explain(false);
    for (const [name, view] of this.#views) if (!names.includes(name)) view.close();
    const views = names.map((name) => this.#views.get(name) ?? this.#create(name));
    this.#views = new Map(views.map((view) => [view.session.name, view]));
    this.#element.append(...views.map((view) => view.element));
    this.#arrange();
    this.select(views.find((view) => view === this.selected) ?? views[0]);
  }

  /** @param {string} name */
  #create(name) {
    const view = new View(name, () => this.open(this.names.filter((other) => other !== name)));
    const select = () => view === this.selected || this.select(view);
    view.element.addEventListener("focusin", select);
    view.element.addEventListener("pointerdown", select);
    return view;
  }

  /** @param {View} selected */
  select(selected) {
    this.selected = selected;
    for (const view of this.#views.values()) view.element.ariaCurrent = String(view === selected);
    this.dispatchEvent(new Event("change"));
  }

  /** Picks the number of columns that leaves most room for pictures of 3 by 2. */
  #arrange() {
    const count = this.#views.size;
    const { clientWidth, clientHeight } = this.#element;
    const room = (/** @type {number} */ columns) =>
      Math.min(clientWidth / columns / 3, clientHeight / Math.ceil(count / columns) / 2);
    let best = 1;
    for (let columns = 2; columns <= count; columns++)
      if (room(columns) > room(best)) best = columns;
    this.#element.style.setProperty("--columns", String(best));
    this.#element.classList.toggle("tiled", count > 1);
  }
}

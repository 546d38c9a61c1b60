/** @file The stream picker: every stream with its thumbnail, to open alone or to tile. */

import { h, setText } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { clockTime, dimensions } from "../kit/numbers.js";
import { getAccess, getFrame, getStreams, Refusal } from "../link/api.js";
import { openDialog } from "./dialogs.js";
import { removeButton, removeEndedButton } from "./removal.js";
import { TILES_MAX } from "./stage.js";

/** @import { Summary } from "../link/types.js" */

const THUMBNAIL_SIDE = "480";
const THUMBNAIL_WAIT_MS = 3000;

/** The last thumbnails, shown until fresh ones come. @type {Map<string, string>} */
const thumbnails = new Map();

/** @param {Summary} stream */
function factsOf(stream) {
  const { width, viewers, state, ended_at } = stream;
  const facts = [
    state === "waiting" && "No picture yet",
    state === "ended" && `Ended${ended_at ? ` at ${clockTime(1000 * ended_at)}` : ""}`,
    width > 0 && state !== "waiting" && dimensions(stream),
    viewers > 0 && `${viewers} watching`,
  ];
  return facts.filter(Boolean).join(" · ");
}

/**
 * @param {Summary} stream
 * @param {boolean} isOpen
 * @param {() => void} open
 */
function card(stream, isOpen, open) {
  const { name, label = name, error } = stream;
  const image = h("img", { alt: "", src: thumbnails.get(name) });
  const detail = h("small", { class: error ? "bad" : undefined }, error ?? factsOf(stream));
  const tick = h("input", { type: "checkbox", checked: isOpen, "aria-label": `Tile ${label}` });
  const element = h(
    "li",
    { "data-state": stream.state },
    h(
      "button",
      { onclick: open, "aria-current": String(isOpen) },
      h("span", { class: "thumbnail" }, image),
      h("b", { title: label }, label),
      detail,
    ),
    h("label", { class: "tick", title: "Choose for tiling" }, tick, icon("check")),
  );

  /** @param {AbortSignal} signal */
  async function loadThumbnail(signal) {
    try {
      const picture = await getFrame(name, "jpg", { fit: THUMBNAIL_SIDE }, signal);
      URL.revokeObjectURL(image.src);
      image.src = URL.createObjectURL(picture);
      thumbnails.set(name, image.src);
    } catch (failure) {
      // A program that has shown nothing has no thumbnail, and that is no error.
      if (failure instanceof Refusal && failure.status === 503 && stream.state !== "live") return;
      detail.className = "bad";
      setText(detail, /** @type {Error} */ (failure).message);
      image.replaceWith(icon("alert"));
    }
  }
  return { stream, element, tick, loadThumbnail };
}

/**
 * One at a time, since each may cost the server a compilation. A slow one holds nobody up.
 * @param {ReturnType<card>[]} cards
 * @param {AbortSignal} signal
 */
async function loadThumbnails(cards, signal) {
  for (const { loadThumbnail } of cards) {
    if (signal.aborted) return;
    const timeout = new Promise((resolve) => setTimeout(resolve, THUMBNAIL_WAIT_MS));
    await Promise.race([loadThumbnail(signal), timeout]);
  }
}

/**
 * @param {ReturnType<card>[]} cards
 * @param {HTMLElement} tile The button before which the one for all ended streams stands.
 * @param {() => void} changed
 */
function offerRemoval(cards, tile, changed) {
  const ended = cards.filter(({ stream }) => stream.state === "ended");
  /** @param {string} name */
  function removed(name) {
    cards.find(({ stream }) => stream.name === name)?.element.remove();
    all.hidden = !ended.some(({ element }) => element.isConnected);
    changed();
  }
  const all = removeEndedButton(
    ended.map(({ stream }) => stream),
    removed,
  );
  if (ended.length > 1) tile.before(all);
  for (const { stream, element } of cards) {
    if (stream.removable) element.append(removeButton(stream, removed));
  }
}

/** @param {import("./stage.js").Stage} stage */
export function openGallery(stage) {
  openDialog("Streams", "gallery", (signal, close) => {
    const list = h("ul");
    const hint = h("p", { class: "hint" }, "Tick several streams to see them side by side.");
    const tile = h("button", { class: "button primary", disabled: true }, icon("grid"), "Tile");
    const show = (/** @type {string[]} */ names) => {
      close();
      stage.open(names);
    };

    const fill = (/** @type {[Summary[], {can_control: boolean}]} */ [streams, access]) => {
      const cards = streams.map((stream) =>
        card(stream, stage.names.includes(stream.name), () => show([stream.name])),
      );
      const ticked = () =>
        cards.flatMap(({ tick, stream }) => (tick.checked && tick.isConnected ? stream.name : []));
      const count = () => {
        const { length } = ticked();
        tile.disabled = length < 2 || length > TILES_MAX;
        tile.replaceChildren(icon("grid"), length < 2 ? "Tile" : `Tile ${length} streams`);
        if (length > TILES_MAX) setText(hint, `At most ${TILES_MAX} streams can be tiled.`);
      };
      if (access.can_control) offerRemoval(cards, tile, count);
      list.append(...cards.map(({ element }) => element));
      list.onchange = count;
      tile.onclick = () => show(ticked());
      count();
      if (cards.length === 0) setText(hint, "This server has no streams yet.");
      /** @type {HTMLElement | null} */ (list.querySelector("[aria-current=true]"))?.focus();
      loadThumbnails(cards, signal);
    };
    Promise.all([getStreams(), getAccess()]).then(fill, (error) =>
      setText(hint, `No list of streams: ${error.message}`),
    );
    return [list, h("footer", {}, hint, tile)];
  });
}

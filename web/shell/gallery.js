/** @file The stream picker: every stream with its thumbnail, to open alone or to tile. */

import { h, setText } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { dimensions } from "../kit/numbers.js";
import { getFrame, getStreams } from "../link/api.js";
import { openDialog } from "./sheets.js";
import { TILES_MAX } from "./stage.js";

/** @import { Summary } from "../link/types.js" */

const THUMBNAIL_SIDE = "480";
const THUMBNAIL_WAIT_MS = 3000;

/** The last thumbnails, shown until fresh ones come. @type {Map<string, string>} */
const thumbnails = new Map();

/**
 * @param {Summary} stream
 * @param {boolean} isOpen
 * @param {() => void} open
 */
function card(stream, isOpen, open) {
  const { name, width, viewers, error } = stream;
  const image = h("img", { alt: "", src: thumbnails.get(name) });
  const facts = [width > 0 && dimensions(stream), viewers > 0 && `${viewers} watching`];
  const detail = h("small", { class: error ? "bad" : undefined });
  setText(detail, error ?? facts.filter(Boolean).join(" · "));
  const tick = h("input", { type: "checkbox", checked: isOpen, "aria-label": `Tile ${name}` });
  const element = h(
    "li",
    {},
    h(
      "button",
      { onclick: open, "aria-current": String(isOpen) },
      h("span", { class: "thumbnail" }, image),
      h("b", {}, name),
      detail,
    ),
    h("label", { class: "tick", title: "Choose for tiling" }, tick, icon("check")),
  );

  /** @param {AbortSignal} signal */
  async function develop(signal) {
    try {
      const picture = await getFrame(name, "jpg", { fit: THUMBNAIL_SIDE }, signal);
      URL.revokeObjectURL(image.src);
      image.src = URL.createObjectURL(picture);
      thumbnails.set(name, image.src);
    } catch (failure) {
      detail.className = "bad";
      setText(detail, /** @type {Error} */ (failure).message);
      image.replaceWith(icon("alert"));
    }
  }
  return { name, element, tick, develop };
}

/**
 * One at a time, since each may cost the server a compilation. A slow one holds nobody up.
 * @param {ReturnType<card>[]} cards
 * @param {AbortSignal} signal
 */
async function developAll(cards, signal) {
  for (const { develop } of cards) {
    if (signal.aborted) return;
    const patience = new Promise((resolve) => setTimeout(resolve, THUMBNAIL_WAIT_MS));
    await Promise.race([develop(signal), patience]);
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

    const fill = (/** @type {Summary[]} */ streams) => {
      const cards = streams.map((stream) =>
        card(stream, stage.names.includes(stream.name), () => show([stream.name])),
      );
      const ticked = () => cards.filter(({ tick }) => tick.checked).map(({ name }) => name);
      const count = () => {
        const { length } = ticked();
        tile.disabled = length < 2 || length > TILES_MAX;
        tile.replaceChildren(icon("grid"), length < 2 ? "Tile" : `Tile ${length} streams`);
        if (length > TILES_MAX) setText(hint, `At most ${TILES_MAX} streams can be tiled.`);
      };
      list.append(...cards.map(({ element }) => element));
      list.onchange = count;
      tile.onclick = () => show(ticked());
      count();
      if (cards.length === 0) setText(hint, "This server has no streams yet.");
      /** @type {HTMLElement | null} */ (list.querySelector("[aria-current=true]"))?.focus();
      developAll(cards, signal);
    };
    getStreams().then(fill, (error) => setText(hint, `No list of streams: ${error.message}`));
    return [list, h("footer", {}, hint, tile)];
  });
}

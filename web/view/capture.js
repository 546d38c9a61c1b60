/** @file Gives all input on a picture to a program that captures it, in place of the page's own. */

import { h, wheelPixels, wheelScrollsParent } from "../kit/dom.js";

/** @import { Session } from "../link/session.js" */
/** @import { Navigator } from "./navigator.js" */

/** The bit of MouseEvent.buttons for each value of MouseEvent.button. */
const BUTTON_BITS = [1, 4, 2, 8, 16];
const MODIFIERS = /** @type {const} */ (["shift", "ctrl", "alt", "meta"]);
/** The browser keeps these as well: reload, full screen and its tools. */
const BROWSER_KEYS = /^F(5|11|12)$/;

/** Sends events, and remembers what is down so that it can be released. */
class Sender {
  /** @type {Set<number>} */
  buttons = new Set();
  /** @type {Set<string>} */
  keys = new Set();
  #session;
  #navigator;
  /** As shares of the data's width and height. */
  #place = { x: 0.5, y: 0.5 };
  /** In the window. @type {{x: number, y: number} | undefined} */
  #point;

  /**
   * @param {Session} session
   * @param {Navigator} navigator
   */
  constructor(session, navigator) {
    this.#session = session;
    this.#navigator = navigator;
  }

  /**
   * @param {string} event
   * @param {object} details
   * @param {MouseEvent | KeyboardEvent} [cause]
   */
  async send(event, details, cause) {
    const modifiers = MODIFIERS.filter((name) => cause?.[`${name}Key`]);
    const message = { type: "input", event, ...this.#place, ...details, modifiers };
    // Over a silent link the press may yet arrive, so its release must follow it.
    if (this.#session.state === "silent" && event.endsWith("up")) this.#session.send(message);
    const start = performance.now();
    const answer = /** @type {{number?: number} | undefined} */ (
      await this.#session.request(message)
    );
    if (answer?.number) this.#session.meter.captured(start, answer.number);
  }

  /**
   * Returns how far the pointer has come.
   * @param {MouseEvent} event
   */
  follow({ clientX: x, clientY: y }) {
    const from = this.#point ?? { x, y };
    this.#point = { x, y };
    // A program may change its picture's size at any time, so shares are taken of the frame's own.
    const { box } = this.#navigator;
    const shown = this.#session.frame?.shown ?? { x: 0, y: 0, width: 1, height: 1 };
    const [width, height] = this.#dataSize(shown);
    this.#place = {
      x: (shown.x + ((x - box.x) / box.width) * shown.width) / width,
      y: (shown.y + ((y - box.y) / box.height) * shown.height) / height,
    };
    return { dx: x - from.x, dy: y - from.y };
  }

  /** The next move starts afresh. */
  leave() {
    this.#point = undefined;
  }

  /**
   * With one button down, the others come as moves, so the event's `buttons` is what counts.
   * @param {number} bits
   * @param {MouseEvent} [cause]
   */
  setButtons(bits, cause) {
    for (const [button, bit] of BUTTON_BITS.entries()) {
      if (!(bits & bit)) {
        if (this.buttons.delete(button)) this.send("up", { button }, cause);
      } else if (!this.buttons.has(button) && cause?.button === button) {
        this.buttons.add(button);
        this.send("down", { button }, cause);
      }
    }
  }

  releaseKeys() {
    for (const key of this.keys) this.send("keyup", { key });
    this.keys.clear();
  }

  releaseAll() {
    this.setButtons(0);
    this.releaseKeys();
  }

  /**
   * The middle of what is shown lies at view.center, which tells the data's size.
   * @param {import("../link/frame.js").Rectangle} shown
   */
  #dataSize({ x, y, width, height }) {
    const [across, down] = this.#session.vector("view.center");
    const data = this.#session.stats.data ?? { width, height };
    return [
      across ? (x + width / 2) / across : data.width,
      down ? (y + height / 2) / down : data.height,
    ];
  }
}

/**
 * @typedef {<T extends keyof HTMLElementEventMap>(type: T,
 *   act: (event: HTMLElementEventMap[T]) => void) => void} Listen
 */

/**
 * @param {HTMLElement} canvas
 * @param {Sender} sender
 * @param {Listen} listen
 */
function capturePointer(canvas, sender, listen) {
  for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerup"])) {
    listen(type, (event) => {
      event.preventDefault();
      if (!event.isPrimary) return;
      if (type === "pointerdown") {
        canvas.focus({ preventScroll: true });
        canvas.setPointerCapture(event.pointerId);
      }
      const moved = sender.follow(event);
      if (type === "pointermove" && event.button < 0) sender.send("move", moved, event);
      sender.setButtons(event.buttons, event);
    });
  }
  listen("pointerleave", () => sender.leave());
  // This follows every end of a drag: a release, a cancelled touch, or a dialog that opens.
  listen("lostpointercapture", (event) => event.isPrimary && sender.setButtons(0));
  listen("wheel", (event) => {
    if (wheelScrollsParent()) return;
    event.preventDefault();
    sender.follow(event);
    sender.send("wheel", wheelPixels(event), event);
  });
  for (const type of /** @type {const} */ (["contextmenu", "dblclick", "auxclick"])) {
    listen(type, (event) => event.preventDefault());
  }
}

/**
 * @param {HTMLElement} canvas
 * @param {Sender} sender
 * @param {Listen} listen
 */
function captureKeys(canvas, sender, listen) {
  listen("keydown", (event) => {
    if (!BROWSER_KEYS.test(event.code)) event.preventDefault();
    if (event.key === "Escape" && event.shiftKey) return canvas.blur();
    if (!event.code || sender.keys.has(event.code)) return;
    sender.keys.add(event.code);
    sender.send("keydown", { key: event.code }, event);
  });
  listen("keyup", (event) => {
    if (sender.keys.delete(event.code)) sender.send("keyup", { key: event.code }, event);
    // macOS reports no key that is released while Command is down.
    if (event.key === "Meta") sender.releaseKeys();
  });
}

/**
 * Returns the hint that says where the keys go.
 * @param {Session} session
 * @param {Navigator} navigator
 * @param {HTMLElement} canvas
 * @param {AbortSignal} signal
 */
export function captureInput(session, navigator, canvas, signal) {
  const sender = new Sender(session, navigator);
  const isOn = () => session.captures && session.canControl;
  /** A measuring tool takes its presses first. @type {Listen} */
  const listen = (type, act) => {
    canvas.addEventListener(type, (event) => isOn() && !event.defaultPrevented && act(event), {
      capture: true,
      passive: false,
    });
  };
  capturePointer(canvas, sender, listen);
  captureKeys(canvas, sender, listen);
  canvas.addEventListener("blur", () => sender.releaseAll());
  document.addEventListener("visibilitychange", () => sender.releaseAll(), { signal });

  const hint = h(
    "p",
    { class: "keys glass" },
    "Keys go to the program",
    h("kbd", {}, "Shift + Esc"),
  );
  session.watch(["params", "state"], () => {
    hint.hidden = !isOn();
    if (!isOn() || session.state !== "open") sender.releaseAll();
  });
  return hint;
}

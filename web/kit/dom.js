/** @file Builds elements. Strings only ever become text nodes and attribute values. */

/** @typedef {string | number | boolean | undefined | ((event: any) => unknown)} Attribute */
/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, Attribute>} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (typeof value === "boolean") element.toggleAttribute(name, value);
    else if (value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, Attribute>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, Attribute>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

let lastId = 0;
export const newId = () => `id${++lastId}`;

/**
 * Leaves equal text alone, so that a selection lasts and a screen reader does not repeat itself.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Returns a function that refills `element`, but only when its data has changed.
 * @template T
 * @param {Element} element
 * @param {(data: T) => Child[]} build
 * @returns {(data: T) => void}
 */
export function refiller(element, build) {
  let last = "";
  return (data) => {
    const key = JSON.stringify([data]);
    if (key === last) return;
    last = key;
    element.replaceChildren();
    fill(element, {}, build(data));
  };
}

/**
 * Returns a function that makes `parent` end with one element for each key. An element whose key
 * stays is left in its place, so a drag or typing in it goes on. Each lives until its signal aborts.
 * @param {Element} parent
 * @param {AbortSignal} signal
 * @returns {(wanted: [key: string, build: (signal: AbortSignal) => Element][]) => void}
 */
export function keyedChildren(parent, signal) {
  /** @type {Map<string, {element: Element, life: AbortController}>} */
  const children = new Map();
  signal.addEventListener("abort", () => {
    for (const { life } of children.values()) life.abort();
  });
  return (wanted) => {
    const keys = new Set(wanted.map(([key]) => key));
    for (const [key, { element, life }] of children) {
      if (keys.has(key)) continue;
      life.abort();
      element.remove();
      children.delete(key);
    }
    /** @type {Element | null} */
    let next = null;
    for (const [key, build] of wanted.toReversed()) {
      const life = new AbortController();
      const child = children.get(key) ?? { element: build(life.signal), life };
      const { element } = child;
      children.set(key, child);
      if (!element.parentNode || element.nextElementSibling !== next) {
        parent.insertBefore(element, next);
      }
      next = element;
    }
  };
}

/**
 * @param {Element} element
 * @param {() => void} resized
 * @param {AbortSignal} signal
 */
export function onResize(element, resized, signal) {
  const observer = new ResizeObserver(resized);
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
}

/**
 * Reports a drag that starts on `handle`, as shares of the box that `area` gives.
 * @param {HTMLElement} handle
 * @param {() => DOMRect} area
 * @param {(x: number, y: number) => void} moved
 */
export function onDrag(handle, area, moved) {
  const move = (/** @type {PointerEvent} */ event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    const box = area();
    moved((event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height);
  };
  handle.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    handle.setPointerCapture(event.pointerId);
    move(event);
  });
  handle.addEventListener("pointermove", move);
}

/**
 * Reports arrow keys as steps up or down, ten at a time with Shift.
 * @param {HTMLElement} element
 * @param {(steps: number) => void} stepped
 * @param {string[]} [keys] The keys that step down, then as many that step up.
 */
export function onArrows(element, stepped, keys = ["Left", "Down", "Right", "Up"]) {
  element.addEventListener("keydown", (event) => {
    const index = keys.findIndex((key) => event.key === `Arrow${key}`);
    if (index < 0 || event.altKey || event.metaKey) return;
    event.preventDefault();
    stepped((index < keys.length / 2 ? -1 : 1) * (event.shiftKey ? 10 : 1));
  });
}

/**
 * How far the wheel has turned, in pixels, whether the browser counts those, lines or pages.
 * @param {WheelEvent} event
 */
export function wheelPixels({ deltaX, deltaY, deltaMode }) {
  const unit = [1, 32, 400][deltaMode];
  return { dx: deltaX * unit, dy: deltaY * unit };
}

/** In a notebook the wheel scrolls past the picture, until that is clicked. */
export const wheelScrollsParent = () => parent !== window && !document.hasFocus();

/**
 * The newer clipboard interface does not exist on plain HTTP. Returns whether the browser allowed it.
 * @param {string} text
 */
export function copyText(text) {
  const supply = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  return isCopied;
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

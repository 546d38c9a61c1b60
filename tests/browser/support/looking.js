// Looks at the page.
//
// Frames, statistics and answers reach the page in any order and after any time. So a test asserts
// with `sees...`, `holds` or `eventually`, which wait for the state that they check. Before it
// measures a place or uses the pointer, it waits for `settled` or `fitted`.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { PATIENCE_MS } from "./programs.js";

/** Repeats `check` until it does not throw. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

export function assertNear(actual, expected, tolerance) {
  const [found, wanted] = [[actual].flat(2), [expected].flat(2)];
  const isNear = wanted.every((value, i) => Math.abs(found[i] - value) <= tolerance);
  assert.ok(isNear, `${found} is not within ${tolerance} of ${wanted}`);
}

/** The colours on a canvas, at shares of its width and height. */
export function colours(page, points, index = 0) {
  const read = (canvas, points) => {
    const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    context.drawImage(canvas, 0, 0);
    return points.map(([x, y]) => [
      ...context.getImageData(x * canvas.width, y * canvas.height, 1, 1).data.slice(0, 3),
    ]);
  };
  return page.locator(".picture").nth(index).evaluate(read, points);
}

export function seesColour(page, colour, { at = [0.5, 0.5], index = 0, tolerance = 3 } = {}) {
  return eventually(async () => assertNear(await colours(page, [at], index), colour, tolerance));
}

/** Waits until the bottom of the picture changes. */
export async function seesMovement(page) {
  const before = await colours(page, [[0.5, 0.99]]);
  await eventually(async () => assert.notDeepEqual(await colours(page, [[0.5, 0.99]]), before));
}

export function seesPictureSize(page, size) {
  const read = () => page.locator(".picture").evaluate(({ width, height }) => [width, height]);
  return eventually(async () => assert.deepEqual(await read(), size));
}

export function seesText(page, selector, pattern) {
  return eventually(async () => assert.match(await page.locator(selector).innerText(), pattern));
}

/** Waits for a toast after the last one that this has found. */
export async function seesToast(page, pattern) {
  const index = await eventually(async () => {
    const texts = await page.evaluate(() => globalThis.toasts);
    const found = texts.findIndex((text) => pattern.test(text));
    assert.ok(found >= 0, `none of ${JSON.stringify(texts)} matches ${pattern}`);
    return found;
  });
  await page.evaluate((index) => globalThis.toasts.splice(0, index + 1), index);
}

export function seesValue(field, text) {
  return eventually(async () => assert.equal(await field.inputValue(), text));
}

export function seesAll(locator, texts) {
  return eventually(async () => assert.deepEqual(await locator.allTextContents(), texts));
}

export function seesCount(locator, count) {
  return eventually(async () => assert.equal(await locator.count(), count, String(locator)));
}

/** Where an element is. One that the page replaces while it is measured is looked for again. */
export function boxOf(locator) {
  return eventually(
    async () => (await locator.boundingBox()) ?? assert.fail(`${locator} is not on show`),
  );
}

export function holds(server, name, expected, tolerance) {
  return eventually(async () => {
    const values = await server.params(name);
    for (const [param, value] of Object.entries(expected)) {
      if (tolerance) assertNear(values[param], value, tolerance);
      else assert.deepEqual(values[param], value, `${param} is ${values[param]}, not ${value}`);
    }
  });
}

/**
 * Waits until every view has its picture and its statistics, and shows the page's own changes.
 * Until then the panel and the docks still move, and the picture ignores gestures.
 */
export async function settled(page) {
  await page.waitForFunction(
    () =>
      document.querySelector(".picture") && !document.querySelector(".picture:not([data-settled])"),
  );
}

/**
 * Waits until the first view has settled at the canvas's device pixels, and returns the canvas's
 * box. It is for pictures that rest: a busy machine sends a moving one smaller.
 */
export async function fitted(page) {
  const box = await page.waitForFunction(() => {
    const canvas = document.querySelector(".picture");
    if (!canvas?.hasAttribute("data-settled")) return false;
    const { clientWidth: width, clientHeight: height } = canvas;
    const { x, y } = canvas.getBoundingClientRect();
    const fits =
      canvas.width === width * devicePixelRatio && canvas.height === height * devicePixelRatio;
    return fits && { x, y, width, height };
  });
  return box.jsonValue();
}

/** As `fitted`, for a run of several frames, whose timeline takes some of the picture's room. */
export async function fittedAboveTimeline(page) {
  await page.locator(".timeline").waitFor();
  return fitted(page);
}

export const middle = (box) => [box.x + box.width / 2, box.y + box.height / 2];

/** Leads from a place in data of this size, which is fitted to `box`, to the window. */
export function placer(box, width, height) {
  const scale = Math.min(box.width / width, box.height / height);
  const [x, y] = middle(box);
  return (column, row) => [x + (column - width / 2) * scale, y + (row - height / 2) * scale];
}

export const painted = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

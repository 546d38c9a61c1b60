// Works the page with the pointer, fingers and keys.

import assert from "node:assert/strict";
import { isFirefox } from "./browser.js";
import { boxOf, eventually, painted } from "./looking.js";

/** The page is laid out again between the steps, as it is under a hand. */
export async function drag(page, [x, y], [dx, dy], steps = 2) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  for (let step = 1; step <= steps; step++) {
    await page.mouse.move(x + (dx * step) / steps, y + (dy * step) / steps);
    await painted(page);
  }
  await page.mouse.up();
}

/** Firefox's driver makes two single clicks of it, so there the event is added. */
export async function doubleClick(page, [x, y]) {
  await page.mouse.dblclick(x, y);
  if (!isFirefox) return;
  const add = (at) =>
    document
      .elementFromPoint(at.clientX, at.clientY)
      .dispatchEvent(new MouseEvent("dblclick", { ...at, bubbles: true }));
  await page.evaluate(add, { clientX: x, clientY: y });
}

const THUMB_WIDTH = 13;

/** Where a slider's thumb is at a share of its travel, or else where it is now. */
export async function thumb(slider, share) {
  await eventually(async () => {
    assert.ok(await slider.isEnabled());
    await slider.scrollIntoViewIfNeeded();
  });
  const { x, y, width, height } = await boxOf(slider);
  share ??= await slider.evaluate(({ value, min, max }) => (value - min) / (max - min));
  return [x + THUMB_WIDTH / 2 + share * (width - THUMB_WIDTH), y + height / 2];
}

/** Drags a slider by its thumb, to a share of its travel. */
export async function slide(slider, share) {
  const [from, to] = [await thumb(slider), await thumb(slider, share)];
  await drag(slider.page(), from, [to[0] - from[0], 0], 4);
}

/** Replaces a field's text, key by key. */
export async function type(field, text) {
  await field.click();
  await field.page().keyboard.press("ControlOrMeta+a");
  await field.page().keyboard.type(text);
}

export async function enter(field, text) {
  await type(field, text);
  await field.page().keyboard.press("Enter");
}

/** Picks from a list with the arrow keys. A test's pointer cannot reach the browser's own menu. */
export async function choose(select, label) {
  const steps = await eventually(async () => {
    const labels = await select.locator("option").allTextContents();
    assert.ok(labels.includes(label), `${label} is not among ${labels}`);
    assert.ok(await select.isEnabled());
    return labels.indexOf(label) - (await select.evaluate((list) => list.selectedIndex));
  });
  for (let i = 0; i < Math.abs(steps); i++) await select.press(steps > 0 ? "ArrowDown" : "ArrowUp");
}

/**
 * Each moment lists the fingers that are down. All lift after the last. The events are dated a
 * millisecond apart, so two taps are a double tap however slowly they are sent.
 */
export async function touch(page, ...moments) {
  const protocol = await page.context().newCDPSession(page);
  const start = Date.now();
  for (const [i, fingers] of [...moments, []].entries()) {
    const isMore = fingers.length > (moments[i - 1]?.length ?? 0);
    await protocol.send("Input.dispatchTouchEvent", {
      type: isMore ? "touchStart" : fingers.length ? "touchMove" : "touchEnd",
      touchPoints: fingers.map(([x, y], id) => ({ x, y, id })),
      timestamp: (start + i) / 1000,
    });
  }
}

export const PHONE = { viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true };
export const slider = (page, name) => page.getByRole("slider", { name, exact: true });
export const number = (page, name) => page.getByRole("spinbutton", { name, exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** Opens the popover behind the status line, and leaves it open. */
export async function pinCodec(page, name) {
  await page.locator("#status .readouts").click();
  await page.getByRole("radiogroup", { name: "Codec" }).getByText(name).click();
}

/** Firefox's downloads cannot be driven, so there the file is taken as the page offers it. */
async function offered(page, action) {
  await page.evaluate(() => {
    const create = URL.createObjectURL;
    const blobs = new Map();
    URL.createObjectURL = (blob) => {
      const url = create(blob);
      blobs.set(url, blob);
      return url;
    };
    globalThis.saved = undefined;
    HTMLAnchorElement.prototype.click = async function () {
      const bytes = new Uint8Array(await blobs.get(this.href).arrayBuffer());
      globalThis.saved = { name: this.download, bytes: bytes.join() };
    };
  });
  await action();
  const { name, bytes } = await (await page.waitForFunction(() => globalThis.saved)).jsonValue();
  return { name, bytes: Buffer.from(bytes.split(",").map(Number)) };
}

export async function downloaded(page, action) {
  if (isFirefox) return offered(page, action);
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  const chunks = await (await download.createReadStream()).toArray();
  return { name: download.suggestedFilename(), bytes: Buffer.concat(chunks) };
}

/** Opens the snapshot menu, and saves the choice that has this text. */
export async function saveSnapshot(page, text) {
  await button(page, "Snapshot").click();
  return downloaded(page, () => page.locator("#snapshot").getByText(text, { exact: true }).click());
}

/** Works the panel's buttons for files of parameters. */
export function presets(page) {
  const press = (verb) => page.getByRole("button", { name: `${verb} all parameters` }).click();
  const load = async (buffer) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press("Load")]);
    await chooser.setFiles({ name: "mine.json", mimeType: "application/json", buffer });
  };
  return { press, load };
}

// Starts the real program and a real browser, and lets tests look at the page and work it.
//
// Frames, statistics and answers reach the page in any order and after any time. So a test asserts
// with `sees...`, `holds` or `eventually`, which wait for the state that they check. Before it
// measures a place or uses the pointer, it waits for `settled` or `fitted`.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

export const BINARY = resolve(
  process.env.FARGLASS_BINARY ?? fileURLToPath(new URL("../../build/farglass", import.meta.url)),
);
const PYTHON = "/usr/bin/python3";
const PYTHON_PACKAGE = fileURLToPath(new URL("../../proto/python", import.meta.url));
const PATIENCE_MS = 60000;

/** A name for loopback that the browser does not trust, as with any host on plain HTTP. */
export const PLAIN_HOST = "farglass.test";
export const TOKEN = "control+/token";
export const VIEW_TOKEN = "guest-token";
export const isFirefox = process.env.FARGLASS_BROWSER === "firefox";
/** Options for a test that needs Chromium's own debugging protocol. */
export const chromiumOnly = { skip: isFirefox && "Firefox cannot be driven this way" };

function onPath(...names) {
  const paths = names.flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  return paths.find(existsSync) ?? assert.fail(`${names[0]} is not on PATH`);
}

export const chromiumSetup = () => ({
  executablePath: onPath("chromium", "chromium-browser", "google-chrome"),
  args: [
    "--disable-gpu",
    `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
  ],
});

function launch() {
  if (isFirefox) {
    return firefox.launch({
      channel: "moz-firefox",
      executablePath: onPath("firefox-esr", "firefox"),
      firefoxUserPrefs: { "network.dns.localDomains": PLAIN_HOST },
    });
  }
  return chromium.launch(chromiumSetup());
}

export const folder = mkdtempSync(join(tmpdir(), "farglass-browser-"));
const browser = await launch();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** A server that follows the file never sees it half written. */
export function file(name, content) {
  const path = join(folder, name);
  writeFileSync(`${path}.part`, content);
  renameSync(`${path}.part`, path);
  return path;
}

export function shader(name, inputs, body) {
  const header = `/*${JSON.stringify({ INPUTS: inputs })}*/`;
  return file(`${name}.frag`, `${header}\nvoid mainImage(out vec4 c, in vec2 at) {\n${body}\n}\n`);
}

/** A float32 array of the shape (H, W) or (H, W, C). `at(x, y)` gives a pixel's samples. */
export function npy(shape, at) {
  const [height, width] = shape;
  const pixels = Array.from({ length: width * height }, (_, i) =>
    at(i % width, Math.floor(i / width)),
  );
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${shape}), }`.padEnd(117);
  const samples = Buffer.from(new Float32Array(pixels.flat()).buffer);
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1"), samples]);
}

/** Runs Python with `np` in the tests' folder, and returns what it prints. */
export function python(code) {
  const options = { cwd: folder, encoding: "utf8" };
  return execFileSync(PYTHON, ["-c", `import numpy as np\n${code}`], options).trim();
}

/** Saves the array that a NumPy expression makes. */
export function array(name, expression) {
  python(`np.save("${name}.npy", ${expression})`);
  return join(folder, `${name}.npy`);
}

/** Servers and programs keep their files out of the user's own folders. */
const environment = { ...process.env, HOME: folder, XDG_RUNTIME_DIR: folder };

/** Runs the server until the test ends. */
export async function serve(t, ...args) {
  const options = ["--token", TOKEN, "--view-token", VIEW_TOKEN, "--socket", `${folder}/socket`];
  const child = spawn(BINARY, ["--port", "0", "--fps", "20", ...options, ...args], {
    env: environment,
    detached: true,
  });
  const exit = once(child, "exit");
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  /** The supervisor and its child are one process group. */
  const signal = (name) => child.exitCode ?? child.signalCode ?? process.kill(-child.pid, name);
  const stop = () => {
    signal("SIGCONT");
    child.kill();
    return exit;
  };
  t.after(stop);
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exit]);
  assert.match(String(line), /^http/, `the server did not start: ${log}`);

  const url = new URL(line);
  async function request(path, body) {
    const headers = { Authorization: `Bearer ${TOKEN}` };
    const response = await fetch(new URL(path, url), { method: body && "POST", headers, body });
    assert.ok(response.ok, `${path} gave ${response.status}`);
    return response;
  }
  const params = async (name, values) =>
    (await request(`api/streams/${name}/params`, values && JSON.stringify(values))).json();
  const streams = async () => (await request("api/streams")).json();
  return { url, stop, signal, request, params, streams };
}

/**
 * Runs a Python program that publishes to the last server, until the test ends. It has `np` and
 * `farglass`. `line()` gives the next line that it prints, and `tell()` ends its `input()`.
 */
export function publish(t, code) {
  const child = spawn(PYTHON, ["-u", "-c", `import farglass, numpy as np\n${code}`], {
    env: {
      ...environment,
      PYTHONPATH: PYTHON_PACKAGE,
      LD_LIBRARY_PATH: dirname(BINARY),
      FARGLASS_SOCKET: `${folder}/socket`,
    },
  });
  const exit = once(child, "exit");
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  const kill = () => child.kill("SIGKILL") && exit;
  t.after(kill);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function line() {
    const silence = sleep(PATIENCE_MS, {}, { ref: false });
    const { value } = await Promise.race([lines.next(), silence]);
    return value ?? assert.fail(`the program printed no more: ${log}`);
  }
  return { line, kill, tell: () => child.stdin.write("\n") };
}

/** In the page. A toast may go before a slow test has looked, so each one's text is kept. */
function keepToasts() {
  globalThis.toasts = [];
  const observer = new MutationObserver((changes) => {
    const added = changes.flatMap(({ addedNodes }) => [...addedNodes]);
    globalThis.toasts.push(...added.map(({ textContent }) => textContent));
  });
  addEventListener("DOMContentLoaded", () => {
    const element = document.getElementById("toast");
    if (element) observer.observe(element, { childList: true });
  });
}

/** A `prepare` for `visit`: the page's time limit of `ms` becomes one that a busy machine meets. */
export const relaxLimit = (ms) => (page) =>
  page.addInitScript((ms) => {
    const start = setTimeout;
    globalThis.setTimeout = (act, wait, ...rest) =>
      start(act, wait === ms ? 20 * wait : wait, ...rest);
  }, ms);

/** Opens the page. A script error or a breach of the content security policy fails the test. */
export async function visit(t, server, { query = "", token = TOKEN, prepare, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 904, height: 560 }, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  // Firefox reports a refused WebSocket as one too.
  page.on("pageerror", ({ stack }) => /establish a connection/.test(stack) || faults.push(stack));
  page.on("console", (line) => /Security.Policy/.test(line.text()) && faults.push(line.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.addInitScript(keepToasts);
  await prepare?.(page);
  await page.goto(`${server.url}${query}${token && `#token=${encodeURIComponent(token)}`}`);
  return page;
}

/** Starts a server and a program, and opens a stream once the program has printed a line. */
export async function visitProgram(t, stream, code, options) {
  const server = await serve(t, flat());
  const program = publish(t, code);
  await program.line();
  const page = await visit(t, server, { query: `?stream=${stream}`, ...options });
  return { server, program, page };
}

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

export const LEVEL = { NAME: "level", LABEL: "Level", TYPE: "float", DEFAULT: 0.2, MIN: 0, MAX: 1 };
/** A still picture, whose red is its one parameter. */
export const flat = (name = "flat") => shader(name, [LEVEL], "c = vec4(level, 0.4, 0.8, 1);");
export const flatColour = (level) => [255 * level, 102, 204];

/** Works the panel's buttons for files of parameters. */
export function presets(page) {
  const press = (verb) => page.getByRole("button", { name: `${verb} all parameters` }).click();
  const load = async (buffer) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press("Load")]);
    await chooser.setFiles({ name: "mine.json", mimeType: "application/json", buffer });
  };
  return { press, load };
}

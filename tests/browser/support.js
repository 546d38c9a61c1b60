// Starts the real program and a real browser, and gives tests their eyes and hands.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

const BINARY = resolve(
  process.env.FARGLASS_BINARY ?? fileURLToPath(new URL("../../build/farglass", import.meta.url)),
);
const PATIENCE_MS = 30000;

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

export function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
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

/** Runs the server until the test ends. */
export async function serve(t, ...args) {
  const options = ["--token", TOKEN, "--view-token", VIEW_TOKEN, "--socket", `${folder}/socket`];
  const child = spawn(BINARY, ["--port", "0", "--fps", "20", ...options, ...args]);
  const exit = once(child, "exit");
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  const stop = () => child.kill() && exit;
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
  return { url, stop, request, params };
}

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
  await prepare?.(page);
  await page.goto(`${server.url}${query}${token && `#token=${encodeURIComponent(token)}`}`);
  return page;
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
  return page.locator("canvas").nth(index).evaluate(read, points);
}

export function seesColour(page, colour, { at = [0.5, 0.5], index = 0, tolerance = 3 } = {}) {
  return eventually(async () => assertNear(await colours(page, [at], index), colour, tolerance));
}

export function seesText(page, selector, pattern) {
  return eventually(async () => assert.match(await page.locator(selector).innerText(), pattern));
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

/** Waits until the picture has the canvas's device pixels, and returns the canvas's box. */
export async function fitted(page) {
  await page.waitForFunction(() => {
    const canvas = document.querySelector("canvas");
    const wanted = [canvas?.clientWidth, canvas?.clientHeight].map((n) => n * devicePixelRatio);
    return canvas?.width === wanted[0] && canvas.height === wanted[1];
  });
  const box = await page.locator("canvas").first().boundingBox();
  return { ...box, width: Math.round(box.width), height: Math.round(box.height) };
}

export async function drag(page, [x, y], [dx, dy]) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + dx, y + dy, { steps: 2 });
  await page.mouse.up();
}

export async function enter(field, text) {
  await field.fill(text);
  await field.press("Enter");
}

export async function downloaded(page, action) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  const chunks = await (await download.createReadStream()).toArray();
  return { name: download.suggestedFilename(), bytes: Buffer.concat(chunks) };
}

export const LEVEL = { NAME: "level", LABEL: "Level", TYPE: "float", DEFAULT: 0.2, MIN: 0, MAX: 1 };
/** A still picture, whose red is its one parameter. */
export const flat = (name = "flat") => shader(name, [LEVEL], "c = vec4(level, 0.4, 0.8, 1);");
export const flatColour = (level) => [255 * level, 102, 204];

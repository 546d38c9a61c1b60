// Starts a real browser, and opens the page in it.

import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { chromium, firefox } from "playwright-core";
import { flat, folder, PATIENCE_MS, publish, serve, TOKEN } from "./programs.js";

/** A name for loopback that the browser does not trust, as with any host on plain HTTP. */
export const PLAIN_HOST = "farglass.test";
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

const browser = await launch();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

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

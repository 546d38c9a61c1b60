// Chromium with no Playwright in it, for the benchmarks.

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { chromiumSetup, folder } from "./support.js";

/**
 * Gives a function that runs a script in the page. Playwright cannot be used: it has every
 * WebSocket message copied to it as text, which costs more than decoding does.
 */
export async function openBare(t, url, size = "1280,860") {
  const { executablePath, args } = chromiumSetup();
  args.push("--headless", "--remote-debugging-pipe", `--window-size=${size}`);
  args.push("--no-first-run", "--disable-background-networking", "--disable-component-update");
  args.push(`--user-data-dir=${mkdtempSync(join(folder, "profile"))}`);
  if (process.getuid() === 0) args.push("--no-sandbox");
  const child = spawn(executablePath, args, { stdio: [0, "ignore", "ignore", "pipe", "pipe"] });
  t.after(() => child.kill() && once(child, "exit"));

  const answers = new EventEmitter();
  let [unread, lastId] = ["", 0];
  child.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop();
    for (const { id, result } of messages.map(JSON.parse)) answers.emit(id, result);
  });
  async function call(method, params, sessionId) {
    child.stdio[3].write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
    return (await once(answers, String(lastId)))[0];
  }
  const { targetId } = await call("Target.createTarget", { url });
  const { sessionId } = await call("Target.attachToTarget", { targetId, flatten: true });
  return async (expression) =>
    (await call("Runtime.evaluate", { expression }, sessionId))?.result.value;
}

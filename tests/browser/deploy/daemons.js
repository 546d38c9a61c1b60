// Starts the real programs that tests/run has fetched into build/tools.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { fileURLToPath } from "node:url";

export const inCheckout = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

export async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/** Runs a program until the test ends. `log()` gives what it has printed. */
export function daemon(t, program, args, options) {
  const child = spawn(inCheckout(`build/tools/${program}`), args, options);
  const exit = once(child, "exit");
  let log = "";
  for (const pipe of [child.stdout, child.stderr]) {
    pipe.on("data", (text) => {
      log += text;
    });
  }
  t.after(() => child.kill() && exit);
  return { log: () => log };
}

// node tests/browser/charts.bench.js
//
// From opening the page to ten drawn charts of a million samples each: of a program that is still
// running, and of its recording, with the time that a server takes to read that.

import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openBare } from "./bare.js";
import { flat, folder, publish, serve, TOKEN } from "./support.js";

const PROGRAM = `
view = farglass.Stream("job", record=${JSON.stringify(join(folder, "run"))})
names = [f"curve {i}" for i in range(10)]
for part in range(100):
    for row in np.random.default_rng(part).random((10000, 10), "f4").tolist():
        view.plot(dict(zip(names, row)))
view.flush()
print("ready")
input()`;

/** In the page: the time since navigation began, once every chart has read out its last step. */
const DRAWN_AT = `[...document.querySelectorAll(".chart-reading")]
  .filter(({ textContent }) => textContent.endsWith("999,999")).length === 10 && performance.now()`;

/** The median of five. The browser is running already, and keeps nothing of the page. */
async function measure(run, server, stream) {
  const [times, loads] = [[], []];
  for (let i = 0; i < 5; i++) {
    await run(`location.href = "about:blank"`);
    await sleep(1000);
    await run(
      `location.href = "${server.url}?stream=${stream}#token=${encodeURIComponent(TOKEN)}"`,
    );
    while (!times[i]) {
      await sleep(20);
      times[i] = await run(DRAWN_AT);
    }
    loads[i] = await run(`performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd`);
  }
  const median = (all) => Math.round(all.sort((a, b) => a - b)[2]);
  return `${median(times)} ms, of which the page's files took ${median(loads)}`;
}

test("ten curves of a million samples", async (t) => {
  const server = await serve(t, flat());
  const program = publish(t, PROGRAM);
  await program.line();
  const run = await openBare(t, "about:blank", "1920,1080");
  console.log(`live: ${await measure(run, server, "job")}`);
  const start = performance.now();
  const replay = await serve(t, join(folder, "run"), "--socket", join(folder, "other"));
  console.log(`reading the recording: ${Math.round(performance.now() - start)} ms`);
  console.log(`recorded: ${await measure(run, replay, "run")}`);
});

// node tests/browser/charts.bench.js
//
// From opening the page to ten drawn charts of a million samples each: of a program that is still
// running, and of its recording, with the time that a server takes to read that.

import { join } from "node:path";
import { test } from "node:test";
import { flat, folder, publish, serve, visit } from "./support.js";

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
const drawnAt = () =>
  [...document.querySelectorAll(".chart-reading")].filter(({ textContent }) =>
    textContent.endsWith("999,999"),
  ).length === 10 && performance.now();

async function measure(t, server, stream) {
  const times = [];
  for (let i = 0; i < 5; i++) {
    const viewport = { width: 1920, height: 1080 };
    const page = await visit(t, server, { query: `?stream=${stream}`, viewport });
    times.push(await (await page.waitForFunction(drawnAt)).jsonValue());
    await page.close();
  }
  return Math.round(times.sort((a, b) => a - b)[2]);
}

test("ten curves of a million samples", async (t) => {
  const server = await serve(t, flat());
  const program = publish(t, PROGRAM);
  await program.line();
  console.log(`live: ${await measure(t, server, "job")} ms`);
  const start = performance.now();
  const replay = await serve(t, join(folder, "run"), "--socket", join(folder, "other"));
  console.log(`reading the recording: ${Math.round(performance.now() - start)} ms`);
  console.log(`recorded: ${await measure(t, replay, "run")} ms`);
});

// A run's timeline: steps, times, scrubbing, replay and the memory limit.

import assert from "node:assert/strict";
import { test } from "node:test";
import { RunAxis } from "../../web/shell/run-axis.js";
import {
  button,
  downloaded,
  fittedAboveTimeline,
  holds,
  npy,
  presets,
  publish,
  saveSnapshot,
  seesColour,
  seesText,
  seesToast,
  serve,
  settled,
  slide,
  slider,
  visit,
  visitProgram,
} from "./support.js";

/** Each frame's grey is a tenth of its step. It shows ten, and one more for each line. */
const PROGRAM = `
view = farglass.Stream("run")
for i in range(25):
    view.show(np.full((48, 64, 3), 10 * i, "u1"), step=100 * i)
    view.flush()
    if i >= 10:
        print(view.paused)
        input()
`;
const grey = (level) => [level, level, level];

test("an axis follows steps that grow, and otherwise counts frames", () => {
  const uneven = new RunAxis([0, 10, 1000], [0, 1000, 100000], 3);
  assert.deepEqual(uneven.seek(0.25), { "history.step": 250 });
  assert.deepEqual(uneven.seek(1), { "history.back": 0 });
  assert.deepEqual(
    uneven.labels(3).map(({ step, time }) => [step, time]),
    [
      [0, 0],
      [500, 50000],
      [1000, 100000],
    ],
  );
  const restarted = new RunAxis([7, 8, 0, 1, 2], [0, 1, 2, 3, 4], 5);
  assert.deepEqual(restarted.seek(0.25), { "history.back": 3 });
  assert.equal(restarted.shareOf(0, 2), 0.5);
});

test("a run is scrubbed by step, and holds still without pausing its program", async (t) => {
  const { server, program, page } = await visitProgram(t, "run", PROGRAM);
  await fittedAboveTimeline(page);
  await seesText(page, ".timeline .moment", /Step 1,000/);
  await seesText(page, ".timeline .track", /^0 · (\w+ \d+, )?\d\d:\d\d.*500/s);

  await slide(slider(page, "Stored frames"), 0.3);
  await seesText(page, ".timeline .moment", /Step 300/);
  await seesColour(page, grey(30));
  assert.equal((await saveSnapshot(page, "PNG")).name, "run-step300.png");
  for (const _ of [1, 2]) {
    program.tell();
    assert.equal(await program.line(), "False");
  }
  await holds(server, "run", { "history.back": 9 });
  await seesText(page, "#transport .live", /Go live/);
  await slider(page, "Stored frames").press("ArrowLeft");
  await seesColour(page, grey(20));
  await button(page, "Next frame").click();
  await page.keyboard.press(".");
  await seesColour(page, grey(40));

  await button(page, "Replay").click();
  await seesText(page, "#transport .live", /Live/);
  await seesColour(page, grey(120));
  await button(page, "Replay").waitFor();
  await holds(server, "run", { "history.back": 0, "history.step": 1200, "time.paused": false });
});

test("the page says when the memory limit bounds the timeline", async (t) => {
  const server = await serve(t, "--idle-exit", "600", "--history-memory", "1M");
  const post = async (count, side) => {
    const frame = npy([side, side], (x, y) => [x + y]);
    for (let i = 0; i < count; i++) await server.request("api/streams/fed/frame", frame);
  };
  await post(1, 100);
  const page = await visit(t, server, { query: "?stream=fed" });
  await seesText(page, "#transport .live", /Live/);
  await settled(page);
  assert.ok(await page.locator(".timeline").isHidden());
  await post(30, 100);
  await seesText(page, ".timeline .bound", /Thinned to fit in 1 MiB/);
  await post(4, 280);
  await seesText(page, ".timeline .bound", /Only the last 3 fit in 1 MiB/);
});

test("saving keeps hidden values and pauses no program, and Reset keeps its setup", async (t) => {
  const server = await serve(t, "--idle-exit", "600");
  const program = publish(
    t,
    `view = farglass.Stream("run")
view.set({"camera.up": "z"})
for i in range(3):
    view.volume(np.random.rand(4, 4, 4), name="smoke")
    view.flush()
print()
input()`,
  );
  await program.line();
  await server.params("run", { "smoke.mode": "isosurface", "smoke.level": 0.25, "camera.up": "x" });
  await server.params("run", { "smoke.mode": "emission", "history.back": 1 });
  const page = await visit(t, server, { query: "?stream=run" });
  await seesText(page, "#transport .live", /Go live/);
  const { press, load } = presets(page);
  const { bytes } = await downloaded(page, () => press("Save"));
  assert.equal(JSON.parse(bytes)["time.paused"], undefined);
  await server.params("run", { "smoke.level": 0.75 });
  await load(bytes);
  await seesToast(page, /^Loaded mine.json$/);
  await server.params("run", { "smoke.mode": "isosurface" });
  await holds(server, "run", { "smoke.level": 0.25, "camera.up": "x" });

  await server.params("run", { "smoke.mode": "emission" });
  const usual = (await server.params("run"))["smoke.opacity"];
  await server.params("run", { "smoke.opacity": "0,1 1,0" });
  await server.params("run", { "smoke.mode": "isosurface", "time.paused": true });
  await server.params("run", { "history.back": 1 });
  await button(page, "Go to newest").click();
  await seesText(page, "#transport .live", /Paused/);
  await press("Reset");
  await holds(server, "run", { "camera.up": "z", "smoke.opacity": usual, "time.paused": true });
});

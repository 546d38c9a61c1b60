// The page of a stream that a program publishes.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  chromiumOnly,
  drag,
  fitted,
  flat,
  middle,
  PHONE,
  publish,
  seesText,
  serve,
  touch,
  visit,
} from "./support.js";

/** Prints its pointer events. In the default window its 200 by 100 samples are 3 pixels wide. */
const LISTENER = `
import time
view = farglass.Stream("field")
view.show(np.zeros((100, 200), "f4"))
print("ready")
while True:
    for event in view.events():
        print(*event[:3])
    time.sleep(0.01)
`;

async function listen(t, options) {
  const server = await serve(t, flat());
  const program = publish(t, LISTENER);
  await program.line();
  const page = await visit(t, server, { query: "?stream=field", ...options });
  const box = await fitted(page);
  await page.locator(".legend").waitFor();
  const scale = box.width / 200;
  const [x, y] = middle(box);
  /** The events up to the next release, without the moves. */
  async function stroke() {
    const events = [];
    while (events.at(-1)?.[0] !== "up") {
      const [kind, ...place] = (await program.line()).split(" ");
      if (kind !== "move") events.push([kind, ...place.map(Math.floor)]);
    }
    return events;
  }
  const at = (column, row) => [x + (column - 99.5) * scale, y + (row - 49.5) * scale];
  return { page, stroke, at };
}

test("a program's pointer events lie inside its array", async (t) => {
  const { page, stroke, at } = await listen(t);
  await drag(page, at(50, -15), [0, 90]);
  await drag(page, at(150, 20), [250, -150]);
  assert.deepEqual(await stroke(), [
    ["down", 150, 20],
    ["up", 199, 0],
  ]);

  await t.test("and a press ends when a second button joins it", async () => {
    await page.mouse.move(...at(10, 10));
    await page.mouse.down();
    await page.mouse.down({ button: "right" });
    await page.mouse.up();
    assert.deepEqual(await stroke(), [
      ["down", 10, 10],
      ["up", 10, 10],
    ]);
    await page.mouse.up({ button: "right" });
  });
});

test("a pinch is no click, and a tap is", chromiumOnly, async (t) => {
  const { page, stroke, at } = await listen(t, PHONE);
  await touch(page, [at(80, 50)], [at(80, 50), at(120, 50)], [at(60, 50), at(140, 50)]);
  await seesText(page, ".zoom", /^360%$/);
  await touch(page, [at(100, 90)]);
  const [[, , row], [next]] = await stroke();
  assert.ok(row > 60 && next === "up", `the first press was in row ${row}`);
});

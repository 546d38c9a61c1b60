// The page shows only what applies to the stream on show.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  array,
  boxOf,
  button,
  choose,
  flat,
  holds,
  number,
  seesAll,
  seesCount,
  seesText,
  seesValue,
  serve,
  settled,
  visit,
  visitProgram,
} from "./support.js";

const control = (page, name) => page.locator(`#panel [data-name="${name}"]`);
const seesGroups = (page, titles) => seesAll(page.locator(".group h2"), titles);

async function seesShortcuts(page, titles) {
  await button(page, "Shortcuts").click();
  await seesAll(page.locator(".shortcuts h3"), titles);
  await button(page, "Close").click();
}

test("files and a shader get only their own controls and shortcuts", async (t) => {
  const photo = array("photo", "np.random.default_rng(0).integers(0, 256, (24, 32, 3), 'u1')");
  const stack = array("stack", "np.random.default_rng(0).random((9, 24, 32))");
  const server = await serve(t, flat(), photo, stack);
  const page = await visit(t, server);
  await settled(page);

  await t.test("a shader", async () => {
    await seesAll(page.locator(".group[open] h2"), ["flat"]);
    await seesShortcuts(page, ["Frames", "Picture", "Page", "On the picture"]);
    await button(page, "Snapshot").click();
    await seesAll(page.locator("#snapshot .choice b"), ["PNG", "JPEG", "NumPy array"]);
    await page.keyboard.press("Escape");
    await seesCount(page.locator("#timeline > :not([hidden]), #charts > :not([hidden])"), 0);
  });

  await t.test("a field stays selected while its value changes", async () => {
    await number(page, "Level").click();
    await server.params("flat", { level: 0.5 });
    await seesValue(number(page, "Level"), "0.5");
    await page.keyboard.type("0.75");
    await page.keyboard.press("Enter");
    await holds(server, "flat", { level: 0.75 });
  });

  await t.test("a photo has a colour map only for one of its channels", async () => {
    await page.goto(`${server.url}?stream=photo`);
    await settled(page);
    await seesGroups(page, ["Data", "Display", "View"]);
    await seesText(page, "[data-group=data]", /^Data\s+24 × 32 × 3, uint8$/);
    await seesCount(control(page, "display.colormap"), 0);
    await choose(control(page, "display.channel").locator("select"), "red");
    await control(page, "display.colormap").waitFor();
  });

  await t.test("a grey stack has its axes, and no channel to pick", async () => {
    await page.goto(`${server.url}?stream=stack`);
    await settled(page);
    await control(page, "data.layout").waitFor();
    await seesCount(control(page, "display.channel"), 0);
    await seesShortcuts(page, ["Frames", "Axes", "Picture", "Page", "On the picture"]);
  });
});

test("a run's picture keeps its size, and four charts are in sight", async (t) => {
  const code = `view = farglass.Stream("run")
for step in range(2):
    view.plot({name: step for name in ("loss", "accuracy", "learning rate", "gradient norm")}, step=step)
    view.show(np.eye(8), step=step)
    view.flush()
    print()
    input()`;
  const viewport = { width: 1280, height: 600 };
  const { page, program } = await visitProgram(t, "run", code, { viewport });
  await seesText(page, ".timeline .moment", /Step 0/);
  await seesCount(page.locator(".chart"), 4);
  await settled(page);
  const before = await boxOf(page.locator(".picture"));
  program.tell();
  await page.locator(".timeline:enabled").waitFor();
  assert.deepEqual(await boxOf(page.locator(".picture")), before);
  const overflow = (list) => list.scrollHeight - list.clientHeight;
  assert.equal(await page.locator(".chart-list").evaluate(overflow), 0);
});

test("no bounds are drawn over a program's own picture", async (t) => {
  const code = `view = farglass.Stream("own")
view.points(np.random.default_rng(0).random((50, 3)), name="dots")
view.flush()
print()
input()
camera = view.camera()
size = camera.height, camera.width
view.show(np.zeros((*size, 3), "u1"), camera=camera, depth=np.full(size, 0.01, "f4"))
view.flush()
input()`;
  const { page, program } = await visitProgram(t, "own", code);
  await seesCount(page.locator(".guides .bounds"), 1);
  program.tell();
  await seesCount(page.locator(".guides .bounds"), 0);
  await seesCount(button(page, "Bounds"), 0);
});

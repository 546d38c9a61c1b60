// The charts of a stream's curves.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { linearTicks } from "../../web/charts/scale.js";
import {
  button,
  downloaded,
  drag,
  eventually,
  fittedAboveTimeline,
  flat,
  folder,
  publish,
  seesColour,
  seesCount,
  seesText,
  seesToast,
  serve,
  slide,
  slider,
  type,
  visit,
  visitProgram,
} from "./support.js";

const chart = (page, name) =>
  page.locator(".chart", { has: page.getByRole("heading", { name, exact: true }) });

const reads = (page, name, pattern) =>
  eventually(async () => {
    assert.match(await chart(page, name).locator(".chart-reading").innerText(), pattern);
  });

/** Where the solid pixels of the curve, or of the marks for NaN, are on the page: top row first. */
function pixels(page, name, kind = "curve") {
  const find = (canvas, kind) => {
    const { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    const { x, y } = canvas.getBoundingClientRect();
    const found = [];
    if (width !== canvas.clientWidth || height !== canvas.clientHeight) return found;
    for (let i = 0; i < data.length; i += 4) {
      const greenness = (kind === "curve" ? 1 : -1) * (data[i + 1] - data[i]);
      if (greenness > 80 && data[i + 3] > 120) {
        found.push([x + ((i / 4) % width), y + Math.floor(i / 4 / width)]);
      }
    }
    return found;
  };
  return eventually(async () => {
    const found = await chart(page, name).locator("canvas").evaluate(find, kind);
    assert.ok(found.length > 0, `no ${kind} is drawn at the chart's size`);
    return found;
  });
}

const watch = (t, code) =>
  visitProgram(
    t,
    "run",
    `view = farglass.Stream("run")\n${code}\nview.flush()\nprint("ready")
input()\nview.plot({"loss": 0.125}, step=50000)\nview.wait()`,
  );

test("a spike and a NaN can be read, and a click shows that step's frame", async (t) => {
  const { page, program } = await watch(
    t,
    `for i in range(40000):
    view.plot({"loss": {12345: 9, 30000: float("nan")}.get(i, 1 + i % 2)}, step=i)
    if i in (0, 12345, 39999):
        view.show(np.full((8, 8, 3), (255 * (i == 12345), 0, 200), "u1"), step=i)
        view.flush()`,
  );
  await reads(page, "loss", /^2\s+step 39,999$/);
  await seesColour(page, [0, 0, 200]);
  await fittedAboveTimeline(page);
  await page.mouse.move(...(await pixels(page, "loss", "nan"))[0]);
  await reads(page, "loss", /^NaN\s+step 30,000$/);
  await page.mouse.move(0, 0);
  await reads(page, "loss", /39,999/);
  const [peak] = await pixels(page, "loss");
  await page.mouse.click(...peak);
  await reads(page, "loss", /^9\s+step 12,345$/);
  await seesColour(page, [255, 0, 200]);

  await drag(page, [peak[0] - 5, peak[1]], [10, 0]);
  await button(page, "Reset zoom").waitFor();
  await page.mouse.move(0, 0);
  await chart(page, "loss").locator("canvas").press("ArrowLeft"); // to the last sample on show
  await reads(page, "loss", /^[12]\s+step 12,\d\d\d$/);
  await button(page, "Reset zoom").click();
  await reads(page, "loss", /^9\s+step 12,345$/); // of the frame on show
  await button(page, "Go live").click();
  program.tell();
  await reads(page, "loss", /^0.125\s+step 50,000$/);
});

test("an axis has two numbers at least", () => {
  for (let low = 0; low < 10; low += 0.13) {
    for (let span = 0.1; span < 10; span *= 1.1) {
      const { length } = linearTicks([low, low + span], 3);
      assert.ok(length >= 2 && length <= 5, `${length} from ${low} over ${span}`);
    }
  }
});

test("a click far from any stored frame says which one it shows", async (t) => {
  const { page } = await watch(
    t,
    `for i in range(101):
    view.plot({"loss": i == 20}, step=i)
    if i >= 99:
        view.show(np.eye(8), step=i)
        view.flush()`,
  );
  await reads(page, "loss", /step 100$/);
  await fittedAboveTimeline(page);
  await page.mouse.click(...(await pixels(page, "loss"))[0]);
  await seesToast(page, /nearest stored frame is of step 99/);
});

test("curves without a picture fill the stage, with a log scale and smoothing", async (t) => {
  const { page } = await watch(
    t,
    `for i in range(201):
    view.plot({"loss": 10 ** (-i / 50), "<b>saw</b>": i % 2})`,
  );
  await reads(page, "loss", /step 200$/);
  assert.equal(await page.locator("#stage").isVisible(), false);

  /** How far down the curve is, halfway along. */
  const sag = async () => {
    const found = await pixels(page, "loss");
    const [xs, ys] = [0, 1].map((axis) => found.map((pixel) => pixel[axis]));
    const middle = Math.round((Math.min(...xs) + Math.max(...xs)) / 2);
    return (found.find(([x]) => x === middle)[1] - ys[0]) / (ys.at(-1) - ys[0]);
  };
  assert.ok((await sag()) > 0.97);
  await button(page, "Log scale for loss").click();
  await eventually(async () => assert.ok(Math.abs((await sag()) - 0.5) < 0.02));

  await slide(slider(page, "Smoothing"), 1);
  await chart(page, "<b>saw</b>").locator("canvas").hover();
  await reads(page, "<b>saw</b>", /smoothed 0\.(4[89]|5[01]?)\d*$/);
  const { name, bytes } = await downloaded(page, () => button(page, "Save CSV").click());
  assert.equal(name, "run.csv");
  assert.match(bytes.toString(), /^step,loss,<b>saw<\/b>\n0,1.0,0.0\n/);
});

test("of a thousand curves, the filter finds one", async (t) => {
  const { page } = await watch(t, `view.plot({f"layer {i}": i for i in range(1000)})`);
  await reads(page, "layer 0", /^0\s/);
  await type(page.getByRole("searchbox", { name: "Filter curves" }), "r 987");
  await reads(page, "layer 987", /^987\s/);
  await seesCount(page.locator(".chart"), 1);
});

test("an array with one axis is a chart that follows its program", async (t) => {
  const { page, program } = await visitProgram(
    t,
    "run",
    `view = farglass.Stream("run")\nview.show(np.arange(10))\nprint("ready")
input()\nview.show(np.arange(5) / 2)\nview.wait()`,
  );
  await reads(page, "data", /^9\s+index 9$/);
  program.tell();
  await seesText(page, ".chart-reading", /^2\s+index 4$/);
});

test("the status line says that a run is being recorded", async (t) => {
  const code = `view = farglass.Stream("run", record=${JSON.stringify(join(folder, "counted"))})
for i in range(3):
    view.show(np.eye(8))
view.flush()\nprint("ready")\nview.wait()`;
  const { page } = await visitProgram(t, "run", code, { viewport: { width: 1280, height: 800 } });
  await seesText(page, "#status", /Recording to disk/);
});

test("a recording opens with its curves, and a click shows that frame", async (t) => {
  await serve(t, flat());
  const run = join(folder, "recorded");
  const code = `with farglass.Stream("job", record=${JSON.stringify(run)}) as view:
    for i in range(21):
        view.plot({"loss": i == 8})
        view.show(np.full((8, 8, 3), (10 * i, 0, 200), "u1"))
print("done")`;
  await publish(t, code).line();
  const page = await visit(t, await serve(t, run, "--socket", join(folder, "other")));
  await reads(page, "loss", /step 20$/);
  await seesColour(page, [200, 0, 200]);
  await fittedAboveTimeline(page);
  await page.mouse.click(...(await pixels(page, "loss"))[0]);
  await seesColour(page, [80, 0, 200]);
});

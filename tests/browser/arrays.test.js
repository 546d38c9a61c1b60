// Arrays with their own types and axes: sliders, tiles, channels, labels and units.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  array,
  assertNear,
  boxOf,
  button,
  choose,
  chromiumOnly,
  colours,
  downloaded,
  enter,
  eventually,
  file,
  fitted,
  flat,
  folder,
  holds,
  middle,
  number,
  placer,
  presets,
  publish,
  python,
  saveSnapshot,
  seesColour,
  seesCount,
  seesText,
  seesToast,
  seesValue,
  serve,
  settled,
  slide,
  slider,
  thumb,
  visit,
} from "./support.js";

const list = (page, name) => page.getByRole("combobox", { name, exact: true });

/** Points at a pixel of a picture that is `width` by `height`, and fitted to the canvas. */
async function pointAt(page, [x, y], [width, height]) {
  const box = await fitted(page);
  await page.mouse.move(...middle(box)); // Firefox reports no move to where the pointer is
  await page.mouse.move(...placer(box, width, height)(x + 0.5, y + 0.5));
}

/** The cursor's reading, with one space between its parts. */
const reads = (page, text) =>
  eventually(async () => {
    assert.equal((await page.locator(".probe").innerText()).replace(/\s+/g, " "), text);
  });

/** Each sample's digits are its index: t, z, then two each for y and x. */
const DIGITS = "np.tensordot([100000, 10000, 100, 1], np.indices((3, 5, 20, 30)), 1).astype('u4')";

test("a stack in depth and time", async (t) => {
  const server = await serve(t, array("stack", DIGITS));
  const page = await visit(t, server);
  const point = () => pointAt(page, [12, 7], [30, 20]);

  await t.test("says how its shape was read, and takes a correction", async () => {
    await seesText(
      page,
      ".layout",
      /a guess.*3.items × 5.channels × 20.rows × 30.columns, uint32/s,
    );
    await settled(page);
    for (const axis of ["Batch", "Channel"]) {
      await choose(list(page, `${axis} mode`), "slice");
      await slider(page, axis).press("End");
    }
    await point();
    await reads(page, "n2 c4 y7 x12 240712");
    await enter(page.getByLabel("Layout", { exact: true }), "zhw");
    await seesToast(page, /ZHW|layout/);
    await enter(page.getByLabel("Layout", { exact: true }), "tzhw");
    await seesText(page, ".layout", /3.frames × 5.slices/);
    await seesCount(page.locator(".notices p"), 0); // the sliders move up as the notice goes
    assert.equal(await page.locator("#toast").innerText(), "");
  });

  await t.test("has a slider for each axis, and the cursor gives the whole index", async () => {
    await seesText(page, "[data-name='axis.z'] .label", /Depth 5 slices/);
    await settled(page);
    await slide(slider(page, "Time"), 1);
    await slide(slider(page, "Depth"), 0.25);
    await point();
    await reads(page, "t2 z1 y7 x12 210712");
  });

  await t.test("steps with keys, along the axis that was used last", async () => {
    for (const key of "kkkjaj") await page.keyboard.press(key);
    await reads(page, "t1 z3 y7 x12 130712");
  });

  await t.test("plays round and round, until it is stopped", async () => {
    await button(page, "Play Depth").click();
    for (const index of [0, 2]) await holds(server, "stack", { "axis.z": index, "axis.t": 1 });
    await button(page, "Pause Depth").click();
    await button(page, "Play Depth").waitFor();
  });

  await t.test("is projected, which needs no slider, and a step returns to a slice", async () => {
    await choose(list(page, "Depth mode"), "max");
    await point();
    await reads(page, "t1 zmax y7 x12 140712");
    await seesCount(slider(page, "Depth"), 0);
    await page.locator(".picture").press("k");
    await slider(page, "Depth").press("Home");
    await slider(page, "Depth").press("ArrowRight");
    await point();
    await reads(page, "t1 z1 y7 x12 110712");
  });

  await t.test("is saved as the plane on show, or whole", async () => {
    for (const [choice, part] of [
      ["NumPy array", "1, 1"],
      ["Whole array", "..."],
    ]) {
      file("saved.npy", (await saveSnapshot(page, choice)).bytes);
      const check = `np.array_equal(np.load("saved.npy"), np.load("stack.npy")[${part}])`;
      assert.equal(python(`print(${check})`), "True");
    }
  });

  await t.test("is measured, and the file says in which plane", async () => {
    await page.locator(".picture").press("m");
    await page.mouse.click(...placer(await fitted(page), 30, 20)(12.5, 7.5));
    await seesText(page, ".measurement", /110712/);
    const { name, bytes } = await downloaded(page, () => button(page, "Save as CSV").click());
    assert.equal(name, "stack-rect-12-7-1-1.csv");
    assert.match(String(bytes), /,std,t index,z index\n.*,110712,0,1,1\n$/);
    await page.keyboard.press("Escape");
  });

  await t.test("is cut in another plane", async () => {
    await choose(list(page, "Plane"), "xz");
    await seesText(page, "[data-name='axis.z'] .label", /20 rows/);
    await holds(server, "stack", { "axis.z": 10 });
    await seesValue(slider(page, "Depth"), "10");
    await slider(page, "Depth").press("End");
    await pointAt(page, [12, 3], [30, 5]);
    await reads(page, "t1 z3 y19 x12 131912");
  });

  await t.test(
    "comes back from a saved file, whose layout brings its axes",
    chromiumOnly,
    async () => {
      const { press, load } = presets(page);
      const { bytes } = await downloaded(page, () => press("Save"));
      await press("Reset");
      await seesText(page, ".layout", /a guess/);
      await settled(page); // Reset takes several updates
      await load(bytes);
      await seesToast(page, /^Loaded mine.json$/);
      await pointAt(page, [12, 3], [30, 5]);
      await reads(page, "t1 z3 y19 x12 131912");
    },
  );

  await t.test("names no channel when someone sets the mode of an axis that it lacks", async () => {
    await server.params("stack", { "axis.c_mode": "composite", "axis.t": 0 });
    await server.params("stack", { "axis.c_mode": "slice", "axis.t": 2 });
    await pointAt(page, [12, 3], [30, 5]);
    await reads(page, "t2 z3 y19 x12 231912");
  });
});

test("a series grows under a slider that is being dragged", async (t) => {
  mkdirSync(join(folder, "run"));
  const add = (from, to) =>
    python(`for i in range(${from}, ${to}): np.save(f"run/{i}.npy", np.full((4, 4), i, "f4"))`);
  add(0, 3);
  const page = await visit(t, await serve(t, join(folder, "run")));
  await settled(page);
  await page.mouse.move(...(await thumb(slider(page, "Time"), 0.5)));
  await page.mouse.down();
  add(3, 11);
  await seesText(page, "[data-name='axis.t'] .label", /11 frames/);
  await page.mouse.move(...(await thumb(slider(page, "Time"), 0.8)), { steps: 2 });
  await page.mouse.up();
  await pointAt(page, [1, 2], [4, 4]);
  await reads(page, "t8 y2 x1 8");
  await seesText(page, "[data-name='axis.t'] .hint", /^8\.npy$/);
});

test("tiles are labelled with their index, wherever the view moves", async (t) => {
  const batch = array(
    "batch",
    "np.arange(12, dtype='f4').reshape(12, 1, 1) + np.zeros((20, 30), 'f4')",
  );
  const page = await visit(t, await serve(t, batch));
  const labelsTheTile = async (index) => {
    await fitted(page);
    await eventually(async () => {
      const { x, y } = await boxOf(page.locator(".tiles").getByText(index, { exact: true }));
      await page.mouse.move(x + 8, y + 8);
      assert.match(
        await page.locator(".probe").innerText(),
        new RegExp(`^n${index}\\s.*\\s${index}$`, "s"),
      );
    });
  };
  await seesCount(page.locator(".tiles span"), 12);
  await labelsTheTile("6");
  await page.mouse.wheel(0, -800);
  await eventually(async () => assert.ok((await page.locator(".tiles span").count()) < 12));
  await labelsTheTile("6");
  await choose(list(page, "Batch mode"), "slice");
  await page.locator(".tiles").waitFor({ state: "hidden" });
});

test("each channel of a composite has its colour, range and histogram", async (t) => {
  const ramps = "np.array([4100, 400, 30100]).reshape(3, 1, 1) * (np.indices((20, 30))[1] >= 15)";
  const server = await serve(t, array("cells", `(${ramps}).astype('u2')`));
  const page = await visit(t, server);
  await settled(page);
  await choose(list(page, "Channel mode"), "composite");
  await seesCount(page.locator(".channel path"), 3);
  await seesValue(number(page, "Channel 1 high"), "400");
  await pointAt(page, [20, 5], [30, 20]);
  await seesText(page, ".probe", /^20, 5\s.*4100\s.*400\s.*30100$/s);

  for (const i of [0, 2]) await page.getByRole("switch", { name: `Show Channel ${i}` }).click();
  await enter(number(page, "Channel 1 high"), "800");
  const colour = (await server.params("cells"))["channel1.color"].slice(0, 3);
  await seesColour(
    page,
    colour.map((sample) => 127.5 * sample),
    { at: [0.8, 0.5] },
  );
  await seesText(page, ".legend", /^Channel 1$/);
  await button(page, "Automatic range of Channel 1").click();
  await seesColour(
    page,
    colour.map((sample) => 255 * sample),
    { at: [0.8, 0.5] },
  );
});

test("the cursor gives true values of every type", async (t) => {
  const cases = {
    double: ["np.full((4, 4), 101325.00098765)", "1, 2 101325.00098765"],
    long: ["np.full((4, 4), 2**53 + 1)", "1, 2 9007199254740993"],
    single: ["np.full((4, 4), 0.1, 'f4')", "1, 2 0.1"],
    complex: ["np.full((4, 4), 1.5 - 2j)", "1, 2 re1.5 im-2 magnitude2.5 phase-0.9272952"],
  };
  const server = await serve(
    t,
    ...Object.entries(cases).map(([name, [code]]) => array(name, code)),
  );
  const page = await visit(t, server);
  for (const [name, [, text]] of Object.entries(cases)) {
    await seesText(page, ".picker", new RegExp(name));
    await pointAt(page, [1, 2], [4, 4]);
    await reads(page, text);
    await page.keyboard.press("]");
  }
});

test("labels and no data have their swatches", async (t) => {
  const classes = array("classes", "np.repeat([[7, 12, -9999]], 3, 0).astype('i4')");
  const page = await visit(t, await serve(t, classes, "--set", "display.colormap=labels"));
  await settled(page);
  await enter(page.locator("[data-name='data.missing'] input"), "-9999");
  await seesText(page, ".legend", /^7\s+12\s+No data$/);
  await eventually(async () => {
    const swatch = await page
      .locator(".legend .swatch")
      .nth(1)
      .evaluate((item) => getComputedStyle(item, "::before").backgroundColor);
    assertNear(await colours(page, [[0.5, 0.5]]), swatch.match(/\d+/g).map(Number), 3);
  });
  await pointAt(page, [2, 1], [3, 3]);
  await reads(page, "2, 1 no data");
});

test("spacing gives true proportions, a scale bar and positions", async (t) => {
  const server = await serve(t, flat());
  const code = `view = farglass.Stream("slide")
view.set({"display.colormap": "gray"})
view.show(np.eye(20, 60, dtype="f4"), spacing=(1.0, 0.5), unit="µm", origin="lower")
input()`;
  publish(t, code);
  const page = await visit(t, server, { query: "?stream=slide" });
  // The 30 by 20 µm fill the canvas's 600 pixels across, and row 0 is at the bottom.
  await pointAt(page, [10, 2 * 15], [60, 40]);
  await reads(page, "10, 4 (x 5, y 4 µm) 0");
  await seesText(page, ".scale", /^5 µm$/);
  assertNear((await boxOf(page.locator(".scale i"))).width, 100, 1);
  await page.mouse.wheel(0, -800);
  await seesText(page, ".scale", /^1 µm$/);
  await seesText(page, "#status", /Exact/);
  await reads(page, "10, 4 (x 5, y 4 µm) 0");

  await t.test("and a figure has the bars where the page has them", async () => {
    const box = await fitted(page);
    const [scale, ramp] = [
      await boxOf(page.locator(".scale i")),
      await boxOf(page.locator(".ramp")),
    ];
    const places = [middle(scale), middle(ramp)].map(([x, y]) =>
      [x - box.x, y - box.y].map(Math.floor),
    );
    const { name, bytes } = await saveSnapshot(page, "Figure");
    assert.equal(name, "slide-figure.png");
    const [size, ...found] = JSON.parse(
      python(`from PIL import Image
image = Image.open("${file(name, bytes)}").convert("RGB")
print([list(image.size), *(list(image.getpixel(tuple(at))) for at in ${JSON.stringify(places)})])`),
    );
    assert.deepEqual(size, [box.width, box.height]);
    assert.ok(Math.min(...found[0]) > 200, `the scale bar is ${found[0]}`);
    assertNear(found[1], [128, 128, 128], 8);
  });
});

test("the page says which YUV matrix is in use", async (t) => {
  const frame = file("camera.nv12", Buffer.alloc(64 * 48 * 1.5, 128));
  const page = await visit(t, await serve(t, frame, "--raw", "64x48:nv12"));
  await seesText(page, ".yuv", /BT\.601, limited range/);
  await settled(page);
  await choose(page.locator("[data-name='yuv.matrix'] select"), "bt709");
  await seesText(page, ".yuv", /BT\.709/);
});

test("a lone shader's page has none of this", async (t) => {
  const page = await visit(t, await serve(t, flat()));
  await settled(page);
  assert.deepEqual((await page.locator("#panel h2").allInnerTexts()).slice(0, 3), [
    "flat",
    "Display",
    "View",
  ]);
  const extras = page.locator(".axis, .layout, .channel, .tiles, .scale, .legend, .warning");
  assert.equal(await extras.filter({ visible: true }).count(), 0);
});

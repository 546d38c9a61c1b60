// Looking into data: probes, levels, zoom, history, passes and the camera.

import assert from "node:assert/strict";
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
  drag,
  enter,
  eventually,
  file,
  fitted,
  fittedAboveTimeline,
  flat,
  flatColour,
  holds,
  middle,
  npy,
  number,
  PHONE,
  python,
  saveSnapshot,
  seesColour,
  seesText,
  seesValue,
  serve,
  settled,
  shader,
  slide,
  slider,
  touch,
  visit,
} from "./support.js";

/** With the default window's canvas of 600 by 480, each pixel of this is 10 wide. */
const ramp = () =>
  file(
    "ramp.npy",
    npy([40, 60], (x, y) => (x === 5 && y === 5 ? Number.NaN : x + 100 * y + 0.25)),
  );
const spot = (box, x, y) => [box.x + 10 * x + 5, box.y + 40 + 10 * y + 5];

const cloud = () =>
  file(
    "cloud.npy",
    npy([4000, 3], (axis, i) => [(i % 20) / 19, (Math.floor(i / 20) % 20) / 19, i / 4000][axis]),
  );

test("a float field", async (t) => {
  const server = await serve(t, ramp(), "--set", "display.colormap=gray");
  const page = await visit(t, server);
  const box = await fitted(page);

  await t.test("gives its true value under the cursor, and none outside", async () => {
    await page.mouse.move(...spot(box, 12, 34));
    await seesText(page, ".probe", /^12, 34\s+3412\.25$/);
    await page.mouse.move(...spot(box, 5, 5));
    await seesText(page, ".probe", /NaN/);
    await page.mouse.move(...spot(box, 5, -2));
    await page.locator(".probe").waitFor({ state: "hidden" });
  });

  await t.test("takes its range from the histogram's handles and fields", async () => {
    await page.locator(".histogram path").waitFor();
    const handle = await boxOf(slider(page, "Range high"));
    const { width } = await boxOf(page.locator(".histogram"));
    await drag(page, middle(handle), [-width / 2, 0]);
    await holds(server, "ramp", { "display.range": [0, 1980] }, 100);
    await holds(server, "ramp", { "display.auto": false });

    await enter(page.getByRole("spinbutton", { name: "Range low" }), "1000");
    await enter(page.getByRole("spinbutton", { name: "Range high" }), "3000");
    await seesText(page, ".legend", /^1000\s+2000\s+3000$/);
    await seesColour(page, [128, 128, 128], { at: [0.01, 0.51] });
  });

  await t.test("zooms about the cursor, pans with it, and resets", async () => {
    const [x, y] = spot(box, 20, 15);
    await page.mouse.move(x, y);
    await page.mouse.wheel(0, -800);
    await holds(server, "ramp", { "view.zoom": 4 });
    await drag(page, [x, y], [80, -40]);
    await page.mouse.move(x, y);
    await seesText(page, ".probe", /^18, 16\s+1618\.25$/);
    await page.keyboard.press("0");
    await holds(server, "ramp", { "view.zoom": 1, "view.center": [0.5, 0.5] });
  });
});

test("the histogram's handle reaches a few bright stars, and still resolves the sky", async (t) => {
  const sky = "np.random.default_rng(1).normal(1000, 30, (300, 300))";
  const stars = array(
    "stars",
    `np.where(np.arange(90000).reshape(300, 300) % 20011 == 7, 60000, ${sky}).astype("u2")`,
  );
  const server = await serve(t, stars);
  const page = await visit(t, server);
  await settled(page);
  await page.locator(".histogram path").waitFor();
  const [low] = (await server.params("stars"))["display.range"];
  await slider(page, "Range low").press("Shift+ArrowRight");
  await holds(server, "stars", { "display.range": [low + 25] }, 20);
  const from = middle(await boxOf(slider(page, "Range high")));
  await drag(page, from, [page.viewportSize().width - 1 - from[0], 0]);
  await seesValue(number(page, "Range high"), "60000");
});

test("a log scale over negative data says why it is black", async (t) => {
  const page = await visit(t, await serve(t, array("below", "-1 - np.eye(8, dtype='f4')")));
  await settled(page);
  await page.getByRole("switch", { name: "Log scale" }).click();
  await seesText(page, ".warning", /log/i);
  await page.getByRole("switch", { name: "Log scale" }).click();
  await page.locator(".warning").waitFor({ state: "hidden" });
});

test("the direction wheel has the picture's colours", async (t) => {
  const outward = npy([40, 40, 2], (x, y) => [x - 19.5, y - 19.5]);
  const page = await visit(t, await serve(t, file("flow.npy", outward), "--size", "200x200"));
  await page.getByRole("group", { name: "Direction wheel" }).waitFor();
  const style = await page.locator(".wheel").evaluate(({ style }) => style.backgroundImage);
  const stops = [...style.split("conic")[1].matchAll(/rgb\((.*?)\)/g)];
  const unit = (colour) => colour.map((sample) => sample / Math.max(...colour));
  const wheel = (turns) => unit(JSON.parse(`[${stops[turns * (stops.length - 1)][1]}]`));
  await eventually(async () => {
    const [right, down] = await colours(page, [
      [0.99, 0.5],
      [0.5, 0.99],
    ]);
    assertNear([unit(right), unit(down)], [wheel(0), wheel(0.25)], 0.1);
  });
});

test("stored frames are scrubbed, pinned and compared", async (t) => {
  const server = await serve(t, flat());
  const page = await visit(t, server, { query: "?stream=fed" });
  await seesText(page, ".view .veil", /no stream named “fed”/);
  for (const grey of [0.2, 0.4, 1]) {
    await server.request(
      "api/streams/fed/frame",
      npy([48, 60, 3], () => [grey, grey, grey]),
    );
  }
  await seesColour(page, [255, 255, 255]);
  const box = await fittedAboveTimeline(page);

  await slide(slider(page, "Stored frames"), 0);
  await seesColour(page, [51, 51, 51]);
  await page.keyboard.press(".");
  await seesColour(page, [102, 102, 102]);
  const place = await boxOf(button(page, "Pin this frame"));
  await button(page, "Pin this frame").click();
  await page.locator(".comparison").waitFor();
  assert.deepEqual(await boxOf(button(page, "Pin this frame")), place);
  await page.getByText("Wipe", { exact: true }).click();
  await page.getByTitle("Return to the live picture").click();
  await seesColour(page, [255, 255, 255], { at: [0.7, 0.5] });
  await seesColour(page, [102, 102, 102], { at: [0.3, 0.5] });
  await drag(page, middle(box), [box.width * 0.3, 0]);
  await seesColour(page, [102, 102, 102], { at: [0.7, 0.5] });
  await page.mouse.move(box.x + 100, box.y + 100);
  await seesText(page, ".probe", /Pinned\s+R\s*0\.4\b/);
  await page.mouse.move(box.x + box.width * 0.88, box.y + 100);
  await seesText(page, ".probe", /Current\s+R\s*1\b/);

  await page.locator("#transport").getByText("Difference").click();
  await seesText(page, ".legend", /Current − pinned/);
  await page.mouse.move(...middle(box));
  await seesText(page, ".probe", /Difference\s+R\s*0\.6.*Current\s+R\s*1\b.*Pinned\s+R\s*0\.4\b/s);
  await seesValue(number(page, "Range high"), "0.6");

  await button(page, "Remove the pin").click();
  await page.locator(".comparison").waitFor({ state: "hidden" });
  await seesColour(page, [255, 255, 255]);
  await holds(server, "fed", { "history.compare": "off" });
});

test("any pass is shown and downloaded", async (t) => {
  const invert = shader("invert", [], "c = 1.0 - texture(iChannel0, at / iResolution.xy);");
  const server = await serve(t, flat(), "--then", invert, "--size", "8x4");
  const page = await visit(t, server);
  await seesColour(page, [204, 153, 51]);
  await settled(page);
  const save = async (pass, format) => {
    await page.getByRole("button", { name: "Snapshot" }).click();
    await choose(page.locator("#snapshot select"), pass);
    return downloaded(page, () => page.locator("#snapshot").getByText(format).click());
  };

  const first = await save("flat", "NumPy");
  assert.equal(first.name, "flat.npy");
  assert.deepEqual([...first.bytes.subarray(-4, -1)], flatColour(0.2));
  const [png, jpeg] = [await save("invert", "PNG"), await save("invert", "JPEG")];
  assert.deepEqual([png.name, png.bytes.toString("latin1", 1, 4)], ["flat-invert.png", "PNG"]);
  assert.deepEqual([jpeg.name, jpeg.bytes.readUInt16BE()], ["flat-invert.jpg", 0xffd8]);

  await page.getByRole("heading", { name: "View" }).click();
  await choose(page.locator("[data-name='view.pass'] select"), "flat");
  await seesColour(page, flatColour(0.2));
});

test("a snapshot is the frame on show, and for points their coordinates", async (t) => {
  const server = await serve(t, flat(), "--then", "blur", "--size", "8x4", cloud());
  const page = await visit(t, server);
  const save = async () => file("saved.npy", (await saveSnapshot(page, "NumPy array")).bytes);
  await seesColour(page, flatColour(0.2));
  await slider(page, "Level").press("End");
  await seesColour(page, flatColour(1));
  await settled(page);
  await slide(slider(page, "Stored frames"), 0);
  await seesColour(page, flatColour(0.2));
  await save();
  assert.equal(
    python('a = np.load("saved.npy"); print(round(a[0, 0, 0] / a[0, 0, 2], 2))'),
    "0.25",
  );

  await page.keyboard.press("]");
  await page.locator("canvas[data-drag=orbit]").waitFor();
  await settled(page);
  await save();
  assert.equal(python('print(np.array_equal(np.load("saved.npy"), np.load("cloud.npy")))'), "True");
});

test("the mouse orbits, pans and moves the camera", async (t) => {
  const server = await serve(t, cloud(), "--set", "camera.yaw=0", "--set", "camera.pitch=0");
  const page = await visit(t, server);
  const box = await fitted(page);
  await drag(page, middle(box), [100, 40]);
  await holds(server, "cloud", { "camera.yaw": -35, "camera.pitch": 14 }, 0.5);
  await page.keyboard.down("Shift");
  await drag(page, middle(box), [120, 48]);
  await page.keyboard.up("Shift");
  await page.mouse.wheel(0, -400);
  await holds(server, "cloud", { "camera.pan": [0.25, 0.1], "camera.distance": 0.5 }, 0.01);
});

test("on a phone one finger drags, and two pinch", chromiumOnly, async (t) => {
  const server = await serve(t, ramp(), cloud());
  const page = await visit(t, server, PHONE);
  const box = await fitted(page);
  assert.equal(box.width, 360);
  assert.equal(await page.evaluate(() => document.body.scrollWidth), 360);
  const [x, y] = middle(box);
  const apart = (gap) => [
    [x - gap, y],
    [x + gap, y],
  ];

  await touch(page, apart(30), apart(90));
  await holds(server, "ramp", { "view.zoom": 3, "view.center": [0.5, 0.5] }, 0.01);
  await touch(page, [[x, y]], [[x - 108, y]]);
  await holds(server, "ramp", { "view.center": [0.6, 0.5] }, 0.01);

  await page.keyboard.press("]");
  await page.locator("canvas[data-drag=orbit]").waitFor();
  await fitted(page);
  const { "camera.yaw": yaw } = await server.params("cloud");
  await touch(page, [[x, y]], [[x + 100, y]]);
  await touch(page, apart(40), apart(80));
  await holds(server, "cloud", { "camera.yaw": yaw - 35, "camera.distance": 0.5 }, 0.01);
});

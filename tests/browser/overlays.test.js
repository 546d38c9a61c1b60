// Masks, boxes and captions over a picture; measuring it; and tiles that follow each other.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { allBut, hasLabel, toggleLabel } from "../../web/overlays/label-set.js";
import {
  assertNear,
  boxOf,
  button,
  chromiumOnly,
  downloaded,
  drag,
  eventually,
  file,
  fitted,
  fittedAboveTimeline,
  holds,
  middle,
  pinCodec,
  placer,
  python,
  seesColour,
  seesText,
  seesToast,
  settled,
  touch,
  VIEW_TOKEN,
  visitProgram,
} from "./support.js";

/** The colour of a box whose name is no class of the mask. */
const YELLOW = [255, 210, 63];

/** The colour at a place in the window, while there are overlays. */
function drawnAt(page, point) {
  const read = (canvas, [x, y]) => {
    const outer = canvas.getBoundingClientRect();
    const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    context.drawImage(canvas, 0, 0);
    return [...context.getImageData(x - outer.x, y - outer.y, 1, 1).data.slice(0, 3)];
  };
  return page.locator(".drawn-overlays").evaluate(read, point);
}

const seesDrawn = (page, point, colour) =>
  eventually(async () => assertNear(await drawnAt(page, point), colour, 2));

async function watch(t, code, options) {
  const visited = await visitProgram(t, "run", code, options);
  return { ...visited, box: await fitted(visited.page) };
}

const SCENE = `
view = farglass.Stream("run")
mask = np.zeros((100, 200), int)
mask[10:40, 20:80], mask[10:40, 120:180] = 1, 2
view.show(np.full((100, 200), 100, "u1"), labels=mask, names={1: "<b>road</b>", 2: "car"},
          boxes=[[90, 45, 130, 70]], box_names=["<i>dog 0.9"], caption="<u>val</u> 17")
view.flush()
print("ready")
input()
`;

test("a set of hidden labels is kept short", () => {
  assert.equal(toggleLabel("1, 3..4, 9", 2n), "1..4,9");
  assert.equal(toggleLabel("1..4", 3n), "1..2,4");
  assert.equal(toggleLabel("-100", -100n), "");
  assert.equal(allBut(7n), "..6,8..");
  assert.ok(hasLabel(allBut(7n), 2n ** 60n) && !hasLabel(allBut(7n), 7n));
});

test("the legend switches classes, the cursor names them, and names stay text", async (t) => {
  const { server, page, box } = await watch(t, SCENE);
  const at = placer(box, 200, 100);
  const share = ([x, y]) => [(x - box.x) / box.width, (y - box.y) / box.height];
  await page.mouse.move(...at(50, 25));
  await seesText(page, ".probe", /100\s*<b>road<\/b> \(1\)/);
  await eventually(async () =>
    assert.equal(await page.locator(".drawn-overlays").textContent(), "<u>val</u> 17"),
  );

  await button(page, "car").click();
  await holds(server, "run", { "labels.hidden": "2" });
  await seesColour(page, [100, 100, 100], { at: share(at(150, 30)) });
  await page.keyboard.down("Shift");
  await button(page, "car").click();
  await page.keyboard.up("Shift");
  await seesColour(page, [100, 100, 100], { at: share(at(50, 30)) });
  await page.getByRole("button", { name: "<b>road</b>", pressed: false }).waitFor();

  await seesDrawn(page, at(130, 60), YELLOW);
  await server.params("run", { "view.zoom": 4, "view.center": [0.6, 0.6] });
  await seesDrawn(page, at(140, 50), YELLOW);
  await seesDrawn(page, at(138, 50), [100, 100, 100]);
  await page.keyboard.press("b");
  await page.waitForFunction(() => document.querySelector(".drawn-overlays").width === 1);
  await page.locator(".classes").waitFor({ state: "hidden" });
});

test("a legend says when it leaves classes out", async (t) => {
  const code = `view = farglass.Stream("run")
view.show(np.zeros((15, 20), "u1"), labels=np.arange(300).reshape(15, 20))
view.flush()
print()
input()`;
  const { page } = await visitProgram(t, "run", code);
  await seesText(page, ".classes .place", /and more/);
});

test("a snapshot and a video have the boxes that the page shows", async (t) => {
  const noteRecordedBytes = () => {
    const { start } = MediaRecorder.prototype;
    globalThis.recordedBytes = 0;
    MediaRecorder.prototype.start = function (ms) {
      this.addEventListener("dataavailable", ({ data }) => {
        globalThis.recordedBytes += data.size;
      });
      start.call(this, ms);
    };
  };
  const prepare = (page) => page.addInitScript(noteRecordedBytes);
  const { page, box } = await watch(t, SCENE, { prepare });
  await seesDrawn(page, placer(box, 200, 100)(130, 60), YELLOW);
  const colourIn = (name, [x, y]) =>
    JSON.parse(
      python(`from PIL import Image
a = np.asarray(Image.open("${name}").convert("RGB"))
print([a.shape[1] / a.shape[0], *a[int(${y} * a.shape[0]), int(${x} * a.shape[1])].tolist()])`),
    );
  const snapshot = await downloaded(page, () => page.keyboard.press("s"));
  assertNear(colourIn(file(snapshot.name, snapshot.bytes), [0.65, 0.6]), [2, ...YELLOW], 0.02);

  await page.keyboard.press("v");
  await page.waitForFunction(() => globalThis.recordedBytes > 1000); // more than a header
  const video = await downloaded(page, () => page.keyboard.press("v"));
  assert.match(video.name, /^run\.(mp4|webm)$/);
  const still = file("still.png", "");
  const input = ["-v", "error", "-y", "-i", file(video.name, video.bytes)];
  execFileSync("ffmpeg", [...input, "-update", "1", still]);
  const [x, y] = placer({ ...box, x: 0, y: 0 }, 200, 100)(130, 60);
  assertNear(colourIn(still, [x / box.width, y / box.height]).slice(1), YELLOW, 80); // 4:2:0 pales it
});

test("a box never lies over another frame than its own", async (t) => {
  const { page } = await visitProgram(
    t,
    "run",
    `
import itertools, time
view = farglass.Stream("run")
for i in itertools.count():
    image = np.zeros((40, 80), "u1")
    image[:, 10 * (i % 8) :][:, :10] = 200
    view.show(image, marks=[[10.0 * (i % 8) + 5, 20]])
    if i == 0:
        view.flush()
        print("ready")
    time.sleep(0.01)
`,
  );
  await pinCodec(page, "JPEG"); // on a busy machine, video may be too coarse to show the stripe
  await settled(page);
  // The picture may change its size meanwhile, so the mark is looked for by its colour.
  const under = await page.evaluate(async () => {
    const look = () => {
      const canvas = document.querySelector(".drawn-overlays");
      const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      context.drawImage(canvas, 0, 0);
      const row = (y) => context.getImageData(0, y, canvas.width, 1).data;
      const [middle, above] = [row(canvas.height / 2), row(canvas.height / 2 - 20)];
      const mark = middle.findIndex((red, i) => i % 4 === 0 && middle[i + 1] - red > 100);
      return { mark, grey: above[mark] };
    };
    const nextPaint = () => new Promise(requestAnimationFrame);
    while (look().mark < 0) await nextPaint();
    const seen = [];
    while (seen.length < 25 || new Set(seen.map(({ mark }) => mark)).size < 3) {
      await nextPaint();
      seen.push(look());
    }
    return seen.map(({ grey }) => grey);
  });
  assert.ok(
    under.every((grey) => grey > 128),
    `the mark lay on ${under}`,
  );
});

test("a guest measures a rectangle and a line, live, and saves them as CSV", async (t) => {
  const code = `
view = farglass.Stream("run")
for offset in 0, 1000:
    view.show(offset + np.add.outer(100.0 * np.arange(10), np.arange(20)), spacing=2, unit="mm")
    view.flush()
    print("ready")
    input()
`;
  const { page, program } = await visitProgram(t, "run", code, { token: VIEW_TOKEN });
  await settled(page);
  const at = placer(await boxOf(page.locator(".picture")), 20, 10);
  const [from, to] = [at(12.5, 1.5), at(15.5, 2.5)];
  const csv = async () =>
    String((await downloaded(page, () => button(page, "Save as CSV").click())).bytes);

  await page.mouse.move(...from);
  await button(page, "Measure a rectangle").click();
  await drag(page, from, [to[0] - from[0], to[1] - from[1]]);
  await seesText(page, ".measurement", /4 × 2\s+at 12, 1[\s\S]*112\s+215\s+163\.5\s+50\.01/);
  program.tell();
  await seesText(page, ".measurement", /1112\s+1215\s+1163\.5/);
  const [header, row] = (await csv()).split("\n");
  assert.equal(header, "channel,x,y,width,height,count,min,max,mean,std,width (mm),height (mm)");
  assertNear(
    row.split(",").slice(1),
    [12, 1, 4, 2, 8, 1112, 1215, 1163.5, 2501.25 ** 0.5, 8, 4],
    1e-9,
  );

  await page.keyboard.press("m");
  await drag(page, to, [0, from[1] - to[1]]);
  await seesText(page, ".measurement", /6 mm\s+from 12, 1 to 15, 1/);
  const rows = ["0,12,1,1112", "2,13,1,1113", "4,14,1,1114", "6,15,1,1115"];
  assert.equal(await csv(), ["distance (mm),x,y,value", ...rows, ""].join("\n"));
  await button(page, "Copy as CSV").click();
  await seesToast(page, /Copied/);
  await page.keyboard.press("Escape");
  await page.locator(".measurement").waitFor({ state: "hidden" });
});

test("linked tiles share zoom, cursor and step", async (t) => {
  const code = `
image, depth = farglass.Stream("image"), farglass.Stream("depth")
for step in range(4):
    image.show(np.full((40, 40), 50 * step + 20, "u1"), step=10 * step)
    depth.show(100.0 * step + np.indices((20, 20))[1], step=10 * step)
    image.flush(), depth.flush()
print("ready")
input()
`;
  const { server, page } = await visitProgram(t, "image,depth", code);
  const at = placer(await fittedAboveTimeline(page), 40, 40);
  const reading = ".view + .view .probe";
  await settled(page);
  await page.keyboard.press("n");
  await page.mouse.move(...at(31, 11));
  await seesText(page, reading, /15, 5\s*315$/);
  await server.params("image", { "history.step": 10 });
  await seesText(page, reading, /15, 5\s*115$/);
  await page.mouse.wheel(0, -400);
  await holds(server, "depth", { "view.zoom": 2, "view.center": [0.6375, 0.3875] }, 0.01);
  await server.params("image", { "history.back": 0 });
  await seesText(page, reading, /15, 5\s*315$/);

  await page.keyboard.press("n");
  await page.locator(reading).waitFor({ state: "hidden" });
  await page.keyboard.press("0");
  await holds(server, "image", { "view.zoom": 1 });
  await holds(server, "depth", { "view.zoom": 2 });
});

test("linked stacks share their plane and grid, and a measurement fits its tile", async (t) => {
  const code = `
stack, mask = farglass.Stream("stack"), farglass.Stream("mask")
stack.show(np.random.default_rng(0).random((4, 8, 40, 40)), layout="ZCHW")
stack.set({"axis.c_mode": "composite"})
mask.show(np.zeros((4, 40, 40), int), layout="ZHW")
stack.flush(), mask.flush()
print("ready")
input()
`;
  const { server, page } = await visitProgram(t, "stack,mask,flat", code);
  await settled(page);
  const box = await fitted(page);
  await page.locator(".legend li").nth(7).waitFor();
  await page.keyboard.press("n");
  await page.keyboard.press("m");
  await drag(page, placer(box, 40, 40)(30, 2), [20, 20]);
  await seesText(page, ".measurement:not([hidden])", /Channel 7/);
  assert.ok((await boxOf(page.locator(".readings").first())).y > box.y + 44);

  await server.params("stack", { "view.plane": "xz", "axis.z_mode": "max" });
  await holds(server, "mask", { "view.plane": "xz", "axis.z_mode": "slice" });
  await page.locator(".measurement").first().waitFor({ state: "hidden" });
  await server.params("stack", { "axis.z_mode": "tile" });
  await holds(server, "mask", { "axis.z_mode": "tile" });
});

test("a finger measures", chromiumOnly, async (t) => {
  const { page, box } = await watch(t, SCENE, { hasTouch: true });
  const at = placer(box, 200, 100);
  await page.touchscreen.tap(...at(100, 20));
  await button(page, "Measure a rectangle").tap();
  await touch(page, [at(100.5, 10.5)], [at(110.5, 15.5)], [at(119.5, 19.5)]);
  await seesText(page, ".measurement", /20 × 10\s+at 100, 10/);
});

test("a box's name keeps clear of the caption", async (t) => {
  const code = `
view = farglass.Stream("run")
view.show(np.zeros((100, 200), "u1"), boxes=[[98, 9, 150, 60]], box_names=["_" * 9], caption="_" * 99)
view.flush()
print("ready")
input()
`;
  const { page, box } = await watch(t, code, { viewport: { width: 1280, height: 800 } });
  const [x, y] = placer(box, 200, 100)(98, 9);
  await seesDrawn(page, [x + 10, y + 6], YELLOW); // inside the box, and not above it
});

test("the cursor names a mesh's layer, face and place", async (t) => {
  const code = `
view = farglass.Stream("run")
corners = np.array([[-1, -1, 0], [2, -1, 0], [-1, 2, 0.0]]) + [500000, 0, 0]
view.mesh(corners, [[0, 1, 2]], name="hull")
view.flush()
print("ready")
input()
`;
  const { page, box } = await watch(t, code);
  const [x, y] = middle(box);
  await page.mouse.move(x - 20, y + 20); // the triangle's long side crosses the middle
  await seesText(page, ".probe", /hull\s*face 0\s*x\s*(500000|499999)\.\d{2,3}\s*y/);
});

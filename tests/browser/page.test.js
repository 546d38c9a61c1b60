// The page around the picture: gallery, tiles, keys, errors and themes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  button,
  chromiumOnly,
  downloaded,
  drag,
  eventually,
  file,
  fitted,
  flat,
  flatColour,
  holds,
  npy,
  PHONE,
  seesColour,
  seesCount,
  seesText,
  serve,
  settled,
  shader,
  slide,
  slider,
  visit,
} from "./support.js";

test("the gallery opens one stream, or tiles several", async (t) => {
  const server = await serve(t, flat("one"), flat("two"), "--set", "level=1", flat("three"));
  const page = await visit(t, server);
  await seesColour(page, flatColour(0.2));
  await page.getByTitle("All streams").click();
  await page.waitForFunction(
    () => [...document.querySelectorAll("dialog img")].filter((i) => i.naturalWidth).length === 3,
  );
  await page.getByRole("button", { name: /^two/ }).click();
  await seesColour(page, flatColour(1));
  assert.equal(await page.title(), "two · Farglass");

  await page.keyboard.press("g");
  await page.getByLabel("Tile one").check();
  await page.getByRole("button", { name: "Tile 2 streams" }).click();
  await seesColour(page, flatColour(0.2), { index: 0 });
  await seesColour(page, flatColour(1), { index: 1 });
  assert.equal(await page.evaluate(() => location.search), "?stream=one,two");

  await settled(page);
  await page.locator(".picture").first().click();
  await slide(slider(page, "Level"), 0.6);
  await holds(server, "one", { level: 0.6 });
  await holds(server, "two", { level: 1 });

  await page.evaluate(() => history.back());
  await eventually(async () => {
    assert.deepEqual(
      (await server.streams()).map(({ viewers }) => viewers),
      [0, 1, 0],
    );
  });
});

test("on a phone, the labels of tiles' colour bars stay apart", chromiumOnly, async (t) => {
  const names = ["a", "b", "c", "d", "e", "f"];
  const field = npy([8, 8], (x) => -101325.25 + x / 8);
  const server = await serve(t, ...names.map((name) => file(`${name}.npy`, field)));
  const page = await visit(t, server, { ...PHONE, query: `?stream=${names}` });
  const ticks = page.locator(".legend .ticks");
  await seesCount(ticks, names.length);
  await settled(page);
  const faults = await ticks.evaluateAll(
    (bars) =>
      bars.filter((bar) => {
        const tile = bar.closest(".view").getBoundingClientRect();
        const labels = [...bar.children].filter((label) => label.checkVisibility());
        const boxes = labels.map((label) => label.getBoundingClientRect());
        const touches = (a, b) => a.right + 4 > b.left && a.bottom > b.top + 1;
        const isCut = labels.some((label) => label.scrollWidth > label.clientWidth);
        const collides = boxes.some((box, i) => i > 0 && touches(boxes[i - 1], box));
        return boxes.length < 2 || isCut || collides || boxes.at(-1).right > tile.right;
      }).length,
  );
  assert.equal(faults, 0);
});

test("a compile error is shown with its lines, until the file is mended", async (t) => {
  const source = shader("broken", [], "// <b>text</b>\nc = vec4(nothing);");
  const page = await visit(t, await serve(t, source));
  await seesText(page, "[role=alert]", /broken\.frag:4: .*nothing/);
  await seesText(page, ".listing mark", /^4\s*c = vec4\(nothing\);$/);
  await seesText(page, ".listing", /<b>text<\/b>/);

  flat("broken");
  await seesColour(page, flatColour(0.2));
  await page.getByRole("slider", { name: "Level" }).waitFor();
  await page.locator(".error-card").waitFor({ state: "detached" });

  await t.test("even if the mend changes no pixel", async () => {
    await seesText(page, "#status", /Exact/);
    shader("broken", [], "oops");
    await page.locator(".error-card").waitFor();
    flat("broken");
    await page.locator(".error-card").waitFor({ state: "detached" });
  });

  await t.test("and a resting shader is at 100% in any window", async () => {
    await page.setViewportSize({ width: 1100, height: 400 });
    await fitted(page);
    await seesText(page, ".zoom", /^100%$/);
  });
});

test("a Shadertoy shader gets the mouse and the keyboard", async (t) => {
  const code = `void mainImage(out vec4 c, in vec2 at) {
    c = vec4(iMouse.xy / iResolution.xy, texelFetch(iChannel0, ivec2(71, 0), 0).x, 1);
  }`;
  const inputs = [{ channel: 0, ctype: "keyboard", id: 33 }];
  const toy = file("toy.json", JSON.stringify({ renderpass: [{ type: "image", code, inputs }] }));
  const page = await visit(t, await serve(t, toy));
  const { x, y, width, height } = await fitted(page);
  await drag(page, [x + width / 2, y + height / 2], [0.3 * width, 0.3 * height]);
  await seesColour(page, [204, 51, 0]);

  await page.keyboard.down("g");
  await seesColour(page, [204, 51, 255]);
  assert.equal(await page.locator("dialog").count(), 0);
  await page.keyboard.press("Escape");
  await seesColour(page, [204, 51, 0]);
  await page.keyboard.up("g");
  await page.keyboard.press("g");
  await page.getByRole("dialog", { name: "Streams" }).waitFor();
  await page.keyboard.press("Escape");

  await t.test("and loses a key that is held when the page reloads", async () => {
    await page.locator(".picture").click();
    await page.keyboard.down("g");
    await seesColour(page, [128, 128, 255]);
    await page.reload();
    await seesColour(page, [128, 128, 0]);
  });
});

test("the record button saves a video that plays", chromiumOnly, async (t) => {
  const source = shader("film", [], "c = vec4(0.8, 0.4, at.y < 8.0 ? fract(iTime) : 0.2, 1);");
  const countChunks = () => {
    const { read } = ReadableStreamDefaultReader.prototype;
    globalThis.chunks = 0;
    ReadableStreamDefaultReader.prototype.read = function () {
      globalThis.chunks++;
      return read.call(this);
    };
  };
  const prepare = (page) => page.addInitScript(countChunks);
  const page = await visit(t, await serve(t, source, "--size", "320x180"), { prepare });
  await seesColour(page, [204, 102, 51]);
  await button(page, "Record").click();
  await seesText(page, "#record", /[1-9]/);
  await page.waitForFunction(() => globalThis.chunks > 30); // about one for each picture
  const { name, bytes } = await downloaded(page, () => button(page, "Stop recording").click());
  assert.equal(name, "film.mp4");
  await button(page, "Record").waitFor();

  await page.goto(pathToFileURL(file(name, bytes)).href);
  await page.waitForFunction(() => document.querySelector("video").currentTime > 0.5);
  assert.equal(await page.locator("video").evaluate(({ videoWidth }) => videoWidth), 320);
});

test("ten quick steps are ten frames", async (t) => {
  const source = shader("count", [], "c = vec4(float(iFrame) / 25.5, 0, 0, 1);");
  const page = await visit(t, await serve(t, source, "--set", "time.paused=true"));
  await fitted(page);
  await Promise.all(Array.from({ length: 10 }, () => page.keyboard.press(".")));
  await seesColour(page, [100, 0, 0]);
});

test("shortcuts", async (t) => {
  const server = await serve(t, shader("clock", [], "c = vec4(fract(iTime));"));
  const page = await visit(t, server);
  await settled(page);

  await t.test("pause, and the picture turns exact", async () => {
    await page.keyboard.press("Space");
    await holds(server, "clock", { "time.paused": true });
    await seesText(page, "#status", /Exact/);
    await page.getByRole("button", { name: "Play" }).click();
    await holds(server, "clock", { "time.paused": false });
    await page.locator("#status .exact").waitFor({ state: "hidden" });
  });

  await t.test(
    "Space pauses after a click on a button, and presses one that Tab reached",
    async () => {
      await button(page, "Controls").click();
      await button(page, "Controls").click();
      await page.keyboard.press("Space");
      await holds(server, "clock", { "time.paused": true });
      assert.ok(await page.locator("#panel").isVisible());
      await button(page, "Light or dark").press("Tab");
      await page.keyboard.press("Space");
      await page.getByRole("dialog", { name: "Shortcuts" }).waitFor();
      await button(page, "Close").click();
      await page.keyboard.press("Space");
      await holds(server, "clock", { "time.paused": false });
    },
  );

  await t.test("hide the controls, and fill the screen", async () => {
    await page.keyboard.press("h");
    await holds(server, "clock", { "view.size": [page.viewportSize().width] }, 0.5);
    await page.keyboard.press("f");
    await page.waitForFunction(() => document.fullscreenElement?.id === "stage");
    await page.keyboard.press("f");
    await page.waitForFunction(() => !document.fullscreenElement);
  });

  await t.test("list themselves", async () => {
    await page.keyboard.press("?");
    await seesText(page, "dialog", /Pause or play\s+Space/);
    await page.keyboard.press("Escape");
    await page.locator("dialog").waitFor({ state: "detached" });
  });

  await t.test("switch the theme, which is remembered", async () => {
    const isDark = () =>
      page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
    const wasDark = await isDark();
    await page.keyboard.press("t");
    await page.reload();
    await eventually(async () => assert.equal(await isDark(), !wasDark));
  });
});

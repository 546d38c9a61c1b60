// Video without WebCodecs, and the files that the server makes, as a browser plays them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertNear,
  BINARY,
  folder,
  LEVEL,
  PLAIN_HOST,
  pinCodec,
  relaxLimit,
  seesColour,
  seesMovement,
  seesPictureSize,
  seesText,
  serve,
  shader,
  VIEW_TOKEN,
  visit,
} from "./support.js";

/** For a picture of a video element. With many late ones, the page goes back to JPEG. */
const allowLatePictures = relaxLimit(120);

/** One colour over a strip that moves, so that the picture rests only when it is paused. */
const moving = () =>
  shader(
    "moving",
    [LEVEL],
    "c = vec4(at.y < 16.0 ? vec3(fract(iTime)) : vec3(level, 0.4, 0.8), 1);",
  );

async function visitPlainly(t, options, ...args) {
  const server = await serve(t, moving(), ...args);
  return [server, await visit(t, { url: `http://${PLAIN_HOST}:${server.url.port}/` }, options)];
}

test("plain HTTP gets video, at any size, and is exact at rest", async (t) => {
  // A guest's page does not fit the picture to its window.
  const [server, page] = await visitPlainly(t, { token: VIEW_TOKEN, prepare: allowLatePictures });
  await pinCodec(page, "H.264");
  for (const [level, size] of [
    [0.9, [333, 77]],
    [0.1, [320, 180]],
  ]) {
    await server.params("moving", { level, "view.size": size });
    await seesText(page, "#status .codec", /H\.264/);
    await seesColour(page, [255 * level, 102, 204], { tolerance: 4 });
    await seesMovement(page);
    await seesPictureSize(page, size);
  }
  await server.params("moving", { level: 0.6, "time.paused": true });
  await seesColour(page, [153, 102, 204], { tolerance: 0 });
  await seesText(page, "#status", /Exact/);
  assert.doesNotMatch(await page.locator("#status").innerText(), /No video/);
});

test("a full media buffer costs only a key frame", async (t) => {
  const fillAfterEveryFifth = () => {
    const { appendBuffer } = SourceBuffer.prototype;
    globalThis.fills = 0;
    SourceBuffer.prototype.appendBuffer = function (bytes) {
      this.appends = (this.appends ?? 0) + 1;
      if (this.appends <= 5) return appendBuffer.call(this, bytes);
      globalThis.fills++;
      throw new DOMException("full", "QuotaExceededError");
    };
  };
  const prepare = (page) =>
    Promise.all([page.addInitScript(fillAfterEveryFifth), allowLatePictures(page)]);
  const [, page] = await visitPlainly(t, { prepare }, "--size", "320x180");
  await pinCodec(page, "H.264");
  await page.waitForFunction(() => globalThis.fills >= 4);
  await seesMovement(page);
  assert.doesNotMatch(await page.locator("#status").innerText(), /No video/);
});

test("a browser that shows video late goes back to JPEG, and says why", async (t) => {
  const showNothing = () => {
    HTMLVideoElement.prototype.requestVideoFrameCallback = () => 0;
  };
  const prepare = (page) => page.addInitScript(showNothing);
  const [, page] = await visitPlainly(t, { prepare }, "--size", "320x180");
  await pinCodec(page, "H.264");
  await seesText(page, "#details", /No video.*over 120 ms.*only on HTTPS or localhost/);
  await seesText(page, "#status .codec", /JPEG/);
  await seesMovement(page);
});

test("plain HTTP with no Media Source works with JPEG, and says why", async (t) => {
  const prepare = (page) => page.addInitScript("delete globalThis.MediaSource");
  const [, page] = await visitPlainly(t, { prepare }, "--size", "320x180");
  await seesColour(page, [51, 102, 204]);
  await page.getByText("No video", { exact: true }).click();
  await seesText(page, "#details", /only on HTTPS or localhost/);
  assert.ok(await page.getByRole("radio", { name: "H.264" }).isDisabled());
});

/** Plays a file to its end. Gives its duration, its size and the colour of its last picture. */
function play(page, bytes) {
  return page.evaluate(async (base64) => {
    const video = Object.assign(document.createElement("video"), { muted: true });
    const file = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    video.src = URL.createObjectURL(new Blob([file], { type: "video/mp4" }));
    document.body.append(video);
    video.play().catch(() => {});
    await new Promise((done) => Object.assign(video, { onended: done, onerror: done }));
    const context = new OffscreenCanvas(64, 64).getContext("2d");
    context.drawImage(video, 0, 0, 64, 64);
    return {
      error: video.error?.message,
      playedTo: video.currentTime,
      size: [video.videoWidth, video.videoHeight],
      colour: [...context.getImageData(32, 16, 1, 1).data.slice(0, 3)],
    };
  }, bytes.toString("base64"));
}

test("a recording plays with its colours, also when it is cut off", async (t) => {
  const server = await serve(t, moving(), "--size", "320x180");
  let bytes = Buffer.alloc(0);
  const starts = () =>
    [...bytes.toString("latin1").matchAll(/moof/g)].map(({ index }) => index - 4);
  for await (const chunk of (await server.request("api/streams/moving/video.mp4")).body) {
    bytes = Buffer.concat([bytes, chunk]);
    if (starts().length > 36) break;
  }
  const page = await visit(t, { url: `${server.url}healthz` }, { token: "" });
  for (const cut of [0, 30, -3]) {
    const played = await play(page, bytes.subarray(0, starts()[36] + cut));
    // Browsers decode about ten pictures ahead, and stop when they meet half of one.
    assert.ok(played.playedTo > (cut ? 1.1 : 1.7), JSON.stringify(played));
    assert.deepEqual(played.size, [320, 180]);
    assertNear(played.colour, [51, 102, 204], 5);
  }
});

test("a rendered file plays for its true time, with its colours", async (t) => {
  const path = join(folder, "rendered.mp4");
  const options = ["--size", "320x180", "--fps", "24", "--frames", "18", "-o", path];
  const server = await serve(t, moving());
  const page = await visit(t, { url: `${server.url}healthz` }, { token: "" });
  for (const encoder of ["farglass", "openh264"]) {
    execFileSync(BINARY, ["render", moving(), "--video-encoder", encoder, ...options]);
    const played = await play(page, readFileSync(path));
    assert.equal(played.error, undefined);
    assertNear(played.playedTo, 0.75, 0.01);
    assertNear(played.colour, [51, 102, 204], 5);
  }
});

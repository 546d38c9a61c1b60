// The way from the server to the canvas: sizes, codecs, tokens, proxies and failures.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { test } from "node:test";
import {
  assertNear,
  chromiumOnly,
  colours,
  eventually,
  fitted,
  flat,
  flatColour,
  holds,
  LEVEL,
  middle,
  pinCodec,
  seesColour,
  seesCount,
  seesMovement,
  seesPictureSize,
  seesText,
  serve,
  settled,
  shader,
  slider,
  TOKEN,
  visit,
} from "./support.js";

const BARS = [7, 3, 6, 2, 5, 1, 4, 0].map((bits) => [1, 2, 4].map((bit) => (bits & bit ? 191 : 0)));
const BAR_MIDDLES = BARS.map((_, i) => [(i + 0.5) / 8, 0.3]);

/** Colour bars over a strip that moves, so that the picture never rests. */
const bars = () =>
  shader(
    "bars",
    [],
    `int bits = int[](7, 3, 6, 2, 5, 1, 4, 0)[int(8.0 * at.x / iResolution.x)];
     c = vec4(at.y < 16.0 ? vec3(fract(iTime)) : 0.749 * vec3(bits & 1, bits >> 1 & 1, bits >> 2), 1);`,
  );

/** Records what passes over a page's sockets. */
function wiretap() {
  const log = { sent: [], frames: [] };
  log.prepare = (page) =>
    page.on("websocket", (socket) => {
      socket.on("framesent", ({ payload }) => log.sent.push(JSON.parse(payload)));
      socket.on("framereceived", ({ payload }) => payload.buffer && log.frames.push(payload));
    });
  log.types = () => log.sent.map(({ type }) => type);
  log.videoFrames = () => log.frames.filter((frame) => frame[2] === 3).length;
  log.hellos = () => log.sent.filter(({ type }) => type === "hello").map(({ codecs }) => codecs);
  return log;
}

/** To 1 + 10 * tens, by keys: the open popover grows as timings come, which moves its slider. */
async function pinQuality(page, tens) {
  await slider(page, "Quality").press("Home");
  for (let i = 0; i < tens; i++) await slider(page, "Quality").press("Shift+ArrowRight");
}

const seesBars = (page) =>
  eventually(async () => assertNear(await colours(page, BAR_MIDDLES), BARS, 4));

test("the page's messages have the golden ones' fields", chromiumOnly, async (t) => {
  const path = new URL("../../proto/golden/messages.json", import.meta.url);
  const form = (message) => `${message.type}: ${Object.keys(message).sort()}`;
  const golden = JSON.parse(readFileSync(path)).accepted.map(form);
  const log = wiretap();
  const page = await visit(t, await serve(t, flat()), log);
  await page.mouse.move(...middle(await fitted(page)));
  await pinCodec(page, "PNG");
  for (const type of ["set", "hello", "ack", "probe", "quality"]) {
    await eventually(() => assert.ok(log.types().includes(type), `no ${type} was sent`));
  }
  for (const message of log.sent) assert.ok(golden.includes(form(message)), form(message));
});

test("a resting picture is exact, at the screen's own pixels", chromiumOnly, async (t) => {
  const source = shader("checks", [], "c = vec4(mod(floor(at), 2.0), 0, 1);");
  const server = await serve(t, source);
  const page = await visit(t, server, { deviceScaleFactor: 2 });
  await fitted(page);
  await page.setViewportSize({ width: 851, height: 333 });
  const box = await fitted(page);
  await holds(server, "checks", { "view.size": [2 * box.width, 2 * box.height] });
  await seesText(page, "#status", /Exact/);

  // The screenshot shows what the compositor made of the canvas.
  const countWrong = async (bytes) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const { width, height } = image;
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(image, 0, 0);
    const expected = (x, y) => 0xff000000 + (x % 2) * 0xff + ((height - 1 - y) % 2) * 0xff00;
    const pixels = new Uint32Array(context.getImageData(0, 0, width, height).data.buffer);
    return pixels.filter((pixel, i) => pixel !== expected(i % width, Math.floor(i / width))).length;
  };
  await eventually(async () => {
    const shot = await page.screenshot({ clip: box });
    assert.equal(await page.evaluate(countWrong, [...shot]), 0);
  });
});

test("a second viewer resizes the picture only by asking", async (t) => {
  const server = await serve(t, flat());
  const { width, height } = await fitted(await visit(t, server));
  const second = await visit(t, server, { viewport: { width: 1040, height: 400 } });
  await seesText(second, "#status", /Exact.*2 viewers/s);
  await settled(second);
  await holds(server, "flat", { "view.size": [width, height] });
  const fit = second.getByRole("button", { name: "Fit to this window", includeHidden: true });
  await fit.click();
  await fitted(second);
  await seesCount(fit, 0);
  await second.setViewportSize({ width: 1060, height: 400 });
  await seesCount(fit, 1);
});

for (const size of ["640x360", "333x77"]) {
  test(`colour bars keep their colours in every codec, at ${size}`, async (t) => {
    const page = await visit(t, await serve(t, bars(), "--size", size));
    // Otherwise a busy machine would get a smaller picture.
    await page.locator("#status .readouts").click();
    await pinQuality(page, 8);
    await page.keyboard.press("Escape");
    for (const codec of ["H.264", "PNG", "JPEG"]) {
      await pinCodec(page, codec);
      await seesText(page, "#status .codec", new RegExp(codec));
      await page.keyboard.press("Escape");
      await seesMovement(page);
      await seesBars(page);
      await seesPictureSize(page, size.split("x").map(Number));
    }
    assert.doesNotMatch(await page.locator("#status").innerText(), /No video/);
  });
}

test("quality stays pinned after a reload, and timings are listed", async (t) => {
  const page = await visit(t, await serve(t, bars(), "--size", "320x180"));
  await pinCodec(page, "JPEG");
  await pinQuality(page, 3);
  await seesText(page, "#status .codec", /^JPEG 31$/);
  await seesText(page, ".stages", /\d ms.*decode \(browser\)\s+[\d.]+ ms/s);
  await page.reload();
  await seesText(page, "#status .codec", /^JPEG 31$/);
});

test("a failing video decoder is tried again, then given up", chromiumOnly, async (t) => {
  const log = wiretap();
  const page = await visit(t, await serve(t, bars(), "--size", "320x180"), log);
  await pinCodec(page, "H.264");
  await eventually(() => assert.ok(log.videoFrames() > 0));
  const spoilOneUnit = () => {
    const { decode } = VideoDecoder.prototype;
    VideoDecoder.prototype.decode = function ({ type, timestamp }) {
      VideoDecoder.prototype.decode = decode;
      this.decode(new EncodedVideoChunk({ type, timestamp, data: new Uint8Array(64).fill(255) }));
    };
  };

  await page.workers()[0].evaluate(spoilOneUnit);
  await eventually(() => assert.deepEqual(log.hellos()[1], ["jpeg", "png", "h264"]));
  const count = log.videoFrames();
  await eventually(() => assert.ok(log.videoFrames() > count + 5));
  await seesBars(page);

  await page.workers()[0].evaluate(spoilOneUnit);
  await seesText(page, "#details", /No video.*keeps failing/);
  await seesText(page, "#status .codec", /JPEG/);
  await eventually(() => assert.deepEqual(log.hellos().slice(2), [["jpeg", "png"]]));
  await seesBars(page);
});

test("a hidden tab gets no frames, and catches up on its return", chromiumOnly, async (t) => {
  const log = wiretap();
  const server = await serve(t, shader("moving", [LEVEL], "c = vec4(level, fract(iTime), 0, 1);"));
  const page = await visit(t, server, log);
  await settled(page);
  const setHidden = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);

  // The rate is 0 at the start too, with frames on their way.
  await seesText(page, "#status .fps", /^[1-9]/);
  await setHidden(true);
  await seesText(page, "#status .fps", /^0 fps/);
  await slider(page, "Level").press("End"); // which the server reads after the page has hidden
  await holds(server, "moving", { level: 1 });
  const witness = await visit(t, server);
  await seesColour(witness, [255], { tolerance: 4 });
  const count = log.frames.length;
  await seesMovement(witness);
  assert.equal(log.frames.length, count);
  assertNear(await colours(page, [[0.5, 0.5]]), [51], 20);
  assert.ok(!log.types().slice(log.types().indexOf("visibility")).includes("ping"));

  await setHidden(false);
  await seesColour(page, [255], { tolerance: 4 });
});

/** Serves `target` under /some/path/, and nothing else. `log` gets the path of each request. */
async function subPathProxy(t, target, { passesWebSockets }) {
  const inner = (path) => path.match(/^\/some\/path(\/.*)/)?.[1];
  const proxy = createServer(({ url, headers }, response) => {
    if (!inner(url)) return response.writeHead(404).end();
    const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    request(new URL(inner(url), target), { headers }, relay)
      .on("error", () => response.destroy())
      .end();
  });
  proxy.on("upgrade", ({ url, headers }, client) => {
    if (!passesWebSockets) return client.destroy();
    const upstream = connect(target.port, target.hostname);
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${inner(url)} HTTP/1.1\r\n${lines.join("")}\r\n`);
    client.on("error", () => upstream.destroy()).pipe(upstream);
    upstream.on("error", () => client.destroy()).pipe(client);
  });
  const log = [];
  for (const type of ["request", "upgrade"]) proxy.on(type, ({ url }) => log.push(url));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  return { url: `http://127.0.0.1:${proxy.address().port}/some/path/`, log };
}

test("the page works under a proxy's sub-path, and keeps the token out of its log", async (t) => {
  const { url } = await serve(t, flat());
  const proxy = await subPathProxy(t, url, { passesWebSockets: true });
  const page = await visit(t, proxy);
  await seesColour(page, flatColour(0.2));
  await page.keyboard.press("g");
  await page.locator(".thumbnail img[src]").waitFor();
  assert.match(proxy.log.join("\n"), /\/ws\?ticket=[^&\s]+$/m);
  assert.ok(!decodeURIComponent(proxy.log.join()).includes(TOKEN));

  const blocked = await visit(t, await subPathProxy(t, url, { passesWebSockets: false }));
  await seesText(blocked, ".view .veil", /WebSocket is refused.*proxy/s);
});

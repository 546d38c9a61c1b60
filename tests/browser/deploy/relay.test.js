// examples/deploy/mediamtx.yml with a real MediaMTX. It also reports the delay of each protocol.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { assertNear, chromiumSetup, eventually, publish, serve, VIEW_TOKEN } from "../support.js";
import { daemon, freePort, inCheckout } from "./daemons.js";

const BITS = 16;
const VIEWER = { username: "viewer", password: "for-the-crowd" };
const COLOUR = [200, 100, 30];
/** The upper half shows the time in milliseconds, as black and white bars. */
const CLOCK = `
import time
view = farglass.Stream("show")
picture = np.full((720, 1280, 3), ${JSON.stringify(COLOUR)}, "u1")
view.show(picture), view.flush(), print("shown")
while True:
    bits = int(time.time() * 1000) >> np.arange(${BITS}) & 1
    picture[:360] = np.repeat(255 * bits, 3 * 1280 // ${BITS}).reshape(-1, 3)
    view.show(picture)
    time.sleep(-time.time() % (1 / 30))`;

async function startRelay(t, password) {
  const server = await serve(t, "--idle-exit", "600", "--fps", "60");
  await publish(t, CLOCK).line();
  const at = {};
  for (const name of ["RTSP", "HLS", "WEBRTC", "WEBRTCLOCALUDP"]) {
    at[name] = `127.0.0.1:${await freePort()}`;
  }
  const env = {
    PATH: process.env.PATH,
    FARGLASS_URL: new URL("?stream=show#token=unused", server.url).href,
    FARGLASS_VIEW_TOKEN: VIEW_TOKEN,
    ...(password === undefined ? {} : { MTX_AUTHINTERNALUSERS_0_PASS: password }),
    MTX_HLSMUXERCLOSEAFTER: "10s",
    MTX_WEBRTCIPSFROMINTERFACES: "false",
    MTX_WEBRTCADDITIONALHOSTS: "127.0.0.1",
    ...Object.fromEntries(Object.keys(at).map((name) => [`MTX_${name}ADDRESS`, at[name]])),
  };
  const cwd = inCheckout("examples/deploy");
  const relay = daemon(t, "mediamtx/bin/mediamtx", ["mediamtx.yml"], { cwd, env });
  await eventually(() => assert.match(relay.log(), /\[WebRTC\] .*127\.0\.0\.1/));
  assert.doesNotMatch(relay.log(), / :\d+/, "it listens beyond loopback");
  const encoders = async () =>
    Number((await (await server.request("metrics")).text()).match(/^\w+video_encoders (\d+)/m)[1]);
  return { at, encoders, log: relay.log };
}

/** Runs in the page: the colour and the age of the next pictures that its video presents. */
async function sampleVideo(video, [count, bits]) {
  const context = new OffscreenCanvas(bits, 4).getContext("2d", { willReadFrequently: true });
  context.imageSmoothingEnabled = false;
  const samples = [];
  while (samples.length < count) {
    await new Promise((done) => video.requestVideoFrameCallback(done));
    const now = Date.now();
    context.drawImage(video, 0, 0, bits, 4);
    const { data } = context.getImageData(0, 0, bits, 4);
    let time = 0;
    for (let bit = 0; bit < bits; bit++) time |= (data[4 * bit] > 127) << bit;
    samples.push({ time, age: (now - time) % 2 ** bits, colour: [...data.slice(-4, -1)] });
  }
  return samples;
}

async function statusOfPlaylist({ at }, credentials, signal) {
  const headers = credentials ? { Authorization: `Basic ${btoa(credentials)}` } : {};
  return (await fetch(`http://${at.HLS}/show/index.m3u8`, { headers, signal })).status;
}

test("nobody can watch without a password that was chosen", async (t) => {
  for (const password of [undefined, VIEWER.password]) {
    await t.test(password ? "if there is one" : "if there is none", async (t) => {
      const relay = await startRelay(t, password);
      for (const credentials of [undefined, "viewer:", "viewer:wrong"]) {
        assert.equal(await statusOfPlaylist(relay, credentials), 401);
      }
    });
  }
  await t.test("if it is empty", async (t) => {
    const relay = await startRelay(t, "");
    statusOfPlaylist(relay, "viewer:", t.signal).catch(() => {});
    await eventually(() => assert.match(relay.log(), /runOnDemand command exited/));
    assert.equal(await relay.encoders(), 0);
  });
});

test("MediaMTX plays a stream to many, and Farglass encodes it once", async (t) => {
  const { at, encoders } = await startRelay(t, VIEWER.password);
  assert.equal(await encoders(), 0);
  const setup = chromiumSetup();
  setup.args.push("--allow-loopback-in-peer-connection");
  setup.args.push("--disable-features=WebRtcHideLocalIpsWithMdns");
  const browser = await chromium.launch(setup);
  t.after(() => browser.close());

  // The second joins a video that is running, so it needs a later key frame.
  for (const protocol of ["WEBRTC", "HLS"]) {
    await t.test(`in a browser, by ${protocol}`, { timeout: 120000 }, async (t) => {
      const page = await browser.newPage({
        viewport: { width: 640, height: 360 },
        httpCredentials: VIEWER,
      });
      t.after(() => page.close());
      await page.goto(`http://${at[protocol]}/show/`);
      const samples = (await page.locator("video").evaluate(sampleVideo, [300, BITS])).slice(100);
      for (const { colour } of samples) assertNear(colour, COLOUR, 6);
      assert.ok(new Set(samples.map(({ time }) => time)).size > 20, "the picture stands still");
      const ages = samples.map(({ age }) => age).sort((a, b) => a - b);
      t.diagnostic(`${protocol}: median delay ${ages[100]} ms, p95 ${ages[190]} ms`);
    });
  }

  await t.test("eight players get the same bytes from one encoder", async () => {
    const url = `rtsp://${VIEWER.username}:${VIEWER.password}@${at.RTSP}/show`;
    const input = ["-v", "error", "-rtsp_transport", "tcp", "-i", url];
    const output = ["-frames:v", "200", "-codec", "copy", "-f", "framemd5", "-"];
    const play = () => promisify(execFile)("ffmpeg", [...input, ...output], { timeout: 120000 });
    const played = await Promise.all(Array.from({ length: 8 }, play));
    assert.equal(await encoders(), 1);
    const [first, ...others] = played.map(({ stdout }) => stdout.match(/\w{32}$/gm));
    const shared = first.filter((hash) => others.every((hashes) => hashes.includes(hash)));
    assert.ok(new Set(shared).size > 20, `only ${shared.length} pictures reached them all`);
  });

  await t.test("the encoder closes when the last viewer has left", () =>
    eventually(async () => assert.equal(await encoders(), 0)),
  );
});

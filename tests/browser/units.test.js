// The parts of the page that need no browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { bitRate, brief, digitsFor, exact, snap } from "../../web/kit/numbers.js";
import { parseFrame } from "../../web/link/frame.js";
import { Meter } from "../../web/link/meter.js";
import { codecName } from "../../web/link/video.js";

const golden = JSON.parse(readFileSync(new URL("../../proto/golden/frames.json", import.meta.url)));
const bytes = (hex) => Uint8Array.from(Buffer.from(hex.replaceAll(" ", ""), "hex"));

for (const message of [...golden.written, ...golden.accepted]) {
  test(`reads ${message.name}`, () => {
    const [x, y, width, height] = message.shown;
    assert.deepEqual(parseFrame(bytes(message.hex).buffer), {
      codec: { 1: "jpeg", 2: "png", 3: "h264" }[message.codec],
      isKey: Boolean(message.flags & 1),
      isExact: Boolean(message.flags & 2),
      number: message.number,
      revision: message.revision,
      width: message.width,
      height: message.height,
      renderedAt: message.rendered_at,
      shown: { x, y, width, height },
      parts: message.parts.map(({ hex, ...place }) => ({ ...place, data: bytes(hex) })),
    });
  });
}

for (const message of golden.refused) {
  test(`refuses ${message.name}`, () => {
    assert.throws(() => parseFrame(bytes(message.hex).buffer), { name: "Error" });
  });
}

test("names a video's profile and level after its SPS", () => {
  assert.equal(codecName(bytes("00000001 09f0 000001 67 640c2a ac")), "avc1.640c2a");
  assert.throws(() => codecName(bytes("00000001 41 67 42e01f")), /no SPS/);
});

test("rates count new pictures, and not the pieces that make one exact", () => {
  const meter = new Meter();
  for (let i = 0; i <= 20; i++) {
    meter.drawn(50 * i, { bytes: 1000, decodeMs: 4, renderedAt: 1 + (i >> 1), revision: 0 });
  }
  assert.deepEqual(meter.rates(1000), { fps: 10, bitRate: 160000, decodeMs: 4, isIdle: false });
  assert.equal(meter.rates(4000).fps, 0);
  assert.equal(meter.rates(4000).isIdle, true);
});

test("the delay runs from an input to the first frame of its revision", () => {
  const meter = new Meter();
  const frame = (revision) => ({ bytes: 1, decodeMs: 1, renderedAt: 1, revision });
  meter.input(100, 5);
  meter.drawn(110, frame(4));
  assert.ok(Number.isNaN(meter.delay));
  meter.drawn(130, frame(6));
  meter.drawn(900, frame(6));
  assert.equal(meter.delay, 30);
});

test("a sample is written with just enough digits to be read back", () => {
  const samples = [0.1, 1 / 3, 65535, 16777216, 1e-30, -2.5e20].map(Math.fround);
  const texts = ["0.1", "0.33333334", "65535", "16777216", "1e-30", "-2.5e20"];
  assert.deepEqual(samples.map(exact), texts);
  assert.deepEqual(["nan", "inf", "-inf"].map(exact), ["NaN", "+∞", "−∞"]);
});

test("labels are short, yet tell the ends of a narrow range apart", () => {
  const range = [300.0012, 300.0019];
  assert.deepEqual(
    range.map((value) => brief(value, digitsFor(range))),
    ["300.0012", "300.0019"],
  );
  assert.equal(snap(0.1 + 0.2, 0.01), 0.3);
  assert.deepEqual([12e3, 2.34e6, 48e6].map(bitRate), ["12 kbit/s", "2.3 Mbit/s", "48 Mbit/s"]);
});

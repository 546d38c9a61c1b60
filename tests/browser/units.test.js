// The parts of the page that need no browser.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { bitRate, brief, digitsFor, exact, inFull, snap } from "../../web/kit/numbers.js";
import { readNumber } from "../../web/kit/typed-number.js";
import { readCredentials, readStreamNames } from "../../web/link/address.js";
import { FragmentEnds } from "../../web/link/fragment-ends.js";
import { parseFrame } from "../../web/link/frame.js";
import { Meter } from "../../web/link/meter.js";
import { codecName } from "../../web/link/video.js";
import { ValueAxis } from "../../web/panel/value-axis.js";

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
      annotations: message.annotations ?? {},
      deferred: message.deferred ?? [],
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
  assert.deepEqual(
    samples.map((sample) => exact(sample)),
    texts,
  );
  assert.deepEqual(
    ["nan", "inf", "-inf"].map((sample) => exact(sample)),
    ["NaN", "+∞", "−∞"],
  );
  assert.equal(exact(1e20, true), "1e20");
  assert.equal(exact(16777217), "16777217");
  assert.equal(exact("9007199254740993"), "9007199254740993");
  assert.equal(exact(101325.00098765, true), "101325.00098765");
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

test("a parameter keeps the digits that it was given", () => {
  const values = [-0.7436439, 3e9, 0.1 + 0.2, Math.fround(0.1), 1e-7, 0.00048828125];
  const texts = ["-0.7436439", "3000000000", "0.3", "0.1", "1e-7", "0.00048828125"];
  assert.deepEqual(values.map(inFull), texts);
});

test("a typed number is read, unless it has two meanings", () => {
  const numbers = {
    "0,125": 0.125,
    "4,5": 4.5,
    4.095: 4.095,
    "1234,567": 1234.567,
    "1,234,567": 1234567,
    "4,095.5": 4095.5,
    "4.095,5": 4095.5,
    "65 535": 65535,
    "−1e-3": -0.001,
    ".5": 0.5,
  };
  for (const [text, value] of Object.entries(numbers)) assert.equal(readNumber(text), value, text);
  for (const text of ["4,095", "-65,535"]) assert.throws(() => readNumber(text), /could be/);
  for (const text of ["", "0x10", "1 2", "1,2,3", "1e999", "Infinity"]) {
    assert.throws(() => readNumber(text), /needs a number/, text);
  }
});

test("the token and the stream are found wherever they were pasted", () => {
  const pastes = [
    "http://host:8460/?stream=a%2Cb#token=x+y%2F",
    "#token=x+y%2F?stream=a%2Cb",
    "#token=x+y%2F&stream=a%2Cb",
    "see <http://host/?stream=a%2Cb#token=x+y/>.\nGuests: http://host/#token=other",
  ];
  for (const text of pastes) {
    assert.deepEqual(readCredentials(text), { token: "x+y/", ticket: undefined, stream: "a%2Cb" });
  }
  assert.deepEqual(readStreamNames("?x=1&stream=a%2Cb,%E6%B8%A9,,c+d,a%2Cb"), ["a,b", "温", "c d"]);
});

test("a histogram's axis reaches every mark, and keeps over half its width for the bulk", () => {
  for (const [bulk, marks, isLog] of [
    [[900, 1100], [0, 60000], false],
    [[-1, 1], [-1e30, 1e30], false],
    [[1e-3, 10], [-5, 1e-9, 1e6], true],
    [[0, 1], [], false],
  ]) {
    const axis = new ValueAxis(bulk, marks, isLog);
    const isClose = (a, b) => assert.ok(Math.abs(a - b) < 1e-9, `${a} is not ${b} in ${bulk}`);
    assert.equal(axis.high, Math.max(...bulk, ...marks));
    isClose(axis.place(axis.low), 0);
    isClose(axis.place(axis.high), 1);
    assert.ok(axis.place(bulk[1]) - axis.place(bulk[0]) > 0.5);
    for (let share = 0; share <= 1; share += 1 / 16) isClose(axis.place(axis.value(share)), share);
  }
});

test("a recording is cut after its last whole picture, however its bytes were divided", () => {
  const sizes = { ftyp: 12, moov: 20, moof: 16, mdat: 30 };
  const box = (type) =>
    Buffer.from(`\0\0\0${String.fromCharCode(sizes[type])}${type}`.padEnd(sizes[type], "mdat"));
  const file = Buffer.concat(["ftyp", "moov", "moof", "mdat", "moof", "mdat"].map(box));
  for (const step of [1, 5, 46, 200]) {
    for (let length = 0; length <= file.length; length++) {
      const ends = new FragmentEnds();
      for (let at = 0; at < length; at += step)
        ends.read(file.subarray(at, Math.min(at + step, length)));
      assert.equal(ends.last, length === 124 ? 124 : length >= 78 ? 78 : 0);
    }
  }
});

test("the modules keep to the forms that the server can join", () => {
  const form =
    /^(import \{[\w\s,]*\} from "\.[^"]+";$|export ((async )?function|const|class) \w+\b)/m;
  const check = (url, importers) => {
    assert.ok(!importers.includes(url.href), `${url} imports itself through ${importers}`);
    const text = readFileSync(url, "utf8");
    for (const { index } of text.matchAll(/^(import|export)\b(?! \{\};)/gm)) {
      const match = text.slice(index).match(form);
      assert.ok(
        match?.index === 0 && !/\sas\s/.test(match[0]),
        `${url}: ${text.slice(index, index + 60)}`,
      );
    }
    for (const [, path] of text.matchAll(/^(?:import .*|\}) from "(.*)";$/gm)) {
      if (!checked.has(new URL(path, url).href))
        check(new URL(path, url), [...importers, url.href]);
    }
    checked.add(url.href);
  };
  const checked = new Set();
  const web = new URL("../../web/", import.meta.url);
  for (const name of readdirSync(web, { recursive: true })) {
    if (name.endsWith(".js")) check(new URL(name, web), []);
  }
});

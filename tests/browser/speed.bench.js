// npm run bench --prefix tests/browser -- PICTURE
//
// The frame rate and the delay from input to picture, as the page's status line gives them, for a
// photo that pans at 1080p. The server and the browser share the machine. Plain HTTP has no
// WebCodecs, so its video goes through Media Source Extensions.

import { resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openBare } from "./bare.js";
import { file, PLAIN_HOST, serve, TOKEN } from "./support.js";

const SAMPLES = 20;
const picture = resolve(process.env.INIT_CWD, process.argv[2]);
const pan = file(
  "pan.cu",
  `/*{ "SIZE": [1920, 1080], "INPUTS": [{ "NAME": "inputImage", "TYPE": "image" },
     { "NAME": "shift", "TYPE": "int", "MIN": 0, "MAX": 100 }] }*/
  __device__ float4 pixel(int x, int y)
  {
      int from = x + (4 * FRAMEINDEX + shift) % 1920;
      return IMG_PIXEL(inputImage, from < 1920 ? from : from - 1920, y);
  }`,
);
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

const find = (selector) => `document.querySelector("${selector}")`;
const slide = (label, value) => `Object.assign(${find(`[type=range][aria-label=${label}]`)},
  { value: ${value} }).dispatchEvent(new Event("input"))`;

const cases = ["127.0.0.1", PLAIN_HOST].flatMap((host) =>
  ["jpeg", "h264", "auto"].map((codec) => [
    `${codec}${host === PLAIN_HOST ? " on plain HTTP" : ""}`,
    codec,
    host,
  ]),
);
for (const [name, codec, host] of cases) {
  test(name, async (t) => {
    const server = await serve(t, picture, "--then", pan, "--size", "1920x1080", "--fps", "60");
    const run = await openBare(
      t,
      `http://${host}:${server.url.port}/#token=${encodeURIComponent(TOKEN)}`,
    );
    while (!(await run(slide("shift", 0)))) await sleep(100);
    await run(`${find("#status .readouts")}.click()`);
    await sleep(500);
    await run(`${find(`[aria-label=Codec] [value=${codec}]`)}.click()`);
    if (codec === "jpeg") await run(slide("Quality", 85));
    await run(`${find("#details")}.hidePopover()`);
    await sleep(4000);
    const lines = [];
    for (let i = 1; i <= SAMPLES; i++) {
      await run(slide("shift", i));
      await sleep(400);
      lines.push((await run(`${find("#status .readouts")}.innerText`)).replaceAll("\n", ", "));
    }
    const read = (pattern) => median(lines.slice(4).map((line) => Number(pattern.exec(line)?.[1])));
    const [fps, delay] = [read(/([\d.]+) fps/), read(/([\d.]+) ms input/)];
    console.log(`${name}: ${fps} fps, ${delay} ms from input to picture (last: ${lines.at(-1)})`);
  });
}

// npm run bench --prefix tests/browser -- PICTURE
//
// The frame rate and the delay from input to picture, as the page's status line gives them, for a
// photo that pans at 1080p. The server and the browser share the machine.

import { resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { file, serve, visit } from "./support.js";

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

for (const codec of ["JPEG", "H.264", "Auto"]) {
  test(codec, async (t) => {
    const server = await serve(t, picture, "--then", pan, "--size", "1920x1080", "--fps", "60");
    const page = await visit(t, server, { viewport: { width: 1280, height: 720 } });
    await page.getByRole("slider", { name: "shift" }).waitFor();
    await page.keyboard.press("i");
    await page.getByRole("radiogroup", { name: "Codec" }).getByText(codec).click();
    if (codec === "JPEG") await page.getByText("Fixed").click();
    await page.keyboard.press("Escape");
    await sleep(4000);
    const lines = [];
    for (let i = 0; i < SAMPLES; i++) {
      await page.getByRole("slider", { name: "shift" }).fill(String(i));
      await sleep(400);
      lines.push(await page.locator("#status").textContent());
    }
    const read = (pattern) => median(lines.slice(4).map((line) => Number(pattern.exec(line)?.[1])));
    const [fps, delay] = [read(/([\d.]+) fps/), read(/([\d.]+) ms input/)];
    console.log(`${codec}: ${fps} fps, ${delay} ms from input to picture; ${lines.at(-1)}`);
  });
}

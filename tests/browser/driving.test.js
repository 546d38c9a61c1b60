// The page of a program that renders for the viewer's camera, or captures its input.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { Meter } from "../../web/link/meter.js";
import {
  drag,
  fitted,
  holds,
  middle,
  seesColour,
  seesText,
  seesValue,
  serve,
  settled,
  slide,
  TOKEN,
  VIEW_TOKEN,
  visit,
  visitProgram,
} from "./support.js";

const CAPTURER = `
view = farglass.Stream("game", capture=True)
view.show(np.zeros((100, 200, 3), "u1"))
print("ready")
while True:
    for e in view.events(None):
        detail = e.key or {"wheel": e.delta, "resize": view.size[0]}.get(e.type, e.button)
        print(e.type, detail, int(e.x), int(e.y), *sorted(e.modifiers))
`;

async function capture(t, options) {
  const { server, program, page } = await visitProgram(t, "game", CAPTURER, options);
  /** The next event of a kind that is not skipped. */
  async function next(skipped = /^(move|resize)/) {
    const line = await program.line();
    return skipped.test(line) ? next(skipped) : line;
  }
  return { server, page, next };
}

test("a program that captures gets hovering, every button, the wheel and the keys", async (t) => {
  const { server, page, next } = await capture(t);
  const box = await fitted(page);
  const [x, y] = middle(box);
  await page.mouse.move(x + (50.5 * box.width) / 200, y + 1);
  assert.equal(await next(/^resize/), "move None 150 50");
  await page.mouse.down({ button: "right" });
  await page.mouse.down({ button: "left" });
  await page.mouse.up({ button: "right" });
  await page.mouse.up({ button: "left" });
  await page.mouse.wheel(0, 120);
  for (const expected of ["down 2", "down 0", "up 2", "up 0", "wheel 120.0"]) {
    assert.equal(await next(), `${expected} 150 50`);
  }
  await page.keyboard.press("Shift+KeyG"); // which would open the gallery
  assert.equal(await next(), "keydown ShiftLeft 150 50 shift");
  assert.equal(await next(), "keydown KeyG 150 50 shift");
  await seesText(page, ".keys:not([hidden])", /Keys go to the program/);
  assert.equal(await page.locator("dialog[open]").count(), 0);
  await holds(server, "game", { "view.zoom": 1 });
  await page.setViewportSize({ width: 1004, height: 560 });
  assert.match(await next(/^(move|keyup)/), new RegExp(`^resize ${box.width + 100} `));
});

test("keys and buttons are released when the picture loses the focus", async (t) => {
  const { page, next } = await capture(t);
  await page.mouse.move(...middle(await fitted(page)));
  await page.mouse.down();
  await page.keyboard.down("KeyW");
  await page.keyboard.down("Shift");
  await page.keyboard.down("Escape");
  const expected = [
    "down 0",
    "keydown KeyW",
    "keydown ShiftLeft",
    "up 0",
    "keyup KeyW",
    "keyup ShiftLeft",
  ];
  for (const start of expected) assert.match(await next(), new RegExp(`^${start} `));
});

test("a guest's page sends no input", async (t) => {
  const { server, page, next } = await capture(t, { token: VIEW_TOKEN });
  await settled(page);
  await page.locator(".picture").click();
  await page.keyboard.press("KeyQ");
  const owner = await visit(t, server, { query: "?stream=game" });
  await settled(owner);
  await owner.locator(".picture").press("KeyW");
  assert.match(await next(), /^keydown KeyW/);
  assert.equal(await page.locator(".keys:not([hidden])").count(), 0);
});

test("a drag moves a program's camera, and the status line counts its rendering", async (t) => {
  const { page } = await visitProgram(
    t,
    "slow",
    `
import time
view = farglass.Stream("slow")
view.look_at((0, 0, 5))
print("ready")
while True:
    camera = view.camera(None)
    time.sleep(0.4)
    colour = (0, 200, 0) if camera.c2w[0][3] < -1 else (200, 0, 0)
    view.show(np.full((camera.height, camera.width, 3), colour, "u1"), camera=camera)
`,
  );
  const box = await fitted(page);
  await seesColour(page, [200, 0, 0], { at: [0.02, 0.5] });
  await drag(page, middle(box), [100, 0]);
  await seesText(page, ".latency", /^([4-9]\d\d|\d{4,}) ms input to picture/);
  await seesColour(page, [0, 200, 0], { at: [0.02, 0.5] });
});

test("only a program's answer ends the delay of what the program is to answer", () => {
  const meter = new Meter();
  const frame = (revision, answers) => ({
    bytes: 0,
    decodeMs: 0,
    revision,
    annotations: { answers },
  });
  meter.captured(0, 7);
  meter.input(10, 4, ["camera.yaw"]);
  meter.drawn(20, frame(4, { revision: 3, input: 6 }));
  assert.ok(Number.isNaN(meter.delay));
  meter.drawn(310, frame(4, { revision: 4, input: 7 }));
  assert.equal(meter.delay, 300);
});

test("the example of a page of one's own shows a stream and steers it", async (t) => {
  const html = readFileSync(new URL("../../examples/control/embed.html", import.meta.url));
  const site = createServer((_, answer) => answer.setHeader("Content-Type", "text/html").end(html));
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close().closeAllConnections());
  const origin = `http://127.0.0.1:${site.address().port}`;
  const server = await serve(t, "julia", "--size", "160x90", "--allow-origin", origin);
  const page = await visit(t, { url: `${origin}/#${server.url}` }, { token: TOKEN });
  await page.waitForFunction(() => document.querySelector("canvas").width === 160);
  await slide(page.getByRole("slider"), 1);
  await holds(server, "julia", { zoom: 8 }, 0.1);
  await server.params("julia", { zoom: 2 });
  await seesValue(page.getByRole("slider"), "2");
  const list = ([url, token]) =>
    fetch(`${url}api/streams`, { headers: { Authorization: `Bearer ${token}` } }).then((r) =>
      r.json(),
    );
  assert.equal((await page.evaluate(list, [server.url.href, TOKEN]))[0].name, "julia");
});

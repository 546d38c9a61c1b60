// The page of a stream that a program publishes.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  button,
  chromiumOnly,
  drag,
  eventually,
  fitted,
  flat,
  holds,
  number,
  PHONE,
  placer,
  presets,
  publish,
  relaxLimit,
  seesColour,
  seesText,
  seesToast,
  seesValue,
  serve,
  settled,
  slide,
  slider,
  touch,
  VIEW_TOKEN,
  visit,
  visitProgram,
} from "./support.js";

/** Prints its pointer events. In the default window its 200 by 100 samples are 3 pixels wide. */
const LISTENER = `
import time
view = farglass.Stream("field")
view.show(np.zeros((100, 200), "f4"))
print("ready")
while True:
    for event in view.events():
        print(*event[:3])
    time.sleep(0.01)
`;

/** A finger that stays alone for this long is a press. */
const allowLateSecondFinger = relaxLimit(400);

async function listen(t, options) {
  const { server, program, page } = await visitProgram(t, "field", LISTENER, options);
  const place = placer(await fitted(page), 200, 100);
  /** The events up to the next release, without the moves. */
  async function stroke() {
    const events = [];
    while (events.at(-1)?.[0] !== "up") {
      const [kind, ...place] = (await program.line()).split(" ");
      if (kind !== "move") events.push([kind, ...place.map(Math.floor)]);
    }
    return events;
  }
  const at = (column, row) => place(column + 0.5, row + 0.5);
  return { server, page, stroke, at };
}

test("a program's pointer events lie inside its array", async (t) => {
  const { page, stroke, at } = await listen(t);
  await drag(page, at(50, -15), [0, 90]);
  await drag(page, at(150, 20), [250, -150]);
  assert.deepEqual(await stroke(), [
    ["down", 150, 20],
    ["up", 199, 0],
  ]);

  await t.test("and a press ends when a second button joins it", async () => {
    await page.mouse.move(...at(10, 10));
    await page.mouse.down();
    await page.mouse.down({ button: "right" });
    await page.mouse.up();
    assert.deepEqual(await stroke(), [
      ["down", 10, 10],
      ["up", 10, 10],
    ]);
    await page.mouse.up({ button: "right" });
  });
});

test("a pinch is no click, and a tap is", chromiumOnly, async (t) => {
  const { page, stroke, at } = await listen(t, { ...PHONE, prepare: allowLateSecondFinger });
  await touch(page, [at(80, 50)], [at(80, 50), at(120, 50)], [at(60, 50), at(140, 50)]);
  await seesText(page, ".zoom", /^360%$/);
  await touch(page, [at(100, 90)]);
  const [[, , row], [next]] = await stroke();
  assert.ok(row > 60 && next === "up", `the first press was in row ${row}`);
});

test("a button that is held when the page reloads is released", async (t) => {
  const { page, stroke, at, server } = await listen(t);
  await page.mouse.move(...at(30, 40));
  await page.mouse.down();
  await holds(server, "field", { "input.pressed": true });
  await page.reload();
  assert.deepEqual(await stroke(), [
    ["down", 30, 40],
    ["up", 30, 40],
  ]);
});

const run = (params) => `
view = farglass.Stream("run")
${params}
print("ready")
input()
view.show(np.full((8, 8, 3), 255, "u1"))
input()
`;

test("the page follows a program from before its first frame to after its end", async (t) => {
  const code = run('view.param("rate", 0.5, min=0, max=1); view.param("kick")');
  const { server, program, page } = await visitProgram(t, "run", code);

  await t.test("it waits, which is no error", async () => {
    await seesText(page, "#status .state", /Waiting/);
    await seesText(page, ".view .veil", /Waiting for the first picture/);
    assert.equal(await page.locator(".error-card").count(), 0);
    await page.keyboard.press("g");
    await seesText(page, "dialog", /run\s+No picture yet/);
    assert.equal(await page.locator("dialog :is(.bad, .remove[title$=run])").count(), 0);
    await page.keyboard.press("Escape");
  });

  await t.test("it runs, with only the controls that do something", async () => {
    program.tell();
    await seesColour(page, [255, 255, 255]);
    await seesText(page, ".live", /Live/);
    await button(page, "Pause").waitFor();
    await settled(page);
    assert.equal(await button(page, "Restart").count(), 0);
    assert.equal(await page.locator("[data-name='time.speed']").count(), 0);
    await seesText(page, ".group:first-child h2", /^run$/);
  });

  await t.test("Reset leaves its own parameters alone, and Load says that it did not", async () => {
    await slider(page, "Rate").press("Home");
    await slider(page, "Exposure").press("End");
    await button(page, "Reset all parameters but the program’s own").click();
    await seesToast(page, /own parameters are kept/);
    await seesValue(number(page, "Exposure"), "0");
    await settled(page);
    await holds(server, "run", { rate: 0, "display.exposure": 0 });
    await presets(page).load(Buffer.from('{"rate": 0.25}'));
    await seesToast(page, /^Loaded mine.json. It changed the program’s Rate.$/);
    await holds(server, "run", { rate: 0.25 });
  });

  await t.test("the status line says when it is paused", async () => {
    await button(page, "Pause").click();
    await seesText(page, "#status .state", /Program paused/);
    await button(page, "Play").click();
    await seesText(page, "#status .state", /Connected/);
  });

  await t.test("it has ended, and takes no presses", async () => {
    await program.kill();
    await seesText(page, ".ended", /The program ended at \d+:\d\d:\d\d/);
    await seesText(page, ".live", /Ended/);
    await seesText(page, "#status .state", /Ended/);
    await seesText(page, ".notices", /Its next run gets the values set here/);
    await eventually(async () => assert.ok(await button(page, "Trigger Kick").isDisabled()));
    await seesColour(page, [255, 255, 255]);
  });

  await t.test("a rerun brings only the controls that it declares", async () => {
    const rerun = publish(t, run('view.param("rate", 0.5, min=0, max=1)'));
    await rerun.line();
    rerun.tell();
    await seesText(page, ".live", /Live/);
    await button(page, "Trigger Kick").waitFor({ state: "detached" });
    await settled(page);
    await slide(slider(page, "Rate"), 1);
    await holds(server, "run", { rate: 1 });
  });
});

/** The gallery lists the streams once, so they must have ended before it opens. */
async function endThreeRuns(t, server, code) {
  await publish(t, code).line();
  await eventually(async () => {
    assert.equal((await server.streams()).filter(({ state }) => state === "ended").length, 3);
  });
}

test("ended streams keep their names as typed, until the owner removes them", async (t) => {
  const server = await serve(t, flat());
  const code = `
for name in "温度", "圧力", "loss, <b>val</b>":
    with farglass.Stream(name) as view:
        view.show(np.zeros((8, 8), "f4"))
print("done")`;
  await endThreeRuns(t, server, code);
  const page = await visit(t, server);
  await fitted(page);
  await page.keyboard.press("g");
  await seesText(page, "dialog ul", /温度\s+Ended.*圧力\s+Ended.*loss, <b>val<\/b>\s+Ended/s);
  await button(page, "Remove 圧力").click();
  await button(page, "Remove 圧力 for good").click();
  await page.locator("dialog li", { hasText: "圧力" }).waitFor({ state: "detached" });
  await page.getByRole("button", { name: /^loss/ }).click();
  await eventually(async () => assert.equal(await page.title(), "loss, <b>val</b> · Farglass"));

  const query = await page.evaluate(() => location.search);
  const guest = await visit(t, server, { token: VIEW_TOKEN, query });
  await seesText(guest, ".ended", /ended/);
  assert.equal(await guest.locator(".remove").count(), 0);
  await page.locator(".ended .remove").dblclick();
  await seesText(guest, ".view .veil", /was removed/);
  assert.deepEqual(
    (await server.streams()).map(({ label }) => label),
    ["flat", "温度"],
  );
});

test("a sweep's ended runs are removed together, and their tiles can be closed", async (t) => {
  const server = await serve(t, flat());
  const code = `
for seed in range(3):
    with farglass.Stream(f"seed={seed}") as view:
        view.show(np.zeros((8, 8), "f4"))
print("done")`;
  await endThreeRuns(t, server, code);
  const names = async () => (await server.streams()).map(({ name }) => name);
  const page = await visit(t, server, { query: `?stream=${(await names()).slice(0, 2)}` });
  await seesText(page, ".view:last-child .caption", /seed=0\s+Ended/);
  await page.keyboard.press("g");
  await button(page, "Remove all ended").dblclick();
  await eventually(async () => assert.deepEqual(await names(), ["flat"]));
  await page.keyboard.press("Escape");
  await seesText(page, ".view:last-child .veil", /was removed/);
  await button(page, "Close seed=0").click();
  await page.locator(".tiled").waitFor({ state: "detached" });
});

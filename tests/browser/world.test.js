// The 3-D world: moving about, what is drawn over it, and its layers' controls.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  array,
  assertNear,
  boxOf,
  button,
  choose,
  chromiumOnly,
  doubleClick,
  drag,
  enter,
  eventually,
  file,
  fitted,
  holds,
  middle,
  number,
  PHONE,
  presets,
  publish,
  python,
  saveSnapshot,
  seesAll,
  seesColour,
  seesCount,
  seesText,
  seesValue,
  serve,
  settled,
  slider,
  touch,
  visit,
  visitProgram,
} from "./support.js";

const RED = [255, 0, 0];
const FAR = 5000000;

/** A small red square before a large blue one, in a survey's coordinates. */
function squares() {
  const square = (x, y, z, half, colour) =>
    [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, 1],
    ].map(([u, v]) => `v ${FAR + x + u * half} ${y + v * half} ${z} ${colour}\n`);
  const vertices = [...square(0, 0, 0, 10, "0 0 1"), ...square(5, 4, 6, 0.5, "1 0 0")];
  return [file("squares.obj", `${vertices.join("")}f 1 2 3 4\nf 5 6 7 8\n`), "--set", "shading=0"];
}

/** The middle of the red pixels, in the window, and how many they are. */
function findRed(page) {
  const find = (canvas) => {
    const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    context.drawImage(canvas, 0, 0);
    const { data } = context.getImageData(0, 0, canvas.width, canvas.height);
    let [x, y, count] = [0, 0, 0];
    for (let i = 0; i < data.length / 4; i++) {
      const share = data[4 * i] < 40 ? 0 : data[4 * i] / 255; // an edge counts in part
      x += share * (i % canvas.width);
      y += share * Math.floor(i / canvas.width);
      count += share;
    }
    const box = canvas.getBoundingClientRect();
    const isFullSize = canvas.width === canvas.clientWidth;
    return { at: [box.x + x / count + 0.5, box.y + y / count + 0.5], count, isFullSize };
  };
  return eventually(async () => {
    const found = await page.locator(".picture").evaluate(find);
    assert.ok(found.count > 0 && found.isFullSize);
    return found;
  });
}

/** Waits until the red square has so many times the pixels, and checks that it has not moved. */
function seesGrowInPlace(page, before, factor) {
  return eventually(async () => {
    const { at, count } = await findRed(page);
    assertNear(count / before.count, factor, factor / 5);
    assertNear(at, before.at, 4);
  });
}

test("the camera zooms to a detail, turns about it, flies and fits", async (t) => {
  const server = await serve(t, ...squares());
  const page = await visit(t, server);
  const box = await fitted(page);
  const start = await server.params("squares");
  const red = await findRed(page);

  // A busy machine can make two single clicks of it.
  await eventually(async () => {
    await page.mouse.dblclick(...red.at);
    assertNear((await server.params("squares"))["camera.target"], [FAR + 5, 4, 6], 0.1);
  });
  await settled(page);
  await page.mouse.wheel(0, -800);
  await seesGrowInPlace(page, red, 16);

  const near = await findRed(page);
  await drag(page, [box.x + 60, box.y + 60], [86, -71]);
  await holds(server, "squares", { "camera.yaw": 0, "camera.pitch": 0 }, 0.5);
  await seesGrowInPlace(page, near, 1 / Math.cos(Math.PI / 6) / Math.cos((25 * Math.PI) / 180));

  await page.keyboard.press("x");
  await holds(server, "squares", { "camera.yaw": 90, "camera.pitch": 0 }, 1e-6);
  await page.keyboard.press("x");
  await holds(server, "squares", { "camera.yaw": -90 }, 1e-6);
  await button(page, "View from +z").click();
  await holds(server, "squares", { "camera.yaw": 0, "camera.pitch": 0 }, 1e-6);

  await page.locator(".picture").focus();
  const [x, y, z] = (await server.params("squares"))["camera.target"];
  await page.keyboard.down("s");
  await eventually(async () =>
    assert.ok((await server.params("squares"))["camera.target"][2] > z + 2),
  );
  await page.keyboard.up("s");
  assertNear((await server.params("squares"))["camera.target"], [x, y], 1e-6);

  await page.keyboard.press("0");
  await holds(
    server,
    "squares",
    { "camera.target": start["camera.target"], "camera.yaw": 30 },
    1e-6,
  );
  await page.keyboard.press("o");
  await holds(server, "squares", { "camera.orthographic": true });
});

test("a zoom keeps what is under the cursor, in any projection", async (t) => {
  const server = await serve(t, ...squares());
  const tilted = { "camera.up": "custom", "camera.up_vector": [3, 0.5, 1], "camera.yaw": 160 };
  await server.params("squares", { ...tilted, "camera.orthographic": true });
  const page = await visit(t, server);
  await fitted(page);
  const red = await findRed(page);
  await page.mouse.move(...red.at);
  await page.mouse.wheel(0, -400);
  await seesGrowInPlace(page, red, 4);
});

test("one large step of the wheel stops short of a near surface", async (t) => {
  const server = await serve(t, ...squares());
  const page = await visit(t, server);
  await fitted(page);
  const red = await findRed(page);
  await page.mouse.move(...red.at);
  await seesText(page, ".probe", /face 1/);
  await page.mouse.wheel(0, -2400);
  await holds(server, "squares", { "camera.distance": 1 / 64 }, 1e-6);
  await holds(server, "squares", { "camera.target": [FAR + 5, 4, 6] }, 0.2);
});

test("the bounds lie where the data does, and a guest sees them too", async (t) => {
  const front = [
    "--set",
    "camera.yaw=0",
    "--set",
    "camera.pitch=0",
    "--set",
    "camera.distance=1.3",
  ];
  const server = await serve(t, ...squares(), ...front, "--set", "camera.orthographic=true");
  const page = await visit(t, server);
  await fitted(page);
  const placeOf = async (axis, text) =>
    middle(await boxOf(page.locator(`.guides .${axis}.number`).getByText(text, { exact: true })));
  await eventually(async () => {
    const [[left], [right]] = [
      await placeOf("x", `${FAR - 10}`),
      await placeOf("x", `${FAR + 10}`),
    ];
    const [[, bottom], [, top]] = [await placeOf("y", "-10"), await placeOf("y", "10")];
    const expected = [left + 0.75 * (right - left), bottom + 0.7 * (top - bottom)];
    assertNear((await findRed(page)).at, expected, 2);
  });

  const guest = await visit(t, server, { token: "guest-token" });
  await guest.locator(".guides .x.name").waitFor();
  assert.ok(await button(guest, "View from +x").isDisabled());
  await button(page, "Bounds").click();
  await page.locator(".guides text").first().waitFor({ state: "detached" });
});

test("fingers zoom, pick the point to turn about, and fly", chromiumOnly, async (t) => {
  const server = await serve(t, ...squares());
  const page = await visit(t, server, PHONE);
  await fitted(page);
  const red = await findRed(page);
  const [x, y] = red.at;
  const row = (dy, ...gaps) => gaps.map((gap) => [x + gap, y + dy]);

  await touch(page, [red.at], [], [red.at]);
  await holds(server, "squares", { "camera.target": [FAR + 5, 4, 6] }, 0.2);
  await touch(page, row(0, -20, 20), row(0, -60, 60));
  await seesGrowInPlace(page, red, 9);

  await button(page, "View from +y").tap();
  await holds(server, "squares", { "camera.pitch": 90 }, 1e-6);
  await touch(page, row(40, -60, 0, 60), row(-40, -60, 0, 60));
  await eventually(async () => assert.ok((await server.params("squares"))["camera.target"][1] < 2));
  await button(page, "Fit").tap();
  await holds(server, "squares", { "camera.distance": 1, "camera.pan": [0, 0] });
});

test("the panel lists a program's layers, and a value has its colour bar", async (t) => {
  const server = await serve(t);
  const program = publish(
    t,
    `view = farglass.Stream("sim")
corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], "f4")
view.mesh(corners, [[0, 1, 2], [0, 2, 3]], color=np.tile(np.uint8([255, 0, 0]), (4, 1)), name="hull")
view.points(corners * 2, color=np.array([10, 20, 30, 50], "f4"), name="tracers")
view.flush()
input()
view.remove("tracers")
view.flush()
input()`,
  );
  const page = await visit(t, server, { query: "?stream=sim" });
  await seesText(page, ".group[aria-label=hull] summary", /hull\s+2 triangles/);
  await seesText(page, ".group[aria-label=tracers] summary", /tracers\s+4 points/);
  await seesText(page, ".colour-bars", /tracers\s+10\s+30\s+50/);
  await server.params("sim", { "hull.shading": 0 });
  await seesColour(page, RED);

  await page.locator("[data-name='display.colormap']").waitFor({ state: "detached" });
  await page.getByRole("switch", { name: "Show hull" }).click();
  await holds(server, "sim", { "hull.visible": false });
  await page.locator(".group[aria-label=tracers] h2").click();
  await enter(
    page.locator(".group[aria-label=tracers]").getByRole("spinbutton", { name: "Range high" }),
    "90",
  );
  await seesText(page, ".colour-bars", /10\s+50\s+90/);

  program.tell();
  await page.locator(".group[aria-label=tracers]").waitFor({ state: "detached" });
  await page.getByRole("switch", { name: "Show hull" }).click();
  await seesColour(page, RED);
  await seesCount(page.locator(".colour-bars > *"), 0);
});

test("a world's snapshot offers its data, and not its picture as numbers", async (t) => {
  const code = `view = farglass.Stream("sim")
view.volume(np.ones((2, 2, 2)), name="smoke")
view.flush()
print()
input()
view.mesh(np.eye(3), [[0, 1, 2]], name="hull")
view.flush()
input()`;
  const { page, program } = await visitProgram(t, "sim", code);
  await settled(page);
  const voxels = file("smoke.npy", (await saveSnapshot(page, "The voxels of smoke")).bytes);
  assert.equal(python(`print(np.load("${voxels}").shape)`), "(2, 2, 2)");
  await button(page, "Snapshot").click();
  await choose(page.locator("#snapshot select"), "3-D world: depth");
  await seesAll(page.locator("#snapshot .choice b"), ["PNG", "JPEG", "NumPy array"]);
  await page.keyboard.press("Escape");

  program.tell();
  await seesText(page, ".group[aria-label=hull] summary", /1 triangle/);
  const { bytes } = await saveSnapshot(page, "The vertices of hull");
  assert.equal(
    python(`print(np.array_equal(np.load("${file("hull.npy", bytes)}"), np.eye(3)))`),
    "True",
  );
  assert.equal((await saveSnapshot(page, "The voxels of smoke")).name, "sim-smoke.npy");
});

test("a volume's curve, level and clipping box follow the mouse", async (t) => {
  const ramp = array(
    "ramp",
    "np.broadcast_to(np.linspace(100, 300, 24), (20, 22, 24)).astype('f4')",
  );
  const server = await serve(t, ramp, "--set", "data.layout=ZHW", "--set", "view.plane=volume");
  const clip = Object.keys(await server.params("ramp")).find((name) => name.endsWith("clip_x"));
  const prefix = clip.replace("clip_x", "");
  await server.params("ramp", { [`${prefix}range`]: [100, 300], [`${prefix}opacity`]: "0,0 1,1" });
  const page = await visit(t, server, { viewport: { width: 800, height: 900 } });
  const curveIs = (points) =>
    eventually(async () => {
      const text = (await server.params("ramp"))[`${prefix}opacity`];
      assert.equal(text.split(" ").length, points.length);
      assertNear(text.split(/[ ,]/).map(Number), points, 0.02);
    });
  const on = async (selector, x, y) => {
    await settled(page);
    await page.locator(selector).first().scrollIntoViewIfNeeded();
    const box = await boxOf(page.locator(selector).first());
    return [box.x + x * box.width, box.y + (1 - y) * box.height];
  };

  await seesText(page, "[data-name$=opacity]", /Press to add/);
  const [from, to] = [await on(".curve", 0.25, 0.5), await on(".curve", 0.5, 0.75)];
  await drag(page, from, [to[0] - from[0], to[1] - from[1]]);
  await curveIs([
    [0, 0],
    [0.5, 0.75],
    [1, 1],
  ]);
  await seesText(page, "[data-name$=opacity]", /7\d% at (199|20[01])/);
  await page.keyboard.press("Shift+ArrowDown");
  await curveIs([
    [0, 0],
    [0.5, 0.65],
    [1, 1],
  ]);
  await doubleClick(page, middle(await boxOf(slider(page, "Point 2"))));
  await curveIs([
    [0, 0],
    [1, 1],
  ]);

  const [start, end] = [
    await on(".interval .track", 1, 0.5),
    await on(".interval .track", 0.6, 0.5),
  ];
  await drag(page, start, [end[0] - start[0], 0]);
  await holds(server, "ramp", { [clip]: [0, 0.6] }, 0.02);
  await page.locator(".guides .clip").waitFor({ state: "attached" });
  await button(page, "Reset Clip").click();
  await holds(server, "ramp", { [clip]: [0, 1] });

  await choose(page.getByRole("combobox", { name: "Mode", exact: true }), "isosurface");
  await seesValue(number(page, "Level"), "200");
  await page.locator(".histogram.whole path").first().waitFor();
  await page.mouse.click(...(await on(".histogram.whole", 0.25, 0.5)));
  await holds(server, "ramp", { [`${prefix}level`]: 150 }, 2);

  // The curve is not listed beside an isosurface, and a file brings it back all the same.
  const saved = { [`${prefix}opacity`]: "0,1 1,0", [`${prefix}mode`]: "emission" };
  await presets(page).load(Buffer.from(JSON.stringify(saved)));
  await holds(server, "ramp", saved);
});

test("a prompt wraps, takes every key as text, and is sent by Enter", async (t) => {
  const server = await serve(t);
  publish(
    t,
    `view = farglass.Stream("gen")
view.param("prompt", "a cat")
view.show(np.zeros((8, 8)))
input()`,
  );
  const page = await visit(t, server, { query: "?stream=gen" });
  const box = page.getByRole("textbox", { name: "Prompt" });
  await settled(page);
  await box.click();
  const { height } = await boxOf(box);
  const more = ", who has the right to sit on the <b>sofa</b> for good?";
  await page.keyboard.type(more);
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("é");
  assert.ok((await boxOf(box)).height > 2 * height);
  await server.params("gen", { prompt: "a dog" });
  await page.keyboard.press("Enter");
  await holds(server, "gen", { prompt: `a cat${more}\né` });

  await page.keyboard.type("!");
  await page.keyboard.press("Escape");
  await seesValue(box, `a cat${more}\né`);
  await button(page, "Reset Prompt").click();
  await holds(server, "gen", { prompt: "a cat" });
});

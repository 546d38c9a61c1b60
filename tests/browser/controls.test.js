// The generated controls, and files of parameters.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  boxOf,
  button,
  choose,
  chromiumOnly,
  downloaded,
  drag,
  enter,
  file,
  fitted,
  flat,
  flatColour,
  folder,
  holds,
  isFirefox,
  LEVEL,
  middle,
  number,
  PHONE,
  presets,
  seesColour,
  seesMovement,
  seesText,
  seesToast,
  seesValue,
  serve,
  settled,
  shader,
  slide,
  slider,
  thumb,
  type,
  VIEW_TOKEN,
  visit,
} from "./support.js";

const MARKUP = "<img src=x>";
const INPUTS = [
  LEVEL,
  { NAME: "tint", LABEL: "Tint", TYPE: "color", DEFAULT: [0, 0, 0, 1] },
  { NAME: "on", LABEL: MARKUP, TYPE: "bool", DEFAULT: false },
  { NAME: "mode", LABEL: "Mode", TYPE: "long", VALUES: [0, 1], LABELS: ["one", "two"], DEFAULT: 0 },
  { NAME: "spot", LABEL: "Spot", TYPE: "point2D", DEFAULT: [0, 0], MIN: [-1, -1], MAX: [1, 1] },
  { NAME: "kick", LABEL: "Kick", TYPE: "event" },
];
const everything = () => shader("all", INPUTS, "c = vec4(level, tint.gb, 1);");

test("a control changes the picture, for every viewer", async (t) => {
  const server = await serve(t, flat());
  const [first, second] = [await visit(t, server), await visit(t, server)];
  await seesColour(first, flatColour(0.2));
  await settled(first);
  await slide(slider(first, "Level"), 0.8);
  await seesText(first, "#status", /fps.*\d ms input to picture.*bit\/s/s);
  await seesColour(first, flatColour(0.8));
  await seesColour(second, flatColour(0.8));
  await seesValue(number(second, "Level"), "0.8");

  await t.test("but never overwrites what someone is typing", async () => {
    await type(number(second, "Level"), "0.3");
    await server.params("flat", { level: 1 });
    await seesValue(slider(second, "Level"), "1");
    assert.equal(await number(second, "Level").inputValue(), "0.3");
    await number(second, "Level").press("Escape");
    assert.equal(await number(second, "Level").inputValue(), "1");
  });
});

const RANGES = [
  { NAME: "glow", LABEL: "Glow", TYPE: "float", DEFAULT: 1, MIN: 0, MAX: 2.424 },
  { NAME: "ripple", LABEL: "Ripples", TYPE: "float", DEFAULT: 0.12, MIN: 0, MAX: 1 },
  { NAME: "rate", LABEL: "Rate", TYPE: "float", DEFAULT: 0.001, MIN: 1e-5, MAX: 0.1 },
  { NAME: "count", LABEL: "Count", TYPE: "long", DEFAULT: 3, MIN: 0, MAX: 10 },
];

test("sliders", async (t) => {
  const body = "c = vec4(glow, ripple, rate, count);";
  const server = await serve(t, shader("ranges", RANGES, body), "--size", "64x64");
  const page = await visit(t, server);
  await settled(page);
  const press = async (name, key, times) => {
    for (let i = 0; i < times; i++) await slider(page, name).press(key);
  };

  await t.test("follow their first drag to the very end", async () => {
    for (const { LABEL } of RANGES) await slide(slider(page, LABEL), 1);
    await holds(server, "ranges", { glow: 2.424, ripple: 1, rate: 0.1, count: 10 });
    await button(page, "Reset all parameters").click();
    await holds(server, "ranges", { glow: 1, ripple: 0.12, rate: 0.001, count: 3 });
  });

  await t.test("move by the same step for every arrow key, both ways", async () => {
    await press("Ripples", "ArrowRight", 5);
    await holds(server, "ranges", { ripple: 0.17 });
    await press("Ripples", "ArrowLeft", 7);
    await press("Count", "ArrowDown", 5);
    await press("Glow", "Shift+ArrowUp", 1);
    await holds(server, "ranges", { ripple: 0.1, count: 0, glow: 1.1 });
    await press("Rate", "Shift+ArrowLeft", 5);
    await holds(server, "ranges", { rate: 1e-4 }, 2e-6);
    await press("Glow", "End", 1);
    await press("Rate", "Home", 1);
    await holds(server, "ranges", { glow: 2.424, rate: 1e-5 });
  });

  await t.test("stay in the hand while other controls come and go", async () => {
    const end = await thumb(slider(page, "Ripples"), 1);
    await page.mouse.move(...(await thumb(slider(page, "Ripples"))));
    await page.mouse.down();
    shader("ranges", [...RANGES.slice(0, 2), LEVEL], "c = vec4(glow, ripple, level, 1);");
    await slider(page, "Level").waitFor();
    await page.mouse.move(...end, { steps: 2 });
    await page.mouse.up();
    await holds(server, "ranges", { ripple: 1 });
    assert.equal(await slider(page, "Rate").count(), 0);
  });
});

test("long values and labels are shown whole", async (t) => {
  const inputs = [
    { NAME: "re", LABEL: "Real part", TYPE: "float", DEFAULT: -0.7436439, MIN: -2, MAX: 2 },
    {
      NAME: "seed",
      LABEL: "Seed of the generator that places the stars",
      TYPE: "long",
      DEFAULT: 123456789,
    },
    {
      NAME: "at",
      LABEL: "Point",
      TYPE: "point2D",
      DEFAULT: [-0.743643887037151, 0.13182590420533],
    },
    { NAME: "k", LABEL: "inhibitor_diffusion_rate_of_the_second_hidden_layer", TYPE: "bool" },
    { NAME: "way", TYPE: "long", VALUES: [0], LABELS: ["Fourth-order Runge and Kutta"] },
  ];
  const server = await serve(t, shader("long", inputs, "c = vec4(re, at, seed);"));
  for (const options of isFirefox ? [{}] : [{}, PHONE]) {
    const page = await visit(t, server, options);
    await settled(page);
    assert.equal(await number(page, "Real part").inputValue(), "-0.7436439");
    assert.equal(await number(page, inputs[1].LABEL).inputValue(), "123456789");
    assert.equal(await number(page, "Point x").inputValue(), "-0.743643887037151");
    const cut = await page
      .locator("#panel :is(.label, .number, select)")
      .evaluateAll((all) =>
        all
          .filter(
            (e) => e.scrollWidth > e.clientWidth || e.getBoundingClientRect().right > innerWidth,
          )
          .map((e) => e.value ?? e.textContent),
      );
    assert.deepEqual(cut, []);
  }
});

test("every type of parameter has a working control", async (t) => {
  const server = await serve(t, everything(), "--then", "blur");
  const page = await visit(t, server);
  await fitted(page);
  const headings = await page.locator("#panel h2").allInnerTexts();
  assert.deepEqual(headings.slice(0, 3), ["all", "blur", "Display"]);

  await t.test(
    "typed numbers: clamped, with a decimal comma, refused, stepped, reset",
    async () => {
      await enter(number(page, "Level"), "7");
      await seesValue(number(page, "Level"), "1");
      await enter(number(page, "Level"), "0,25");
      await holds(server, "all", { level: 0.25 });
      await enter(number(page, "Level"), "much");
      await seesToast(page, /Level needs a number/);
      await enter(number(page, "Level"), "4,095");
      await seesToast(page, /Level could be 4095 or 4\.095/);
      await number(page, "Level").press("ArrowUp");
      await holds(server, "all", { level: 0.26 });
      await page.getByRole("button", { name: "Reset Level" }).click();
      await holds(server, "all", { level: 0.2 });
    },
  );

  await t.test("colour, switch, choice and pad", async () => {
    await enter(page.getByLabel("Tint in hex"), "#0f0");
    await seesColour(page, [51, 255, 0]);
    await page.getByRole("switch", { name: MARKUP }).check();
    await choose(page.getByRole("combobox", { name: "Mode" }), "two");
    await holds(server, "all", { tint: [0, 1, 0, 1], on: true, mode: "two" });
    await page.locator(".pad").scrollIntoViewIfNeeded();
    const { x, y, width, height } = await boxOf(page.locator(".pad"));
    await drag(page, [x + width / 2, y + height / 2], [width / 4, -height]);
    await holds(server, "all", { spot: [0.5, 1] }, 0.02);
  });

  await t.test("labels stay text, and everything that takes the focus has a name", async () => {
    assert.equal(await page.locator("#panel img").count(), 0);
    const tree = await page.locator("body").ariaSnapshot();
    assert.doesNotMatch(tree, /- (button|slider|spinbutton|switch|textbox|combobox|radio)\b(?! ")/);
  });
});

test("an event lasts for one frame", async (t) => {
  const header = { INPUTS: [INPUTS.at(-1)], PASSES: [{ TARGET: "sum", PERSISTENT: true }] };
  const body = "gl_FragColor = IMG_THIS_PIXEL(sum) + vec4(kick ? 0.2 : 0.0, 0, 0, 1);";
  const source = file("count.fs", `/*${JSON.stringify(header)}*/\nvoid main() { ${body} }`);
  const page = await visit(t, await serve(t, source, "--size", "64x64"));
  await settled(page);
  for (const red of [51, 102]) {
    await page.getByRole("button", { name: "Trigger Kick" }).click();
    await seesColour(page, [red, 0, 0]);
  }
});

test(
  "a saved file brings back a paused picture, and its turn by mouse",
  chromiumOnly,
  async (t) => {
    const source = shader("turned", [], "c = vec4(iMouse.xy / iResolution.xy, fract(iTime), 1);");
    const server = await serve(t, source);
    const page = await visit(t, server);
    await seesMovement(page);
    await button(page, "Pause").click();
    const box = await fitted(page);
    await drag(page, middle(box), [0.3 * box.width, 0.3 * box.height]);
    await button(page, "Step").click();
    await settled(page);
    const colour = [204, 51, 255 * ((await server.params("turned"))["time.now"] % 1)];
    await seesText(page, "#status", /Exact/);
    await seesColour(page, colour, { tolerance: 1 });
    const { bytes } = await downloaded(page, () => presets(page).press("Save"));
    assert.equal(JSON.parse(bytes)["history.back"], undefined);

    const other = await visit(t, await serve(t, source, "--socket", `${folder}/other`));
    await settled(other);
    await presets(other).load(bytes);
    await seesToast(other, /^Loaded mine.json$/);
    await settled(other);
    await seesText(other, "#status", /Exact/);
    await seesColour(other, colour, { tolerance: 1 });
  },
);

test("parameters are saved to a file, and loaded from one", chromiumOnly, async (t) => {
  const server = await serve(t, everything(), "--set", "level=0.75");
  const page = await visit(t, server);
  await fitted(page);
  const { press, load } = presets(page);

  const { bytes } = await downloaded(page, () => press("Save"));
  const saved = JSON.parse(bytes);
  assert.equal(saved.level, 0.75);
  assert.deepEqual(
    Object.keys(saved).filter((name) => /^(kick|input\..*|view\.size|history\.pin)$/.test(name)),
    [],
  );
  await press("Reset");
  await holds(server, "all", { level: 0.2 });
  await load(bytes);
  await holds(server, "all", { level: 0.75, "display.auto": true });

  await load(Buffer.from('\ufeff{\r\n"level": 0.5, "gone": 1\r\n}', "utf16le"));
  await seesToast(page, /except.*gone/);
  await load(Buffer.from('{"level": 0.1, "mode": "three"}'));
  await seesToast(page, /mode/);
  await load(Buffer.from("\x89PNG\r\n", "latin1"));
  await seesToast(page, /Cannot load mine.json: it is not a JSON object/);
  await holds(server, "all", { level: 0.5 });
  assert.equal(await number(page, "Level").inputValue(), "0.5");
});

test("the guest link shows the picture and changes nothing", async (t) => {
  const server = await serve(t, flat());
  const owner = await visit(t, server);
  await owner.getByRole("button", { name: "Share" }).click();
  const link = await owner.getByRole("textbox", { name: "Guest link" }).inputValue();
  assert.equal(link, `${server.url}#token=${VIEW_TOKEN}`);

  const guest = await visit(t, server, { token: VIEW_TOKEN });
  await seesColour(guest, flatColour(0.2));
  await seesText(guest, ".notices", /guest/);
  assert.ok(await guest.getByRole("slider", { name: "Level" }).isDisabled());
  await guest.getByRole("button", { name: "Share" }).click();
  await guest.getByRole("textbox", { name: "Guest link" }).waitFor();
  assert.equal(await guest.getByRole("textbox", { name: "Control link" }).count(), 0);
});

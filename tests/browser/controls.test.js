// The generated controls, and files of parameters.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  chromiumOnly,
  downloaded,
  drag,
  enter,
  eventually,
  file,
  fitted,
  flat,
  flatColour,
  holds,
  LEVEL,
  seesColour,
  seesText,
  serve,
  shader,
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
const number = (page, name) => page.getByRole("spinbutton", { name, exact: true });

test("a control changes the picture, for every viewer", async (t) => {
  const server = await serve(t, flat());
  const [first, second] = [await visit(t, server), await visit(t, server)];
  await seesColour(first, flatColour(0.2));
  await first.getByRole("slider", { name: "Level" }).fill("0.8");
  await seesColour(first, flatColour(0.8));
  await seesColour(second, flatColour(0.8));
  assert.equal(await number(second, "Level").inputValue(), "0.8");
  await seesText(first, "#status", /fps.*\d ms input to picture.*bit\/s/s);

  await t.test("but never overwrites what someone is typing", async () => {
    await number(second, "Level").fill("0.3");
    await server.params("flat", { level: 1 });
    await seesColour(second, flatColour(1));
    assert.equal(await number(second, "Level").inputValue(), "0.3");
    await number(second, "Level").press("Escape");
    assert.equal(await number(second, "Level").inputValue(), "1");
  });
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
      await eventually(async () => assert.equal(await number(page, "Level").inputValue(), "1"));
      await enter(number(page, "Level"), "0,25");
      await holds(server, "all", { level: 0.25 });
      await enter(number(page, "Level"), "much");
      await seesText(page, "#toast", /Level needs a number/);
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
    await page.getByRole("combobox", { name: "Mode" }).selectOption("two");
    await holds(server, "all", { tint: [0, 1, 0, 1], on: true, mode: "two" });
    const { x, y, width, height } = await page.locator(".pad").boundingBox();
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
  for (const red of [51, 102]) {
    await page.getByRole("button", { name: "Trigger Kick" }).click();
    await seesColour(page, [red, 0, 0]);
  }
});

test("parameters are saved to a file, and loaded from one", chromiumOnly, async (t) => {
  const server = await serve(t, everything(), "--set", "level=0.75");
  const page = await visit(t, server);
  await fitted(page);
  const press = (verb) => page.getByRole("button", { name: `${verb} all parameters` }).click();
  const load = async (buffer) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press("Load")]);
    await chooser.setFiles({ name: "mine.json", mimeType: "application/json", buffer });
  };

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
  await seesText(page, "#toast", /except.*gone/);
  await load(Buffer.from('{"level": 0.1, "mode": "three"}'));
  await seesText(page, "#toast", /mode/);
  await load(Buffer.from("[1]"));
  await seesText(page, "#toast", /Cannot load mine.json: it is not a JSON object/);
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

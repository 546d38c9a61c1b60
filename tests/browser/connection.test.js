// Tokens, and what the page says when the server is gone, frozen or started again.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  boxOf,
  button,
  enter,
  fitted,
  flat,
  flatColour,
  middle,
  number,
  relaxLimit,
  seesColour,
  seesText,
  seesToast,
  seesValue,
  serve,
  settled,
  slide,
  slider,
  TOKEN,
  type,
  visit,
} from "./support.js";

const tokenField = (page) => page.getByLabel("Token");

test("a missing or wrong token is asked for, and leaves the address", async (t) => {
  const server = await serve(t, flat());
  const page = await visit(t, server, { token: "" });
  await seesText(page, "#stage", /needs a token/);
  await enter(tokenField(page), "wrong");
  await seesText(page, "#stage", /refuses this token/);
  await enter(tokenField(page), "contr…oken");
  await seesText(page, "#stage", /token is cut short/);
  await enter(tokenField(page), TOKEN);
  await seesColour(page, flatColour(0.2));
  assert.equal(await page.evaluate(() => location.href), server.url.href);
  await page.reload();
  await seesColour(page, flatColour(0.2));
});

test("a pasted message, or an address with ?stream= at its end, opens that stream", async (t) => {
  const server = await serve(t, flat("one"), flat("two"), "--set", "level=1");
  const pasted = await visit(t, server, { token: "" });
  await tokenField(pasted).click();
  // Firefox's driver would type it key by key, and so press Enter at the end of its first line.
  await pasted.evaluate(
    (text) => document.execCommand("insertText", false, text),
    `farglass: watch at ${server.url}?stream=two#token=${TOKEN}\nFrom elsewhere, first run: ssh -L`,
  );
  await pasted.keyboard.press("Enter");
  await seesColour(pasted, flatColour(1));

  const typed = await visit(t, server, { token: "", query: `#token=${TOKEN}?stream=two` });
  await seesColour(typed, flatColour(1));
  assert.equal(await typed.evaluate(() => location.href), `${server.url}?stream=two`);
});

test("the page reconnects to a server that comes back, or says that its token has expired", async (t) => {
  const server = await serve(t, flat());
  const page = await visit(t, server);
  await fitted(page);
  await server.stop();
  await seesText(page, ".view .veil", /Reconnecting.*has not answered since/s);
  assert.ok(await slider(page, "Level").isDisabled());

  const second = await serve(t, flat(), "--port", server.url.port, "--set", "level=1");
  await seesColour(page, flatColour(1));
  await fitted(page);
  await seesValue(number(page, "Level"), "1");

  await second.stop();
  await serve(t, flat(), "--port", server.url.port, "--token", "another");
  await seesText(page, ".view .veil", /started again, with new tokens/);
});

test("a frozen server is noticed, and so is an edit that it did not take", async (t) => {
  const server = await serve(t, flat());
  const options = { prepare: relaxLimit(12000) }; // after which a silent socket is given up
  const [idle, busy] = [await visit(t, server, options), await visit(t, server, options)];
  for (const page of [idle, busy]) await seesText(page, "#status", /Connected.*Exact/s);
  await type(number(busy, "Level"), "1");
  await settled(busy);
  const pin = middle(await boxOf(button(busy, "Pin this frame")));
  server.signal("SIGSTOP");
  // The controls are disabled in three seconds, so one click both leaves the field and pins.
  await busy.mouse.click(...pin);
  await seesToast(busy, /change to Level and Pin did not arrive in time. It may still/);
  assert.equal(await number(busy, "Level").inputValue(), "0.2");
  await seesText(idle, "#status .state", /No answer/);
  await seesText(idle, ".view .veil", /does not answer/);

  server.signal("SIGCONT");
  await seesToast(busy, /answers again, and now has your change to Level and Pin/);
  for (const page of [idle, busy]) {
    await seesText(page, "#status .state", /Connected/);
    await seesColour(page, flatColour(1));
    await seesValue(number(page, "Level"), "1");
  }
});

test("a notebook's ticket opens the page once", async (t) => {
  const server = await serve(t, flat());
  const { ticket } = await (await server.request("api/tickets", " ")).json();
  const options = { token: "", query: `?stream=flat#ticket=${ticket}` };
  const page = await visit(t, server, options);
  await settled(page);
  await slide(slider(page, "Level"), 1);
  await seesColour(page, flatColour(1));
  assert.equal(await page.evaluate(() => location.hash), "");

  // A notebook that draws its output again loads the same address in the same tab.
  await page.goto("about:blank");
  await page.goto(server.url + options.query);
  await seesColour(page, flatColour(1));
  await seesText(await visit(t, server, options), ".view .veil", /expired.*Run the cell again/s);
});

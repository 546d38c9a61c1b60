// A stream in a real JupyterLab, through jupyter-server-proxy, under a sub-path as on a JupyterHub.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { chromium } from "playwright-core";
import {
  chromiumSetup,
  eventually,
  file,
  folder,
  PLAIN_HOST,
  seesColour,
  slider,
  thumb,
} from "../support.js";
import { daemon, freePort, inCheckout } from "./daemons.js";

const CELL = `import farglass, numpy as np, threading, time
view = farglass.Stream("sim")
red = view.param("red", 0.2, min=0, max=1, label="Red")
def draw():
    view.show(np.full((48, 64, 3), [round(255 * red.value), 102, 204], "u1"))
def loop():
    while not time.sleep(0.05):
        draw()
draw(), threading.Thread(target=loop, daemon=True).start()
view`;
const NOTEBOOK = {
  nbformat: 4,
  nbformat_minor: 4,
  metadata: { kernelspec: { name: "python3", display_name: "Python 3" } },
  cells: [{ cell_type: "code", source: CELL, metadata: {}, outputs: [], execution_count: null }],
};
const env = {
  PATH: `${inCheckout("build/tools/jupyter/bin")}:${process.env.PATH}`,
  HOME: folder,
  XDG_RUNTIME_DIR: folder,
  PYTHONPATH: inCheckout("proto/python"),
  LD_LIBRARY_PATH: inCheckout("build"),
  FARGLASS_PORT: "0",
};
const farglass = (command) =>
  execFileSync(inCheckout("build/farglass"), [command], { env, encoding: "utf8" }).trim();

async function startJupyter(t) {
  const port = await freePort();
  const settings = [
    ...["--no-browser", "--allow-root", "--ip=127.0.0.1", `--port=${port}`],
    ...["--ServerApp.base_url=/user/me/", `--ServerApp.local_hostnames=${PLAIN_HOST}`],
    "--IdentityProvider.token=secret",
    // These would ask other hosts.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
  ];
  const jupyter = daemon(t, "jupyter/bin/jupyter-lab", settings, { cwd: folder, env });
  await eventually(() => assert.match(jupyter.log(), /is running at/));
  return `http://${PLAIN_HOST}:${port}/user/me/`;
}

test("a cell shows the live page, which steers the kernel", async (t) => {
  const path = file("sim.ipynb", JSON.stringify(NOTEBOOK));
  const root = await startJupyter(t);
  const browser = await chromium.launch(chromiumSetup());
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1400, height: 1100 } });
  page.setDefaultTimeout(120000);
  const sockets = [];
  page.on("websocket", (socket) => sockets.push(socket.url()));

  await page.goto(`${root}lab/tree/sim.ipynb?token=secret`);
  await page.getByText(/Python 3.* \| Idle/).waitFor();
  await page.locator(".jp-CodeCell .cm-content").click();
  await page.keyboard.press("Control+Enter");
  const output = page.frameLocator("iframe[title=Farglass]");
  await output.locator(".picture").waitFor();
  t.after(() => farglass("stop"));
  await seesColour(output, [51, 102, 204]);
  const server = new URL(farglass("url"));
  const proxied = `${root.replace("http", "ws")}proxy/${server.port}/`;
  assert.ok(
    sockets.some((url) => url.startsWith(proxied)),
    `none of ${sockets} is proxied`,
  );

  await page.mouse.click(...(await thumb(slider(output, "Red"), 1)));
  await seesColour(output, [255, 102, 204]);
  if (process.env.FARGLASS_SCREENSHOT)
    await page.screenshot({ path: process.env.FARGLASS_SCREENSHOT });

  await page.locator(".jp-CodeCell .cm-content").click();
  await page.keyboard.press("Control+s");
  await eventually(() => assert.match(readFileSync(path, "utf8"), /data:image\/png/));
  assert.ok(!readFileSync(path, "utf8").includes(server.hash.replace("#token=", "")));
});

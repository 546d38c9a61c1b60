// Writes files, and runs the server and programs that publish to it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, renameSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const BINARY = resolve(
  process.env.FARGLASS_BINARY ?? fileURLToPath(new URL("../../../build/farglass", import.meta.url)),
);
const PYTHON = "/usr/bin/python3";
const PYTHON_PACKAGE = fileURLToPath(new URL("../../../proto/python", import.meta.url));
export const PATIENCE_MS = 60000;

export const TOKEN = "control+/token";
export const VIEW_TOKEN = "guest-token";

export const folder = mkdtempSync(join(tmpdir(), "farglass-browser-"));

/** A server that follows the file never sees it half written. */
export function file(name, content) {
  const path = join(folder, name);
  writeFileSync(`${path}.part`, content);
  renameSync(`${path}.part`, path);
  return path;
}

export function shader(name, inputs, body) {
  const header = `/*${JSON.stringify({ INPUTS: inputs })}*/`;
  return file(`${name}.frag`, `${header}\nvoid mainImage(out vec4 c, in vec2 at) {\n${body}\n}\n`);
}

/** A float32 array of the shape (H, W) or (H, W, C). `at(x, y)` gives a pixel's samples. */
export function npy(shape, at) {
  const [height, width] = shape;
  const pixels = Array.from({ length: width * height }, (_, i) =>
    at(i % width, Math.floor(i / width)),
  );
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${shape}), }`.padEnd(117);
  const samples = Buffer.from(new Float32Array(pixels.flat()).buffer);
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1"), samples]);
}

/** Runs Python with `np` in the tests' folder, and returns what it prints. */
export function python(code) {
  const options = { cwd: folder, encoding: "utf8" };
  return execFileSync(PYTHON, ["-c", `import numpy as np\n${code}`], options).trim();
}

/** Saves the array that a NumPy expression makes. */
export function array(name, expression) {
  python(`np.save("${name}.npy", ${expression})`);
  return join(folder, `${name}.npy`);
}

/** Servers and programs keep their files out of the user's own folders. */
const environment = { ...process.env, HOME: folder, XDG_RUNTIME_DIR: folder };

/** Runs the server until the test ends. */
export async function serve(t, ...args) {
  const options = ["--token", TOKEN, "--view-token", VIEW_TOKEN, "--socket", `${folder}/socket`];
  const child = spawn(BINARY, ["--port", "0", "--fps", "20", ...options, ...args], {
    env: environment,
    detached: true,
  });
  const exit = once(child, "exit");
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  /** The supervisor and its child are one process group. */
  const signal = (name) => child.exitCode ?? child.signalCode ?? process.kill(-child.pid, name);
  const stop = () => {
    signal("SIGCONT");
    child.kill();
    return exit;
  };
  t.after(stop);
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exit]);
  assert.match(String(line), /^http/, `the server did not start: ${log}`);

  const url = new URL(line);
  async function request(path, body) {
    const headers = { Authorization: `Bearer ${TOKEN}` };
    const response = await fetch(new URL(path, url), { method: body && "POST", headers, body });
    assert.ok(response.ok, `${path} gave ${response.status}`);
    return response;
  }
  const params = async (name, values) =>
    (await request(`api/streams/${name}/params`, values && JSON.stringify(values))).json();
  const streams = async () => (await request("api/streams")).json();
  return { url, stop, signal, request, params, streams };
}

/**
 * Runs a Python program that publishes to the last server, until the test ends. It has `np` and
 * `farglass`. `line()` gives the next line that it prints, and `tell()` ends its `input()`.
 */
export function publish(t, code) {
  const child = spawn(PYTHON, ["-u", "-c", `import farglass, numpy as np\n${code}`], {
    env: {
      ...environment,
      PYTHONPATH: PYTHON_PACKAGE,
      LD_LIBRARY_PATH: dirname(BINARY),
      FARGLASS_SOCKET: `${folder}/socket`,
    },
  });
  const exit = once(child, "exit");
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  const kill = () => child.kill("SIGKILL") && exit;
  t.after(kill);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function line() {
    const silence = sleep(PATIENCE_MS, {}, { ref: false });
    const { value } = await Promise.race([lines.next(), silence]);
    return value ?? assert.fail(`the program printed no more: ${log}`);
  }
  return { line, kill, tell: () => child.stdin.write("\n") };
}

export const LEVEL = { NAME: "level", LABEL: "Level", TYPE: "float", DEFAULT: 0.2, MIN: 0, MAX: 1 };
/** A still picture, whose red is its one parameter. */
export const flat = (name = "flat") => shader(name, [LEVEL], "c = vec4(level, 0.4, 0.8, 1);");
export const flatColour = (level) => [255 * level, 102, 204];

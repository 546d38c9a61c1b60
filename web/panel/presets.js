/** @file Saves and loads parameters as a file of {name: value}, which the command line takes too. */

import { download, h } from "../kit/dom.js";
import { toast } from "../kit/toast.js";

/** @import { Session } from "../link/session.js" */
/** @import { Param, Values } from "../link/types.js" */

const FILE_MAX_BYTES = 1 << 20;

/**
 * Whether a parameter outlasts this moment and this window.
 * @param {Param} param
 */
const isSetting = ({ name, type, read_only }) =>
  !read_only && type !== "event" && !name.startsWith("input.") && name !== "view.size";

/**
 * @param {Session} session
 * @param {(param: Param) => Values[string]} pick
 */
function settings(session, pick) {
  const params = [...session.params.values()].filter(isSetting);
  return Object.fromEntries(params.map((param) => [param.name, pick(param)]));
}

/** @param {Session} session */
export function save(session) {
  const values = settings(session, ({ name }) => session.values[name]);
  const text = `${JSON.stringify(values, null, 2)}\n`;
  download(new Blob([text], { type: "application/json" }), `${session.name}.params.json`);
}

/** @param {Session} session */
export function resetAll(session) {
  session.set(settings(session, (param) => param.default));
}

/**
 * @param {File} file
 * @returns {Promise<Values>}
 */
async function read(file) {
  if (file.size > FILE_MAX_BYTES) throw new Error("it is larger than 1 MB");
  // Unlike File.text(), a FileReader follows a UTF-16 byte-order mark.
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
  const values = JSON.parse(String(reader.result));
  if (values?.constructor !== Object)
    throw new Error("it is not a JSON object of names and values");
  return values;
}

/**
 * @param {Session} session
 * @param {File} file
 */
async function loadFile(session, file) {
  const values = await read(file);
  const names = Object.keys(values);
  const skipped = names.filter((name) => !session.canSet(name));
  if (skipped.length === names.length) throw new Error(`it names no parameter of ${session.name}`);
  if (!(await session.set(values))) return;
  if (skipped.length === 0) return toast(`Loaded ${file.name}`);
  const list = skipped.slice(0, 5).join(", ") + (skipped.length > 5 ? ", …" : "");
  toast(`Loaded ${file.name}, except what this stream lacks: ${list}`, "error");
}

/** @param {Session} session */
export function load(session) {
  const input = h("input", { type: "file", accept: ".json,application/json" });
  input.onchange = () => {
    const file = input.files?.[0];
    if (!file) return;
    loadFile(session, file).catch((error) => {
      toast(`Cannot load ${file.name}: ${error.message}`, "error");
    });
  };
  input.click();
}

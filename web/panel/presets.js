/** @file Saves and loads parameters as a file of {name: value}, which the command line takes too. */

import { download, h } from "../kit/dom.js";
import { toast } from "../kit/toast.js";
import { labelOf, programParams } from "../link/params.js";

/** @import { Session } from "../link/session.js" */
/** @import { Values } from "../link/types.js" */

const FILE_MAX_BYTES = 1 << 20;
/** Each of these decides which of the later parameters there are, and what their limits are. */
const DECISIVE = [
  /^data\.array$/,
  /^data\.layout$/,
  /^view\.plane$/,
  /^(axis\.._mode|view\.pass)$/,
];
/** The server lists these only where they do something, so to lack one is no loss. */
const OPTIONAL = /^(time|history|display)\./;
const CLOCK = /^time\.(now|frame)$/;

/**
 * Waits for the list of parameters that follows from this page's changes. It may come just after
 * their frame, but always before the answer to a later probe, which the same thread gives.
 * @param {Session} session
 */
async function awaitList(session) {
  await session.caughtUp();
  await session.request({ type: "probe", x: 0, y: 0 });
}

/**
 * Sets the decisive parameters first, and waits each time for the list that follows from them.
 * @param {Session} session
 * @param {() => Values} wanted
 * @returns {Promise<boolean>} Whether the server accepted everything.
 */
async function setInOrder(session, wanted) {
  for (const pattern of DECISIVE) {
    const changes = Object.entries(wanted()).filter(
      ([name, value]) =>
        pattern.test(name) && session.canSet(name) && session.values[name] !== value,
    );
    if (changes.length === 0) continue;
    if (!(await session.set(Object.fromEntries(changes)))) return false;
    await awaitList(session);
  }
  // To set a layout that is in use already would turn a guess into the user's choice.
  const { "data.layout": _, ...rest } = wanted();
  return Object.keys(rest).length === 0 || session.set(rest);
}

/**
 * In a stream with no clock a pause is no part of the picture: it only stops a program.
 * @param {Session} session
 */
const savedParams = ({ params }) =>
  [...params.values()].filter(
    ({ name, saved }) => saved && (name !== "time.paused" || params.has("time.now")),
  );

/**
 * A running clock is no part of the picture, but a paused one is, and so is a stored frame's time.
 * @param {Session} session
 */
export function save(session) {
  const isStill = Boolean(session.values["time.paused"] || session.values["history.back"]);
  /** @type {Values} */
  const values = { ...session.values, "time.paused": isStill };
  const names = savedParams(session)
    .map(({ name }) => name)
    .filter((name) => !CLOCK.test(name) || isStill);
  const text = JSON.stringify(
    { ...Object.fromEntries(names.map((name) => [name, values[name]])), ...session.hidden },
    null,
    2,
  );
  download(new Blob([text, "\n"], { type: "application/json" }), `${session.label}.params.json`);
}

/**
 * A program's own parameters steer its work, which a press to get the usual look back must not change.
 * @param {Session} session
 */
export async function resetAll(session) {
  const isSteered = programParams(session).some(
    ({ name, saved, default: usual }) => saved && String(session.values[name]) !== String(usual),
  );
  if (isSteered) toast("The program’s own parameters are kept. Each has its own reset.", "info");
  /** @type {Set<string>} */
  let names = new Set();
  const resettable = () =>
    savedParams(session).filter(({ name, of_program }) => !CLOCK.test(name) && !of_program);
  const wanted = () => {
    names = new Set(resettable().map(({ name }) => name));
    const defaults = Object.fromEntries(resettable().map((param) => [param.name, param.default]));
    return { ...defaults, "data.layout": "", "history.back": 0 };
  };
  if (!(await setInOrder(session, wanted))) return;
  // The default mode may have parameters that the last one hid.
  await awaitList(session);
  const revealed = resettable().filter(({ name }) => !names.has(name));
  if (revealed.length > 0) {
    session.set(Object.fromEntries(revealed.map((param) => [param.name, param.default])));
  }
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
  const text = String(reader.result);
  // The parser's own message helps with a slip in a JSON file, but quotes any other file's bytes.
  const values = /^\s*\{/.test(text) ? JSON.parse(text) : undefined;
  if (!values) throw new Error("it is not a JSON object of names and values");
  return values;
}

/**
 * A value may be for another mode than the one on show. The server takes it if the stream has such a
 * parameter at all, and the update has more than that one.
 * @param {Session} session
 * @param {string} name
 * @param {Values[string]} value
 * @returns {Promise<boolean>} Whether it did.
 */
async function restoreHidden(session, name, value) {
  if (/^(time|history|input)\./.test(name)) return false;
  const answer = await session.request({
    type: "set",
    params: { [name]: value, "history.back": 0 },
  });
  return answer?.type === "values";
}

/** @param {string[]} words */
const firstFew = (words) => words.slice(0, 5).join(", ") + (words.length > 5 ? ", …" : "");

/**
 * Names the program's own parameters that `values` would change, since its work changes with them.
 * @param {Session} session
 * @param {Values} values
 */
function describeSteering(session, values) {
  const changed = programParams(session).filter(
    ({ name }) =>
      session.canSet(name) &&
      Object.hasOwn(values, name) &&
      String(values[name]) !== String(session.values[name]),
  );
  return changed.length > 0 ? `. It changed the program’s ${firstFew(changed.map(labelOf))}.` : "";
}

/**
 * @param {Session} session
 * @param {File} file
 */
async function loadFile(session, file) {
  const values = await read(file);
  const names = Object.keys(values);
  if (!names.some((name) => session.canSet(name))) {
    throw new Error(`it names no parameter of ${session.label}`);
  }
  const steering = describeSteering(session, values);
  // The last update may itself change the list, so what it leaves out is noted before it is sent.
  let unlisted = names;
  const wanted = () => {
    unlisted = names.filter((name) => !session.canSet(name));
    return { "history.back": 0, ...values };
  };
  if (!(await setInOrder(session, wanted))) return;
  const kept = await Promise.all(
    unlisted.map((name) => restoreHidden(session, name, values[name])),
  );
  const skipped = unlisted.filter((name, i) => !kept[i] && !OPTIONAL.test(name));
  if (skipped.length === 0) return toast(`Loaded ${file.name}${steering}`);
  const list = firstFew(skipped);
  toast(`Loaded ${file.name}, except what this stream lacks: ${list}${steering}`, "error");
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

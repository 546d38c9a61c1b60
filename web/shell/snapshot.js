/** @file Downloads any pass, as a picture or as its exact data. */

import { download, h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { toast } from "../kit/toast.js";
import { getFrame } from "../link/api.js";

/** @import { Session } from "../link/session.js" */

const FORMATS = [
  ["png", "PNG", "The picture, lossless"],
  ["jpg", "JPEG", "The picture, smaller"],
  ["npy", "NumPy array", "The data, at full size and depth"],
];

/**
 * @param {Session} session
 * @param {string} format
 * @param {string} [pass] The one on show, unless given.
 */
export async function saveFrame(session, format, pass) {
  const file = `${session.name}${pass && pass !== session.name ? `-${pass}` : ""}.${format}`;
  try {
    download(await getFrame(session.name, format, pass ? { pass } : {}), file);
    toast(`Saved ${file}`);
  } catch (error) {
    toast(`Cannot save ${file}: ${/** @type {Error} */ (error).message}`, "error");
  }
}

/** @param {Session} session */
export function snapshot(session) {
  const passes = session.params.get("view.pass")?.options ?? [];
  const select = h(
    "select",
    {},
    ...passes.map((value) =>
      h("option", { value, selected: value === session.values["view.pass"] }, value),
    ),
  );
  const buttons = FORMATS.map(([format, title, detail]) =>
    h(
      "button",
      {
        class: "choice",
        popovertarget: "snapshot",
        onclick: () => saveFrame(session, format, select.value),
      },
      h("span", {}, h("b", {}, title), h("small", {}, detail)),
      icon("save"),
    ),
  );
  const choice = h("label", { class: "control" }, h("span", { class: "label" }, "Pass"), select);
  return [h("h2", {}, "Snapshot"), ...(passes.length > 1 ? [choice] : []), ...buttons];
}

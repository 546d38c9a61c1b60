/** @file The buttons that remove streams from the server. */

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { toast } from "../kit/toast.js";
import { getStreams, removeStream } from "../link/api.js";

/** @typedef {{name: string, label?: string}} Named */

/**
 * A stream's last frame goes for good, so the first press only asks.
 * @param {string} title
 * @param {() => unknown} act
 * @param {string} [text] What it says beside its icon, until it is pressed.
 */
function askingButton(title, act, text) {
  const question = h("span", {}, "Remove for good?");
  const button = h(
    "button",
    { type: "button", class: "remove" },
    text && h("i", {}, text),
    question,
    icon("trash"),
  );
  let isAsking = false;
  const ask = (/** @type {boolean} */ wanted) => {
    isAsking = wanted;
    button.style.minWidth = isAsking ? `${button.offsetWidth}px` : "";
    button.title = button.ariaLabel = `${title}${isAsking ? " for good" : ""}`;
    button.classList.toggle("asking", isAsking);
  };
  button.onblur = button.onmouseleave = () => ask(false);
  button.onclick = () => {
    ask(!isAsking);
    if (!isAsking) act();
  };
  ask(false);
  return button;
}

/**
 * Stops at the first that the server refuses.
 * @param {Named[]} streams
 * @param {(name: string) => void} [removed]
 */
async function removeEach(streams, removed) {
  for (const { name, label = name } of streams) {
    try {
      await removeStream(name);
    } catch (error) {
      return toast(`Cannot remove ${label}: ${/** @type {Error} */ (error).message}`, "error");
    }
    removed?.(name);
    toast(`Removed ${label}`);
  }
  if (streams.length > 1) toast(`Removed ${streams.length} streams`);
}

/**
 * @param {Named} stream
 * @param {(name: string) => void} [removed]
 */
export const removeButton = (stream, removed) =>
  askingButton(`Remove ${stream.label ?? stream.name}`, () => removeEach([stream], removed));

/**
 * @param {Named[]} listed The ended streams that the user sees. One that ends later is spared.
 * @param {(name: string) => void} removed
 */
export function removeEndedButton(listed, removed) {
  const isListed = (/** @type {Named} */ { name }) => listed.some((each) => each.name === name);
  const act = () =>
    getStreams().then(
      (now) =>
        removeEach(
          now.filter((each) => each.state === "ended" && isListed(each)),
          removed,
        ),
      (error) => toast(`Cannot remove them: ${error.message}`, "error"),
    );
  return askingButton("Remove all ended", act, "Remove all ended");
}

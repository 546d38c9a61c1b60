/** @file Says why there is no picture, or what is wrong with the one on show. */

import { h, refiller } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { clockTime } from "../kit/numbers.js";
import { removeButton } from "../shell/removal.js";
import { signIn } from "../shell/sign-in.js";

/** @import { SourceLine } from "../link/types.js" */
/** @import { State } from "../link/connection.js" */

/**
 * @param {string} title
 * @param {import("../kit/dom.js").Child} detail
 */
export function waiting(title, detail) {
  return h("div", { class: "waiting" }, h("i"), h("h2", {}, title), h("p", {}, detail));
}

/**
 * @param {string} title
 * @param {string} detail
 */
const notice = (title, detail) =>
  h("div", { class: "waiting" }, h("h2", {}, title), h("p", {}, detail));

/** @param {number} [heardAt] When the server last answered, if it ever did. */
export function unreachable(heardAt) {
  const since = heardAt ? `has not answered since ${clockTime(heardAt)}` : "does not answer";
  return waiting("Reconnecting…", `The server ${since}. This page keeps trying.`);
}

/**
 * @param {State} state
 * @param {import("../link/session.js").Session} session
 */
function explain(state, { label, heardAt, wasRemoved, stats }) {
  if (wasRemoved && state !== "refused") {
    return notice(`“${label}” was removed`, "Another stream of this name would show here.");
  }
  return {
    connecting: () => waiting("Connecting…", false),
    open: () =>
      stats.state === "ended"
        ? notice("There is no picture", "The program ended before it showed one.")
        : waiting("Waiting for the first picture…", false),
    silent: () =>
      waiting("The server does not answer", "It is stopped or overloaded, or the link is down."),
    lost: () => unreachable(heardAt),
    missing: () => waiting(`There is no stream named “${label}”`, "It shows here once it starts."),
    blocked: () =>
      waiting(
        "The WebSocket is refused",
        "The server answers HTTP, but no stream. If a proxy lies between, let it pass WebSockets, and give its address as --public-url.",
      ),
    refused: signIn,
  }[state]();
}

/** @param {SourceLine[]} lines */
function listing(lines) {
  const rows = lines.flatMap(({ file, line, text, marked }, i) => {
    const previous = lines[i - 1];
    const row = h(marked ? "mark" : "div", {}, h("i", {}, String(line)), h("code", {}, text));
    if (file !== previous?.file) return [h("b", {}, file), row];
    return line === previous.line + 1 ? [row] : [h("hr"), row];
  });
  return h(
    "div",
    { class: "listing", tabindex: 0, role: "group", "aria-label": "Source" },
    ...rows,
  );
}

/** @param {{message: string, excerpt: SourceLine[]}} error */
function errorCard({ message, excerpt }) {
  const title = excerpt.length ? "This does not compile" : "This stream has an error";
  return h(
    "details",
    { class: "error-card", open: true },
    h("summary", {}, icon("alert"), h("span", {}, title), icon("chevron")),
    h("pre", {}, message),
    excerpt.length > 0 && listing(excerpt),
  );
}

/** @param {import("../link/session.js").Session} session */
export function stateMessages(session) {
  const veil = h("div", { class: "veil", role: "status" });
  const errors = h("div", { class: "errors", role: "alert" });
  const showState = refiller(veil, (/** @type {[State | false, unknown]} */ [state]) => [
    state && explain(state, session),
  ]);
  const showError = refiller(errors, (/** @type {Parameters<errorCard>[0] | false} */ error) => [
    error && errorCard(error),
  ]);
  session.watch(["state", "stats", "frame"], () => {
    const { state, stats, frame } = session;
    const message = (state === "open" && stats.error) || session.failure;
    showError(message !== "" && { message, excerpt: stats.excerpt ?? [] });
    const isVeiled = state !== "open" || !(frame || message);
    showState([isVeiled && state, state === "open" && stats.state]);
  });
  return [errors, veil];
}

/**
 * Says that the picture is the last of a program that has left.
 * @param {import("../link/session.js").Session} session
 */
export function endedBanner(session) {
  const element = h("div", { class: "ended", role: "status" });
  const show = refiller(element, (/** @type {[number | false, boolean]} */ [at, canRemove]) => [
    at !== false &&
      h(
        "p",
        { class: "glass" },
        h("span", {}, `The program ended${at ? ` at ${clockTime(1000 * at)}` : ""}`),
        canRemove && removeButton(session),
      ),
  ]);
  session.watch(["stats", "state"], () => {
    const { state, ended_at = 0 } = session.stats;
    show([session.state === "open" && state === "ended" && ended_at, session.canControl]);
  });
  return element;
}

/** @file This tab's token: from the address, from a notebook's ticket, or from before a reload. */

import { recall, remember } from "../kit/storage.js";
import { readCredentials } from "./address.js";

const TOKEN_KEY = `token ${location.pathname}`;
const ACCEPTED_KEY = `accepted token ${location.pathname}`;
const TICKET_TIMEOUT_MS = 10000;

const given = readCredentials(location.hash);

/**
 * A ticket works once. A notebook that shows its output again still has the token that it bought.
 * @param {string} ticket
 * @returns {Promise<string | undefined>}
 */
function redeem(ticket) {
  const signal = AbortSignal.timeout(TICKET_TIMEOUT_MS);
  return fetch("api/tickets/redeem", { method: "POST", body: JSON.stringify({ ticket }), signal })
    .then((response) => response.json())
    .then(
      (body) => body.token ?? undefined,
      () => undefined,
    );
}

/** Moves the token out of the address, where a shared screen would show it. */
async function takeToken() {
  const fresh = given.ticket ? await redeem(given.ticket) : given.token;
  const isStored = fresh === undefined || remember("sessionStorage", TOKEN_KEY, fresh);
  if (given.ticket ?? given.token) {
    const search = given.stream ? `?stream=${given.stream}` : location.search;
    const hash = isStored ? "" : `#token=${encodeURIComponent(fresh ?? "")}`;
    history.replaceState(null, "", location.pathname + search + hash);
  }
  return fresh ?? recall("sessionStorage", TOKEN_KEY) ?? "";
}

export const token = await takeToken();
export const cameWithTicket = Boolean(given.ticket);

let isAccepted = token !== "" && recall("sessionStorage", ACCEPTED_KEY) === token;

export function noteTokenAccepted() {
  isAccepted = token !== "";
  remember("sessionStorage", ACCEPTED_KEY, token);
}

/** If the server refuses a token that once worked, it has been started again with new ones. */
export const wasTokenAccepted = () => isAccepted;

/** @file The token and the HTTP routes. Every URL is relative, so a proxy's sub-path works. */

import { recall, remember } from "../kit/storage.js";

const TOKEN_KEY = `token ${location.pathname}`;
const TIMEOUT_MS = 5000;

/** Moves the token out of the address, where a shared screen would show it. */
function takeToken() {
  const given = location.hash.match(/[#&]token=([^&]*)/)?.[1];
  if (given === undefined) return recall("sessionStorage", TOKEN_KEY) ?? "";
  // Unlike a form's, this "+" is no space.
  const text = new URLSearchParams(`t=${given.replaceAll("+", "%2B")}`).get("t") ?? "";
  if (remember("sessionStorage", TOKEN_KEY, text)) {
    history.replaceState(null, "", location.pathname + location.search);
  }
  return text;
}

export const token = takeToken();

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error */
export const isUnauthorised = (error) => error instanceof Refusal && error.status === 401;

/**
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
async function get(path, signal) {
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  const response = await fetch(path, { headers, signal, cache: "no-store" });
  if (response.ok) return response;
  // A proxy's refusal is not JSON.
  const body = await response.json().catch(() => ({}));
  throw new Refusal(response.status, body.message ?? `The server answered ${response.status}.`);
}

/** @param {string} name */
const streamPath = (name) => `api/streams/${encodeURIComponent(name)}`;

/** @returns {Promise<import("./types.js").Summary[]>} */
export async function getStreams() {
  return (await get("api/streams", AbortSignal.timeout(TIMEOUT_MS))).json();
}

/** @returns {Promise<{can_control: boolean, view_token: string | null}>} */
export async function getAccess() {
  return (await get("api/access", AbortSignal.timeout(TIMEOUT_MS))).json();
}

/**
 * @param {string} name
 * @param {string} format
 * @param {Record<string, string>} query
 * @param {AbortSignal} [signal]
 */
export async function getFrame(name, format, query, signal) {
  const path = `${streamPath(name)}/frame.${format}?${new URLSearchParams(query)}`;
  return (await get(path, signal)).blob();
}

/** @param {string} name */
export function socketUrl(name) {
  const url = new URL(`${streamPath(name)}/ws`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  if (token) url.search = `access_token=${encodeURIComponent(token)}`;
  return url.href;
}

/**
 * This page's address, for someone who is to hold `withToken`.
 * @param {string} withToken
 */
export function pageUrl(withToken) {
  const url = new URL(location.href);
  url.hash = withToken && `token=${encodeURIComponent(withToken)}`;
  return url.href;
}

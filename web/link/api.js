/** @file The HTTP routes. Every URL is relative, so a proxy's sub-path works. */

import { isWellFormed } from "./address.js";
import { token } from "./token.js";

const TIMEOUT_MS = 4000;
const BUSY_TRIES = 5;
const BUSY_WAIT_MS = 1000;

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
async function request(path, signal, method = "GET") {
  // A header cannot hold any other token. Without one, the server answers 401.
  const headers = new Headers(isWellFormed(token) ? { Authorization: `Bearer ${token}` } : {});
  const response = await fetch(path, { method, headers, signal, cache: "no-store" });
  if (response.ok) return response;
  // A proxy's refusal is not JSON.
  const body = await response.json().catch(() => ({}));
  throw new Refusal(response.status, body.message ?? `The server answered ${response.status}.`);
}

/**
 * The server makes only a few files at once, and answers 429 to the rest.
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
async function getFile(path, signal) {
  for (let tries = 1; ; tries++) {
    try {
      return await (await request(path, signal)).blob();
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 429) || tries === BUSY_TRIES) throw error;
      await new Promise((resolve) => setTimeout(resolve, BUSY_WAIT_MS));
    }
  }
}

/** @param {string} name */
const streamPath = (name) => `api/streams/${encodeURIComponent(name)}`;

/** @returns {Promise<import("./types.js").Summary[]>} */
export async function getStreams() {
  return (await request("api/streams", AbortSignal.timeout(TIMEOUT_MS))).json();
}

/** @returns {Promise<{can_control: boolean, view_token: string | null}>} */
export async function getAccess() {
  return (await request("api/access", AbortSignal.timeout(TIMEOUT_MS))).json();
}

/** @param {string} name */
export async function removeStream(name) {
  await request(streamPath(name), undefined, "DELETE");
}

/**
 * @param {string} name
 * @param {string} format
 * @param {Record<string, string>} query
 * @param {AbortSignal} [signal]
 */
export async function getFrame(name, format, query, signal) {
  const path = `${streamPath(name)}/frame.${format}?${new URLSearchParams(query)}`;
  return getFile(path, signal);
}

/**
 * The source's whole array, or that of a layer, as a NumPy file.
 * @param {string} name
 * @param {string} [layer]
 */
export const getArray = (name, layer = "") =>
  getFile(`${streamPath(name)}/data.npy?${new URLSearchParams({ layer })}`);

/**
 * Every sample of every curve, as CSV.
 * @param {string} name
 */
export const getPlots = (name) => getFile(`${streamPath(name)}/plots.csv`);

/**
 * Curves, reduced to what a chart can draw.
 * @param {string} name
 * @param {string} query
 * @param {AbortSignal} signal
 */
export async function getCharts(name, query, signal) {
  return (await request(`${streamPath(name)}/charts?${query}`, signal)).json();
}

/**
 * The live stream as MP4, which goes on until `signal` aborts.
 * @param {string} name
 * @param {number | undefined} bitRate The server chooses one, unless given.
 * @param {AbortSignal} signal
 */
export async function getVideo(name, bitRate, signal) {
  const query = bitRate ? `?bitrate=${bitRate}` : "";
  const { body } = await request(`${streamPath(name)}/video.mp4${query}`, signal);
  return body ?? new ReadableStream();
}

/**
 * An address that works once. A WebSocket can have no header, and proxies log its URL, so that
 * holds a ticket in place of the token.
 * @param {string} name
 */
export async function getSocketUrl(name) {
  const answer = await request("api/tickets/request", AbortSignal.timeout(TIMEOUT_MS));
  const url = new URL(`${streamPath(name)}/ws`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  url.search = `ticket=${(await answer.json()).ticket}`;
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

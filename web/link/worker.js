/**
 * @file Owns one stream's socket and canvas, so that pictures never pass through the page's thread.
 * It takes {canvas, overlayPort, mediaPort} once, {connect: url, first?: message} for each connection, and
 * {send: message}.
 */

import { OverlayPainter } from "../overlays/painter.js";
import { AnnotationReader, findChanges } from "./annotations.js";
import { parseFrame } from "./frame.js";
import { Painter } from "./painter.js";
import { MediaSourceVideo, WebCodecsVideo, whyNoWebCodecs } from "./video.js";

/** After one failure video is decoded in software, and after two not at all. */
const VIDEO_TRIES = 2;
const RETRY_MS = 250;

/** @type {(report: import("./types.js").Report) => void} */
const report = (what) => postMessage(what);
const webCodecsCheck = whyNoWebCodecs();

/** @type {OffscreenCanvasRenderingContext2D} */
let context;
/** @type {OverlayPainter} */
let overlays;
/** @type {MessagePort | null | undefined} To the page's MediaSourceDecoder. */
let mediaPort;
/** @type {WebSocket | undefined} */
let socket;
/** @type {Painter | undefined} */
let painter;
let videoFailures = 0;
let failuresInARow = 0;
let retry = 0;
let bytes = 0;
const annotationReader = new AnnotationReader();
/** Those that the page has. @type {import("./annotations.js").Annotations} */
let reported = {};

/** @param {object} message */
function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/** Asks for a whole picture, to start from. */
async function sendHello() {
  const noWebCodecs = await webCodecsCheck;
  const noVideo = mediaPort ? "" : noWebCodecs;
  if (noVideo) report({ noVideo });
  const openVideo = () =>
    noWebCodecs && mediaPort
      ? new MediaSourceVideo(mediaPort)
      : new WebCodecsVideo(videoFailures ? "prefer-software" : "no-preference");
  painter = new Painter(context, openVideo, {
    taken: (frame) => send({ type: "ack", frame: frame.number }),
    drawn: ({ parts: _, annotations, ...frame }, decodeMs) => {
      overlays.draw({ ...frame, annotations });
      report({ drawn: { ...frame, bytes, decodeMs }, changes: findChanges(reported, annotations) });
      reported = annotations;
      bytes = failuresInARow = 0;
    },
    failed: (frame, error) => {
      const needsOnlyKeyFrame = error.name === "QuotaExceededError";
      if (frame.codec === "h264" && !needsOnlyKeyFrame && ++videoFailures === VIDEO_TRIES) {
        const why = `The browser's H.264 decoder keeps failing: ${error.message}.`;
        report({ noVideo: `${why} ${noWebCodecs}`.trim() });
      }
      recover(error);
    },
  });
  const video = noVideo || videoFailures >= VIDEO_TRIES ? [] : ["h264"];
  send({ type: "hello", codecs: ["jpeg", "png", ...video], annotations: true });
}

function stopPainting() {
  clearTimeout(retry);
  painter?.close();
  painter = undefined;
}

/** @param {Error} error */
function recover(error) {
  stopPainting();
  if (failuresInARow >= VIDEO_TRIES) report({ failure: `Cannot decode: ${error.message}` });
  retry = setTimeout(sendHello, RETRY_MS * Math.min(failuresInARow++, 8));
}

/** @param {MessageEvent<string | ArrayBuffer>} event */
function receive({ data }) {
  if (typeof data === "string") {
    const message = JSON.parse(data);
    if (message.type !== "padding") report({ message });
    return;
  }
  bytes += data.byteLength;
  try {
    const frame = parseFrame(data, annotationReader);
    painter?.push(frame);
  } catch (error) {
    recover(/** @type {Error} */ (error));
  }
}

/**
 * @param {string} url
 * @param {object} [first] Sent before any picture is asked for.
 */
function connect(url, first) {
  stopPainting();
  if (socket) socket.onmessage = socket.onclose = null;
  socket?.close();
  socket = new WebSocket(url, "farglass.v1");
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    if (first) send(first);
    sendHello();
  };
  socket.onmessage = receive;
  socket.onclose = () => report({ closed: true });
}

self.onmessage = ({ data }) => {
  if (data.canvas) context = data.canvas.getContext("2d", { alpha: false });
  if (data.overlayPort) overlays = new OverlayPainter(data.overlayPort, data.canvas);
  mediaPort ??= data.mediaPort;
  if (data.connect) connect(data.connect, data.first);
  if (data.send) send(data.send);
};

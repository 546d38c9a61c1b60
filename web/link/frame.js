/** @file Reads the protocol's binary frame message. */

import { AnnotationReader } from "./annotations.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */
/** @typedef {Rectangle & {data: Uint8Array<ArrayBuffer>}} Part */
/**
 * Bytes of a JSON value that has `size` in all.
 * @typedef {{name: string, size: number, offset: number, data: Uint8Array}} AnnotationPiece
 */

/**
 * @typedef {object} Frame
 * @property {"jpeg" | "png" | "h264"} codec
 * @property {boolean} isKey It needs no earlier frame.
 * @property {boolean} isExact The whole picture is now lossless.
 * @property {number} number
 * @property {number} revision
 * @property {number} width
 * @property {number} height
 * @property {number} renderedAt Microseconds since the epoch, by the server's clock.
 * @property {Rectangle} shown The part of the data that the picture shows.
 * @property {Part[]} parts
 * @property {import("./annotations.js").Annotations} annotations
 * @property {string[]} deferred Annotations that a slow link has yet to bring.
 */

const HEADER_SIZE = 44;
const PART_HEADER_SIZE = 12;
const ANNOTATION_HEADER_SIZE = 13;
const CODECS = /** @type {const} */ (["jpeg", "png", "h264"]);

/**
 * @param {DataView} view
 * @param {number} at
 * @returns {AnnotationPiece[]}
 */
function parseAnnotations(view, at) {
  const pieces = [];
  while (at < view.byteLength) {
    const [size, offset, length] = [0, 4, 8].map((field) => view.getUint32(at + field, true));
    const name = new Uint8Array(view.buffer, at + ANNOTATION_HEADER_SIZE, view.getUint8(at + 12));
    const data = new Uint8Array(view.buffer, name.byteOffset + name.length, length);
    pieces.push({ name: new TextDecoder().decode(name), size, offset, data });
    at = data.byteOffset + length;
  }
  return pieces;
}

/**
 * Parts are views of `buffer`. Throws if the message is malformed.
 * @param {ArrayBuffer} buffer
 * @param {AnnotationReader} [reader] The one that has read this connection's earlier frames.
 * @returns {Frame}
 */
export function parseFrame(buffer, reader = new AnnotationReader()) {
  const view = new DataView(buffer);
  const u16 = (/** @type {number} */ at) => view.getUint16(at, true);
  const u32 = (/** @type {number} */ at) => view.getUint32(at, true);
  const f32 = (/** @type {number} */ at) => view.getFloat32(at, true);
  const need = (/** @type {number} */ size) => {
    if (size > buffer.byteLength) throw new Error("the frame is cut short");
  };

  need(HEADER_SIZE);
  let at = u16(0);
  if (at < HEADER_SIZE) throw new Error("the frame's header is too short");
  need(at);
  const codec = CODECS[view.getUint8(2) - 1];
  if (!codec) throw new Error(`the frame has an unknown codec, ${view.getUint8(2)}`);

  const [width, height] = [u16(12), u16(14)];
  const parts = [];
  for (let left = u32(40); left > 0; left--) {
    const start = at + PART_HEADER_SIZE;
    need(start);
    const length = u32(at + 8);
    need(start + length);
    const data = new Uint8Array(buffer, start, length);
    const part = { x: u16(at), y: u16(at + 2), width: u16(at + 4), height: u16(at + 6), data };
    if (part.x + part.width > width || part.y + part.height > height) {
      throw new Error("a part lies outside the picture");
    }
    parts.push(part);
    at = start + length;
  }
  return {
    codec,
    isKey: (view.getUint8(3) & 1) !== 0,
    isExact: (view.getUint8(3) & 2) !== 0,
    number: u32(4),
    revision: u32(8),
    width,
    height,
    renderedAt: Number(view.getBigUint64(16, true)),
    shown: { x: f32(24), y: f32(28), width: f32(32), height: f32(36) },
    parts,
    ...reader.read(view.getUint8(3) & 4 ? parseAnnotations(view, at) : []),
  };
}

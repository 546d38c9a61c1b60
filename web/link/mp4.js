/** @file Wraps H.264 access units in fragmented MP4, which is all that Media Source takes. */

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/** @typedef {ArrayLike<number>} Piece */

const [SPS, PPS] = [7, 8];
const TRACK = 1;
const [KEY_SAMPLE, PREDICTED_SAMPLE] = [0x2000000, 0x1010000];
const BASE_IS_FRAGMENT = 0x20000;
const HAS_OFFSET_DURATION_SIZE_FLAGS = 0x701;
const MATRIX = [0x10000, 0, 0, 0, 0x10000, 0, 0, 0, 0x40000000];

/** @param {number[]} numbers */
const u16 = (...numbers) => numbers.flatMap((n) => [(n >> 8) & 255, n & 255]);
/** @param {number[]} numbers */
const u32 = (...numbers) => numbers.flatMap((n) => u16(n >>> 16, n));
/** @param {number} count */
const zeros = (count) => new Uint8Array(count);
/** @param {string} letters */
const text = (letters) => new TextEncoder().encode(letters);

/** @param {Piece[]} pieces */
function join(...pieces) {
  const bytes = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    bytes.set(piece, at);
    at += piece.length;
  }
  return bytes;
}

/**
 * @param {string} type
 * @param {Piece[]} content
 */
function box(type, ...content) {
  const size = content.reduce((sum, piece) => sum + piece.length, 8);
  return join(u32(size), text(type), ...content);
}

/**
 * The NAL units of Annex B bytes.
 * @param {Bytes} bytes
 */
function nalUnits(bytes) {
  /** @type {number[]} */
  const starts = [];
  for (let at = bytes.indexOf(1, 2); at >= 0; at = bytes.indexOf(1, at + 1)) {
    if (bytes[at - 1] === 0 && bytes[at - 2] === 0) starts.push(at + 1);
  }
  return starts.map((start, i) => {
    let end = i + 1 < starts.length ? starts[i + 1] - 3 : bytes.length;
    while (bytes[end - 1] === 0) end--;
    return bytes.subarray(start, end);
  });
}

/**
 * @param {Bytes} keyFrame
 * @param {number} width
 * @param {number} height
 */
function sampleDescription(keyFrame, width, height) {
  const units = nalUnits(keyFrame);
  const [sps, pps] = [SPS, PPS].map((type) => units.find((unit) => (unit[0] & 31) === type));
  if (!sps || !pps) throw new Error("a key frame has no SPS and PPS");
  const sets = join([0xff, 0xe1], u16(sps.length), sps, [1], u16(pps.length), pps);
  const picture = join(u32(0, 1), zeros(16), u16(width, height), u32(72 << 16, 72 << 16, 0));
  const configuration = box("avcC", [1], sps.subarray(1, 4), sets);
  return box("avc1", picture, u16(1), zeros(32), u16(24, 0xffff), configuration);
}

/**
 * It states no duration, which makes Chromium treat the video as live and hold no picture back.
 * @param {Bytes} keyFrame
 * @param {{width: number, height: number}} size
 * @param {number} ticksPerSecond
 */
export function mp4Header(keyFrame, { width, height }, ticksPerSecond) {
  const times = u32(0, 0, 0, ticksPerSecond, 0);
  const tables = box(
    "stbl",
    box("stsd", u32(0, 1), sampleDescription(keyFrame, width, height)),
    ...["stts", "stsc", "stco"].map((type) => box(type, zeros(8))),
    box("stsz", zeros(12)),
  );
  const place = box("dinf", box("dref", u32(0, 1), box("url ", u32(1))));
  const medium = box(
    "mdia",
    box("mdhd", times, u16(0x55c4, 0)),
    box("hdlr", zeros(8), text("vide"), zeros(13)),
    box("minf", box("vmhd", u32(1, 0, 0)), place, tables),
  );
  const track = box(
    "tkhd",
    u32(3, 0, 0, TRACK),
    zeros(24),
    u32(...MATRIX),
    u16(width, 0, height, 0),
  );
  const movie = box(
    "moov",
    box("mvhd", times, u32(0x10000, 0x1000000, 0, 0, ...MATRIX), zeros(24), u32(TRACK + 1)),
    box("trak", track, medium),
    box("mvex", box("trex", u32(0, TRACK, 1, 0, 0, 0))),
  );
  return join(box("ftyp", text("isom"), u32(0), text("isomiso5avc1")), movie);
}

/**
 * Picture number `index`, which begins at that tick and lasts for one.
 * @param {Bytes} accessUnit
 * @param {boolean} isKey
 * @param {number} index
 */
export function mp4Fragment(accessUnit, isKey, index) {
  const data = box("mdat", ...nalUnits(accessUnit).flatMap((unit) => [u32(unit.length), unit]));
  const sample = u32(1, data.length - 8, isKey ? KEY_SAMPLE : PREDICTED_SAMPLE);
  const header = (/** @type {number} */ offset) =>
    box(
      "moof",
      box("mfhd", u32(0, index + 1)),
      box(
        "traf",
        box("tfhd", u32(BASE_IS_FRAGMENT, TRACK)),
        box("tfdt", u32(0, index)),
        box("trun", u32(HAS_OFFSET_DURATION_SIZE_FLAGS, 1, offset), sample),
      ),
    );
  return join(header(header(0).length + 8), data);
}

/** @file Finds where a fragmented MP4 can be cut, so that it ends with a whole picture. */

const HEADER_SIZE = 8;

/** Follows the file's top-level boxes as its bytes arrive. Each is a u32 size and a type. */
export class FragmentEnds {
  /** How many bytes have been read. */
  size = 0;
  /** Where the last whole `mdat` box ends, or 0. */
  last = 0;
  /** @type {number[]} */
  #header = [];
  #boxEnd = 0;
  #isMedia = false;

  /** @param {Uint8Array} chunk */
  read(chunk) {
    const start = this.size;
    const end = start + chunk.length;
    while (this.size < end) {
      if (this.size < this.#boxEnd) this.size = Math.min(this.#boxEnd, end);
      else this.#readHeader(chunk[this.size++ - start]);
      if (this.size === this.#boxEnd && this.#isMedia) this.last = this.size;
    }
  }

  /** @param {number} byte */
  #readHeader(byte) {
    if (this.#header.push(byte) < HEADER_SIZE) return;
    const header = Uint8Array.from(this.#header.splice(0));
    this.#boxEnd = this.size - HEADER_SIZE + new DataView(header.buffer).getUint32(0);
    this.#isMedia = String.fromCharCode(...header.subarray(4)) === "mdat";
  }
}

/** @file Keeps the named JSON values that describe a picture, which are sent only as they change. */

/** @import { AnnotationPiece } from "./frame.js" */
/** @typedef {Record<string, any>} Annotations Their shapes are in proto/README.md. */
/** @typedef {{changed: Annotations, kept: string[]}} AnnotationChanges */

/** Reads the annotations of one connection's frames, which it must be given in order. */
export class AnnotationReader {
  /** @type {Map<string, {text: Uint8Array, value?: unknown}>} */
  #entries = new Map();

  /**
   * `deferred` names the values that are still on their way. A value that has not changed is the
   * same object as before.
   * @param {AnnotationPiece[]} pieces
   */
  read(pieces) {
    this.#entries = new Map(pieces.map((piece) => [piece.name, this.#extend(piece)]));
    /** @type {Annotations} */
    const annotations = {};
    const deferred = [];
    for (const [name, entry] of this.#entries) {
      if ("value" in entry) annotations[name] = entry.value;
      else deferred.push(name);
    }
    return { annotations, deferred };
  }

  /** @param {AnnotationPiece} piece */
  #extend({ name, size, offset, data }) {
    const entry = offset === 0 ? { text: new Uint8Array(size) } : this.#entries.get(name);
    if (entry?.text.length !== size) throw new Error(`the start of "${name}" is missing`);
    entry.text.set(data, offset);
    if (data.length === 0 || offset + data.length < size) return entry;
    return { ...entry, value: JSON.parse(new TextDecoder().decode(entry.text)) };
  }
}

/**
 * What to post to another thread that has `before`, so that large values are copied only once.
 * @param {Annotations} before
 * @param {Annotations} after
 * @returns {AnnotationChanges}
 */
export function findChanges(before, after) {
  const kept = Object.keys(after).filter((name) => after[name] === before[name]);
  const changed = Object.entries(after).filter(([name]) => !kept.includes(name));
  return { changed: Object.fromEntries(changed), kept };
}

/**
 * @param {Annotations} before
 * @param {AnnotationChanges} changes
 * @returns {Annotations}
 */
export function applyChanges(before, { changed, kept }) {
  return { ...Object.fromEntries(kept.map((name) => [name, before[name]])), ...changed };
}

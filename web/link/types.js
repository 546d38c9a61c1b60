/** @file The shapes of what the server sends, for the type checker. No browser loads this. */

/** @typedef {number | boolean | string | number[]} Value */
/** @typedef {Record<string, Value>} Values */
/** @typedef {number | string} Sample Text is "nan", "inf", "-inf" or a long integer. */

/**
 * @typedef {object} Param
 * @property {string} name
 * @property {"float" | "int" | "bool" | "enum" | "event" | "vec2" | "color" | "text"} type
 * @property {string} [label]
 * @property {Value} default
 * @property {number | number[]} [min]
 * @property {number | number[]} [max]
 * @property {string[]} [options]
 * @property {boolean} [read_only]
 */

/**
 * @typedef {object} Display
 * @property {"colour" | "scalar" | "vector"} mode
 * @property {number[]} range
 * @property {boolean} log
 * @property {string[]} [colours]
 */

/** @typedef {{low: number, high: number, counts: number[][]}} Histogram */
/** @typedef {{file: string, line: number, text: string, marked: boolean}} SourceLine */

/**
 * @typedef {object} Stats
 * @property {string} [backend]
 * @property {string} [device]
 * @property {string} [renderer]
 * @property {string | null} [error]
 * @property {SourceLine[]} [excerpt]
 * @property {string[]} [notices]
 * @property {{name: string, ms: number}[]} [stages]
 * @property {{width: number, height: number, channels: number, type: string}} [data]
 * @property {{stored: number, pinned: boolean}} [history]
 * @property {Display} [display]
 * @property {Histogram} [histogram]
 * @property {import("./frame.js").Frame["codec"]} [codec] Of the picture while it moves.
 * @property {number} [quality]
 * @property {number} [scale]
 * @property {number} [viewers]
 * @property {number} [round_trip]
 * @property {number | null} [bandwidth]
 * @property {string | null} [encoder]
 * @property {string | null} [fallback]
 */

/**
 * @typedef {{type: "stream", params: Param[], values: Values, can_control: boolean}
 *   | {type: "values", id?: number, revision: number, values: Values}
 *   | {type: "probe", id?: number, value: Sample[] | null}
 *   | {type: "error", id?: number, message: string}
 *   | {type: "stats"} & Stats} Message
 */

/**
 * What the page keeps of a frame once it is drawn.
 * @typedef {Omit<import("./frame.js").Frame, "parts"> & {bytes: number, decodeMs: number}} Drawn
 */

/**
 * From the worker to the page.
 * @typedef {{message: Message} | {drawn: Drawn} | {noVideo: string} | {failure: string}
 *   | {closed: true}} Report
 */

/**
 * @typedef {{name: string, width: number, height: number, viewers: number,
 *   error: string | null}} Summary
 */

export {};

/** @file The shapes of what the server sends, for the type checker. Nothing imports this. */

/** @typedef {number | boolean | string | number[]} Value */
/** @typedef {Record<string, Value>} Values */
/** @typedef {number | string} Sample Text is "nan", "inf", "-inf" or a long integer. */

/**
 * @typedef {object} Param
 * @property {string} name
 * @property {"float" | "int" | "bool" | "enum" | "event" | "vec2" | "vec3" | "color" | "text"} type
 * @property {string} [label]
 * @property {Value} default
 * @property {number | number[]} [min]
 * @property {number | number[]} [max]
 * @property {string[]} [options]
 * @property {boolean} [read_only]
 * @property {boolean} [of_program] A program declared it, and reads it.
 * @property {boolean} [saved] It belongs in a file of parameters.
 */

/**
 * @typedef {object} Display
 * @property {"colour" | "scalar" | "vector" | "labels" | "composite"} mode
 * @property {number[]} range
 * @property {boolean} log
 * @property {string[]} [colours]
 * @property {{value: Sample, colour: string}[]} [classes] The first few labels that are present.
 * @property {string} [missing] The colour of no data.
 * @property {boolean} [difference] The picture and the range are those of a difference.
 * @property {string} [warning] Why the picture may not be what the user expects.
 * @property {number} [aspect] A pixel's height over its width.
 */

/**
 * A grid of pictures, filled row by row. The last of `axes` counts fastest.
 * @typedef {{axes: string, counts: number[], columns: number, width: number, height: number}} Tiles
 */

/**
 * The source's array, and how the picture was sliced from it.
 * @typedef {object} ArrayFacts
 * @property {number[]} shape
 * @property {string} type
 * @property {string} layout
 * @property {"guess" | "file" | "program" | "user"} layout_from
 * @property {string[]} axes The letters of the picture's rows and columns.
 * @property {number[]} [spacing] A sample's width and height.
 * @property {number[]} [spacings] A sample's size along each axis, or 0 where that is not known.
 * @property {string} [unit]
 * @property {string[]} [channel_names]
 * @property {string} [file] Which file of a series is on show.
 * @property {Tiles} [tiles]
 */

/**
 * @typedef {object} Probe
 * @property {number} x
 * @property {number} y
 * @property {Sample[] | null} value What is on show there.
 * @property {(number | null)[]} [index] Along each axis but the channels; null where projected.
 * @property {number} [channel] Where channels are tiled.
 * @property {boolean} [missing]
 * @property {number[]} [color] From a palette, as bytes.
 * @property {"live" | "pinned" | "difference"} [shows] While frames are compared.
 * @property {Sample[] | null} [live]
 * @property {Sample[] | null} [pinned]
 * @property {string | null} [layer] Over the 3-D world: what lies there, if anything does.
 * @property {number[]} [position]
 * @property {number} [depth]
 * @property {number} [face]
 * @property {string} [property] The name of the value.
 */

/** @typedef {"waiting" | "live" | "ended"} StreamState */
/**
 * The bins span `low` to `high`, and the data `min` to `max`.
 * @typedef {{low: number, high: number, min?: number, max?: number, counts: number[][]}} Histogram
 */
/** @typedef {{file: string, line: number, text: string, marked: boolean}} SourceLine */

/**
 * @typedef {object} History
 * @property {number} stored
 * @property {boolean} pinned
 * @property {number[]} [steps] Only a run has these.
 * @property {number[]} [times]
 * @property {number} [most_bytes]
 * @property {"memory" | "count" | "frame_size"} [bound_by]
 */

/**
 * @typedef {object} Stats
 * @property {StreamState} [state]
 * @property {boolean} [busy] The next picture waits for data that is being read.
 * @property {number} [ended_at] Seconds since the epoch.
 * @property {string} [backend]
 * @property {string} [device]
 * @property {string} [renderer]
 * @property {string | null} [error]
 * @property {SourceLine[]} [excerpt]
 * @property {string[]} [notices]
 * @property {number} [curves] How many it has.
 * @property {{name: string, ms: number}[]} [stages]
 * @property {{width: number, height: number, channels: number, type: string}} [data]
 * @property {History} [history]
 * @property {{frames: number}} [recording]
 * @property {{warning?: string}} [overlays]
 * @property {Display} [display]
 * @property {Histogram} [histogram]
 * @property {{name?: string, range: number[], histogram?: Histogram}[]} [channels] Of a composite.
 * @property {ArrayFacts} [array]
 * @property {import("../world/layers.js").Layer[]} [layers]
 * @property {{matrix: string, range: string}} [yuv]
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
 * @typedef {{type: "stream", label?: string, params: Param[], values: Values, can_control: boolean,
 *     capture?: boolean, hidden?: Values}
 *   | {type: "values", id?: number, revision: number, values: Values}
 *   | {type: "probe", id?: number} & Probe
 *   | {type: "pong", id: number, rendering: boolean}
 *   | {type: "removed"}
 *   | {type: "error", id?: number, message: string}
 *   | {type: "stats"} & Stats} Message
 */

/**
 * What the page keeps of a frame once it is drawn.
 * @typedef {Omit<import("./frame.js").Frame, "parts"> & {bytes: number, decodeMs: number}} Drawn
 */

/**
 * From the worker to the page.
 * @typedef {{message: Message} | {noVideo: string} | {failure: string} | {closed: true}
 *   | {drawn: Omit<Drawn, "annotations">, changes: import("./annotations.js").AnnotationChanges}}
 *   Report
 */

/**
 * @typedef {{name: string, label?: string, width: number, height: number, viewers: number,
 *   error: string | null, state: StreamState, ended_at?: number, removable: boolean}} Summary
 */

export {};

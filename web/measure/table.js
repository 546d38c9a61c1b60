/** @file A measurement as rows of a table, and as CSV. */

import { letterOf, samplesPerPixel, shortName, stackParams } from "../link/axes.js";
import { usualNames } from "../link/channels.js";

/** @import { Session } from "../link/session.js" */
/** @import { Sample } from "../link/types.js" */

/**
 * @typedef {object} Measurement
 * @property {import("./tool.js").Kind} kind
 * @property {number[]} numbers What was asked.
 * @property {Record<"min" | "max" | "mean" | "std", (Sample | null)[]> & {count: number,
 *   skipped: number, values: (Sample[] | null)[], message?: string}} answer Or an error.
 */

export const STATISTICS = /** @type {const} */ (["min", "max", "mean", "std"]);

/**
 * @param {Session} session
 * @param {Measurement} measurement
 */
export function channelNames({ stats: { array, channels } }, { kind, answer }) {
  const count = (kind === "rect" ? answer.min : answer.values.find(Boolean))?.length ?? 0;
  const names = array?.type.startsWith("complex")
    ? ["re", "im"]
    : (channels?.map(({ name }) => name) ?? (count === 1 ? ["value"] : usualNames(count)));
  return Array.from({ length: count }, (_, i) => names?.[i] ?? `${i}`);
}

/**
 * The size of a pixel of the data, across and down, in the array's own unit if it has a spacing.
 * @param {Session} session
 */
export function pixelSize({ stats: { array, data } }) {
  if (!array?.spacing || !data) return { sides: [1, 1], unit: "px" };
  const samples = samplesPerPixel(array, data);
  return { sides: array.spacing.map((size, i) => size * samples[i]), unit: array.unit ?? "" };
}

/**
 * @param {Session} session
 * @param {number[]} line
 */
export function lengthOf(session, [x0, y0, x1, y1]) {
  const { sides } = pixelSize(session);
  return Math.hypot((x1 - x0) * sides[0], (y1 - y0) * sides[1]);
}

/**
 * A name is quoted. One that a spreadsheet would run as a formula gets an apostrophe before it.
 * @param {string} text
 */
function textCell(text) {
  const safe = /^[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/**
 * @param {Session} session
 * @param {Measurement} measurement
 * @param {string[]} names
 */
function profileRows(session, { numbers, answer: { values } }, names) {
  const [x0, y0, x1, y1] = numbers;
  const [length, { unit }] = [lengthOf(session, numbers), pixelSize(session)];
  const steps = Math.max(values.length - 1, 1);
  const place = names.includes("x") ? ["column", "row"] : ["x", "y"];
  const header = [unit ? `distance (${unit})` : "distance", ...place, ...names];
  const rows = values.map((samples, i) => [
    (length * i) / steps,
    x0 + Math.round(((x1 - x0) * i) / steps),
    y0 + Math.round(((y1 - y0) * i) / steps),
    ...(samples ?? names.map(() => null)),
  ]);
  return [header.map(textCell), ...rows];
}

/**
 * The columns that say which plane of a stack and which pass were measured, and how large a rectangle is in the
 * data's unit. A plain picture has none.
 * @param {Session} session
 * @param {Measurement} measurement
 * @returns {[name: string, value: string | number][]}
 */
function contextOf(session, { kind, numbers }) {
  const { values, stats } = session;
  /** @type {ReturnType<contextOf>} */
  const columns = stackParams(session)
    .filter((name) => name !== "axis.c" || values["axis.c_mode"] === "slice")
    .map((name) => {
      const mode = String(values[`${name}_mode`] ?? "slice");
      return [
        `${shortName(letterOf(session, name))} index`,
        mode === "slice" ? session.number(name) : mode,
      ];
    });
  if ((values["view.plane"] ?? "xy") !== "xy")
    columns.push(["plane", String(values["view.plane"])]);
  if (session.params.has("view.pass")) columns.push(["pass", String(values["view.pass"])]);
  if (kind === "rect" && stats.array?.spacing) {
    const { sides, unit } = pixelSize(session);
    for (const [i, side] of ["width", "height"].entries()) {
      columns.push([
        `${side} (${unit || "units"})`,
        Number((numbers[2 + i] * sides[i]).toPrecision(12)),
      ]);
    }
  }
  return columns;
}

/**
 * @param {Session} session
 * @param {Measurement} measurement
 */
export function toCsv(session, measurement) {
  const names = channelNames(session, measurement);
  const { kind, numbers, answer } = measurement;
  const statisticsOf = (/** @type {string} */ name, /** @type {number} */ i) => [
    textCell(name),
    ...numbers,
    answer.count,
    ...STATISTICS.map((key) => answer[key][i]),
  ];
  const header = ["channel", "x", "y", "width", "height", "count", ...STATISTICS];
  const rows =
    kind === "line"
      ? profileRows(session, measurement, names)
      : [header, ...names.map(statisticsOf)];
  const context = contextOf(session, measurement);
  const more = (/** @type {number} */ i) =>
    context.map(([name, value]) => (i ? value : textCell(name)));
  return rows.map((row, i) => `${[...row, ...more(i)].join(",")}\n`).join("");
}

/** @file Puts a probe's answer into words: where the sample lies, and what it holds. */

import { toHex } from "../kit/colours.js";
import { brief, exact } from "../kit/numbers.js";
import { indexParams, letterOf, shortName } from "../link/axes.js";
import { channelOf, usualNames } from "../link/channels.js";
import { maskClasses } from "../overlays/mask-legend.js";
import { drawnLayers } from "../world/layers.js";

/** @import { Session } from "../link/session.js" */
/** @import { ArrayFacts, Probe, Sample } from "../link/types.js" */
/** @typedef {{kind: "place" | "sample" | "class", name?: string, colour?: string, text: string}} Cell */
/** @typedef {Cell[]} Line */

/** About how many pixels a distance from the camera spans, when it lies across the picture. */
const DEPTH_STEPS = 2000;
const SIDES = { live: "Current", pinned: "Pinned", difference: "Difference" };

/** @type {(text: string, name?: string) => Cell} */
const place = (text, name) => ({ kind: "place", name, text });

/**
 * @param {ArrayFacts} array
 * @param {string} letter
 */
function spacingOf({ axes, layout, spacing, spacings }, letter) {
  if (axes.includes(letter)) return spacing?.[1 - axes.indexOf(letter)];
  return spacing && "ZHW".includes(letter) ? spacings?.[layout.indexOf(letter)] : undefined;
}

/**
 * The magnitude and the phase, of which the picture shows one unless it shows a part.
 * @param {Sample[]} parts
 * @returns {Line}
 */
function polar(parts) {
  const [re, im] = parts.map(Number);
  if (Number.isNaN(re + im)) return [];
  return [
    { kind: "sample", name: "magnitude", text: brief(Math.hypot(re, im), 7) },
    { kind: "sample", name: "phase", text: brief(Math.atan2(im, re), 7) },
  ];
}

/**
 * A flat picture's place is "x, y". With more axes each is named, in the array's own order.
 * @param {Session} session
 * @param {Probe} probe
 * @returns {Line}
 */
function describePlace(session, { x, y, index, channel }) {
  const { array } = session.stats;
  const letters = [...(array?.layout ?? "")].filter((letter) => letter !== "C");
  if (!array || index?.length !== letters.length) return [place(`${x}, ${y}`)];
  const [row, column] = array.axes.map((letter) => index[letters.indexOf(letter)] ?? 0);
  const named = letters.map((letter, i) => {
    const param = indexParams(session).find((name) => letterOf(session, name) === letter);
    return place(String(index[i] ?? session.values[`${param}_mode`]), shortName(letter));
  });
  const isOneChannel = session.values["axis.c_mode"] === "slice";
  const c = channel ?? (isOneChannel ? session.number("axis.c") : undefined);
  if (c !== undefined) {
    const text = `${c} ${array.channel_names?.[c] ?? ""}`.trim();
    named.splice(array.layout.indexOf("C"), 0, place(text, "c"));
  }
  const cells = named.length > 2 ? named : [place(`${column}, ${row}`)];
  const spatial = named.length > 2 ? letters : array.axes.toReversed();
  const position = spatial.flatMap((letter) => {
    const [at, size] = [index[letters.indexOf(letter)], spacingOf(array, letter)];
    return size && at !== null ? `${shortName(letter)} ${brief(at * size, 6)}` : [];
  });
  const unit = array.unit ? ` ${array.unit}` : "";
  if (position.length > 0) cells.push(place(`(${position.join(", ")}${unit})`));
  return cells;
}

/**
 * @param {Session} session
 * @param {Sample[]} samples
 * @returns {Line}
 */
function describeSamples(session, samples) {
  const { array, display } = session.stats;
  const type = array?.type ?? "";
  const isDouble = type === "float64" || type === "complex128";
  const isComplex = type.startsWith("complex") && samples.length === 2;
  const names = isComplex ? ["re", "im"] : samples.length === 1 ? [""] : usualNames(samples.length);
  /** @type {Line} */
  const cells = samples.map((sample, i) => {
    const text = exact(sample, isDouble);
    if (display?.mode !== "composite") return { kind: "sample", name: names?.[i] ?? `${i}`, text };
    const { name, colour } = channelOf(session, i);
    // "Channel 0" beside a number would read as part of it, and the colour says as much.
    return { kind: "sample", name: name === `Channel ${i}` ? "" : name, colour, text };
  });
  return isComplex ? [...cells, ...polar(samples)] : cells;
}

/**
 * The server subtracts in double precision, which gives two float32s digits that neither has.
 * @param {Sample[]} differences
 * @param {Probe} probe
 */
function asPreciseAs(differences, { live, pinned }) {
  return differences.map((difference, i) => {
    const isSingle = [live?.[i], pinned?.[i]].every((side) => Math.fround(Number(side)) === side);
    const isFraction = typeof difference === "number" && !Number.isInteger(difference);
    return isSingle && isFraction ? Math.fround(difference) : difference;
  });
}

/**
 * The mask's class there. A background that has no name is not worth a word.
 * @param {Session} session
 * @param {Probe & {label?: number | string, label_name?: string}} probe
 * @returns {Line}
 */
function classOf(session, { label, label_name }) {
  if (label === undefined || (label === 0 && !label_name)) return [];
  const colour = maskClasses(session).classes.find(({ value }) => value === label)?.colour;
  return [
    { kind: "class", colour, text: label_name ? `${label_name} (${label})` : `class ${label}` },
  ];
}

/**
 * Which voxel, point, segment or face of a layer it is.
 * @param {Session} session
 * @param {Omit<Probe, "index"> & {index?: Probe["index"] | number}} probe
 */
function elementOf(session, { layer, index, face }) {
  if (index === undefined) return "";
  if (Array.isArray(index)) return `[${index.join(", ")}]`;
  const kind = drawnLayers(session).find(({ name }) => name === layer)?.kind;
  return kind === "mesh"
    ? `face ${face ?? index}`
    : `${kind === "lines" ? "line" : "point"} ${index}`;
}

/**
 * A position has the decimals that a pixel at its distance can tell apart, however large it is.
 * @param {Session} session
 * @param {Probe} probe
 * @returns {Line[]}
 */
function describeWorld(session, probe) {
  const { layer, position, depth, property, value } = probe;
  if (!position) return [];
  const decimals = depth ? Math.ceil(-Math.log10(Math.abs(depth) / DEPTH_STEPS)) : 6;
  /** @type {(name: string | undefined, text: string) => Cell} */
  const sample = (name, text) => ({ kind: "sample", name, text });
  const coordinates = position.map((at, i) => {
    const text = decimals > 12 ? brief(at, 6) : at.toFixed(Math.max(decimals, 0));
    return place(text.replace(/^-(?=[0.]*$)/, ""), "xyz"[i]);
  });
  const samples = value ?? [];
  const names = samples.length === 1 ? [property] : usualNames(samples.length);
  const origin = [place(layer ?? ""), place(elementOf(session, probe))];
  // Across a face, the value is interpolated, and so has no digits of its own to keep.
  const write = (/** @type {Sample} */ each) =>
    probe.face !== undefined && typeof each === "number" && !Number.isInteger(each)
      ? brief(each, 7)
      : exact(each);
  const values = samples.map((each, i) => sample(names?.[i], write(each)));
  return [[...origin, ...coordinates, ...values].filter(({ text }) => text)];
}

/**
 * @param {Session} session
 * @param {Probe} probe
 * @returns {Line[]} None where there is no sample.
 */
export function describeProbe(session, probe) {
  const { value, shows, live, pinned, missing, color } = probe;
  if ("layer" in probe) return describeWorld(session, probe);
  if (!value) return [];
  const where = describePlace(session, probe);
  const what = describeSamples(session, shows === "difference" ? asPreciseAs(value, probe) : value);
  if (color) what[0].colour = toHex(color.map((byte) => byte / 255));
  // The value that stands for no data is often one that the user never chose.
  if (missing)
    what.splice(value.length > 1 ? what.length : 0, 1, { kind: "sample", text: "no data" });
  what.push(...classOf(session, probe));
  if (shows) what.unshift(place(SIDES[shows]));
  if (shows !== "difference") return [[...where, ...what]];
  const side = (/** @type {string} */ name, /** @type {Sample[] | null | undefined} */ samples) =>
    samples ? [[place(name), ...describeSamples(session, samples)]] : [];
  return [where, what, ...side(SIDES.live, live), ...side(SIDES.pinned, pinned)];
}

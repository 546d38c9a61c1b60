/** @file Shows a measurement: a table of statistics, or a line's profile. */

import { copyText, download, h, setText, svg } from "../kit/dom.js";
import { iconButton } from "../kit/icons.js";
import { brief, digitsFor, exact } from "../kit/numbers.js";
import { toast } from "../kit/toast.js";
import { channelOf } from "../link/channels.js";
import { fileStem } from "../shell/stored.js";
import { channelNames, lengthOf, pixelSize, STATISTICS, toCsv } from "./table.js";

/** @import { Session } from "../link/session.js" */
/** @import { Measurement } from "./table.js" */

const HEADINGS = { min: "Min", max: "Max", mean: "Mean", std: "Std" };
/** The profile's own units. */
const CHART_SIDE = 1000;

/**
 * @param {Session} session
 * @param {number} index
 * @param {number} count
 */
function colourOf(session, index, count) {
  if (session.stats.channels) return channelOf(session, index).colour;
  const colours = count > 2 ? ["red", "green", "blue", "soft"] : ["accent", "wary"];
  return `var(--${colours[index % colours.length]})`;
}

/**
 * @param {Session} session
 * @param {string} name
 * @param {number} index
 */
function rowHeading(session, name, index) {
  const heading = h("th", { scope: "row", title: name }, name);
  if (session.stats.channels) {
    heading.className = "swatch";
    heading.style.setProperty("--swatch", channelOf(session, index).colour);
  }
  return heading;
}

/**
 * @param {Session} session
 * @param {Measurement} measurement
 */
function statisticsTable(session, measurement) {
  const { answer } = measurement;
  const names = channelNames(session, measurement);
  const isDouble = /float64|complex128/.test(session.stats.array?.type ?? "");
  /** @type {(key: (typeof STATISTICS)[number], i: number) => string} */
  const text = (key, i) => {
    const value = answer[key][i];
    if (value === null) return "–";
    if (key === "min" || key === "max" || typeof value === "string") return exact(value, isDouble);
    const range = [Number(answer.min[i]), Number(answer.max[i])];
    return brief(value, key === "mean" ? Math.min(digitsFor(range) + 2, 15) : 4);
  };
  const hasNames = names.length > 1;
  const rows = names.map((name, i) =>
    h(
      "tr",
      {},
      hasNames && rowHeading(session, name, i),
      ...STATISTICS.map((key) => h("td", {}, text(key, i))),
    ),
  );
  const headings = STATISTICS.map((key) => h("th", {}, HEADINGS[key]));
  return [h("table", {}, h("tr", {}, hasNames && h("td"), ...headings), ...rows)];
}

/**
 * The line is broken where a sample is no data, or is not finite.
 * @param {number[]} values
 * @param {number[]} range
 */
function pathOf(values, [low, high]) {
  const steps = values.map((value, i) => {
    if (!Number.isFinite(value)) return "";
    const x = (CHART_SIDE * i) / Math.max(values.length - 1, 1);
    const y = CHART_SIDE * (high > low ? (high - value) / (high - low) : 0.5);
    const place = `${x.toFixed(1)} ${y.toFixed(1)}`;
    return Number.isFinite(values[i - 1]) ? `L${place}` : `M${place}h0`;
  });
  return steps.join("");
}

/** @param {number[]} values At least one is finite. */
const rangeOf = (values) =>
  [Math.min, Math.max].map((pick) => values.filter(Number.isFinite).reduce((a, b) => pick(a, b)));

/** @type {(session: Session, line: number[]) => string} */
const lengthText = (session, line) =>
  `${brief(lengthOf(session, line))} ${pixelSize(session).unit}`.trim();

/**
 * @param {Session} session
 * @param {Measurement} measurement
 */
function profileChart(session, measurement) {
  const isComposite = Boolean(session.stats.channels);
  const names = channelNames(session, measurement);
  const curves = names
    .map((name, c) => ({
      name,
      colour: colourOf(session, c, names.length),
      values: measurement.answer.values.map((samples) => Number(samples?.[c])),
    }))
    .filter((_, c) => !isComposite || channelOf(session, c).isVisible)
    .filter(({ values }) => values.some(Number.isFinite));
  if (curves.length === 0) return [h("p", { class: "place" }, "There is no data along this line.")];
  // A composite's channels have nothing in common, so each has a scale of its own.
  const scales = isComposite
    ? curves.map(({ values }) => rangeOf(values))
    : [rangeOf(curves.flatMap(({ values }) => values))];
  const paths = curves.map(({ values, colour }, c) => {
    const path = svg("path", { d: pathOf(values, scales[c] ?? scales[0]) });
    path.style.stroke = colour;
    return path;
  });
  const labels = scales.map((range, c) => {
    const ends = range.toReversed().map((value) => h("span", {}, brief(value, digitsFor(range))));
    const element = h(
      "div",
      { class: "place", title: isComposite ? curves[c].name : undefined },
      ...ends,
    );
    if (isComposite) element.style.color = `color-mix(in oklab, ${curves[c].colour}, white 35%)`;
    return element;
  });
  const box = { viewBox: `0 0 ${CHART_SIDE} ${CHART_SIDE}`, preserveAspectRatio: "none" };
  const chart = svg("svg", { ...box, role: "img", "aria-label": "Profile" }, ...paths);
  const ends = ["0", lengthText(session, measurement.numbers)].map((text) => h("span", {}, text));
  const plot = h("figure", {}, chart, h("figcaption", { class: "place" }, ...ends));
  return [h("div", { class: "profile" }, ...labels, plot)];
}

/**
 * @param {Session} session
 * @param {Measurement} measurement
 */
function titleOf(session, { kind, numbers, answer }) {
  const [x, y, a, b] = numbers;
  if (kind === "rect") {
    const skipped = answer.skipped ? `, ${answer.skipped} left out` : "";
    return [`${a} × ${b}`, `at ${x}, ${y}${skipped}`];
  }
  return [lengthText(session, numbers), `from ${x}, ${y} to ${a}, ${b}`];
}

/** @param {string} text */
function copy(text) {
  if (copyText(text)) toast("Copied as CSV");
  else toast("The browser did not allow copying. Save the CSV instead.", "error");
}

/**
 * @param {Session} session
 * @param {() => void} closed
 */
export function resultCard(session, closed) {
  /** @type {Measurement | undefined} */
  let shown;
  const csv = () => (shown && !shown.answer.message ? toCsv(session, shown) : "");
  const save = () => {
    const file = [fileStem(session), shown?.kind, ...(shown?.numbers ?? [])].join("-");
    download(new Blob([csv()], { type: "text/csv" }), `${file}.csv`);
  };
  const [size, place, body] = [h("b"), h("span", { class: "place" }), h("div")];
  const header = h(
    "header",
    {},
    size,
    place,
    iconButton("copy", "Copy as CSV", { onclick: () => copy(csv()) }),
    iconButton("save", "Save as CSV", { onclick: save }),
    iconButton("close", "Stop measuring", { onclick: closed }),
  );
  const role = { role: "group", "aria-label": "Measurement" };
  const element = h("div", { class: "measurement glass", ...role, hidden: true }, header, body);

  /** @param {Measurement | undefined} measurement */
  function show(measurement) {
    shown = measurement;
    element.hidden = !measurement;
    if (!measurement) return;
    const [main, detail] = titleOf(session, measurement);
    setText(size, main);
    setText(place, detail);
    const draw = measurement.kind === "rect" ? statisticsTable : profileChart;
    const { message } = measurement.answer;
    body.replaceChildren(...(message ? [message] : draw(session, measurement)));
  }
  return { element, show };
}

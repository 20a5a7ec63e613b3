// A chart or a picture, before and after. A chart is a sketch of its numbers, without its own colours and fonts.

import { make } from "../common/dom.js";

/**
 * @typedef {[text: string, number: number | null]} Point
 * @typedef {{name: string, categories: Point[], values: Point[]}} Series
 * @typedef {{is: "chart", types: string[], title: string | null, limits: (number | null)[], series: Series[],
 *   is_cut: boolean}} Chart
 * @typedef {Chart | {is: "picture", address: string | null}} Drawing
 */

const PLOT = { left: 64, right: 470, top: 10, bottom: 236 };
/** The style has so many colours for series. */
const SERIES_COLORS = 8;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {number} index */
const seriesClass = (index) => `series-${index % SERIES_COLORS}`;

/**
 * For each series and point, the two ends of its bar.
 * @param {Chart} chart
 */
function stretches({ series, types }) {
  const [isStacked, isShare] = [/stacked/, /percent/].map((word) => word.test(types[0] ?? ""));
  const total = (/** @type {number} */ at) => series.reduce((sum, it) => sum + Math.abs(it.values[at]?.[1] ?? 0), 0);
  /** @type {Record<string, number>} */
  const reached = {};
  return series.map(({ values }) =>
    values.map(([, number], at) => {
      if (number === null) return null;
      const key = `${at} ${number < 0}`;
      const start = isStacked ? (reached[key] ?? 0) : 0;
      return [start, (reached[key] = start + (isShare ? (100 * number) / (total(at) || 1) : number))];
    }),
  );
}

/** @param {Series} series */
function slices({ values }) {
  const sizes = values.map(([, number]) => Math.abs(number ?? 0));
  const total = sizes.reduce((sum, size) => sum + size, 0) || 1;
  let passed = 0;
  return sizes.map((size, index) => {
    const dashes = { pathLength: total, "stroke-dasharray": `${size} ${total}`, "stroke-dashoffset": -passed };
    passed += size;
    const ring = { cx: 240, cy: 130, r: 80, transform: "rotate(-90 240 130)", class: `slice ${seriesClass(index)}` };
    return shape("circle", { ...ring, ...dashes });
  });
}

/**
 * @param {Chart} chart
 * @param {number[]} extent The least and the greatest value of both versions, so that they share one scale.
 */
function plot(chart, extent) {
  const { series, types, limits } = chart;
  const [low, high] = [0, 1].map((end) => limits[end] ?? extent[end]);
  const count = Math.max(1, ...series.map(({ values }) => values.length));
  const [width, height] = [PLOT.right - PLOT.left, PLOT.bottom - PLOT.top];
  const y = (/** @type {number} */ value) =>
    PLOT.bottom - height * Math.min(1, Math.max(0, (value - low) / (high - low || 1)));
  const across = series.flatMap(({ categories }) => categories.flatMap(([, number]) => number ?? []));
  const isScatter = /scatter|bubble/.test(types[0]) && across.length > 0;
  const [first, last] = [Math.min(...across), Math.max(...across)];
  const x = (/** @type {number} */ at, /** @type {Series} */ { categories }) =>
    PLOT.left +
    width * (isScatter ? ((categories[at]?.[1] ?? first) - first) / (last - first || 1) : (at + 0.5) / count);

  const scale = [0, 1, 2, 3, 4].flatMap((step) => {
    const value = low + ((high - low) * step) / 4;
    const text = value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
    return [
      shape("line", { x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value) }),
      shape("text", { x: PLOT.left - 6, y: y(value) + 4, "text-anchor": "end" }, text),
    ];
  });
  const names = (series[0]?.categories ?? []).flatMap(([text], at) => {
    const place = { x: x(at, series[0]), y: PLOT.bottom + 16, "text-anchor": "middle" };
    return at % Math.ceil(count / 5) === 0 ? [shape("text", place, text.slice(0, 12))] : [];
  });
  const lanes = /stacked/.test(types[0]) ? 1 : series.length;
  const lane = (0.8 * width) / count / lanes;
  const marks = stretches(chart).flatMap((ends, index) => {
    const look = { class: seriesClass(index) };
    const known = ends.flatMap((pair, at) => (pair ? [[x(at, series[index]), y(pair[0]), y(pair[1])]] : []));
    if (/^(column|bar)/.test(types[0])) {
      const offset = lane * ((index % lanes) - lanes / 2);
      const bar = (/** @type {number[]} */ [middle, a, b]) =>
        shape("rect", { ...look, x: middle + offset, width: lane, y: Math.min(a, b), height: Math.abs(a - b) });
      return known.map(bar);
    }
    const dots = known.map(([cx, , cy]) => shape("circle", { ...look, cx, cy, r: 2.5 }));
    const points = known.map(([left, , top]) => `${left},${top}`).join(" ");
    return isScatter ? dots : [shape("polyline", { ...look, points }), ...dots];
  });
  return [...scale, ...marks, ...names];
}

/**
 * @param {Chart} chart
 * @param {number[]} extent
 */
function chartParts(chart, extent) {
  const { series, types, title } = chart;
  const isRound = /pie|doughnut/i.test(types[0] ?? "") && series.length > 0;
  const names = isRound ? series[0].categories.map(([text]) => text) : series.map(({ name }) => name);
  const key = names.map((name, index) => make("li", seriesClass(index), name || `Series ${index + 1}`));
  const frame = { viewBox: "0 0 480 260", role: "img", "aria-label": `Chart of ${names.join(", ")}` };
  const hasNumbers = series.some(({ values }) => values.some(([, number]) => number !== null));
  const cut = chart.is_cut ? ", of its first series and points only" : "";
  return [
    title && make("h3", "", title),
    hasNumbers
      ? shape("svg", frame, ...(isRound ? slices(series[0]) : plot(chart, extent)))
      : make("p", "", "Its numbers are not in this workbook's cells."),
    make("ul", "chart-key", ...key.slice(0, 3 * SERIES_COLORS)),
    make("p", "faint", `A sketch from the chart's cells${cut}. Its type is: ${types.join(" and ") || "not known"}.`),
  ];
}

/** @param {(Drawing | null)[]} pair */
export function drawingPair(pair) {
  const charts = pair.flatMap((drawing) => (drawing?.is === "chart" ? [drawing] : []));
  const ends = charts.flatMap((chart) => stretches(chart).flat(2)).map((end) => end ?? 0);
  const extent = [Math.min(0, ...ends), Math.max(0, ...ends)];
  const parts = (/** @type {Drawing | null} */ drawing, /** @type {string} */ when) => {
    if (!drawing) return [make("p", "faint", "It is not in this version.")];
    if (drawing.is === "chart") return chartParts(drawing, extent);
    if (!drawing.address) return [make("p", "faint", "This picture cannot be shown here.")];
    return [make("img", { src: drawing.address, alt: `The picture ${when.toLowerCase()}` })];
  };
  const figures = ["Before", "After"].map((when, side) =>
    make("figure", "", make("figcaption", side ? "badge added" : "badge removed", when), ...parts(pair[side], when)),
  );
  return make("div", { className: "drawings", tabIndex: 0 }, ...figures);
}

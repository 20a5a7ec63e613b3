// A report as `shared/report/src/html` writes it.

/** @import { Area } from "../common/address.js" */
/** @import { Version } from "../common/versions.js" */
/** @import { Grid, Look } from "../grid/model.js" */
/** @import { Drawing } from "./drawings.js" */

/**
 * @typedef {[text: string, hasChanged: boolean][]} Marked
 * @typedef {{entry: number, category: string, action: string, sheet: string | null, subject: string, labels: string | null,
 *   text: string | null, values: [Marked, Marked] | null, notes: string | null, risks: string[], impact: string[],
 *   code: string | null, at: [grid: number, area: Area | null] | null, ranges: string[],
 *   lines?: string[], left_out?: string[], lines_cut?: number, drawings?: (Drawing | null)[]}} Edit
 * @typedef {[{text: string, shown: string, entry: number | null}, [kind: string, left: number, width: number]]} Step
 * @typedef {{name: string, old: string | null, new: string | null, change: string | null, bridge: Step[],
 *   no_bridge: string | null}} KeyOutput
 * @typedef {{old: Version, new: Version, release: string, conclusion: string, notices: [string, boolean][],
 *   warnings: string[], outputs: KeyOutput[], order_note: string, caveat: string | null, edits: Edit[],
 *   is_cut: boolean, sheets: Grid[], styles: Look[]}} ReportData
 */

/**
 * Where the data stands in a report's own file. It holds no `<`, so it ends at the next one.
 * @param {string} html
 */
function dataSpan(html) {
  const start = html.indexOf(">", html.indexOf(' id="data"')) + 1;
  return [start, html.indexOf("<", start)];
}

/**
 * @param {string} html
 * @returns {ReportData}
 */
export const reportIn = (html) => JSON.parse(html.slice(...dataSpan(html)));

/**
 * A report's own file, with other data in it.
 * @param {string} html
 * @param {ReportData} data
 */
export function withReport(html, data) {
  const [start, end] = dataSpan(html);
  return html.slice(0, start) + JSON.stringify(data).replaceAll("<", "\\u003c") + html.slice(end);
}

/** @param {ReportData} data */
export const titleOf = ({ old, new: next }) => (old.name === next.name ? next.name : `${old.name} → ${next.name}`);

/**
 * `Model · B3`
 * @param {Edit} edit
 */
export const placeOf = (edit) => `${edit.sheet ?? "Workbook"} · ${edit.subject}`;

// A grid as `shared/report/src/html/grid` writes it. It holds only some of a sheet's lines, so a
// line has an index in the grid, and a number in each version of the sheet.

import { columnName, rowName } from "../common/address.js";

/** @import { Area } from "../common/address.js" */

/**
 * @typedef {[text: string, formula: string | null, look: number, isNumber: boolean]} Side
 * @typedef {{c: number, n?: Side, o?: Side | null, k?: string, f?: number, d?: string}} Cell Its column, its new
 *   side, its old side if that differs, what happened to it, the number of its filled formula, and any doubt of its value.
 * @typedef {{old: number | null, new: number | null, fate?: string, hidden?: boolean, width?: number,
 *   height?: number, header?: boolean, only?: number[]}} Line
 * @typedef {{name: string, fate: string | null, rows: Line[], columns: Line[], cells: Cell[][],
 *   merges: [Area[], Area[]]}} Grid
 * @typedef {[stroke: string, color: number[] | null] | null} Border
 * @typedef {{fill: number[] | null, color: number[] | null, bold: boolean, italic: boolean, underline: boolean,
 *   strike: boolean, align: string | null, wrap: boolean, bar: [percent: number, color: number[]] | null,
 *   icon: [sign: string, color: number[]] | null, borders: Border[]}} Look
 * @typedef {[row: number, column: number]} Spot Indexes into a grid's lines.
 */

/** @type {Record<string, string>} */
export const SIGNS = { added: "+", removed: "−", modified: "✎", moved: "↔", reordered: "↕", format: "◩" };

/**
 * The index of the first item that passes, in a list where all later ones pass too.
 * @template T
 * @param {ArrayLike<T>} items
 * @param {(item: T) => boolean} passes
 */
export function firstWhere(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * @param {Grid} grid
 * @param {number} row
 * @param {number} column
 * @returns {Cell | undefined}
 */
export function cellAt(grid, row, column) {
  const cells = grid.cells[row] ?? [];
  const cell = cells[firstWhere(cells, ({ c }) => c >= column)];
  return cell?.c === column ? cell : undefined;
}

/** @param {Cell | undefined} cell */
export const oldSide = (cell) => (cell?.o === undefined ? cell?.n : cell.o);

/** @param {Cell | undefined} cell */
export const hasContent = (cell) => Boolean(cell && [cell.n, cell.o].some((side) => side?.[0] || side?.[1]));

/** @param {Line} line */
export const numberOf = (line) => line.new ?? line.old ?? 0;

/**
 * @param {Grid} grid
 * @param {Spot} spot
 */
export const cellName = (grid, [row, column]) =>
  columnName(numberOf(grid.columns[column])) + rowName(numberOf(grid.rows[row]));

/**
 * What the grid holds of an area of the sheet.
 * @param {Grid} grid
 * @param {Area} area
 * @param {"old" | "new"} version
 * @returns {Area | null}
 */
export function heldArea(grid, [top, bottom, left, right], version = "new") {
  const span = (/** @type {Line[]} */ lines, /** @type {number} */ first, /** @type {number} */ last) => {
    const isInside = (/** @type {Line} */ { [version]: number }) =>
      number !== null && first <= number && number <= last;
    return /** @type {const} */ ([lines.findIndex(isInside), lines.findLastIndex(isInside)]);
  };
  /** @type {Area} */
  const held = [...span(grid.rows, top, bottom), ...span(grid.columns, left, right)];
  return held.includes(-1) ? null : held;
}

/**
 * A cell in full: `=B1*B2  →  14`.
 * @param {Side | null | undefined} side
 */
export function spelled(side) {
  return [side?.[1], side?.[1] ? side[0].trim() : side?.[0]].filter(Boolean).join("  →  ") || "(empty)";
}

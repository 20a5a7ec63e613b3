// Where each line of a grid stands, in pixels. With that known, only the lines in view need drawing.

import { cellAt, firstWhere, hasContent, numberOf } from "./model.js";

/** @import { Cell, Grid, Line } from "./model.js" */

/**
 * @typedef {{from: number, to: number, missing: number, firstMissing: number}} Fold The grid's lines `from` up to
 *   `to` are folded away, and `missing` more are not in the grid at all.
 * @typedef {{start: number, size: number, index: number, fold?: Fold}} Band A line, or a fold with the index −1.
 */

export const ROW_HEIGHT = 24;
/** Empty room after the last column, for text to run on into. */
export const TAIL = 300;
const TALL_ROW_HEIGHT = 44;
const FOLD_WIDTH = 28;
/** Among so many of the headers above a row, one is chosen to stay in view. */
const HEADERS_TRIED = 40;

/** The rows, or the columns. */
export class Bands {
  /**
   * @param {Line[]} lines
   * @param {(index: number) => number} sizeOf 0 folds the line away.
   * @param {number} foldSize
   * @param {number} count How many lines the whole sheet has, if that is known.
   */
  constructor(lines, sizeOf, foldSize, count) {
    /** @type {Band[]} */
    this.all = [];
    /** For each line, its place among the bands; or that of its fold. */
    this.places = new Int32Array(lines.length);
    this.size = 0;
    const latest = { old: -1, new: -1 };
    let fold = { from: 0, to: 0, missing: 0, firstMissing: 0 };
    const add = (/** @type {number} */ size, /** @type {{index: number, fold?: Fold}} */ rest) => {
      this.all.push({ start: this.size, size, ...rest });
      this.size += size;
    };
    const skipTo = (/** @type {number} */ number, /** @type {"old" | "new"} */ version) => {
      if (fold.missing === 0) fold.firstMissing = latest[version] + 1;
      fold.missing += Math.max(0, number - latest[version] - 1);
    };
    const closeFold = (/** @type {number} */ to) => {
      if (fold.from < to || fold.missing > 0) add(foldSize, { index: -1, fold: { ...fold, to } });
      fold = { from: to + 1, to: 0, missing: 0, firstMissing: 0 };
    };
    lines.forEach((line, index) => {
      // Old numbers are in order only within a run of removed lines, since others may have moved.
      if (line.new !== null) skipTo(line.new, "new");
      else if (!lines[index - 1] || lines[index - 1].new === null) skipTo(numberOf(line), "old");
      [latest.old, latest.new] = [line.old ?? latest.old, line.new ?? latest.new];
      const size = sizeOf(index);
      if (size > 0) closeFold(index);
      this.places[index] = this.all.length;
      if (size > 0) add(size, { index });
    });
    skipTo(count, "new");
    closeFold(lines.length);
  }

  /** @param {number} index */
  of(index) {
    return this.all[this.places[index]];
  }

  /**
   * The bands that lie between two pixels.
   * @param {number} from
   * @param {number} to
   */
  between(from, to) {
    const first = firstWhere(this.all, ({ start, size }) => start + size > from);
    return this.all.slice(
      first,
      Math.max(
        first,
        firstWhere(this.all, ({ start }) => start >= to),
      ),
    );
  }
}

/**
 * Whether a cell shows text, and not a number or an error.
 * @param {Cell} cell
 */
function isLabel(cell) {
  const side = cell.n?.[0] ? cell.n : cell.o;
  return Boolean(side?.[0].trim() && !side[3] && !/^#[A-Z/0]+[!?]?$/.test(side[0]));
}

/**
 * The cell that names a row, for someone who is looking at a column. It is the first text of the row, or of a
 * later block that stands beside it.
 * @param {Cell[]} cells
 * @param {number} column
 */
export function rowLabel(cells, column) {
  const before = cells.filter((cell) => cell.c < column && hasContent(cell));
  const opensBlock = (/** @type {Cell} */ cell, /** @type {number} */ place) =>
    place > 0 && isLabel(cell) && before[place - 1].c + 1 < cell.c && !isLabel(before[place - 1]);
  const isWords = (/** @type {Cell} */ cell) => isLabel(cell) && /\p{L}.*\p{L}/u.test((cell.n ?? cell.o)?.[0] ?? "");
  return (
    before.findLast((cell, place) => opensBlock(cell, place) && isWords(cell)) ?? before.find(isWords) ?? before[0]
  );
}

export class Layout {
  /**
   * @param {Grid} grid
   * @param {{isShown?: (row: number) => boolean, isTall?: (row: number) => boolean,
   *   isWide?: (column: number) => boolean, size?: number[]}} options `size` counts the sheet's rows and columns.
   */
  constructor(grid, { isShown, isTall, isWide, size = [0, 0] }) {
    this.grid = grid;
    const height = (/** @type {number} */ row) => {
      if (isShown?.(row) === false) return 0;
      return isTall?.(row) ? TALL_ROW_HEIGHT : ROW_HEIGHT;
    };
    const widths = grid.columns.map(({ width = 12 }) => Math.min(340, Math.max(32, Math.round(7.5 * width) + 12)));
    // A number that is cut short reads as another number, so its column grows to hold it.
    for (const cell of grid.cells.flat()) {
      const digits = Math.max(cell.n?.[3] ? cell.n[0].length : 0, cell.o?.[3] ? cell.o[0].length : 0);
      const least = Math.max(digits && Math.min(220, 8 * digits + (cell.k ? 28 : 14)), cell.k ? 84 : 0);
      if (least > widths[cell.c]) widths[cell.c] = least;
    }
    const width = (/** @type {number} */ column) =>
      Math.max(widths[column], isWide?.(column) ? 170 : 0, grid.columns[column].fate ? 84 : 0);
    this.rows = new Bands(grid.rows, height, ROW_HEIGHT, size[0]);
    this.columns = new Bands(grid.columns, width, FOLD_WIDTH, size[1]);
    this.headers = this.rows.all.filter(({ index }) => grid.rows[index]?.header);
    this.labelColumn = this.#commonestLabelColumn();
    const digits = String(Math.max(size[0], numberOf(grid.rows.at(-1) ?? { old: 0, new: 0 }) + 1)).length;
    const hasShifted = grid.rows.some((row) => row.old !== row.new);
    this.numberWidth = Math.max(40, hasShifted ? 44 + 15 * digits : 16 + 8 * digits);
  }

  #commonestLabelColumn() {
    const counts = this.grid.columns.map(() => 0);
    for (const cells of this.grid.cells.slice(0, 2000)) {
      const label = cells.find(hasContent);
      if (label) counts[label.c] += 1;
    }
    const most = Math.max(0, ...counts);
    return most > 0 ? this.columns.of(counts.indexOf(most)) : null;
  }

  /**
   * The header to keep in view at a height: the nearest one that names many of the columns in view.
   * @param {number} top
   * @param {Band[]} columns
   */
  headerAt(top, columns) {
    const count = firstWhere(this.headers, ({ start }) => start > top);
    const above = this.headers.slice(Math.max(0, count - HEADERS_TRIED), count);
    const named = above.map(
      (row) => columns.filter(({ index }) => hasContent(cellAt(this.grid, row.index, index))).length,
    );
    const most = Math.max(0, ...named);
    return above.findLast((_, place) => 2 * named[place] > most);
  }
}

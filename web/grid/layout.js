// Where each line of a grid stands, in pixels. With that known, only the lines in view need drawing.

import { cellAt, firstWhere, hasContent, numberOf } from "./model.js";

/** @import { Cell, Grid, Line, Look } from "./model.js" */

/**
 * @typedef {{from: number, to: number, missing: number, firstMissing: number}} Fold The grid's lines `from` up to
 *   `to` are folded away, and `missing` more are not in the grid at all.
 * @typedef {{start: number, size: number, index: number, fold?: Fold}} Band A line, or a fold with the index −1.
 */

export const ROW_HEIGHT = 24;
const [TEXT_LINE, LETTER_WIDTH] = [17, 7.4];
/** Excel's usual row is 15 points high. */
const PIXELS_PER_POINT = ROW_HEIGHT / 15;
const [THINNEST_ROW, HIGHEST_ROW, HIGHEST_HEADER] = [8, 240, 64];
const [WIDEST_COLUMN, LONGEST_TAIL] = [340, 4000];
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

/**
 * @param {Grid} grid
 * @param {Look[]} looks
 */
function columnWidths(grid, looks) {
  const widths = grid.columns.map(({ width = 12 }) =>
    Math.min(WIDEST_COLUMN, Math.max(32, Math.round(7.5 * width) + 12)),
  );
  const cells = grid.cells.flatMap((row) => row.map((cell, at) => /** @type {const} */ ([cell, row[at + 1]])));
  for (const [cell, next] of cells) {
    const isHemmedIn = next?.c === cell.c + 1 && hasContent(next);
    for (const side of [cell.n, cell.o]) {
      if (!side?.[0]) continue;
      const { align, wrap, icon } = looks[side[2]];
      // A number that is cut short reads as another number. Text is given room where it cannot run on.
      const isLast = cell.c === widths.length - 1 && (cell.k || /center|right/.test(align ?? ""));
      const most = side[3] ? 220 : wrap ? 0 : isLast ? 2 * WIDEST_COLUMN : isHemmedIn ? 180 : 0;
      const needed = 8 * side[0].length + (cell.k || cell.d || icon ? 28 : 14);
      widths[cell.c] = Math.max(widths[cell.c], Math.min(most, needed));
    }
    if (cell.k) widths[cell.c] = Math.max(widths[cell.c], 84);
  }
  return widths;
}

/**
 * The height that the sheet gives each row, or more if its wrapped text needs that here.
 * @param {Grid} grid
 * @param {Look[]} looks
 * @param {number[]} widths
 */
function rowHeights(grid, looks, widths) {
  const merged = new Map(grid.merges[1].map((area) => [`${area[0]}:${area[2]}`, area]));
  return grid.rows.map(({ height = 15, fate }, row) => {
    let least = fate || grid.cells[row].some((cell) => cell.k || hasContent(cell)) ? ROW_HEIGHT : THINNEST_ROW;
    for (const cell of grid.cells[row]) {
      const side = cell.n ?? cell.o;
      if (!side || side[3] || !looks[side[2]].wrap) continue;
      const [, bottom, , right] = merged.get(`${row}:${cell.c}`) ?? [row, row, cell.c, cell.c];
      const room = widths.slice(cell.c, right + 1).reduce((sum, width) => sum + width, -10);
      const lines = side[0]
        .split("\n")
        .reduce((sum, text) => sum + (Math.ceil((LETTER_WIDTH * text.length) / room) || 1), 0);
      if (bottom === row) least = Math.max(least, TEXT_LINE * (lines - 1) + ROW_HEIGHT);
    }
    return Math.min(HIGHEST_ROW, Math.max(least, Math.round(PIXELS_PER_POINT * height)));
  });
}

export class Layout {
  /**
   * @param {Grid} grid
   * @param {Look[]} looks
   * @param {{isShown?: (row: number) => boolean, isTall?: (row: number) => boolean,
   *   isWide?: (column: number) => boolean, size?: number[]}} options `size` counts the sheet's rows and columns.
   */
  constructor(grid, looks, { isShown, isTall, isWide, size = [0, 0] }) {
    this.grid = grid;
    const widths = columnWidths(grid, looks);
    const heights = rowHeights(grid, looks, widths);
    const height = (/** @type {number} */ row) =>
      isShown?.(row) === false ? 0 : Math.max(heights[row], isTall?.(row) ? TALL_ROW_HEIGHT : 0);
    const width = (/** @type {number} */ column) =>
      Math.max(widths[column], isWide?.(column) ? 170 : 0, grid.columns[column].fate ? 84 : 0);
    this.rows = new Bands(grid.rows, height, ROW_HEIGHT, size[0]);
    this.columns = new Bands(grid.columns, width, FOLD_WIDTH, size[1]);
    this.headers = this.rows.all.filter(({ index, size }) => grid.rows[index]?.header && size <= HIGHEST_HEADER);
    const longest = grid.cells.reduce(
      (most, cells) => Math.max(most, cells.findLast(hasContent)?.n?.[0].length ?? 0),
      0,
    );
    /** This is the empty room after the last column, for text to run on into. */
    this.tail = Math.min(LONGEST_TAIL, Math.max(300, 8 * longest));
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

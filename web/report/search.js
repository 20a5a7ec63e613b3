// Finds the edits that touch an address, that mention some words, or whose rows and columns those words label.

import { overlap, parseAddress, parseRange } from "../common/address.js";
import { cellAt, heldArea } from "../grid/model.js";
import { placeOf } from "./model.js";

/** @import { Area } from "../common/address.js" */
/** @import { Cell, Grid, Spot } from "../grid/model.js" */
/** @import { Edit, ReportData } from "./model.js" */

/** @typedef {{edit: Edit, spot?: Spot, address?: Area, line?: string}} Match With where in the edit it was met. */
/** @typedef {(text: string) => boolean} Term Something that must be found, in a text that is folded. */

/**
 * Letter case, the composition of accents and the kind of space do not matter.
 * @param {string} text
 */
const folded = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\S\n]+/g, " ");

/**
 * All of a cell that changed; of another, only words.
 * @param {Cell | undefined} cell
 */
function cellWords(cell) {
  if (cell?.k) return [cell.n?.[0], cell.n?.[1], cell.o?.[0], cell.o?.[1]].join("\n");
  return cell?.n && !cell.n[3] ? cell.n[0] : "";
}

/**
 * @template {object} Key
 * @template Value
 * @param {(key: Key) => Value} work
 * @returns {(key: Key) => Value}
 */
function remembered(work) {
  const known = new WeakMap();
  return (key) => known.get(key) ?? known.set(key, work(key)).get(key);
}

/** @param {Edit} edit */
const linesOf = (edit) => edit.lines ?? edit.left_out ?? [];

const editWords = remembered((/** @type {Edit} */ edit) => {
  const values = edit.values?.map((side) => side.map(([text]) => text).join("")) ?? [];
  const about = [placeOf(edit), edit.labels, edit.notes, edit.text, edit.code];
  return folded([...about, ...values, ...edit.risks, ...edit.impact].join("\n"));
});
const rowWords = remembered((/** @type {Cell[]} */ cells) => folded(cells.map(cellWords).join("\n")));
const headerWords = remembered((/** @type {Cell} */ cell) => folded((cell.n ?? cell.o)?.[0] ?? ""));
const lineWords = remembered((/** @type {Edit} */ edit) => linesOf(edit).map(folded));
const editAreas = remembered((/** @type {Edit} */ edit) => edit.ranges.map(parseRange));
const headerRows = remembered((/** @type {Grid} */ grid) =>
  grid.rows.flatMap((row, index) => (row.header ? [index] : [])),
);

export class Search {
  /**
   * Gathers the words once, so that no keystroke has to.
   * @param {ReportData} data
   */
  static prepare({ edits, sheets }) {
    edits.forEach(editWords);
    for (const grid of sheets) grid.cells.forEach(rowWords);
  }

  /**
   * @param {ReportData} data
   * @param {string} typed
   */
  constructor(data, typed) {
    this.data = data;
    this.words = folded(typed).trim();
    this.address = parseAddress(typed);
    const words = this.words.split(" ").map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    const starts = words.map((word) => new RegExp(`(?<![\\p{L}\\p{N}])${word}`, "u"));
    /** @type {Term[]} */
    this.phrase = [(text) => text.includes(this.words)];
    /** @type {Term[]} Several words may also stand apart, and in any order. */
    this.apart = starts.length > 1 ? starts.map((start) => (text) => start.test(text)) : [];
  }

  /**
   * @param {Edit[]} edits
   * @returns {Match[]} Those that touch an address come first, and then those with the words as they were typed.
   */
  among(edits) {
    if (!this.words) return edits.map((edit) => ({ edit }));
    /** @type {((edit: Edit) => Match | null)[]} */
    const ways = [(edit) => this.#byAddress(edit), (edit) => this.#byWords(edit, this.phrase)];
    if (this.apart.length > 0) ways.push((edit) => this.#byWords(edit, this.apart));
    /** @type {Map<Edit, Match>} */
    const matches = new Map();
    for (const way of ways) {
      for (const edit of edits) {
        const match = !matches.has(edit) && way(edit);
        if (match) matches.set(edit, match);
      }
    }
    return [...matches.values()];
  }

  /** It never says that no edit matches if some could not be searched. */
  whyNone() {
    const { edits, is_cut: isCut } = this.data;
    return this.words && (isCut || edits.some((edit) => edit.lines_cut))
      ? "Not found here, but the report had no room for all that changed. The JSON has the rest."
      : "No edit matches.";
  }

  /** @param {string | null} name */
  #isOnSheet(name) {
    return name !== null && (!this.address?.sheet || folded(this.address.sheet) === folded(name));
  }

  /**
   * @param {Edit} edit
   * @returns {Match | null}
   */
  #byAddress(edit) {
    const wanted = this.address?.area;
    if (!wanted || !this.#isOnSheet(edit.sheet)) return null;
    const [address] = editAreas(edit).flatMap((area) => [area && overlap(area, wanted)].filter((it) => it !== null));
    return address ? { edit, address } : null;
  }

  /**
   * Each term must be in the edit's own words, in one of its rows, or in the header of one of its columns.
   * @param {Edit} edit
   * @param {Term[]} terms
   * @returns {Match | null}
   */
  #byWords(edit, terms) {
    const rest = terms.filter((term) => !term(editWords(edit)));
    if (rest.length === 0) return { edit };
    const spot = this.#inGrid(edit, rest);
    if (spot) return { edit, spot };
    const index = lineWords(edit).findIndex((line) => rest.every((term) => term(line)));
    return index < 0 ? null : { edit, line: linesOf(edit)[index] };
  }

  /**
   * @param {Edit} edit
   * @param {Term[]} terms
   * @returns {Spot | null}
   */
  #inGrid(edit, terms) {
    if (!edit.at) return null;
    const grid = this.data.sheets[edit.at[0]];
    const whole = grid.fate && edit.category === "sheet" ? [0, grid.rows.length - 1, 0, Infinity] : null;
    const [top, bottom, left, right] = edit.at[1] ?? whole ?? [0, -1, 0, -1];
    const headed = (/** @type {Term[]} */ wanted) => {
      const isMet = (/** @type {number[]} */ [row, column]) => row <= bottom && left <= column && column <= right;
      const [first, ...others] = wanted.map((term) =>
        this.#headers(grid, term)
          .filter(isMet)
          .map((it) => it[1]),
      );
      return first.find((column) => others.every((columns) => columns.includes(column)));
    };
    for (let row = top; row <= bottom; row += 1) {
      if (!terms.some((term) => term(rowWords(grid.cells[row])))) continue;
      const own = grid.cells[row].filter(({ c, k }) => c <= right && (left <= c || !k));
      const met = terms.map((term) => own.find((cell) => term(folded(cellWords(cell)))));
      const unmet = terms.filter((_, index) => !met[index]);
      const column = unmet.length > 0 ? headed(unmet) : Math.max(left, ...met.map((cell) => cell?.c ?? 0));
      if (column !== undefined && unmet.length < terms.length) return [row, column];
    }
    const column = headed(terms);
    return column === undefined ? null : [top, column];
  }

  /**
   * The row and the column of each header that has a term.
   * @param {Grid} grid
   * @param {Term} term
   */
  #headers = (grid, term) => this.#headersByTerm(term)(grid);
  #headersByTerm = remembered((/** @type {Term} */ term) =>
    remembered((/** @type {Grid} */ grid) =>
      headerRows(grid).flatMap((row) =>
        grid.cells[row].filter((cell) => term(headerWords(cell))).map(({ c }) => [row, c]),
      ),
    ),
  );

  /**
   * The first cell of any grid that is at the address or shows the words, whether it changed or not.
   * @returns {[grid: number, spot: Spot] | null}
   */
  anyCell() {
    for (const [index, grid] of this.data.sheets.entries()) {
      const area = this.address && this.#isOnSheet(grid.name) && heldArea(grid, this.address.area);
      if (area && cellAt(grid, area[0], area[2])) return [index, [area[0], area[2]]];
      const row = this.words ? grid.cells.findIndex((cells) => rowWords(cells).includes(this.words)) : -1;
      const cell = grid.cells[row]?.find((it) => folded(cellWords(it)).includes(this.words));
      if (cell) return [index, [row, cell.c]];
    }
    return null;
  }
}

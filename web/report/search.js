// Finds the edits that touch an address, that mention some words, or whose rows and columns those words label.

import { overlap, parseAddress, parseRange } from "../common/address.js";
import { cellAt, heldArea } from "../grid/model.js";
import { placeOf } from "./model.js";

/** @import { Area } from "../common/address.js" */
/** @import { Cell, Grid, Spot } from "../grid/model.js" */
/** @import { Edit, ReportData } from "./model.js" */

/** @typedef {{edit: Edit, spot?: Spot, address?: Area}} Match With where in the edit the search was met. */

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

const editWords = remembered((/** @type {Edit} */ edit) => {
  const values = edit.values?.map((side) => side.map(([text]) => text).join("")) ?? [];
  const about = [placeOf(edit), edit.labels, edit.notes, edit.text, edit.code];
  return folded([...about, ...values, ...edit.risks, ...edit.impact].join("\n"));
});
const rowWords = remembered((/** @type {Cell[]} */ cells) => folded(cells.map(cellWords).join("\n")));
const headerWords = remembered((/** @type {Cell} */ cell) => folded((cell.n ?? cell.o)?.[0] ?? ""));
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
    /** For each grid, the columns that the words head, and from which row on. */
    this.headed = remembered((/** @type {Grid} */ grid) =>
      headerRows(grid).flatMap((row) =>
        grid.cells[row].filter((cell) => headerWords(cell).includes(this.words)).map(({ c }) => [row, c]),
      ),
    );
  }

  /**
   * @param {Edit[]} edits
   * @returns {Match[]} Those that touch an address come first.
   */
  among(edits) {
    if (!this.words) return edits.map((edit) => ({ edit }));
    const matches = edits.flatMap((edit) => this.#byAddress(edit) ?? this.#byWords(edit) ?? []);
    return [...matches.filter(({ address }) => address), ...matches.filter(({ address }) => !address)];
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
    const address = this.address?.area;
    const touches = address && editAreas(edit).some((area) => area && overlap(area, address));
    return touches && this.#isOnSheet(edit.sheet) ? { edit, address } : null;
  }

  /**
   * @param {Edit} edit
   * @returns {Match | null}
   */
  #byWords(edit) {
    if (editWords(edit).includes(this.words)) return { edit };
    if (!edit.at) return null;
    const grid = this.data.sheets[edit.at[0]];
    const whole = grid.fate && edit.category === "sheet" ? [0, grid.rows.length - 1, 0, Infinity] : null;
    const [top, bottom, left, right] = edit.at[1] ?? whole ?? [0, -1, 0, -1];
    for (let row = top; row <= bottom; row += 1) {
      if (!rowWords(grid.cells[row]).includes(this.words)) continue;
      const isOwn = (/** @type {Cell} */ { c }) => left <= c && c <= right;
      const isMet = (/** @type {Cell} */ cell) =>
        (isOwn(cell) || (cell.c < left && !cell.k)) && folded(cellWords(cell)).includes(this.words);
      const cell = grid.cells[row].find(isMet);
      if (cell) return { edit, spot: [row, Math.max(cell.c, left)] };
    }
    const header = this.headed(grid).find(([row, column]) => row <= bottom && left <= column && column <= right);
    return header ? { edit, spot: [top, header[1]] } : null;
  }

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

// Draws the cells of a grid, as a spreadsheet would: with their looks, borders and merges.

import { holds } from "../common/address.js";
import { make } from "../common/dom.js";
import { legible } from "./colors.js";
import { SIGNS, cellAt, hasContent, oldSide } from "./model.js";

/** @import { Area } from "../common/address.js" */
/** @import { Band, Layout } from "./layout.js" */
/** @import { Border, Cell, Line, Look, Side } from "./model.js" */

/** @typedef {{version: "both" | "old" | "new", showsFormulas: boolean, looks: Look[], isPlain?: boolean}} View
 *   A plain view leaves out the colours of the cells. */

/** Text runs on over at most so many empty cells. */
const FARTHEST_SPILL = 30;
/** These are the values of `--paper`, in light and in dark. */
const PAPERS = [
  [255, 255, 255],
  [21, 24, 29],
];

/**
 * @param {Side | null | undefined} side
 * @param {View} view
 */
export function shown(side, view) {
  return side ? ((view.showsFormulas || !side[0] ? side[1] : null) ?? side[0]) : "";
}

/**
 * @param {Cell | undefined} cell
 * @param {View} view
 */
export function sideIn(cell, { version }) {
  if (version === "both") return cell?.k === "removed" ? oldSide(cell) : (cell?.n ?? oldSide(cell));
  return version === "old" ? oldSide(cell) : cell?.n;
}

/**
 * Whether a cell shows its old text above its new.
 * @param {Cell | undefined} cell
 * @param {View} view
 */
export function showsBoth(cell, view) {
  return cell?.k === "modified" && view.version === "both" && shown(oldSide(cell), view) !== shown(cell.n, view);
}

/**
 * A row's number, or a column's letters.
 * @param {Line} line
 * @param {(number: number) => string} name
 * @param {View} view
 */
export function lineHeader(line, name, { version }) {
  const number = version === "both" ? (line.new ?? line.old) : line[version];
  const text = number === null ? "·" : (line.fate ? `${SIGNS[line.fate]} ` : "") + name(number);
  const th = make("th", `${line.fate ?? ""} ${line.hidden ? "hidden-line" : ""}`, text);
  if (line.old !== null && line.new !== null && line.old !== line.new) {
    th.title = `was ${name(line.old)}`;
    if (version === "both") th.append(" ", make("small", "", `(${name(line.old)})`));
  }
  return th;
}

/**
 * @param {HTMLElement} element
 * @param {Look} look
 * @param {boolean} keepsColors
 */
export function dress(element, look, keepsColors) {
  const { style } = element;
  if (look.bold) style.fontWeight = "700";
  if (look.italic) style.fontStyle = "italic";
  if (look.align) style.textAlign = look.align;
  if (!keepsColors) return;
  if (look.underline || look.strike) style.textDecoration = look.strike ? "line-through" : "underline";
  if (look.fill?.some((part) => part < 255)) {
    style.background = style.borderColor = `rgb(${look.fill})`;
    style.color = legible(look.color ?? [0, 0, 0], look.fill);
  } else if (look.color) {
    const { color } = look;
    style.color = `light-dark(${PAPERS.map((paper) => legible(color, paper))})`;
  }
  if (look.bar) {
    const [length, color] = look.bar;
    style.backgroundImage = `linear-gradient(90deg, rgb(${color.join(" ")} / 30%) ${length}%, transparent 0)`;
  }
  if (look.icon) {
    element.dataset.sign = look.icon[0];
    style.setProperty("--sign", `rgb(${look.icon[1]})`);
  }
}

/** @param {Border} border */
const stroke = (border) => (border ? `${border[0]} ${border[1] ? `rgb(${border[1]})` : "var(--ink)"}` : "");

/** The cells of the rows and columns in view. */
export class CellWindow {
  /**
   * @param {Layout} layout
   * @param {View} view
   * @param {Band[]} rows
   * @param {Band[]} columns
   */
  constructor(layout, view, rows, columns) {
    this.layout = layout;
    this.grid = layout.grid;
    this.view = view;
    this.rows = rows;
    this.columns = columns;
    const [top, bottom] = [rows.find(({ fold }) => !fold), rows.findLast(({ fold }) => !fold)];
    const isInView = (/** @type {Area} */ area) => top && bottom && area[0] <= bottom.index && top.index <= area[1];
    const merges = this.grid.merges[view.version === "old" ? 0 : 1];
    this.merges = merges.filter((area) => isInView(area) && !this.#hidesSomething(area));
    /** The cells that a merged one covers. */
    this.covered = new Set();
  }

  /**
   * A merged cell is drawn as its parts if one of those has something of its own to show.
   * @param {Area} area
   */
  #hidesSomething([top, bottom, left, right]) {
    const isHidden = (/** @type {Cell} */ cell, /** @type {number} */ row) =>
      left <= cell.c && cell.c <= right && (row > 0 || cell.c > left) && hasContent(cell);
    return this.grid.cells.slice(top, bottom + 1).some((cells, row) => cells.some((cell) => isHidden(cell, row)));
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  #look(row, column) {
    return this.view.looks[sideIn(cellAt(this.grid, row, column), this.view)?.[2] ?? 0];
  }

  /**
   * @param {number} rowPlace Among the rows in view.
   * @param {number} columnPlace
   * @returns {{td: HTMLTableCellElement, row: number, column: number} | null} Null under a merged cell.
   */
  draw(rowPlace, columnPlace) {
    if (this.covered.has(`${rowPlace}:${columnPlace}`)) return null;
    const [row, column] = [this.rows[rowPlace].index, this.columns[columnPlace].index];
    const merge = this.merges.find((area) => holds(area, row, column));
    if (!merge) {
      const td = this.#cell(row, column);
      this.#spill(td, row, column);
      this.#rule(td, row, column);
      return { td, row, column };
    }
    const td = this.#cell(merge[0], merge[2]);
    const reach = (/** @type {Band[]} */ bands, /** @type {number} */ from, /** @type {number} */ last) => {
      let to = from + 1;
      const follows = () => bands[to].start === bands[to - 1].start + bands[to - 1].size && !bands[to].fold;
      while (to < bands.length && follows() && bands[to].index <= last) to += 1;
      return to - from;
    };
    td.rowSpan = this.grid.rows[row].header ? 1 : reach(this.rows, rowPlace, merge[1]);
    td.colSpan = reach(this.columns, columnPlace, merge[3]);
    const spanned = this.rows.slice(rowPlace, rowPlace + td.rowSpan);
    td.style.setProperty("--height", `${spanned.reduce((sum, { size }) => sum + size, 0)}px`);
    if (row > merge[0] && this.rows[rowPlace - 1]?.index === row - 1) td.replaceChildren();
    for (let down = 0; down < td.rowSpan; down += 1) {
      for (let across = 0; across < td.colSpan; across += 1)
        this.covered.add(`${rowPlace + down}:${columnPlace + across}`);
    }
    this.#rule(td, row + td.rowSpan - 1, column + td.colSpan - 1);
    return { td, row: merge[0], column: merge[2] };
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  #cell(row, column) {
    const { view, grid } = this;
    const lines = [grid.rows[row], grid.columns[column]];
    if (lines[0].only?.includes(column) === false)
      return make("td", { className: "absent", title: "Not in this report" });
    const exists = { old: lines.every((line) => line.old !== null), new: lines.every((line) => line.new !== null) };
    if (!(view.version === "both" ? exists.old || exists.new : exists[view.version])) return make("td", "absent");
    const cell = cellAt(grid, row, column);
    const fate = lines.map((line) => line.fate).find((it) => it && it !== "reordered");
    const mark = cell?.k ?? fate;
    // What a moved block left behind is not there any more.
    const side = view.version === "both" && exists.new && mark !== "removed" ? cell?.n : sideIn(cell, view);
    const td = make("td", `${mark ?? ""} ${side?.[3] ? "number" : ""}`);
    if (showsBoth(cell, view))
      td.append(make("del", "", shown(oldSide(cell), view)), make("ins", "", shown(side, view)));
    else if (shown(side, view)) td.append(make("span", "", shown(side, view)));
    if (cell?.k && cell.k !== fate) td.dataset.sign = SIGNS[cell.k];
    const look = view.looks[side?.[2] ?? 0];
    td.classList.toggle("wraps", look.wrap && !side?.[3]);
    if (cell?.d) Object.assign(td, { title: `This value is ${cell.d}.` }).classList.add("doubtful");
    dress(td, look, (!mark || mark === "format") && !view.isPlain);
    return td;
  }

  /**
   * Lets text run on over the empty cells to its right, but not where it would pass for an edit's content.
   * @param {HTMLElement} td
   * @param {number} row
   * @param {number} column
   */
  #spill(td, row, column) {
    if (td.children.length !== 1 || td.matches(".number, .wraps") || /center|right/.test(td.style.textAlign)) return;
    const { columns } = this.layout;
    const isFree = (/** @type {number} */ next) =>
      next < this.grid.columns.length &&
      columns.places[next] === columns.places[next - 1] + 1 &&
      !this.grid.columns[next].fate &&
      !hasContent(cellAt(this.grid, row, next));
    let last = column;
    while (last < column + FARTHEST_SPILL && isFree(last + 1)) last += 1;
    const end = columns.of(last).start + columns.of(last).size;
    const room = end - columns.of(column).start + (end === columns.size ? this.layout.tail : 0);
    if (room === columns.of(column).size) return;
    td.classList.add("spills");
    td.style.setProperty("--room", `${room - 10}px`);
  }

  /**
   * A cell draws its right and bottom edges, for itself or for its neighbours there.
   * @param {HTMLElement} td
   * @param {number} row
   * @param {number} column
   */
  #rule(td, row, column) {
    const [top, right, bottom, left] = this.#look(row, column).borders;
    const isBeside = (/** @type {"rows" | "columns"} */ axis, /** @type {number} */ first) =>
      this.layout[axis].all[this.layout[axis].places[first] + 1]?.index === first + 1 &&
      !this.layout[axis].of(first).fold;
    const edges = {
      borderRight: right ?? (isBeside("columns", column) ? this.#look(row, column + 1).borders[3] : null),
      borderBottom: bottom ?? (isBeside("rows", row) ? this.#look(row + 1, column).borders[0] : null),
      borderTop: isBeside("rows", row - 1) ? null : top,
      borderLeft: isBeside("columns", column - 1) ? null : left,
    };
    for (const [edge, border] of Object.entries(edges)) if (border) Object.assign(td.style, { [edge]: stroke(border) });
  }
}

// A grid in a box that scrolls. Only what is in view is drawn, so the time does not grow with the sheet.
// The sheet's own labels and one of its headers stay in view.

import { columnName, holds, rowName } from "../common/address.js";
import { button, counted, keepingFocus, make } from "../common/dom.js";
import { CellWindow, dress, lineHeader, sideIn } from "./cells.js";
import { ROW_HEIGHT, rowLabel } from "./layout.js";
import { cellAt } from "./model.js";

/** @import { Area } from "../common/address.js" */
/** @import { View } from "./cells.js" */
/** @import { Band, Fold, Layout } from "./layout.js" */
/** @import { Spot } from "./model.js" */

/**
 * @typedef {object} Hooks
 * @property {(spot: Spot, area: Area) => void} onPick With the shift key, the area reaches from the first cell to this.
 * @property {(fold: Fold, axis: "rows" | "columns") => (() => void) | null} opener How a fold opens, if it can.
 * @property {boolean} [picksAreas]
 * @property {(td: HTMLElement, spot: Spot) => void} [decorate]
 */

/** In pixels: so much is drawn beyond each edge, so that scrolling shows no gap. */
const MARGIN = 100;
/** @type {Record<string, Spot>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export class Pane {
  /** @type {Area | null} */
  #chosen = null;
  /** @type {Spot | null} */
  #cursor = null;
  /** @type {Spot | null} The cell from which the shift key stretches an area. */
  #anchor = null;
  /** Tells whether scrolling has changed what is to be drawn. */
  #drawn = "";

  /**
   * @param {Layout} layout
   * @param {View} view
   * @param {Hooks} hooks
   */
  constructor(layout, view, hooks) {
    this.layout = layout;
    this.view = view;
    this.hooks = hooks;
    const ariaLabel = view.version === "both" ? layout.grid.name : `${layout.grid.name}, ${view.version}`;
    this.element = make("div", { className: "pane", tabIndex: 0, role: "group", ariaLabel });
    this.element.addEventListener("scroll", () => this.#draw());
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    // The cursor comes into view when the pane first has a size, and when a phone is turned.
    let width = 0;
    new ResizeObserver(() => {
      const isResized = width !== this.element.clientWidth && (width > 0 || !this.#drawn);
      if (isResized) this.choose(this.#chosen, this.#cursor);
      width = this.element.clientWidth;
      this.#draw();
    }).observe(this.element);
  }

  /**
   * Outlines an area, and brings one cell into view.
   * @param {Area | null} area
   * @param {Spot | null} cursor
   */
  choose(area, cursor = area && [area[0], area[2]], mayScroll = true) {
    [this.#chosen, this.#cursor, this.#anchor, this.#drawn] = [area, cursor, cursor, ""];
    // It can scroll only once it has a table of the full size.
    if (!this.element.firstChild) this.element.append(this.#table([], []));
    if (cursor && mayScroll) this.#scrollTo(cursor);
    this.#draw();
  }

  /**
   * Shows the same grid laid out anew, at the same place.
   * @param {Layout} layout
   */
  relayout(layout) {
    [this.layout, this.#drawn] = [layout, ""];
    this.#draw();
  }

  /**
   * How much of the left edge the labels cover, once their own column has scrolled away.
   * @param {number} left
   */
  #labelWidth(left) {
    const column = this.layout.labelColumn;
    if (!column || left <= column.start + 6) return 0;
    return Math.round(Math.min(Math.max(column.size, 190), 280, 0.33 * this.element.clientWidth));
  }

  /** @param {Spot} spot */
  #scrollTo(spot) {
    const [row, column] = [this.layout.rows.of(spot[0]), this.layout.columns.of(spot[1])];
    let { scrollLeft: left, scrollTop: top } = this.element;
    const width = this.element.clientWidth - this.layout.numberWidth;
    const height = this.element.clientHeight - ROW_HEIGHT;
    const right = column.start + column.size;
    if (column.start < left + this.#labelWidth(left) || right > left + width) {
      const labels = this.#labelWidth(column.start);
      // The labels end where a column starts, since half a number reads as another number.
      const earliest = column.start - Math.max(0, (width - labels - column.size) / 2);
      const lastStop = this.element.scrollWidth - this.element.clientWidth + labels;
      const starts = this.layout.columns.all.map(({ start }) => start);
      const edge = starts.findLast((start) => start <= Math.min(lastStop, starts.find((it) => it >= earliest) ?? 0));
      left = right <= width ? 0 : (edge ?? 0) - labels;
    }
    if (row.start < top + 2 * ROW_HEIGHT || row.start + row.size > top + height) top = row.start - height / 2;
    this.element.scrollTo(left, top);
  }

  /**
   * A click never scrolls, since the second click of a double click would then land on another cell.
   * @param {Spot} spot
   * @param {MouseEvent | KeyboardEvent} event
   */
  #pick(spot, event) {
    const anchor = (event.shiftKey && this.hooks.picksAreas && this.#anchor) || spot;
    const ends = (/** @type {number} */ axis) => [anchor[axis], spot[axis]].sort((a, b) => a - b);
    const area = /** @type {Area} */ ([...ends(0), ...ends(1)]);
    this.choose(area, spot, event instanceof KeyboardEvent);
    this.#anchor = anchor;
    this.hooks.onPick(spot, area);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const step = ARROWS[event.key];
    if (!step || event.target !== this.element || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [row, column] = [this.layout.rows, this.layout.columns].map((bands, axis) => {
      if (!this.#cursor) return bands.all.find(({ fold }) => !fold)?.index ?? 0;
      const place = bands.places[this.#cursor[axis]];
      const beyond = [1, 2].map((count) => bands.all[place + count * step[axis]]);
      return beyond.find((band) => band && !band.fold)?.index ?? this.#cursor[axis];
    });
    this.#pick([row, column], event);
  }

  #draw() {
    const { scrollLeft: left, scrollTop: top, clientWidth: width, clientHeight: height } = this.element;
    if (width === 0) return;
    const { layout } = this;
    const labelWidth = this.#labelWidth(left);
    const rows = layout.rows.between(top - MARGIN, top + height + MARGIN);
    const columns = layout.columns.between(left - MARGIN, left + width + MARGIN);
    const inView = layout.columns.between(left + labelWidth, left + width - layout.numberWidth);
    const pinned = layout.headerAt(top, inView);
    const firstInView = inView.find(({ fold }) => !fold)?.index ?? 0;
    const key = [rows[0], rows.at(-1), columns[0], columns.at(-1), pinned].map((band) => band?.start);
    const drawn = [...key, labelWidth, firstInView].join();
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    if (pinned && !rows.includes(pinned)) rows.unshift(pinned);
    this.element.style.setProperty("--labels", `${labelWidth}px`);
    const table = this.#table(rows, columns, pinned, labelWidth > 0 ? firstInView : null);
    keepingFocus(
      this.element,
      () => this.element.replaceChildren(table),
      () => this.element,
    );
  }

  /**
   * @param {Band[]} rows
   * @param {Band[]} columns
   * @param {Band} [pinned]
   * @param {number | null} labelsFor The column for which the rows' labels are shown, if they are.
   */
  #table(rows, columns, pinned, labelsFor = null) {
    const { layout, view } = this;
    const [before, last] = [columns[0]?.start ?? 0, columns.at(-1)];
    const after = layout.columns.size + layout.tail - (last ? last.start + last.size : 0);
    const widths = [layout.numberWidth, before, ...columns.map(({ size }) => size), after];
    const group = make("colgroup", "", ...widths.map((width) => sized(make("col", ""), "width", width)));
    const corner = make("td", "corner", { old: "Old", new: "New", both: "" }[view.version]);
    if (labelsFor !== null) corner.append(make("div", "row-label"));
    const letters = columns.map((band) => this.#columnHeader(band));
    const head = make("tr", "", corner, make("td", "spacer"), ...letters, make("td", "spacer"));

    const body = make("tbody", "");
    const cells = new CellWindow(layout, view, rows, columns);
    let reached = 0;
    const skipTo = (/** @type {number} */ start) => {
      const filler = make("td", { className: "spacer", colSpan: widths.length });
      if (start > reached) body.append(sized(make("tr", { ariaHidden: "true" }, filler), "height", start - reached));
    };
    rows.forEach((band, place) => {
      skipTo(band.start);
      reached = band.start + band.size;
      const tr = band.fold ? this.#foldRow(band.fold, widths.length) : this.#row(cells, place, labelsFor);
      if (band === pinned) tr.className = "pinned";
      if (band.size < ROW_HEIGHT) tr.classList.add("thin");
      tr.style.setProperty("--height", `${band.size}px`);
      body.append(sized(tr, "height", band.size));
    });
    skipTo(layout.rows.size);
    const table = make("table", "grid", group, make("thead", "", head), body);
    return sized(table, "width", layout.numberWidth + layout.columns.size + layout.tail);
  }

  /** @param {Band} band */
  #columnHeader({ fold, index }) {
    if (!fold) return lineHeader(this.layout.grid.columns[index], columnName, this.view);
    const open = this.hooks.opener(fold, "columns");
    return make(
      "th",
      { title: `${counted(fold.missing, "column")} not shown` },
      open ? button("⋯", open, "link") : "⋯",
    );
  }

  /**
   * @param {Fold} fold
   * @param {number} colSpan
   */
  #foldRow(fold, colSpan) {
    const count = counted(fold.to - fold.from + fold.missing, fold.missing > 0 ? "more row" : "unchanged row");
    const open = this.hooks.opener(fold, "rows");
    const content = open
      ? button(`⋯ ${count}: show`, open, "link")
      : make("span", "", `⋯ ${count}, not in this report`);
    return make("tr", "fold", make("td", { colSpan }, content));
  }

  /**
   * @param {CellWindow} cells
   * @param {number} place
   * @param {number | null} labelsFor
   */
  #row(cells, place, labelsFor) {
    const { grid } = this.layout;
    const { index } = cells.rows[place];
    const number = lineHeader(grid.rows[index], rowName, this.view);
    if (labelsFor !== null) {
      const side = sideIn(rowLabel(grid.cells[index], labelsFor), this.view);
      const label = make("div", { className: "row-label", title: side?.[0] ?? "" }, side?.[0]);
      dress(label, { ...this.view.looks[side?.[2] ?? 0], align: null, bar: null, icon: null }, true);
      number.append(label);
    }
    const tr = make("tr", "", number, make("td", "spacer"));
    cells.columns.forEach((band, columnPlace) => {
      const drawn = band.fold ? null : cells.draw(place, columnPlace);
      if (band.fold) tr.append(make("td", "fold"));
      if (!drawn) return;
      const { td, row, column } = drawn;
      if (this.#isChosen(index, band.index) || this.#isChosen(row, column)) td.classList.add("chosen");
      if (this.#cursor?.[0] === row && this.#cursor[1] === column) td.classList.add("cursor");
      td.onclick = (event) => this.#pick([row, column], event);
      this.hooks.decorate?.(td, [row, column]);
      tr.append(td);
    });
    tr.append(make("td", "spacer"));
    return tr;
  }

  /**
   * Of a block in a comparison, only the cells that changed are outlined.
   * @param {number} row
   * @param {number} column
   */
  #isChosen(row, column) {
    const area = this.#chosen;
    if (!area || !holds(area, row, column)) return false;
    return (
      this.hooks.picksAreas ||
      area[0] === area[1] ||
      area[2] === area[3] ||
      Boolean(cellAt(this.layout.grid, row, column)?.k)
    );
  }
}

/**
 * @template {HTMLElement} E
 * @param {E} element
 * @param {"width" | "height"} dimension
 * @param {number} pixels
 */
function sized(element, dimension, pixels) {
  element.style[dimension] = `${pixels}px`;
  return element;
}

// One workbook's sheets, with their tabs. It asks for more of a large sheet as that is needed.

import { addressOn, areaName, parseAddress } from "../common/address.js";
import { button, keepingFocus, make, markCurrent, menu, scrollToChild } from "../common/dom.js";
import { showsBoth } from "../grid/cells.js";
import { Layout } from "../grid/layout.js";
import { cellAt, cellName, heldArea, numberOf, spelled } from "../grid/model.js";
import { Pane } from "../grid/pane.js";
import { beforeAndAfter } from "../report/edits.js";
import { jsonOf } from "./backend.js";
import { formOf } from "./frame.js";
import { Task } from "./task.js";

/** @import { Area } from "../common/address.js" */
/** @import { Version } from "../common/versions.js" */
/** @import { Cell, Grid, Look, Spot } from "../grid/model.js" */
/** @import { Attention, Backend, Source } from "./backend.js" */

/**
 * @typedef {{name: string, hidden: boolean, size: number[], grid: Grid | null}} Tab
 * @typedef {{address: string, label: string | null, stored: string | null, value: string | null, standing: string,
 *   is_doubtful: boolean}} Figure
 * @typedef {{outputs: Figure[], pinned: Figure[], changed: number, doubtful: number}} Figures
 * @typedef {{version: Version, sheets: Tab[], styles: Look[], figures: Figures, warnings: string[]}} Grids What
 *   `grid` gives.
 * @typedef {{sheet: string, area: Area}} Place Rows and columns are those of the sheet here, not of its grid.
 *
 * @typedef {object} BookHooks
 * @property {(place: Place | null, isPicked: boolean) => void} onChoose It hears of every move of the cursor. A cell is
 *   picked if a person went there in the grid, and not by a link.
 * @property {(td: HTMLElement, sheet: string, row: number, column: number) => void} decorate
 * @property {(sheet: string, axis: 0 | 1, line: number) => boolean} [needsRoom] For a taller row or a wider column.
 */

/** The style has so many colours for the map. */
const FAMILIES = 12;
const MAP_KEY = "Neighbours of one colour hold one filled formula. Typed numbers are bold, and findings have a frame.";

/**
 * @param {HTMLElement} td
 * @param {Cell | undefined} cell
 */
function paintOnMap(td, cell) {
  td.style.fontWeight = cell?.n?.[3] && !cell.n[1] ? "700" : "400";
  if (cell?.f === undefined || cell.k) return;
  td.classList.add("family");
  td.style.setProperty("--hue", String((210 + 150 * (cell.f % FAMILIES)) % 360));
}

export class Book {
  #task = new Task();
  #tabs = make("nav", { className: "tabs", ariaLabel: "Sheets" });
  #goTo = make("input", { name: "go-to", placeholder: "Go to B12", ariaLabel: "Go to a cell" });
  #shows = menu("What the cells show", [
    ["values", "Values"],
    ["formulas", "Formulas"],
    ["map", "Map"],
  ]);
  #bar = make("div", { className: "bar", tabIndex: 0 });
  #stage = make("div", "stage");
  /** @type {{source: Source, options: Record<string, string[]>} | null} */
  #opened = null;
  /** @type {Grids | null} */
  #data = null;
  /** @type {Pane | null} */
  #pane = null;
  #sheet = "";
  /** @type {Area | null} In the sheet's own rows and columns. */
  #chosen = null;

  /**
   * @param {Backend} backend
   * @param {BookHooks} hooks
   */
  constructor(backend, hooks) {
    this.backend = backend;
    this.hooks = hooks;
    const options = formOf("options", [this.#goTo, this.#shows], () => {
      if (this.reveal(this.#goTo.value, true)) this.#goTo.value = "";
      else this.#goTo.setCustomValidity("Type a cell, such as B12 or Model!B12.");
      this.#goTo.reportValidity();
    });
    this.#shows.name = "shows";
    this.#shows.onchange = () => this.#openPane(true);
    this.#goTo.oninput = () => this.#goTo.setCustomValidity("");
    const parts = [make("div", "tools", this.#tabs, options), this.#bar, this.#task.element, this.#stage];
    this.element = make("section", { className: "sheets", ariaLabel: "Sheet" }, ...parts);
  }

  /**
   * Shows a workbook in place of the last, at the same place if it has that.
   * @param {Source} source
   * @param {Attention} attention
   * @param {Record<string, string[]>} options The values to try, and the cells to pin.
   * @returns {Promise<Grids>}
   */
  async open(source, attention, options = {}) {
    const around = source === this.#opened?.source ? this.#cursorAddress() : [];
    const job = { command: "grid", inputs: { "": source }, options: { ...options, cell: around } };
    /** @type {Grids} */
    const data = await jsonOf(this.backend, job, attention);
    const names = (/** @type {Grids | null} */ grids) =>
      JSON.stringify(grids?.sheets.map((it) => [it.name, it.hidden]));
    const tab = (/** @type {Tab} */ { name, hidden }) =>
      button(name, () => this.#moveTo(name, null, false), hidden ? "hidden-line" : "");
    if (names(data) !== names(this.#data)) this.#tabs.replaceChildren(...data.sheets.map(tab));
    [this.#opened, this.#data] = [{ source, options }, data];
    const first = data.sheets.find(({ hidden, size }) => !hidden && size[0] > 0) ?? data.sheets[0];
    if (this.#tab(this.#sheet)) this.#show(false);
    else if (first) this.#moveTo(first.name, null, false);
    return data;
  }

  #cursorAddress() {
    const [top, , left] = this.#chosen ?? [0, 0, 0, 0];
    return addressOn(this.#sheet, areaName([top, top, left, left]));
  }

  /** @param {string} name */
  #tab(name) {
    return this.#data?.sheets.find((tab) => tab.name.toLowerCase() === name.toLowerCase());
  }

  /**
   * @param {string} address Without a sheet, it is on the one that is shown.
   * @returns {Place | null}
   */
  resolve(address) {
    const parsed = parseAddress(address);
    const tab = parsed && this.#tab(parsed.sheet || this.#sheet);
    return tab ? { sheet: tab.name, area: parsed.area } : null;
  }

  /**
   * Goes to an address, if the workbook has its sheet.
   * @param {string} address
   */
  reveal(address, isPicked = false) {
    const place = this.resolve(address);
    if (place) this.#moveTo(place.sheet, place.area, isPicked);
    return place;
  }

  showMap() {
    this.#shows.value = "map";
    this.#openPane(true);
  }

  /** Draws the cells again, after their decorations have changed. */
  redraw() {
    this.#pane?.relayout(this.#pane.layout);
  }

  /** Lays the cells out again, after the lines that need room have changed. */
  layOut() {
    this.#openPane(false);
  }

  /**
   * @param {string} sheet
   * @param {Area | null} area
   * @param {boolean} isPicked
   */
  #moveTo(sheet, area, isPicked) {
    [this.#sheet, this.#chosen] = [sheet, area];
    this.#show(true);
    this.hooks.onChoose(area && { sheet, area }, isPicked);
  }

  /** @param {boolean} mayScroll */
  #show(mayScroll) {
    const [tab, opened] = [this.#tab(this.#sheet), this.#opened];
    if (!tab || !opened) return;
    const element = this.#tabs.children[this.#data?.sheets.indexOf(tab) ?? 0];
    markCurrent(this.#tabs, element);
    scrollToChild(this.#tabs, element);
    this.#task.stop();
    const [top, , left] = this.#chosen ?? [0, 0, 0, 0];
    if (tab.grid && (!this.#chosen || heldArea(tab.grid, [top, top, left, left]))) return this.#openPane(mayScroll);
    this.#stage.replaceChildren();
    this.#task.run(async (attention) => {
      const options = { ...opened.options, cell: this.#cursorAddress() };
      this.#data = await jsonOf(this.backend, { command: "grid", inputs: { "": opened.source }, options }, attention);
      this.#openPane(true);
    });
  }

  /** @param {boolean} mayScroll */
  #openPane(mayScroll) {
    const [tab, sheet] = [this.#tab(this.#sheet), this.#sheet];
    if (!tab?.grid || !this.#data) return;
    const { grid, size } = tab;
    const [rowAt, columnAt] = [grid.rows, grid.columns].map(
      (lines) => (/** @type {number} */ at) => numberOf(lines[at]),
    );
    const [showsFormulas, isMap] = ["formulas", "map"].map((what) => this.#shows.value === what);
    const view = { version: /** @type {const} */ ("both"), showsFormulas, isPlain: isMap, looks: this.#data.styles };
    const layout = new Layout(grid, view.looks, {
      size,
      isTall: (row) =>
        this.hooks.needsRoom?.(sheet, 0, rowAt(row)) || grid.cells[row].some((it) => showsBoth(it, view)),
      isWide: (column) => showsFormulas || Boolean(this.hooks.needsRoom?.(sheet, 1, columnAt(column))),
    });
    const earlier = this.#pane?.layout.grid.name === sheet ? this.#pane.element : null;
    const { scrollLeft = 0, scrollTop = 0 } = earlier ?? {};
    const pane = (this.#pane = new Pane(layout, view, {
      picksAreas: true,
      decorate: (td, [row, column]) => {
        if (isMap) paintOnMap(td, cellAt(grid, row, column));
        this.hooks.decorate(td, sheet, rowAt(row), columnAt(column));
      },
      onPick: (spot, [top, bottom, left, right]) => {
        this.#chosen = [rowAt(top), rowAt(bottom), columnAt(left), columnAt(right)];
        this.#explain(grid, spot);
        this.hooks.onChoose({ sheet, area: this.#chosen }, true);
      },
      opener: (fold, axis) => () => {
        // Of the lines before those held, the last; of those after, the first.
        const isAtEnd = fold.to === grid[axis].length;
        const line = fold.firstMissing + (isAtEnd ? 0 : fold.missing - 1);
        const [row, , column] = this.#chosen ?? [0, 0, 0, 0];
        this.#moveTo(sheet, axis === "rows" ? [line, line, column, column] : [row, row, line, line], false);
      },
    }));
    this.#stage.classList.toggle("map", isMap);
    keepingFocus(
      this.#stage,
      () => this.#stage.replaceChildren(pane.element),
      () => pane.element,
    );
    const area = this.#chosen && heldArea(grid, this.#chosen);
    this.#explain(grid, area && [area[0], area[2]]);
    pane.choose(null);
    pane.element.scrollTo(scrollLeft, scrollTop);
    pane.choose(area, undefined, mayScroll);
  }

  /**
   * @param {Grid} grid
   * @param {Spot | null} spot
   */
  #explain(grid, spot) {
    const hint = this.#shows.value === "map" ? MAP_KEY : "Click a cell to see what it holds.";
    if (!spot) return this.#bar.replaceChildren(make("div", "faint", hint));
    const cell = cellAt(grid, ...spot);
    const now = spelled(cell?.n) + (cell?.d ? `  (${cell.d})` : "");
    const content = cell?.k ? beforeAndAfter([[[spelled(cell.o), false]], [[now, false]]]) : make("div", "side", now);
    this.#bar.replaceChildren(make("b", "", cellName(grid, spot)), content);
  }
}

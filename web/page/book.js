// One workbook's sheets, with their tabs. It asks for more of a large sheet as that is needed.

import { addressOn, columnName, parseAddress, rowName } from "../common/address.js";
import { button, make, markCurrent, scrollToChild } from "../common/dom.js";
import { Layout } from "../grid/layout.js";
import { cellAt, cellName, heldArea, numberOf, spelled } from "../grid/model.js";
import { Pane } from "../grid/pane.js";
import { jsonOf } from "./backend.js";
import { Task } from "./task.js";

/** @import { Area } from "../common/address.js" */
/** @import { Grid, Look, Spot, Version } from "../grid/model.js" */
/** @import { Attention, Backend, Source } from "./backend.js" */

/**
 * @typedef {{name: string, hidden: boolean, size: number[], grid: Grid | null}} Tab
 * @typedef {{version: Version, sheets: Tab[], styles: Look[], warnings: string[]}} Grids What `grid` gives.
 *
 * @typedef {object} BookHooks Rows and columns are those of the sheet here, not of its grid.
 * @property {(sheet: string, row: number, column: number) => void} onPick
 * @property {(td: HTMLElement, sheet: string, row: number, column: number) => void} decorate
 * @property {(sheet: string, axis: 0 | 1, line: number) => boolean} [needsRoom] For a taller row or a wider column.
 */

export class Book {
  #task = new Task();
  #tabs = make("nav", { className: "tabs", ariaLabel: "Sheets" });
  #goTo = make("input", { name: "go-to", placeholder: "Go to B12", ariaLabel: "Go to a cell" });
  #formulas = make("input", { type: "checkbox", name: "formulas" });
  #bar = make("div", { className: "bar", tabIndex: 0 });
  #stage = make("div", "stage");
  /** @type {Source | null} */
  #source = null;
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
    const options = make("form", "options", this.#goTo, make("label", "", this.#formulas, " Formulas"));
    this.#formulas.onchange = () => this.#openPane();
    this.#goTo.oninput = () => this.#goTo.setCustomValidity("");
    options.onsubmit = (event) => {
      event.preventDefault();
      if (!this.pick(this.#goTo.value)) this.#goTo.setCustomValidity("Type a cell, such as B12 or Model!B12.");
      this.#goTo.reportValidity();
    };
    const parts = [make("div", "tools", this.#tabs, options), this.#bar, this.#task.element, this.#stage];
    this.element = make("section", { className: "sheets", ariaLabel: "Sheet" }, ...parts);
  }

  /**
   * Shows a workbook in place of the last, at the same place if it has that.
   * @param {Source} source
   * @param {Attention} attention
   * @returns {Promise<Grids>}
   */
  async open(source, attention) {
    /** @type {Grids} */
    const data = await jsonOf(this.backend, { command: "grid", inputs: { "": source } }, attention);
    [this.#source, this.#data] = [source, data];
    const tab = (/** @type {Tab} */ { name, hidden }) =>
      button(name, () => this.#show(name, null), hidden ? "hidden-line" : "");
    this.#tabs.replaceChildren(...data.sheets.map(tab));
    const first = data.sheets.find(({ hidden, size }) => !hidden && size[0] > 0) ?? data.sheets[0];
    if (this.#tab(this.#sheet)) this.#show(this.#sheet, this.#chosen);
    else if (first) this.#show(first.name, null);
    return data;
  }

  /** @param {string} name */
  #tab(name) {
    return this.#data?.sheets.find((tab) => tab.name.toLowerCase() === name.toLowerCase());
  }

  /** @param {string} address */
  #resolve(address) {
    const parsed = parseAddress(address);
    const tab = parsed && this.#tab(parsed.sheet || this.#sheet);
    return tab && { sheet: tab.name, area: parsed.area };
  }

  /** @param {string} address */
  has(address) {
    return Boolean(this.#resolve(address));
  }

  /**
   * Goes to an address, if the workbook has its sheet.
   * @param {string} address
   */
  reveal(address) {
    const place = this.#resolve(address);
    if (place) this.#show(place.sheet, place.area);
    return place;
  }

  /**
   * Goes to an address as if it had been clicked.
   * @param {string} address
   */
  pick(address) {
    const place = this.reveal(address);
    if (place) this.hooks.onPick(place.sheet, place.area[0], place.area[2]);
    return place;
  }

  /** Draws the cells again, after their decorations have changed. */
  redraw() {
    this.#pane?.relayout(this.#pane.layout);
  }

  /**
   * @param {string} sheet
   * @param {Area | null} area
   */
  #show(sheet, area) {
    [this.#sheet, this.#chosen] = [sheet, area];
    const [tab, source] = [this.#tab(sheet), this.#source];
    if (!tab || !source) return;
    const element = this.#tabs.children[this.#data?.sheets.indexOf(tab) ?? 0];
    markCurrent(this.#tabs, element);
    scrollToChild(this.#tabs, element);
    this.#task.stop();
    const [top, , left] = area ?? [0, 0, 0, 0];
    if (tab.grid && (!area || heldArea(tab.grid, [top, top, left, left]))) return this.#openPane();
    this.#stage.replaceChildren();
    this.#task.run(async (attention) => {
      const options = { cell: addressOn(sheet, columnName(left) + rowName(top)) };
      this.#data = await jsonOf(this.backend, { command: "grid", inputs: { "": source }, options }, attention);
      this.#openPane();
    });
  }

  #openPane() {
    const [tab, sheet] = [this.#tab(this.#sheet), this.#sheet];
    if (!tab?.grid || !this.#data) return;
    const { grid, size } = tab;
    const numbers = (/** @type {Spot} */ [row, column]) =>
      /** @type {const} */ ([numberOf(grid.rows[row]), numberOf(grid.columns[column])]);
    const showsFormulas = this.#formulas.checked;
    const layout = new Layout(grid, {
      size,
      isTall: (row) => Boolean(this.hooks.needsRoom?.(sheet, 0, numberOf(grid.rows[row]))),
      isWide: (column) => showsFormulas || Boolean(this.hooks.needsRoom?.(sheet, 1, numberOf(grid.columns[column]))),
    });
    const earlier = this.#pane?.layout.grid.name === sheet ? this.#pane.element : null;
    const { scrollLeft = 0, scrollTop = 0 } = earlier ?? {};
    const view = { version: /** @type {const} */ ("both"), showsFormulas, looks: this.#data.styles };
    this.#pane = new Pane(layout, view, {
      decorate: (td, spot) => this.hooks.decorate(td, sheet, ...numbers(spot)),
      onPick: (spot) => {
        const [row, column] = numbers(spot);
        this.#chosen = [row, row, column, column];
        this.#explain(grid, spot);
        this.hooks.onPick(sheet, row, column);
      },
      opener: (fold, axis) => () => {
        // Of the lines before those held, the last; of those after, the first.
        const isAtEnd = fold.to === grid[axis].length;
        const line = fold.firstMissing + (isAtEnd ? 0 : fold.missing - 1);
        const [row, , column] = this.#chosen ?? [0, 0, 0, 0];
        this.#show(sheet, axis === "rows" ? [line, line, column, column] : [row, row, line, line]);
      },
    });
    this.#stage.replaceChildren(this.#pane.element);
    const area = this.#chosen && heldArea(grid, this.#chosen);
    this.#explain(grid, area && [area[0], area[2]]);
    this.#pane.choose(null);
    this.#pane.element.scrollTo(scrollLeft, scrollTop);
    this.#pane.choose(area);
  }

  /**
   * @param {Grid} grid
   * @param {Spot | null} spot
   */
  #explain(grid, spot) {
    if (!spot) return this.#bar.replaceChildren(make("div", "faint", "Click a cell to see what it holds."));
    const content = make("div", "side", spelled(cellAt(grid, ...spot)?.n));
    this.#bar.replaceChildren(make("b", "", cellName(grid, spot)), content);
  }
}

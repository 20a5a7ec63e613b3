// The right half of the report: the summary, a changed sheet, or the changes to some code.

import { button, keepingFocus, make, markCurrent, menu, scrollToChild } from "../common/dom.js";
import { showsBoth } from "../grid/cells.js";
import { Layout } from "../grid/layout.js";
import { SIGNS, cellAt, cellName, spelled } from "../grid/model.js";
import { Pane } from "../grid/pane.js";
import { beforeAndAfter } from "./edits.js";

/** @import { Area } from "../common/address.js" */
/** @import { Child } from "../common/dom.js" */
/** @import { View } from "../grid/cells.js" */
/** @import { Fold } from "../grid/layout.js" */
/** @import { Spot } from "../grid/model.js" */
/** @import { ReportData } from "./model.js" */

/** Unchanged rows that stay in view beside a change. */
const CONTEXT = 2;
/** A grid of no more rows is not folded. */
const SHORT_GRID = 40;
const LEGEND = { added: "added", removed: "removed", modified: "changed", moved: "moved", format: "format" };

export class Sheets {
  #versions = menu("What the grid shows", [
    ["both", "Old and new in one"],
    ["split", "Side by side"],
    ["old", "Old"],
    ["new", "New"],
  ]);
  #formulas = make("input", { type: "checkbox", name: "formulas" });
  #tabs = make("nav", { className: "tabs", ariaLabel: "Sheets" });
  #bar = make("div", { className: "bar", tabIndex: 0 });
  #stage = make("div", "stage");
  /** The index of the grid on the stage, or −1. */
  #grid = -1;
  /** @type {Pane[]} */
  #panes = [];
  /** @type {[Area | null, Spot | null]} */
  #chosen = [null, null];
  /** @type {Map<number, Uint8Array>} By grid: for each row, whether it is out of the folds. */
  #unfolded = new Map();
  /** @type {Map<number, Layout>} */
  #layouts = new Map();

  /**
   * @param {ReportData} data
   * @param {() => void} onSummary
   */
  constructor(data, onSummary) {
    this.data = data;
    const tabs = data.sheets.map(({ fate, name }, index) =>
      button(fate ? `${SIGNS[fate]} ${name}` : name, () => {
        this.showGrid(index, null, [0, 0]);
        this.explainCell([0, 0]);
      }),
    );
    // No sheet can have a question mark in its name.
    this.#tabs.append(button("What changed?", onSummary, "summary-tab"), ...tabs);
    const options = make("div", "options", this.#versions, make("label", "", this.#formulas, " Formulas"));
    options.onchange = () => {
      this.#layouts.clear();
      this.#openPanes();
    };
    const keys = Object.entries(LEGEND).map(([kind, word]) => make("span", kind, `${SIGNS[kind]} ${word}`));
    const legend = make("p", "legend", ...keys, make("span", "hidden-line", "hidden"));
    const tools = make("div", "tools", this.#tabs, options);
    this.element = make("section", { className: "sheets", ariaLabel: "Sheet" }, tools, this.#bar, this.#stage, legend);
  }

  /**
   * Fills the bar above the grid.
   * @param {string} subject
   * @param {Child} detail
   */
  explain(subject, detail) {
    this.#bar.replaceChildren(make("b", "", subject), make("div", "", detail));
  }

  /** @param {Spot} spot */
  explainCell(spot) {
    const grid = this.data.sheets[this.#grid];
    const cell = cellAt(grid, ...spot);
    const [old, next] = [spelled(cell?.o), spelled(cell?.n)];
    const isHeld = grid.rows[spot[0]].only?.includes(spot[1]) !== false;
    const same = make("div", "side", isHeld ? next : "This cell is not in the report.");
    const isSame = cell?.o === undefined || old === next;
    this.explain(cellName(grid, spot), isSame ? same : beforeAndAfter([[[old, false]], [[next, false]]]));
  }

  /**
   * Puts something other than a grid on the stage.
   * @param {HTMLElement} content
   */
  showOther(content) {
    const isSummary = content.matches(".summary");
    [this.#grid, this.#panes] = [-1, []];
    this.element.dataset.shows = isSummary ? "summary" : "other";
    markCurrent(this.#tabs, isSummary ? this.#tabs.children[0] : undefined);
    this.#stageThese([content]);
  }

  /** @param {HTMLElement[]} parts */
  #stageThese(parts) {
    parts[0].tabIndex = 0;
    keepingFocus(
      this.#stage,
      () => this.#stage.replaceChildren(...parts),
      () => parts[0],
    );
  }

  /**
   * @param {number} index
   * @param {Area | null} area
   * @param {Spot | null} cursor
   */
  showGrid(index, area, cursor = area && [area[0], area[2]]) {
    const shownRows = this.#shownRows(index);
    const isFolded = cursor && !shownRows[cursor[0]];
    if (isFolded) {
      shownRows.fill(1, Math.max(0, cursor[0] - CONTEXT), cursor[0] + CONTEXT + 1);
      this.#layouts.delete(index);
    }
    this.#chosen = [area, cursor];
    if (index === this.#grid && !isFolded) return this.#panes.forEach((pane) => pane.choose(area, cursor));
    this.#grid = index;
    this.element.dataset.shows = "grid";
    markCurrent(this.#tabs, this.#tabs.children[index + 1]);
    scrollToChild(this.#tabs, this.#tabs.children[index + 1]);
    this.#openPanes();
  }

  /** @param {number} index */
  #shownRows(index) {
    const known = this.#unfolded.get(index);
    if (known) return known;
    const grid = this.data.sheets[index];
    const starts = this.data.edits.flatMap(({ at }) => (at?.[0] === index && at[1] ? [at[1][0]] : []));
    const changed = grid.rows.flatMap((row, place) =>
      row.fate || grid.cells[place].some((cell) => cell.k && !grid.columns[cell.c].fate) ? [place] : [],
    );
    const isWhole = grid.rows.length <= SHORT_GRID || changed.length === 0;
    const shownRows = Uint8Array.from(grid.rows, (row, place) => Number(isWhole || place < 3 || Boolean(row.header)));
    for (const row of [...starts, ...changed]) shownRows.fill(1, Math.max(0, row - CONTEXT), row + CONTEXT + 1);
    // A fold takes as much room as one row.
    shownRows.forEach((_, row) => (shownRows[row] |= shownRows[row - 1] & shownRows[row + 1]));
    this.#unfolded.set(index, shownRows);
    return shownRows;
  }

  /** @returns {View[]} One for each pane. */
  #views() {
    const { value } = this.#versions;
    const versions = /** @type {View["version"][]} */ (value === "split" ? ["old", "new"] : [value]);
    return versions.map((version) => ({ version, showsFormulas: this.#formulas.checked, looks: this.data.styles }));
  }

  /**
   * It is kept, since this is the one step whose time grows with the grid.
   * @param {number} index
   */
  layout(index) {
    const [grid, shownRows, [view]] = [this.data.sheets[index], this.#shownRows(index), this.#views()];
    const layout =
      this.#layouts.get(index) ??
      new Layout(grid, this.data.styles, {
        isShown: (row) => shownRows[row] === 1,
        isTall: (row) => grid.cells[row].some((cell) => showsBoth(cell, view)),
        isWide: () => view.showsFormulas,
      });
    this.#layouts.set(index, layout);
    return layout;
  }

  /** @param {Fold} fold */
  #unfold({ from, to }) {
    this.#shownRows(this.#grid).fill(1, from, to);
    this.#layouts.delete(this.#grid);
    for (const pane of this.#panes) pane.relayout(this.layout(this.#grid));
  }

  #openPanes() {
    if (this.#grid < 0) return;
    /** @type {import("../grid/pane.js").Hooks} */
    const hooks = {
      onPick: (spot) => this.explainCell(spot),
      opener: (fold) => (fold.from < fold.to ? () => this.#unfold(fold) : null),
    };
    this.#panes = this.#views().map((view) => new Pane(this.layout(this.#grid), view, hooks));
    const elements = this.#panes.map((pane) => pane.element);
    this.#stageThese(elements);
    for (const pane of this.#panes) pane.choose(...this.#chosen);
    for (const element of elements) {
      const other = elements.find((it) => it !== element);
      element.addEventListener("scroll", () => other?.scrollTo(element.scrollLeft, element.scrollTop));
    }
  }
}

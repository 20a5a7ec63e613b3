// A comparison to look through: the edits on the left, and the chosen one in its sheet on the right.

import { areaName } from "../common/address.js";
import { button, make, menu } from "../common/dom.js";
import { PagedList } from "../common/list.js";
import { cellAt, heldArea } from "../grid/model.js";
import { drawingPair } from "./drawings.js";
import { beforeAndAfter, codeDiff, listedEdit, printedEdits } from "./edits.js";
import { titleOf } from "./model.js";
import { Search } from "./search.js";
import { Sheets } from "./sheets.js";
import { bothVersions, hasSummary, summary } from "./summary.js";

/** @import { Edit, ReportData } from "./model.js" */
/** @import { Match } from "./search.js" */

/**
 * @typedef {object} Extras What the report's host adds to it.
 * @property {Node[]} actions They stand beside the title.
 * @property {HTMLElement} [caution] It stays in view, and is printed.
 * @property {(edit: Edit) => Node | null} [controlsFor] They are shown with the chosen edit.
 */

/** @type {Record<string, number>} */
const STEPS = { j: 1, n: 1, k: -1, p: -1 };
const LINE_CATEGORIES = ["row", "column", "sheet"];
const CELL_CATEGORIES = [...LINE_CATEGORIES, "formula", "value_hardcoded", "range"];

/** @param {Edit[]} edits */
function makeFilters(edits) {
  const choices = (/** @type {(string | null)[]} */ values, /** @type {(value: string) => string} */ name) =>
    [...new Set(values)].flatMap((value) => (value ? [/** @type {[string, string]} */ ([value, name(value)])] : []));
  const kindName = (/** @type {string} */ kind) => kind.replace("value_hardcoded", "value").replaceAll("_", " ");
  const [kinds, sheets] = [edits.map((edit) => edit.category), edits.map((edit) => edit.sheet)];
  return {
    search: make("input", { type: "search", placeholder: "Words, or a cell", ariaLabel: "Search the edits" }),
    kind: menu("Kind of edit", [["", "All kinds"], ...choices(kinds, kindName)]),
    sheet: menu("Sheet", [["", "All sheets"], ...choices(sheets, String)]),
    flagged: make("input", { type: "checkbox", name: "flagged" }),
  };
}

export class Report {
  #list;
  #position = make("span", { className: "position", ariaLive: "polite" });
  #printed = make("div", "printed");
  /** @type {Match[]} */
  #matches = [];
  /** An index into the matches, or −1 for the summary. */
  #current = -1;

  /**
   * @param {ReportData} data
   * @param {Extras} extras
   */
  constructor(data, { actions, caution, controlsFor }) {
    this.data = data;
    this.caution = caution;
    const drawEdit = (/** @type {Edit} */ edit) => {
      const item = listedEdit(edit);
      if (controlsFor) item.append(make("div", "controls", controlsFor(edit)));
      return item;
    };
    this.#list = new PagedList("edits", drawEdit, (index) => this.#choose(index));
    this.summary = summary(data, (edit) => this.#goTo(edit));
    this.sheets = new Sheets(data, () => this.#choose(-1));
    const { search, kind, sheet, flagged } = (this.filters = makeFilters(data.edits));
    this.form = make("form", "filters", search, kind, sheet, make("label", "", flagged, " Flagged"));
    this.form.oninput = () => this.#filter();
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.element.focus({ preventScroll: true });
    };
    const step = (/** @type {string} */ text, /** @type {string} */ key) =>
      button(make("span", "", text, " ", make("kbd", "", key)), () => this.#step(key), text.toLowerCase());
    const steps = make("div", "steps", step("Previous", "k"), this.#position, step("Next", "j"));
    const edits = make("section", { className: "sidebar", ariaLabel: "Edits" }, this.form, this.#list.element, steps);
    const title = make("div", "title", make("h1", "", titleOf(data)), make("p", "conclusion", data.conclusion));
    const buttons = make(
      "div",
      "actions",
      ...actions,
      button("Print", () => print()),
    );
    const head = make("div", "head", title, buttons, bothVersions(data, 12), caution);
    const halves = make("div", "halves", edits, this.sheets.element);
    this.element = make("div", { className: "report workspace", tabIndex: -1 }, head, halves, this.#printed);
    this.#filter(hasSummary(data) ? -1 : 0);
    // What the first key would otherwise wait for is done while the summary is being read.
    data.sheets.forEach((_, index) => setTimeout(() => this.sheets.layout(index), 50));
    setTimeout(() => Search.prepare(data), 50);
  }

  /**
   * Answers to the keys and to printing, wherever in the page the focus is.
   * @param {AbortSignal} [signal] Ends that.
   */
  listen(signal) {
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      const isTyping = /** @type {Element} */ (event.target).matches("input:read-write, select, textarea, dialog *");
      const isOurs = !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey;
      if (isOurs && Object.hasOwn(STEPS, event.key) && this.element.offsetParent) this.#step(event.key);
    };
    addEventListener("keydown", onKey, { signal });
    addEventListener("beforeprint", () => this.#preparePrint(), { signal, once: true });
  }

  /** Every edit is printed, whatever the filters say. */
  #preparePrint() {
    const { data } = this;
    this.#printed.append(
      make("h1", "", titleOf(data)),
      bothVersions(data, 64),
      ...(this.caution ? [this.caution.cloneNode(true)] : []),
      make("p", "", `${data.conclusion} Compared by xldiff ${data.release}.`),
      summary(data, null),
      make("h2", "", data.edits.length > 0 ? "Edits, the riskiest first" : ""),
      printedEdits(data.edits),
    );
  }

  /** @param {string} key */
  #step(key) {
    if (this.#matches.length > 0) this.#choose(Math.min(this.#current + STEPS[key], this.#matches.length - 1));
  }

  /** @param {Edit} edit */
  #goTo(edit) {
    this.form.reset();
    this.#filter(this.data.edits.indexOf(edit));
  }

  #filter(current = 0) {
    const { search: typed, kind, sheet, flagged } = this.filters;
    const passes = (/** @type {Edit} */ edit) =>
      (!kind.value || edit.category === kind.value) &&
      (!sheet.value || edit.sheet === sheet.value) &&
      (!flagged.checked || edit.risks.length > 0);
    const search = new Search(this.data, typed.value);
    this.#matches = search.among(this.data.edits.filter(passes));
    const cell = this.#matches.length === 0 && search.anyCell();
    const none = this.data.edits.length === 0 ? "There are no edits." : search.whyNone();
    const edits = this.#matches.map(({ edit }) => edit);
    this.#list.fill(edits, cell ? `${none} The grid shows a cell that does.` : none);
    this.#choose(current);
    if (cell) {
      const [grid, [row, column]] = cell;
      this.sheets.showGrid(grid, [row, row, column, column]);
      this.sheets.explainCell([row, column]);
    }
  }

  /** @param {number} index */
  #choose(index) {
    const [match, count] = [this.#matches[index], this.#matches.length];
    this.#current = match ? index : -1;
    const none = this.data.edits.length === 0 ? "No edits" : "No match";
    this.#position.textContent = count === 0 ? none : match ? `${index + 1} of ${count}` : `${count} to see`;
    this.#list.show(this.#current);
    if (match) this.#show(match);
    else this.sheets.showOther(this.summary);
  }

  /** @param {Match} match */
  #show({ edit, spot, address, line }) {
    const { sheets } = this;
    sheets.explain(edit.subject, edit.values ? beforeAndAfter(edit.values) : edit.text);
    if (edit.code) return sheets.showOther(codeDiff(edit.code));
    if (edit.drawings) return sheets.showOther(drawingPair(edit.drawings));
    if (!edit.at) return sheets.showOther(make("p", "faint", "This edit belongs to the workbook, not to a sheet."));
    const [index, area] = edit.at;
    const grid = this.data.sheets[index];
    const isOfCells = CELL_CATEGORIES.includes(edit.category);
    // What went with a row, a column or a sheet has its old address.
    const version = edit.action === "removed" && LINE_CATEGORIES.includes(edit.category) ? "old" : "new";
    const held = address && heldArea(grid, address, version);
    const cursor = spot ?? (held && [held[0], held[2]]);
    sheets.showGrid(index, area, cursor ?? undefined);
    const isOwnStart = cursor && area && cursor[0] === area[0] && cursor[1] === area[2];
    if (line) sheets.explain(edit.subject, make("div", "side", `Not in the grid: ${line}`));
    else if (cursor && !isOwnStart && isOfCells && cellAt(grid, ...cursor)?.k) sheets.explainCell(cursor);
    else if (address && !cursor) {
      const why = `It is part of this edit (${edit.subject}), of which the grid holds only some cells.`;
      sheets.explain(areaName(address), why);
    }
  }
}

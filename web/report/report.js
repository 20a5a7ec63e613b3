// A comparison to look through: the edits on the left, and the chosen one in its sheet on the right.

import { columnName, rowName } from "../common/address.js";
import { button, make, menu } from "../common/dom.js";
import { PagedList } from "../common/list.js";
import { cellAt, heldArea } from "../grid/model.js";
import { beforeAndAfter, codeDiff, listedEdit, printedEdits } from "./edits.js";
import { titleOf } from "./model.js";
import { Search } from "./search.js";
import { Sheets } from "./sheets.js";
import { hasSummary, summary, versionList } from "./summary.js";

/** @import { Area } from "../common/address.js" */
/** @import { Edit, ReportData } from "./model.js" */
/** @import { Match } from "./search.js" */

/** @type {Record<string, number>} */
const STEPS = { j: 1, n: 1, k: -1, p: -1 };

/** @param {Edit[]} edits */
function makeFilters(edits) {
  const choices = (/** @type {(string | null)[]} */ values, /** @type {(value: string) => string} */ name) =>
    [...new Set(values)].flatMap((value) => (value ? [/** @type {[string, string]} */ ([value, name(value)])] : []));
  const kindName = (/** @type {string} */ kind) => kind.replace("value_hardcoded", "value").replaceAll("_", " ");
  const [kinds, sheets] = [edits.map((edit) => edit.category), edits.map((edit) => edit.sheet)];
  return {
    search: make("input", { type: "search", placeholder: "Search for words or a cell", ariaLabel: "Search the edits" }),
    kind: menu("Kind of edit", [["", "All kinds"], ...choices(kinds, kindName)]),
    sheet: menu("Sheet", [["", "All sheets"], ...choices(sheets, String)]),
    flagged: make("input", { type: "checkbox", name: "flagged" }),
  };
}

export class Report {
  #list = new PagedList("edits", listedEdit, (index) => this.#choose(index));
  #position = make("span", { className: "position", ariaLive: "polite" });
  #printed = make("div", "printed");
  /** @type {Match[]} */
  #matches = [];
  /** An index into the matches, or −1 for the summary. */
  #current = -1;

  /**
   * @param {ReportData} data
   * @param {Node[]} actions They stand beside the title.
   */
  constructor(data, actions) {
    this.data = data;
    this.summary = summary(data, (edit) => this.#goTo(edit));
    this.sheets = new Sheets(data, () => this.#choose(-1));
    const { search, kind, sheet, flagged } = (this.filters = makeFilters(data.edits));
    this.form = make("form", "filters", search, kind, sheet, make("label", "", flagged, " Flagged only"));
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
    const head = make("div", "head", title, buttons, versionList(data, 12));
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
      const isTyping = /** @type {Element} */ (event.target).matches("input:read-write, select");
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
      versionList(data, 64),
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
    const none = this.data.edits.length === 0 ? "There are no edits." : "No edit matches.";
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
  #show({ edit, spot, address }) {
    const { sheets } = this;
    sheets.explain(edit.subject, edit.values ? beforeAndAfter(edit.values) : edit.text);
    if (edit.code) return sheets.showOther(codeDiff(edit.code));
    if (!edit.at) return sheets.showOther(make("p", "faint", "This edit belongs to the workbook, not to a sheet."));
    const [index, area] = edit.at;
    const cursor = spot ?? (address && this.#spotAt(index, address));
    sheets.showGrid(index, area, cursor ?? undefined);
    const isOwnStart = cursor && area && cursor[0] === area[0] && cursor[1] === area[2];
    if (cursor && !isOwnStart && cellAt(this.data.sheets[index], ...cursor)?.k) sheets.explainCell(cursor);
    else if (address && !cursor) {
      const name = columnName(address[2]) + rowName(address[0]);
      sheets.explain(name, `It is part of this edit (${edit.subject}), of which the grid holds only some cells.`);
    }
  }

  /**
   * @param {number} index Of a grid.
   * @param {Area} address
   * @returns {import("../grid/model.js").Spot | null}
   */
  #spotAt(index, address) {
    const grid = this.data.sheets[index];
    const areas = [heldArea(grid, address, "new"), heldArea(grid, address, "old")];
    const area = areas.find((it) => it && cellAt(grid, it[0], it[2])?.k) ?? areas[0] ?? areas[1];
    return area && [area[0], area[2]];
  }
}

// A merge's conflicts, in a list and in the cells of the grid, each with the ways to settle it.

import { addressOn, holds, parseRange } from "../common/address.js";
import { button, make } from "../common/dom.js";
import { PagedList, itemTitle } from "../common/list.js";

/** @import { Area } from "../common/address.js" */

/**
 * @typedef {{id: string, category: string, sheet?: string, cell?: string, range?: string, name?: string,
 *   row_label?: string, column_label?: string, base: string | null, ours: string | null, theirs: string | null,
 *   reason: string, choices: string[]}} Conflict
 * @typedef {{conflict: Conflict, area: Area | null, answer: string | undefined}} Entry
 */

const SIDES = /** @type {const} */ (["ours", "theirs"]);

/** @param {Conflict} conflict */
function addressOf({ sheet, cell, range }) {
  return sheet === undefined ? null : addressOn(sheet, cell ?? range ?? "A1");
}

/** @param {Conflict} conflict */
function titleOf({ sheet, cell, range, name, category }) {
  const kind = !cell && category !== "workbook" && category.replaceAll("_", " ");
  return [sheet ?? "Workbook", cell ?? range, kind, name !== sheet && name].filter(Boolean).join(" · ");
}

export class Conflicts {
  #list = new PagedList(
    "conflicts",
    (/** @type {Entry} */ entry) => this.#item(entry),
    (index) => this.choose(index),
  );
  element = this.#list.element;
  /** @type {Entry[]} */
  #entries = [];
  /** @type {Map<string, number>} The order in which they first appeared, so that settling one does not move it. */
  #order = new Map();
  #currentId = "";

  /**
   * @param {(id: string, answer: string) => void} onAnswer
   * @param {(address: string) => void} reveal
   */
  constructor(onAnswer, reveal) {
    this.onAnswer = onAnswer;
    this.reveal = reveal;
    this.element.classList.add("conflicts");
  }

  /**
   * @param {Conflict[]} open
   * @param {Conflict[]} settled
   * @param {Record<string, string>} answers
   */
  fill(open, settled, answers) {
    const entry = (/** @type {Conflict} */ conflict, /** @type {string | undefined} */ answer) => {
      if (!this.#order.has(conflict.id)) this.#order.set(conflict.id, this.#order.size);
      return { conflict, answer, area: parseRange(conflict.cell ?? conflict.range ?? "") };
    };
    const rank = (/** @type {Entry} */ { conflict }) => this.#order.get(conflict.id) ?? 0;
    const entries = [
      ...open.map((it) => entry(it, undefined)),
      ...settled.map((it) => entry(it, answers[it.id] ?? "")),
    ];
    this.#entries = entries.sort((a, b) => rank(a) - rank(b));
    this.#list.fill(this.#entries, "There are no conflicts.");
    // The conflict that was being looked at stays the current one, though its cell may have moved.
    const current = this.#entries.findIndex(({ conflict }) => conflict.id === this.#currentId);
    this.choose(Math.max(0, current));
  }

  /** @param {number} index */
  choose(index) {
    const conflict = this.#entries[index]?.conflict;
    if (!conflict) return;
    this.#mark(index);
    const address = addressOf(conflict);
    if (address) this.reveal(address);
  }

  /** @param {number} index */
  #mark(index) {
    this.#currentId = this.#entries[index].conflict.id;
    this.#list.show(index);
  }

  /**
   * @param {Entry} entry
   * @param {"ours" | "theirs"} side
   */
  #sideButton({ conflict, answer }, side) {
    const text = conflict[side] ?? (conflict.cell ? "(empty)" : "");
    const choice = button(make("span", "side", make("b", "", side), " ", text), () => {
      this.#currentId = conflict.id;
      this.onAnswer(conflict.id, side);
    });
    const disabled = !conflict.choices.includes(side);
    return Object.assign(choice, {
      className: `take ${side}`,
      title: text,
      disabled,
      ariaPressed: String(answer === side),
    });
  }

  /** @param {Entry} entry */
  #item(entry) {
    const { conflict, answer } = entry;
    const isTyped = answer !== undefined && answer !== "ours" && answer !== "theirs";
    const typed = make("input", {
      name: "other",
      required: true,
      placeholder: "Another value",
      ariaLabel: "Another value",
    });
    if (isTyped) typed.value = answer;
    const other = make("form", isTyped ? "actions typed" : "actions", typed, make("button", "", "Use"));
    other.onsubmit = (event) => {
      event.preventDefault();
      // Without the apostrophe these two words would choose a side.
      this.onAnswer(conflict.id, /^\s*(ours|theirs)\s*$/i.test(typed.value) ? `'${typed.value}` : typed.value);
    };
    const labels = [conflict.row_label, conflict.column_label].filter(Boolean).join(" · ");
    return make(
      "li",
      "edit",
      make("div", "", itemTitle(titleOf(conflict)), " ", make("span", "faint", labels)),
      answer === undefined
        ? make("div", "risk", `⚠ ${conflict.reason}`)
        : make("div", "badge added", `✓ Settled: ${conflict.reason}`),
      conflict.base !== null && make("div", "side faint", `base ${conflict.base}`),
      ...SIDES.map((side) => this.#sideButton(entry, side)),
      conflict.choices.includes("value") && other,
      !conflict.choices.includes("theirs") &&
        make("div", "faint", "Theirs cannot be written. Redo it by hand in the result."),
    );
  }

  /** @type {import("./book.js").BookHooks} */
  hooks = {
    needsRoom: (sheet, axis, line) =>
      this.#entries.some(
        ({ conflict, area }) => conflict.cell && conflict.sheet === sheet && area?.[2 * axis] === line,
      ),
    onPick: (sheet, row, column) => {
      const [entry] = this.#at(sheet, row, column);
      if (entry) this.#mark(this.#entries.indexOf(entry));
    },
    decorate: (td, sheet, row, column) => {
      const here = this.#at(sheet, row, column);
      if (here.length === 0) return;
      td.classList.add(here.some(({ answer }) => answer === undefined) ? "conflict" : "settled");
      const entry = here.find(({ conflict }) => conflict.cell);
      // A value that was typed is neither side's, so the cell shows it as the result has it.
      if (!entry || (entry.answer !== undefined && entry.answer !== "ours" && entry.answer !== "theirs")) return;
      td.classList.remove("spills");
      td.replaceChildren(...SIDES.map((side) => this.#sideButton(entry, side)));
    },
  };

  /**
   * @param {string} sheet
   * @param {number} row
   * @param {number} column
   */
  #at(sheet, row, column) {
    return this.#entries.filter(({ conflict, area }) => conflict.sheet === sheet && area && holds(area, row, column));
  }
}

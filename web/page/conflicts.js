// A merge's conflicts, in a list and in the cells of the grid, each with the ways to settle it.

import { addressOn, holds, parseRange } from "../common/address.js";
import { make } from "../common/dom.js";
import { PagedList, itemTitle } from "../common/list.js";
import { formOf } from "./frame.js";

/** @import { Area } from "../common/address.js" */

/**
 * @typedef {{id: string, category: string, sheet?: string, cell?: string, range?: string, name?: string,
 *   row_label?: string, column_label?: string, base: string | null, ours: string | null, theirs: string | null,
 *   reason: string, choices: string[]}} Conflict
 * @typedef {{conflict: Conflict, area: Area | null, refresh?: () => void}} Entry `refresh` is there once it is drawn.
 */

const SIDES = /** @type {const} */ (["ours", "theirs"]);
/** @type {Record<string, string>} These are the kinds whose names would not tell a person what is meant. */
const NOUNS = { comment: "note", format: "formatting", validation: "data validation", vba: "VBA", file: "content" };

/** @param {Conflict} conflict */
const isOfContent = ({ category }) => category === "formula" || category === "value_hardcoded";

/** @param {string | undefined} answer */
const isTyped = (answer) => answer !== undefined && answer !== "ours" && answer !== "theirs";

/**
 * `Model · B3 · note`
 * @param {Conflict} conflict
 */
function titleOf(conflict) {
  const { sheet, cell, range, name, category } = conflict;
  const kind = isOfContent(conflict) ? range && "filled cells" : (NOUNS[category] ?? category.replaceAll("_", " "));
  const parts = [sheet ?? "Workbook", range ?? cell, kind !== "workbook" && kind, name !== sheet && name];
  return parts.filter(Boolean).join(" · ");
}

export class Conflicts {
  #list = new PagedList(
    "conflicts",
    (/** @type {Entry} */ entry) => this.#item(entry),
    (index) => this.choose(index),
  );
  element = this.#list.element;
  /** @type {Map<string, string>} By a conflict's id, why its last answer was refused. */
  refusals = new Map();
  /** @type {Entry[]} */
  #entries = [];
  /** @type {Map<string, number>} The order in which they first appeared, so that settling one does not move it. */
  #order = new Map();
  /** @type {Map<string, string>} This is what is being typed, which outlasts the drawing of the list. */
  #typing = new Map();
  #currentId = "";

  /**
   * @param {ReadonlyMap<string, string>} answers
   * @param {(id: string, answer: string) => void} onAnswer
   * @param {(address: string) => void} reveal
   */
  constructor(answers, onAnswer, reveal) {
    this.answers = answers;
    this.onAnswer = onAnswer;
    this.reveal = reveal;
    this.element.classList.add("conflicts");
  }

  /** @param {Conflict[]} conflicts Both the open and the settled. */
  fill(conflicts) {
    for (const { id } of conflicts) if (!this.#order.has(id)) this.#order.set(id, this.#order.size);
    const rank = (/** @type {Conflict} */ { id }) => this.#order.get(id) ?? 0;
    const entries = conflicts
      .toSorted((a, b) => rank(a) - rank(b))
      .map((conflict) => ({ conflict, area: parseRange(conflict.range ?? conflict.cell ?? "") }));
    const ids = (/** @type {Entry[]} */ all) => all.map(({ conflict }) => conflict.id).join();
    // The same conflicts keep their elements, and with them the focus and the place in the list.
    if (entries.length > 0 && ids(entries) === ids(this.#entries)) {
      return entries.forEach((entry, index) => Object.assign(this.#entries[index], entry));
    }
    this.#list.fill(
      (this.#entries = entries),
      "There are no conflicts. “Compare with ours” shows each edit that was taken from theirs.",
    );
    const current = entries.findIndex(({ conflict }) => conflict.id === this.#currentId);
    if (entries.length > 0) this.#mark(Math.max(0, current));
  }

  /** Shows the answers as they now stand. */
  refresh() {
    for (const entry of this.#entries) entry.refresh?.();
  }

  /** @param {number} index */
  choose(index) {
    const conflict = this.#entries[index]?.conflict;
    if (!conflict) return;
    this.#mark(index);
    if (conflict.sheet !== undefined) this.reveal(addressOn(conflict.sheet, conflict.cell ?? conflict.range ?? "A1"));
  }

  /** @param {number} index */
  #mark(index) {
    this.#currentId = this.#entries[index].conflict.id;
    this.#list.show(index);
  }

  /**
   * @param {Conflict} conflict
   * @param {"ours" | "theirs"} side
   */
  #sideButton(conflict, side) {
    const text = conflict[side] ?? (isOfContent(conflict) ? "(empty)" : "(none)");
    const properties = {
      className: `take ${side}`,
      title: text,
      disabled: !conflict.choices.includes(side),
      ariaPressed: String(this.answers.get(conflict.id) === side),
      // Whatever has come under the pointer, the second click of a double click is no new choice.
      onclick: (/** @type {MouseEvent} */ event) => event.detail < 2 && this.onAnswer(conflict.id, side),
    };
    return make("button", { type: "button", ...properties }, make("span", "side", make("b", "", side), " ", text));
  }

  /** @param {Entry} entry */
  #item(entry) {
    const { conflict } = entry;
    const { id } = conflict;
    const typed = make("input", {
      name: "other",
      required: true,
      placeholder: "Another value",
      ariaLabel: "Another value",
    });
    typed.value = this.#typing.get(id) ?? (isTyped(this.answers.get(id)) ? (this.answers.get(id) ?? "") : "");
    typed.oninput = () => this.#typing.set(id, typed.value);
    // Without the apostrophe these two words would choose a side.
    const use = () => this.onAnswer(id, /^\s*(ours|theirs)\s*$/i.test(typed.value) ? `'${typed.value}` : typed.value);
    const other = formOf("actions", [typed, make("button", "", "Use")], use);
    const [title, state] = [itemTitle(""), make("span", "")];
    const refusal = make("p", { className: "error", role: "alert" });
    const sides = SIDES.map((side) => this.#sideButton(conflict, side));
    entry.refresh = () => {
      const answer = this.answers.get(id);
      title.textContent = titleOf(entry.conflict);
      state.className = `state badge ${answer === undefined ? "modified" : "added"}`;
      state.textContent = answer === undefined ? "Open" : "✓ Chosen";
      sides.forEach((choice, index) => (choice.ariaPressed = String(answer === SIDES[index])));
      other.classList.toggle("typed", isTyped(answer));
      Object.assign(refusal, { textContent: this.refusals.get(id) ?? "", hidden: !this.refusals.has(id) });
    };
    entry.refresh();
    const labels = [conflict.row_label, conflict.column_label].filter(Boolean).join(" · ");
    return make(
      "li",
      "edit",
      make("div", "", state, title, " ", make("span", "faint", labels)),
      make("div", "", `${conflict.reason[0].toUpperCase()}${conflict.reason.slice(1)}.`),
      conflict.base !== null && make("div", "side faint", `base ${conflict.base}`),
      ...sides,
      conflict.choices.includes("value") && other,
      refusal,
      !conflict.choices.includes("theirs") &&
        make("div", "faint", "Theirs cannot be written. Redo it by hand in the result."),
    );
  }

  /** @type {import("./book.js").BookHooks} */
  hooks = {
    needsRoom: (sheet, axis, line) =>
      this.#entries.some(
        ({ conflict, area }) => isOfContent(conflict) && conflict.sheet === sheet && area?.[2 * axis] === line,
      ),
    onChoose: (place, isPicked) => {
      const here = place && isPicked ? this.#at(place.sheet, place.area[0], place.area[2]) : [];
      const entry = here.find(({ conflict }) => isOfContent(conflict)) ?? here[0];
      if (entry) this.#mark(this.#entries.indexOf(entry));
    },
    decorate: (td, sheet, row, column) => {
      const here = this.#at(sheet, row, column);
      if (here.length === 0) return;
      td.classList.add(here.every(({ conflict }) => this.answers.has(conflict.id)) ? "settled" : "conflict");
      td.title = here.map(({ conflict }) => titleOf(conflict)).join("\n");
      // Only a conflict over a cell's content is settled in the cell. A note's text there would pass for its value.
      const entry = here.find(({ conflict, area }) => isOfContent(conflict) && area?.[0] === row && area[2] === column);
      // A value that was typed is neither side's, so the cell shows it as the result has it.
      if (!entry || isTyped(this.answers.get(entry.conflict.id))) return;
      td.classList.remove("spills", "wraps");
      td.replaceChildren(...SIDES.map((side) => this.#sideButton(entry.conflict, side)));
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

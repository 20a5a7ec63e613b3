// The screen that merges three workbooks. Each answer to a conflict runs the merge again, so the grid
// and the download are always the real result of the answers that are shown.

import { button, counted, make } from "../common/dom.js";
import { Book } from "./book.js";
import { keyField } from "./compare.js";
import { present } from "./comparison.js";
import { Conflicts } from "./conflicts.js";
import { Slots } from "./slots.js";
import { Task, download, stem } from "./task.js";

/** @import { Attention, Backend, FileSource } from "./backend.js" */
/** @import { Conflict } from "./conflicts.js" */

/** @typedef {{summary: {applied: number}, refusal?: string, warnings: string[], conflicts: Conflict[], resolved: Conflict[]}} Outcome */

/** @param {Outcome} outcome */
function conclusion({ summary, refusal, conflicts, resolved }) {
  if (refusal) return `Not merged: ${refusal}. The two sides have ${counted(conflicts.length, "conflict")}.`;
  const open =
    conflicts.length > 0 ? `${counted(conflicts.length, "open conflict")}, where the result has ours.` : "Merged.";
  const settled = resolved.length > 0 ? ` ${counted(resolved.length, "conflict")} settled.` : "";
  return `${open}${settled} ${counted(summary.applied, "edit")} taken from theirs.`;
}

/** Three workbooks, and the answers so far. */
class Merging {
  #task = new Task((message) => {
    this.#answers = this.#applied;
    this.#save.disabled = !this.#result;
    return `${message} The result is as it was before.`;
  });
  #conflicts = new Conflicts(
    (id, answer) => this.#answer({ [id]: answer }),
    (address) => this.book.reveal(address),
  );
  #conclusion = make("p", { className: "conclusion", role: "status" });
  #warnings = make("ul", { className: "warnings", tabIndex: 0 });
  #save = button("", () => this.#download(), "primary save");
  /** @type {Record<string, string>} By a conflict's id. */
  #answers = {};
  /** The answers that the result has. */
  #applied = this.#answers;
  /** @type {Conflict[]} */
  #open = [];
  /** @type {File | null} */
  #result = null;

  /**
   * @param {Backend} backend
   * @param {Record<string, FileSource>} inputs
   * @param {string[]} keys
   * @param {(old: File, next: File) => void} compare
   */
  constructor(backend, inputs, keys, compare) {
    const [ours, theirs] = [inputs._ours, inputs._theirs].map(({ file }) => file);
    this.backend = backend;
    this.job = { command: "merge", inputs, links: ["json_url"] };
    this.keys = keys;
    this.name = `${stem(ours.name)} merged${ours.name.slice(stem(ours.name).length)}`;
    this.book = new Book(backend, this.#conflicts.hooks);
    const settleAll = (/** @type {string} */ side) => {
      const possible = this.#open.filter(({ choices }) => choices.includes(side));
      this.#answer(Object.fromEntries(possible.map(({ id }) => [id, side])));
    };
    const all = ["ours", "theirs"].map((side) => button(`Take ${side}`, () => settleAll(side), `all-${side}`));
    this.forAll = make("div", "tools", make("span", "faint", "For all that are open:"), ...all);
    const parts = [this.forAll, this.#task.element, this.#warnings, this.#conflicts.element];
    const sidebar = make("section", { className: "sidebar", ariaLabel: "Conflicts" }, ...parts);
    const title = make("div", "title", make("h1", "", `${theirs.name} into ${ours.name}`), this.#conclusion);
    const review = button("Compare with ours", () => this.#result && compare(ours, this.#result), "review");
    this.actions = make("div", "actions", review, this.#save);
    this.head = make("div", "head", title, this.actions);
    const halves = make("div", "halves", sidebar, this.book.element);
    this.element = make("div", { className: "workspace", tabIndex: -1 }, this.head, halves);
  }

  #download() {
    const result = this.#result;
    if (result) download(this.head, this.name, async () => result);
  }

  /** @param {Record<string, string>} answers */
  #answer(answers) {
    this.#answers = { ...this.#answers, ...answers };
    this.#save.disabled = true;
    this.#task.run((attention) => this.update(attention));
  }

  /**
   * @param {Attention} attention
   * @returns {Promise<import("./backend.js").Results>}
   */
  async #merge(attention) {
    const options = { keys: this.keys, resolve: JSON.stringify(this.#answers) };
    try {
      return await this.backend.run({ ...this.job, options }, attention);
    } catch (error) {
      // A conflict that one answer brought about goes away when that answer changes.
      const gone = /no conflict of this merge has the id "(\w+)"/.exec(String(error))?.[1];
      if (!gone || !(gone in this.#answers)) throw error;
      this.#answers = Object.fromEntries(Object.entries(this.#answers).filter(([id]) => id !== gone));
      return this.#merge(attention);
    }
  }

  /** @param {Attention} attention */
  async update(attention) {
    const results = await this.#merge(attention);
    /** @type {Outcome} */
    const outcome = JSON.parse(await (await results("json_url", attention)).text());
    const file = outcome.refusal ? null : new File([await results("workbook_url", attention)], this.name);
    attention.signal.throwIfAborted();
    if (file) await this.book.open({ file }, attention);
    [this.#result, this.#applied, this.#open] = [file, this.#answers, outcome.conflicts];
    this.book.element.hidden = this.actions.hidden = !file;
    this.#save.disabled = false;
    this.#save.textContent = this.#open.length > 0 ? "Download as it stands" : "Download the result";
    this.forAll.hidden = this.#open.length === 0 || !file;
    this.#conclusion.textContent = conclusion(outcome);
    this.#warnings.replaceChildren(...outcome.warnings.map((warning) => make("li", "", warning)));
    this.#warnings.hidden = outcome.warnings.length === 0;
    this.#conflicts.fill(outcome.conflicts, outcome.resolved, this.#answers);
  }
}

export class MergeScreen {
  title = "Merge";
  slots = new Slots(
    [
      { suffix: "_base", title: "Base: what both started from", pattern: /(?<![a-z])(base|original)(?![a-z])/i },
      { suffix: "_ours", title: "Ours", pattern: /(?<![a-z])(ours|mine)(?![a-z])/i },
      { suffix: "_theirs", title: "Theirs", pattern: /(?<![a-z])theirs(?![a-z])/i },
    ],
    () => this.#clear(),
  );
  #task = new Task((message) => this.slots.askForPassword(message));
  #key = keyField();
  #submit = make("button", { className: "primary", disabled: true }, "Merge");
  #result = make("div", "result");

  /**
   * @param {Backend} backend
   * @param {(old: File, next: File) => void} compare Shows a comparison on its own screen.
   */
  constructor(backend, compare) {
    this.compare = compare;
    this.backend = backend;
    // With a wrong base a merge undoes edits and finds no conflict, so it never starts by itself.
    const hint = make(
      "span",
      "faint",
      "See that each file is in the right box. The result is ours, with their edits in it.",
    );
    const form = make(
      "form",
      "setup",
      this.slots.element,
      make("div", "choices", this.#submit, this.#key.element, hint),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#merge();
    };
    this.element = make("div", { id: "merge-screen" }, form, this.#task.element, this.#result);
  }

  #clear() {
    this.#task.stop();
    this.#result.replaceChildren();
    this.#submit.disabled = !this.slots.sources();
  }

  #merge() {
    const sources = this.slots.sources();
    if (!sources) return;
    this.#clear();
    const merging = new Merging(this.backend, sources, this.#key.keys(), this.compare);
    this.#task.run(async (attention) => {
      await merging.update(attention);
      present(this.#result, merging.element);
    });
  }
}

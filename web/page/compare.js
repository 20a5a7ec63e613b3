// The screen that compares two files. It is the first that a newcomer sees.

import { button, make } from "../common/dom.js";
import { Comparison } from "./comparison.js";
import { editButton } from "./editing.js";
import { backToSetup, keyField, setupForm } from "./frame.js";
import { sampleFiles } from "./sample.js";
import { Slots } from "./slots.js";

/** @import { Edit } from "../report/model.js" */
/** @import { Backend, FileSource } from "./backend.js" */

const ABILITIES = [
  ["#workbook", "Check one workbook", "Find typed-over formulas and short ranges, fix them, and try other values."],
  ["#merge", "Merge two copies", "Two people edited one workbook. Keep the work of both, and settle each conflict."],
  ["#review", "Review as a team", "See what waits for you, comment, approve, and hand the auditor the evidence."],
];

export class CompareScreen {
  title = "Compare";
  slots = new Slots(
    [
      { suffix: "_a", title: "Old", pattern: /(?<![a-z])(old|before|previous)(?![a-z])/i },
      { suffix: "_b", title: "New", pattern: /(?<![a-z])(new|after|latest)(?![a-z])/i },
    ],
    () => this.#compare(),
  );
  #key = keyField();
  #submit = make("button", { className: "primary", disabled: true }, "Compare");

  /**
   * @param {Backend} backend
   * @param {(source: FileSource) => void} examine Opens one workbook on its own screen.
   */
  constructor(backend, examine) {
    this.backend = backend;
    this.comparison = new Comparison(backend);
    const examineIt = () => this.slots.all.flatMap(({ source }) => source ?? []).forEach(examine);
    this.alone = Object.assign(button("Look at this workbook alone", examineIt, "alone"), { hidden: true });
    const sample = button("Try a sample", async () => this.slots.fill(await sampleFiles()), "sample");
    const form = setupForm(
      "See what changed in a workbook",
      "Drop two versions. You get each edit that a person made, the risky ones first, and what it did to the results.",
      [this.slots.element, make("div", "choices", this.#submit, sample, this.alone, this.#key.element)],
      () => this.#compare(),
    );
    const offered = ABILITIES.filter(([href]) => href !== "#review" || backend.repo);
    const cards = offered.map(([href, title, text]) => make("a", { href }, make("b", "", title), text));
    this.more = form.appendChild(make("div", "cards", ...cards));
    this.element = make("div", { id: "files-screen" }, form, this.comparison.element);
  }

  #compare() {
    this.#submit.disabled = !this.slots.isFull;
    this.more.hidden = this.slots.files.length > 0;
    this.alone.hidden = this.slots.files.length !== 1;
    if (!this.slots.isFull) return this.comparison.clear();
    this.comparison.run(async (attention) => {
      const { sources, doubt } = await this.slots.examine(this.backend, attention);
      const keys = this.#key.keys();
      return {
        inputs: sources,
        options: { keys },
        actions: [backToSetup("Files"), button("Swap old and new", () => this.slots.swap(1), "swap-sides")],
        caution: doubt ? make("p", "caution", doubt) : undefined,
        controlsFor: (edit) => this.#undoButton(edit, sources._a, sources._b, keys),
      };
    });
  }

  /**
   * @param {Edit} edit
   * @param {FileSource} old
   * @param {FileSource} next
   * @param {string[]} keys
   */
  #undoButton({ entry, action }, old, next, keys) {
    if (["moved", "reordered", "refreshed"].includes(action)) return null;
    const order = () => ({ inputs: { _undo: next, _before: old }, options: { entry: String(entry), keys } });
    const goOn = (/** @type {File} */ file) => this.slots.fill([old, { file }]);
    const editing = { backend: this.backend, word: "undone", original: async () => next, goOn };
    return editButton("Undo it in a new file", { ...editing, order });
  }
}

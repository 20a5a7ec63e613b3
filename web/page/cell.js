// What can be asked of one cell: what it reads and feeds, what another value in it would do, and who changed it.

import { button, make, menu } from "../common/dom.js";
import { pause, textOf } from "./backend.js";
import { listing } from "./listing.js";
import { Answer, printed } from "./panels.js";
import { addressOf, fileNameOf, unescaped } from "./repo.js";

/** @import { Attention, Repo } from "./backend.js" */
/** @import { Subject } from "./panels.js" */

/** Someone who holds an arrow key down wants only the last cell traced. In milliseconds. */
const SETTLING = 150;
/** Of the repo's workbooks with one name, so many are looked through for a dropped file. */
const MOST_NAMESAKES = 10;

export class CellPanel {
  #address = "";
  #title = make("h2", "", "Click a cell");
  #value = make("input", { name: "value", required: true, ariaLabel: "Another value", placeholder: "27%, or =B2*2" });
  #depth = menu("How far to trace", [
    ["2", "2 steps"],
    ["5", "5 steps"],
    ["", "All steps"],
  ]);
  #trace = new Answer();
  #whatIf = new Answer();
  #blame = new Answer();
  #startOver = button("Start over", () => this.#forget());
  /** @type {Map<string, string>} The values that are being tried together, by address. */
  #tried = new Map();

  /**
   * @param {Subject} subject
   * @param {string | null} folder Its folder in the Snapshot Repo, if it was opened from there.
   */
  constructor(subject, folder) {
    this.subject = subject;
    this.folder = folder;
    const { repo } = subject.backend;
    const form = make("form", "actions what-if", this.#value, make("button", "primary", "Try"), this.#startOver);
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#try();
    };
    this.#startOver.hidden = true;
    this.#depth.onchange = () => this.#runTrace();
    const blame = repo && button("Who changed it?", () => this.#blame.fill((it) => this.#runBlame(repo, it)), "blame");
    this.questions = make(
      "div",
      { hidden: true },
      make("section", "trying", make("h3", "", "Try another value"), form, this.#whatIf.element),
      blame && make("section", "history", make("h3", "", "History"), blame, this.#blame.element),
      make("section", "trace", make("div", "actions", make("h3", "", "Trace"), this.#depth), this.#trace.element),
    );
    this.element = make("div", "", this.#title, this.questions);
  }

  /** @param {string} address */
  show(address) {
    this.#title.textContent = this.#address = address;
    this.#value.value = this.#tried.get(address) ?? "";
    this.questions.hidden = false;
    this.#blame.clear();
    this.#runTrace();
  }

  #runTrace() {
    const trace = printed(this.subject, "trace", { cell: this.#address, depth: this.#depth.value || [] });
    this.#trace.fill(async (attention) => {
      await pause(SETTLING, attention.signal);
      return trace(attention);
    });
  }

  #try() {
    const tried = new Map(this.#tried).set(this.#address, this.#value.value);
    const calc = printed(this.subject, "calc", { set: [...tried].map((pair) => pair.join("=")) });
    this.#whatIf.fill(async (attention) => {
      const answer = await calc(attention);
      // A value that was refused is not tried again with the next.
      this.#tried = tried;
      this.#startOver.hidden = false;
      return [...answer, make("p", "faint", "The workbook is not changed, and the grid shows what it stores.")];
    });
  }

  #forget() {
    this.#tried.clear();
    this.#whatIf.clear();
    this.#value.value = "";
    this.#startOver.hidden = true;
  }

  /**
   * Blame takes an address of the newest version. In any other file that address may be another cell,
   * so it is asked only if this file is that version.
   * @param {Repo} repo
   * @param {Attention} attention
   */
  async #runBlame(repo, attention) {
    const { backend, book, grids } = this.subject;
    const isNamesake = (/** @type {string} */ path) => fileNameOf(path) === grids.version.name.normalize();
    const folders = this.folder ? [this.folder] : (await repo.workbooks(attention.signal)).filter(isNamesake);
    const others = [];
    for (const workbook of folders.slice(0, MOST_NAMESAKES)) {
      const newest = (await repo.versions(workbook, attention.signal)).findLast(({ tracked }) => tracked);
      if (newest?.snapshot.endsWith(grids.version.sha256)) {
        const job = { command: "blame", inputs: {}, options: { path: workbook, cell: this.#address } };
        return [
          make("p", "faint", unescaped(workbook)),
          listing(await textOf(backend, job, "text_url", attention), book),
        ];
      }
      const href = newest && addressOf("workbook", { workbook, version: newest.snapshot });
      if (href) others.push(make("p", "", make("a", { href }, `Open the newest ${unescaped(workbook)}`)));
    }
    const why = others.length
      ? "History is told for the newest version in the Snapshot Repo, and this is another."
      : `The Snapshot Repo has no tracked workbook called ${grids.version.name}.`;
    return [make("p", "", why), ...others];
  }
}

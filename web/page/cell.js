// What can be asked of one cell: what it reads and feeds, and who changed it.

import { addressOn, areaName } from "../common/address.js";
import { button, make, menu, timeInWords, personNamed } from "../common/dom.js";
import { jsonOf, pause } from "./backend.js";
import { addressOf, fileNameOf, subjectOf, unescaped } from "./stored.js";
import { Answer } from "./task.js";

/** @import { Attention, Repo } from "./backend.js" */
/** @import { Place } from "./book.js" */
/** @import { Subject } from "./subject.js" */

/** @typedef {{author: string | null, date: string, subject: string, cell: string, old: string | null, new: string | null}} CellChange */

/** Someone who holds an arrow key down wants only the last cell traced. In milliseconds. */
const SETTLING = 150;
/** Of the repo's workbooks with one name, so many are looked through for a dropped file. */
const MOST_NAMESAKES = 10;

/**
 * An address of an earlier version is no link, since today it may be another cell.
 * @param {CellChange} change
 * @param {string} today
 */
function changeItem({ author, date, subject, cell, old, new: next }, today) {
  const facts = [timeInWords(date), personNamed(author), cell !== today && `then at ${cell}`];
  const content = old === null ? `entered as ${next ?? "(empty)"}` : `${old} → ${next ?? "(empty)"}`;
  return make(
    "li",
    "",
    make("div", "side", content),
    subjectOf({ subject }),
    make("small", "", facts.filter(Boolean).join(" · ")),
  );
}

export class CellPanel {
  #address = "";
  #title = make("h2", "", "Click a cell");
  #depth = menu("How far to trace", [
    ["2", "2 steps"],
    ["5", "5 steps"],
    ["", "All steps"],
  ]);
  #trace = new Answer();
  #blame = new Answer();

  /**
   * @param {Subject} subject
   * @param {string | null} folder Its folder in the Snapshot Repo, if it was opened from there.
   * @param {() => void} onTry
   */
  constructor(subject, folder, onTry) {
    this.subject = subject;
    this.folder = folder;
    const { repo } = subject.backend;
    this.#depth.onchange = () => this.#runTrace();
    const blame = repo && button("Who changed it?", () => this.#blame.fill((it) => this.#runBlame(repo, it)), "blame");
    this.questions = make(
      "div",
      { hidden: true },
      make(
        "section",
        "history",
        make("div", "actions", button("Try another value", onTry, "try"), blame),
        this.#blame.element,
      ),
      make("section", "trace", make("div", "actions", make("h3", "", "Trace"), this.#depth), this.#trace.element),
    );
    this.element = make("div", { tabIndex: -1 }, this.#title, this.questions);
  }

  /** @param {Place | null} place Of a range, the first cell is shown. */
  show(place) {
    const [top, , left] = place?.area ?? [0, 0, 0, 0];
    const address = place ? addressOn(place.sheet, areaName([top, top, left, left])) : "";
    if (address === this.#address) return;
    // The link that was followed goes away with the old trace.
    if (this.#trace.element.contains(document.activeElement)) this.element.focus({ preventScroll: true });
    this.#address = address;
    this.#title.textContent = address || "Click a cell";
    this.questions.hidden = !address;
    this.#blame.clear();
    if (address) this.#runTrace();
  }

  #runTrace() {
    const trace = this.subject.printed("trace", { cell: this.#address, depth: this.#depth.value || [] });
    this.#trace.fill(async (attention) => {
      await pause(SETTLING, attention.signal);
      return trace(attention);
    });
  }

  /**
   * Blame takes an address of the newest version. In any other file that address may be another cell,
   * so it is asked only if this file is that version.
   * @param {Repo} repo
   * @param {Attention} attention
   */
  async #runBlame(repo, attention) {
    const { backend, version } = this.subject;
    const isNamesake = (/** @type {string} */ path) => fileNameOf(path) === version.name.normalize();
    const folders = this.folder ? [this.folder] : (await repo.workbooks(attention.signal)).filter(isNamesake);
    const others = [];
    for (const workbook of folders.slice(0, MOST_NAMESAKES)) {
      const newest = (await repo.versions(workbook, attention.signal)).findLast(({ tracked }) => tracked);
      if (newest?.snapshot.endsWith(version.sha256)) {
        const job = { command: "blame", inputs: {}, options: { path: workbook, cell: this.#address } };
        /** @type {{cell: string, changes: CellChange[], warnings: string[]}} */
        const { cell, changes, warnings } = await jsonOf(backend, job, attention);
        return [
          make("p", "faint", changes.length > 0 ? unescaped(workbook) : "No version has anything in this cell."),
          make("ul", "warnings", ...warnings.map((warning) => make("li", "", warning))),
          make("ul", "findings changes", ...changes.map((change) => changeItem(change, cell))),
        ];
      }
      const href = newest && addressOf("workbook", { workbook, version: newest.snapshot });
      if (href) others.push(make("p", "", make("a", { href }, `Open the newest ${unescaped(workbook)}`)));
    }
    const why = others.length
      ? "History is told for the newest version in the Snapshot Repo, and this is another."
      : `The Snapshot Repo has no tracked workbook called ${version.name}.`;
    return [make("p", "", why), ...others];
  }
}

// One merge. A choice belongs to the page: it shows at once, and is kept through a reload. The merge runs again
// behind it until the result has all the choices, and only then can that be downloaded.

import { button, counted, make } from "../common/dom.js";
import { versionList } from "../common/versions.js";
import { Book } from "./book.js";
import { Conflicts } from "./conflicts.js";
import { Draft, unfinishedMerge } from "./drafts.js";
import { backToSetup, workspaceOf } from "./frame.js";
import { Task, messageOf, renamed, save, withoutAdvice } from "./task.js";

/** @import { Attention, Backend, FileSource } from "./backend.js" */
/** @import { Conflict } from "./conflicts.js" */
/** @import { Examined } from "./slots.js" */

/**
 * @typedef {{summary: {applied: number}, refusal?: string, warnings: string[], conflicts: Conflict[],
 *   resolved: Conflict[]}} Outcome
 */

/** @param {Outcome} outcome */
function conclusion({ summary, refusal, conflicts, resolved }) {
  if (refusal) return `Not merged: ${refusal}. The two sides have ${counted(conflicts.length, "conflict")}.`;
  const open =
    conflicts.length > 0 ? `${counted(conflicts.length, "open conflict")}, where the result has ours.` : "Merged.";
  const settled = resolved.length > 0 ? ` ${counted(resolved.length, "conflict")} settled.` : "";
  return `${open}${settled} ${counted(summary.applied, "edit")} taken from theirs.`;
}

export class Merging {
  #task = new Task((message) => {
    this.#retry.hidden = false;
    return `${message} Your choices are kept, but the result does not have them all yet.`;
  });
  #conclusion = make("p", { className: "conclusion", role: "status" });
  #warnings = make("ul", { className: "warnings", tabIndex: 0 });
  #save = button("Download the result", () => this.#download(), "primary save");
  #retry = Object.assign(
    button("Try again", () => this.#catchUp(), "retry"),
    { hidden: true },
  );
  /** @type {Map<string, Conflict>} These are the conflicts of the latest result. */
  #known = new Map();
  /** @type {Record<string, string>} These are the answers that the result has. */
  #applied = {};
  /** @type {{outcome: Outcome, file: File | null} | null} */
  #result = null;
  #isSaved = false;
  #areFilesKept = false;

  /**
   * @param {Backend} backend
   * @param {Examined} examined
   * @param {string[]} keys
   * @param {(old: FileSource, next: FileSource) => void} compare
   */
  constructor(backend, { sources, versions, doubt }, keys, compare) {
    const [ours, theirs] = [sources._ours, sources._theirs].map(({ file }) => file);
    this.backend = backend;
    this.inputs = sources;
    // A doubt about the base was put to the person before this began.
    this.options = { keys, force: String(doubt !== null) };
    this.name = renamed(ours.name, "merged");
    this.choices = new Draft(`merge ${Object.values(versions).map(({ sha256 }) => sha256)}`);
    this.conflicts = new Conflicts(
      this.choices.entries,
      (id, answer) => this.#choose([[id, answer]]),
      (address) => this.book.reveal(address),
    );
    this.book = new Book(backend, this.conflicts.hooks);
    this.forAll = ["ours", "theirs"].map((side) => button(`Take ${side}`, () => this.#settleAll(side), `all-${side}`));
    this.tools = make("div", "tools", make("span", "faint", "Where none is chosen:"), ...this.forAll);
    // All that comes and goes stands under the list, so that the list never moves under the pointer.
    const parts = [this.tools, this.conflicts.element, this.#warnings, this.#task.element, this.#retry];
    const sidebar = make("section", { className: "sidebar merging", ariaLabel: "Conflicts" }, ...parts);
    const title = make("div", "title", make("h1", "", `${theirs.name} into ${ours.name}`), this.#conclusion);
    const compareIt = () => this.#result?.file && compare(sources._ours, { file: this.#result.file });
    this.review = button("Compare with ours", compareIt, "review");
    const head = [
      title,
      make("div", "actions", backToSetup("Files"), this.review, this.#save),
      versionList(versions, 12),
    ];
    this.element = workspaceOf([...head, doubt && make("p", "caution", doubt)], sidebar, this.book.element);
  }

  /** @param {Attention} attention */
  async start(attention) {
    await this.#merge({}, attention);
    this.conflicts.choose(0);
    if (this.choices.entries.size > 0) this.#choose([]);
  }

  stop() {
    this.#task.stop();
  }

  get unsavedChoices() {
    return this.#isSaved ? 0 : Object.keys(this.#wanted()).length;
  }

  /** The answer to a conflict that another answer took away is kept, in case that conflict comes back. */
  #wanted() {
    return Object.fromEntries([...this.choices.entries].filter(([id]) => this.#known.has(id)));
  }

  get #isBehind() {
    const [wanted, applied] = [this.#wanted(), this.#applied];
    return Object.keys({ ...wanted, ...applied }).some((id) => wanted[id] !== applied[id]);
  }

  /** @param {string} side */
  #undecided(side) {
    const all = [...this.#known.values()];
    return all.filter(({ id, choices }) => !this.choices.entries.has(id) && choices.includes(side));
  }

  /** @param {string} side */
  #settleAll(side) {
    this.#choose(this.#undecided(side).map(({ id }) => [id, side]));
  }

  /** @param {[id: string, answer: string][]} answers */
  #choose(answers) {
    this.choices.change(answers);
    for (const [id] of answers) this.conflicts.refusals.delete(id);
    if (!this.#areFilesKept) {
      unfinishedMerge.keep({
        files: Object.values(this.inputs).map(({ file }) => file),
        key: this.options.keys[0] ?? "",
      });
    }
    [this.#isSaved, this.#areFilesKept] = [false, true];
    this.#show();
    if (!this.#task.isRunning) this.#catchUp();
  }

  #catchUp() {
    this.#retry.hidden = true;
    this.#task.run(async (attention) => {
      /** @type {Set<string>} */
      const setAside = new Set();
      while (this.#isBehind) {
        const answers = this.#wanted();
        await this.#merge(answers, attention).catch((error) => this.#withdraw(answers, error, setAside));
      }
    });
  }

  /**
   * Takes back the one answer that an error is about, and no other.
   * @param {Record<string, string>} answers
   * @param {unknown} error
   * @param {Set<string>} setAside These conflicts seemed to be gone. One that is back cannot take its answer.
   */
  #withdraw(answers, error, setAside) {
    const message = messageOf(error);
    const id = Object.keys(answers).find((it) => message.includes(it));
    if (!id) throw error;
    const isUnknown = message.includes("no conflict of this merge");
    if (isUnknown && !setAside.has(id)) {
      setAside.add(id);
      this.#known.delete(id);
    } else if (this.choices.entries.get(id) === answers[id]) {
      const why = isUnknown ? "choose one of the sides" : message.slice(message.indexOf(id) + id.length + 2);
      this.conflicts.refusals.set(id, `${answers[id]} cannot be used: ${why}`);
      this.choices.change([[id, this.#applied[id] === answers[id] ? undefined : this.#applied[id]]]);
    }
    this.#show();
  }

  /**
   * @param {Record<string, string>} answers
   * @param {Attention} attention
   */
  async #merge(answers, attention) {
    const options = { ...this.options, resolve: JSON.stringify(answers) };
    const job = { command: "merge", inputs: this.inputs, options, links: ["json_url"] };
    const results = await this.backend.run(job, attention);
    /** @type {Outcome} */
    const outcome = JSON.parse(await (await results("json_url", attention)).text());
    const file = outcome.refusal ? null : new File([await results("workbook_url", attention)], this.name);
    if (file) await this.book.open({ file }, attention);
    attention.signal.throwIfAborted();
    [this.#result, this.#applied] = [{ outcome, file }, answers];
    // An answer that was used stays wanted, or else its conflict would come back and go again without end.
    const used = [...this.#known].filter(([id]) => id in answers);
    const listed = [...outcome.conflicts, ...outcome.resolved];
    this.#known = new Map([...used, ...listed.map((it) => /** @type {const} */ ([it.id, it]))]);
    this.book.element.hidden = !file;
    this.tools.hidden = listed.length === 0 || !file;
    this.#warnings.replaceChildren(...outcome.warnings.map((warning) => make("li", "", withoutAdvice(warning))));
    this.#warnings.hidden = outcome.warnings.length === 0;
    this.conflicts.fill(listed);
    this.book.layOut();
    this.#show();
  }

  #show() {
    if (!this.#result) return;
    const [{ outcome, file }, isBehind] = [this.#result, this.#isBehind];
    this.#conclusion.textContent = isBehind ? "Merging with your choices…" : conclusion(outcome);
    this.#conclusion.title = this.#conclusion.textContent;
    this.#save.disabled = this.review.disabled = isBehind || !file;
    this.#save.textContent = outcome.conflicts.length > 0 ? "Download as it stands" : "Download the result";
    // A disabled button would drop the keyboard's focus.
    ["ours", "theirs"].forEach(
      (side, at) => (this.forAll[at].ariaDisabled = String(this.#undecided(side).length === 0)),
    );
    this.conflicts.refresh();
    this.book.redraw();
  }

  #download() {
    if (!this.#result?.file) return;
    save(this.name, this.#result.file);
    [this.#isSaved, this.#areFilesKept] = [true, false];
    unfinishedMerge.forget();
  }
}

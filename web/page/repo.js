// The screen that lists the Snapshot Repo's workbooks and compares two versions of one. All that it
// shows follows from its address, `#repo?workbook=…&old=…&new=…`, so that can be kept as a link.

import { button, make, table, timeInWords, personNamed } from "../common/dom.js";
import { Comparison } from "./comparison.js";
import { backToSetup, introduction } from "./frame.js";
import { addressOf, fileNameOf, subjectOf, unescaped, versionNamed } from "./stored.js";
import { Task, download, renamed, stem } from "./task.js";

/** @import { Backend, Repo, RepoVersion } from "./backend.js" */

/** More than this many are found by typing. */
const MOST_LISTED = 300;

export class RepoScreen {
  title = "History";
  #task = new Task();
  #filter = make("input", { type: "search", placeholder: "Find a workbook", ariaLabel: "Find a workbook" });
  #list = make("ul", "workbooks");
  #note = make("p", "faint");
  #form = make("form", "versions-form");
  #downloads = make("div", "");
  /** @type {string[]} */
  #workbooks = [];
  #workbook = "";

  /**
   * @param {Backend} backend
   * @param {Repo} repo
   */
  constructor(backend, repo) {
    this.repo = repo;
    this.comparison = new Comparison(backend);
    this.#filter.oninput = () => this.#listWorkbooks();
    this.#form.onchange = () => {
      this.comparison.clear();
      if (location.hash.includes("&old=")) history.pushState(null, "", addressOf("repo", { workbook: this.#workbook }));
    };
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      const picked = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(this.#form)));
      const address = addressOf("repo", { workbook: this.#workbook, ...picked });
      if (location.hash === address) this.show(new URLSearchParams(address.split("?")[1]));
      else location.hash = address;
    };
    const finder = make("section", { ariaLabel: "Workbooks" }, this.#filter, this.#list, this.#note);
    const purpose = "Choose a workbook of the Snapshot Repo, and compare any two of its versions.";
    const setup = make(
      "div",
      "setup",
      introduction("Every version that was kept", purpose),
      make("div", "repo", finder, this.#form),
    );
    this.element = make(
      "div",
      { id: "repo-screen" },
      setup,
      this.#downloads,
      this.#task.element,
      this.comparison.element,
    );
  }

  /** @param {URLSearchParams} query */
  show(query) {
    const workbook = query.get("workbook") ?? "";
    if (workbook !== this.#workbook) this.#form.replaceChildren();
    this.#workbook = workbook;
    this.comparison.clear();
    this.#task.run(async ({ signal, progress }) => {
      progress("reading the Snapshot Repo");
      if (!this.#workbooks.includes(workbook)) this.#workbooks = await this.repo.workbooks(signal);
      this.#listWorkbooks();
      if (!workbook) return;
      const versions = (await this.repo.versions(workbook, signal)).reverse();
      const isLink = query.has("old") || query.has("new");
      const pair = isLink ? [query.get("old"), query.get("new")] : [versions[1]?.snapshot, versions[0]?.snapshot];
      this.#listVersions(versions, pair);
      if (!isLink) return;
      const both = pair.map((name) => versionNamed(versions, name));
      const [old, next] = both.map((it) => ({ snapshot: it.snapshot_path }));
      const stored = both.map((it) => ({ path: unescaped(workbook), date: it.origin_committed_at ?? it.accepted_at }));
      this.comparison.run(async () => ({ inputs: { _a: old, _b: next }, stored, actions: [backToSetup("Versions")] }));
    });
  }

  #listWorkbooks() {
    const wanted = this.#filter.value.trim().normalize().toLowerCase();
    const found = this.#workbooks.filter((path) => unescaped(path).toLowerCase().includes(wanted));
    const item = (/** @type {string} */ workbook) => {
      const link = { href: addressOf("repo", { workbook }), ariaCurrent: workbook === this.#workbook ? "true" : null };
      const folder = unescaped(workbook.slice(0, workbook.lastIndexOf("/")));
      return make("li", "", make("a", link, fileNameOf(workbook), make("small", "", folder)));
    };
    this.#list.replaceChildren(...found.slice(0, MOST_LISTED).map(item));
    let note = "";
    if (this.#workbooks.length === 0) note = "The Snapshot Repo has no workbooks yet. Add one under Review.";
    else if (found.length === 0) note = "No workbook has that in its path.";
    else if (found.length > MOST_LISTED) note = `${found.length - MOST_LISTED} more: type to find them.`;
    this.#note.textContent = note;
  }

  /**
   * @param {RepoVersion[]} versions
   * @param {(string | null)[]} pair The names of those to tick.
   */
  #listVersions(versions, pair) {
    const rows = versions.map((version) => this.#versionRow(version, pair));
    this.#form.replaceChildren(
      make("h2", "", unescaped(this.#workbook)),
      make("div", "scroll", table("", ["Old", "New", "Version", "Actions"], rows)),
      make("button", { className: "primary", disabled: versions.length < 2 }, "Compare"),
    );
  }

  /**
   * @param {RepoVersion} version
   * @param {(string | null)[]} pair
   */
  #versionRow(version, pair) {
    const { snapshot: value, snapshot_path: path } = version;
    const when = timeInWords(version.origin_committed_at ?? version.accepted_at);
    const choices = ["old", "new"].map((name, side) =>
      make("input", {
        type: "radio",
        name,
        value,
        checked: pair[side] === value,
        required: true,
        ariaLabel: `${name}: ${when}`,
      }),
    );
    const facts = [
      when,
      personNamed(version.origin_author),
      version.origin_commit?.slice(0, 10),
      version.origin_ref,
      !version.tracked && "not tracked",
    ];
    const name = `${stem(fileNameOf(this.#workbook))} ${value.slice(0, 25)} snapshot.zip`;
    const save = () => download(this.#downloads, name, ({ signal }) => this.repo.download(path, signal));
    const saveOriginal = () =>
      download(this.#downloads, renamed(fileNameOf(this.#workbook), value.slice(0, 25)), ({ signal }) =>
        this.repo.original(path, signal),
      );
    const open = make("a", { href: addressOf("workbook", { workbook: this.#workbook, version: value }) }, "Open");
    return [
      ...choices,
      make("span", "", subjectOf(version), make("small", "", facts.filter(Boolean).join(" · "))),
      make("span", "actions", open, button("Workbook", saveOriginal, "save-original"), button("Snapshot", save)),
    ];
  }
}

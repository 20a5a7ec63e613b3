// The screen on which a team reviews. `#review` lists the workbooks, those that wait for me first, and
// `#review?workbook=…&version=…` shows one version against the last that was approved.

import { button, counted, make, menu, personNamed, table, timeInWords } from "../common/dom.js";
import { jsonOf } from "./backend.js";
import { Comparison } from "./comparison.js";
import { ask } from "./dialog.js";
import { backToSetup, formOf, introduction } from "./frame.js";
import { addressOf, fileNameOf, subjectOf, unescaped } from "./stored.js";
import { Answer, Task, copyOf, download, renamed } from "./task.js";
import { Verdict, stateBadge } from "./verdict.js";

/** @import { Attention, Backend, Repo, User } from "./backend.js" */
/** @import { Standing, VersionStanding } from "./verdict.js" */

const MOST_REASONS = 2;
/** @type {Record<string, string>} */
const RISK_TONES = { high: "removed", medium: "modified", low: "added", unknown: "plain" };

/** @param {VersionStanding} version */
function versionFacts({ saved_at: time, saved_by: saver, submitted_by: submitter }) {
  const facts = [
    time && timeInWords(time),
    personNamed(saver) && `saved by ${saver}`,
    submitter && `sent by ${submitter}`,
  ];
  return make("small", "", facts.filter(Boolean).join(" · "));
}

/** @param {string[]} reasons The weightiest is first. Each may name a flag, and ends with its points. */
function reasonLines(reasons) {
  const lines = reasons.map((it) => make("small", "sentence", it.replaceAll("_", " ").replace(/ \(\+\d+\)$/, "")));
  const rest = lines.splice(MOST_REASONS);
  const more = make("summary", "", counted(rest.length, "more reason"));
  return [...lines, rest.length > 0 && make("details", "reasons", more, ...rest)];
}

/** @param {Standing} standing */
function workbookRow({ workbook, owner, state, risk, edits, newest, waits_for: people }) {
  const link = make("a", { href: addressOf("review", { workbook }) }, fileNameOf(workbook));
  const folder = unescaped(workbook.slice(0, workbook.lastIndexOf("/")));
  const level = make("span", `badge ${RISK_TONES[risk.level]}`, `${risk.level} risk`);
  return [
    make("span", "", link, make("small", "", folder, owner && ` · owned by ${owner}`)),
    make(
      "span",
      "",
      stateBadge(state),
      state === "waiting" && people.length > 0 && make("small", "", `for ${people.join(", ")}`),
    ),
    make("span", "", level, ...reasonLines(risk.reasons)),
    make("span", "", edits !== null && `${counted(edits, "edit")} · `, subjectOf(newest), versionFacts(newest)),
  ];
}

export class ReviewScreen {
  title = "Review";
  #content = new Answer();
  #sending = new Task();
  #downloads = make("div", "");
  #notice = make("p", { className: "saved", role: "status", hidden: true });
  #picker = make("input", { type: "file", hidden: true, name: "new-version" });
  #workbook = "";
  /** @type {User | null} */
  #user = null;

  /**
   * @param {Backend} backend
   * @param {Repo} repo
   */
  constructor(backend, repo) {
    this.backend = backend;
    this.repo = repo;
    this.comparison = new Comparison(backend);
    this.#picker.onchange = async () => {
      for (const file of this.#picker.files ?? []) await this.#offer(file);
      this.#picker.value = "";
    };
    const parts = [this.#notice, this.#sending.element, this.#content.element, this.#downloads, this.#picker];
    this.element = make("div", { id: "review-screen" }, make("div", "setup", ...parts), this.comparison.element);
  }

  /** @param {URLSearchParams} query */
  show(query, notice = "") {
    const workbook = (this.#workbook = query.get("workbook") ?? "");
    Object.assign(this.#notice, { textContent: notice, hidden: !notice });
    this.#downloads.replaceChildren();
    this.comparison.clear();
    this.#content.fill(async (attention) => {
      const user = (this.#user = await this.repo.user(attention.signal));
      const options = { workbooks: workbook || [], versions: String(workbook !== "") };
      /** @type {{workbooks: Standing[]}} */
      const { workbooks } = await jsonOf(this.backend, { command: "status", inputs: {}, options }, attention);
      if (!workbook) return this.#overview(workbooks, user);
      const standing = workbooks.find((it) => it.workbook === workbook);
      const wanted = query.get("version") ?? standing?.newest.sha256;
      const version = standing?.versions?.find(({ sha256 }) => sha256 === wanted);
      if (!standing || !version) throw new Error("The Snapshot Repo has no such version, or you may not see it.");
      return this.#one(standing, version, user);
    });
  }

  /**
   * One file that is dropped on a workbook's review is offered as its new version.
   * @param {File[]} files
   */
  take(files) {
    const isTaken = files.length === 1 && this.#workbook !== "";
    if (isTaken) this.#offer(files[0]);
    return isTaken;
  }

  /** @param {File} given */
  async #offer(given) {
    const workbook = this.#workbook;
    const question = workbook
      ? `Add ${given.name} as the new version of ${fileNameOf(workbook)}?`
      : `Add ${given.name} for review?`;
    const message = make("input", { name: "message", value: given.name, required: true });
    const folders = this.#user?.folders.length ? this.#user.folders : ["default"];
    const folder = menu(
      "Folder",
      folders.map((it) => [it, unescaped(it)]),
    );
    const fields = [
      make("p", "", "It stays in the Snapshot Repo for good."),
      !workbook && folders.length > 1 && make("label", "", "Folder", folder),
      make("label", "", "What changed", message),
    ];
    if (!(await ask(question, "Add it", ...fields))) return;
    await this.#sending.run(async (attention) => {
      const options = { workbook: workbook || `${folder.value}/${given.name}`, origin_commit_message: message.value };
      await this.backend.run(
        { command: "extract", inputs: { "": { file: await copyOf(given) } }, options, links: [] },
        attention,
      );
      this.#goTo(workbook ? { workbook } : {}, `${given.name} was added.`);
    });
  }

  /**
   * @param {Record<string, string>} query
   * @param {string} notice
   */
  #goTo(query, notice) {
    if (this.element.hidden) return;
    history.pushState(null, "", addressOf("review", query));
    this.show(new URLSearchParams(query), notice);
    scrollTo(0, 0);
  }

  /**
   * @param {Standing[]} workbooks
   * @param {User} user
   */
  #overview(workbooks, user) {
    const section = (/** @type {string} */ title, /** @type {Standing[]} */ all, className = "") =>
      all.length > 0 &&
      make(
        "section",
        className,
        make("h3", "", title),
        table("standings", ["Workbook", "State", "Risk", "Newest version"], all.map(workbookRow)),
      );
    const mine = workbooks.filter((it) => it.waits_for_me);
    const title = mine.length > 0 ? `${counted(mine.length, "workbook")} to review` : "Nothing waits for you";
    const purpose = "Each new version is shown against the last one that was approved. The riskiest are listed first.";
    return [
      introduction(
        title,
        workbooks.length > 0 ? purpose : "Add a workbook, and each new version of it is reviewed here.",
      ),
      section("Waiting for you", mine, "waiting"),
      section(
        mine.length > 0 ? "The others" : "All workbooks",
        workbooks.filter((it) => !it.waits_for_me),
      ),
      make("div", "choices", this.#adder("Add a workbook", user), workbooks.length > 0 && this.#evidence()),
    ];
  }

  /**
   * @param {string} title
   * @param {User} user
   */
  #adder(title, { role }) {
    return role !== "read" && button(title, () => this.#picker.click(), "add-version");
  }

  #evidence() {
    const today = new Date().toISOString().slice(0, 10);
    const since = make("input", { type: "date", name: "since", required: true, value: `${today.slice(0, 4)}-01-01` });
    const until = make("input", { type: "date", name: "until" });
    const save = (/** @type {string} */ link, /** @type {string} */ extension) => {
      const period = { since: since.value, until: until.value || [] };
      const options = { ...period, workbooks: this.#workbook || [], xlsx: String(extension === "xlsx") };
      const fetchIt = async (/** @type {Attention} */ attention) =>
        (await this.backend.run({ command: "evidence", inputs: {}, options, links: [link] }, attention))(
          link,
          attention,
        );
      download(this.#downloads, `Evidence ${since.value} to ${until.value || today}.${extension}`, fetchIt);
    };
    const fields = [make("label", "", "Evidence from ", since), make("label", "", "to ", until)];
    const asWorkbook = button(
      "As a workbook",
      () => since.reportValidity() && save("xlsx_url", "xlsx"),
      "evidence-xlsx",
    );
    return formOf("actions evidence", [...fields, make("button", "", "Download the pack"), asWorkbook], () =>
      save("report_url", "html"),
    );
  }

  /**
   * @param {Standing} standing
   * @param {VersionStanding} version
   * @param {User} user
   */
  #one(standing, version, user) {
    const { workbook, versions = [] } = standing;
    const name = fileNameOf(workbook);
    const saver = (/** @type {VersionStanding} */ it, /** @type {string} */ title) => {
      const place = make("span", "actions");
      const fetchIt = (/** @type {Attention} */ { signal }) => this.repo.original(it.snapshot_path, signal);
      place.append(
        button(title, () => download(place, renamed(name, `(${it.sha256.slice(0, 8)})`), fetchIt), "save-original"),
      );
      return place;
    };
    const row = (/** @type {VersionStanding} */ it) => {
      const link = {
        href: addressOf("review", { workbook, version: it.sha256 }),
        ariaCurrent: it === version ? "true" : null,
      };
      return [
        make("span", "", make("a", link, subjectOf(it) || name), versionFacts(it)),
        stateBadge(it.state),
        saver(it, "Download"),
      ];
    };
    const onSent = (/** @type {string} */ notice, /** @type {boolean} */ isDone) =>
      this.#goTo(isDone ? {} : { workbook, version: version.sha256 }, notice);
    const verdict = new Verdict(this.backend, standing, version, user, onSent);
    const base = versions.find((it) => it.snapshot_path === version.compare_with) ?? version;
    this.comparison.run(async () => ({
      inputs: {
        _a: { snapshot: version.compare_with ?? version.snapshot_path },
        _b: { snapshot: version.snapshot_path },
      },
      stored: [base, version].map((it) => ({ name, path: unescaped(workbook), date: it.recorded_at })),
      actions: [backToSetup("Versions"), ...verdict.buttons, saver(version, "The workbook")],
      caution: verdict.summary(base),
      controlsFor: (edit) => verdict.notesOn(edit),
    }));
    return [
      make("p", "", make("a", { href: "#review" }, "← All workbooks")),
      introduction(name, unescaped(workbook)),
      make("div", "scroll", table("history-table", ["Version", "State", "File"], versions.map(row))),
      make("div", "choices", this.#adder("Add a new version", user), this.#evidence()),
    ];
  }
}

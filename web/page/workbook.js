// The screen for one workbook: a dropped file, or a version in the Snapshot Repo at
// `#workbook?workbook=…&version=…`.

import { button, counted, make, markCurrent } from "../common/dom.js";
import { savedInWords } from "../common/versions.js";
import { Book } from "./book.js";
import { CellPanel } from "./cell.js";
import { ask } from "./dialog.js";
import { Findings } from "./findings.js";
import { backToSetup, present, setupForm, workspaceOf } from "./frame.js";
import { descriptionPanel, filePanel } from "./panels.js";
import { sampleFiles } from "./sample.js";
import { sensitivityPanel } from "./sensitivity.js";
import { Slots } from "./slots.js";
import { versionNamed } from "./stored.js";
import { Subject } from "./subject.js";
import { Task } from "./task.js";
import { TryPanel } from "./trying.js";

/** @import { Attention, Backend, Source } from "./backend.js" */
/** @import { Place } from "./book.js" */

/** Tabs whose content is made when it is first shown. */
class Sidebar {
  #tabs = make("nav", { className: "tabs", ariaLabel: "What to show" });
  #panel = make("div", { className: "panel", tabIndex: 0 });
  /** @type {Record<string, HTMLElement>} */
  #made = {};
  current = "";
  element = make(
    "section",
    { className: "sidebar", ariaLabel: "Analyses" },
    make("div", "tools", this.#tabs),
    this.#panel,
  );

  /**
   * @param {Record<string, () => HTMLElement>} makers By title.
   * @param {() => void} onShow
   */
  constructor(makers, onShow) {
    this.makers = makers;
    this.onShow = onShow;
    const tab = (/** @type {string} */ title) => button(title, () => this.show(title), `${title.toLowerCase()}-tab`);
    this.#tabs.append(...Object.keys(makers).map(tab));
  }

  /** @param {string} title */
  show(title) {
    if (title === this.current) return;
    this.current = title;
    markCurrent(this.#tabs, this.#tabs.children[Object.keys(this.makers).indexOf(title)]);
    this.#panel.replaceChildren((this.#made[title] ??= this.makers[title]()));
    this.onShow();
  }
}

export class WorkbookScreen {
  title = "One workbook";
  slots = new Slots([{ suffix: "", title: "Workbook" }], () => this.#openFile());
  #task = new Task((message) => this.slots.all[0].explain(message));
  #submit = make("button", { className: "primary", disabled: true }, "Open");
  #result = make("div", "result");
  /** The query of the address whose version is shown. */
  #query = "";
  /** @type {TryPanel | null} */
  #trying = null;

  /** @param {Backend} backend */
  constructor(backend) {
    this.backend = backend;
    this.slots.mayChange = () => this.#mayLeave();
    const sample = button("Try a sample", async () => this.slots.fill((await sampleFiles()).slice(-1)), "sample");
    const form = setupForm(
      "Learn and check one workbook",
      "Find its slips and fix them, trace a cell, try other values, and see which inputs matter most.",
      [this.slots.element, make("div", "choices", this.#submit, sample)],
      async () => (await this.#mayLeave()) && this.#openFile(),
    );
    this.element = make("div", { id: "workbook-screen" }, form, this.#task.element, this.#result);
  }

  async #mayLeave() {
    const count = this.#trying?.count;
    const text = `You are trying ${counted(count ?? 0, "value")} in this one, which will be forgotten.`;
    return !count || ask("Open another workbook?", "Open it", make("p", "", text));
  }

  #clear() {
    this.#task.stop();
    this.#trying = null;
    this.#result.replaceChildren();
  }

  /** @param {URLSearchParams} query */
  show(query) {
    const [folder, { repo }] = [query.get("workbook"), this.backend];
    // The link in the header has no query, and leads back to whatever is open.
    if (!folder && this.#query) history.replaceState(null, "", `#workbook?${this.#query}`);
    if (!folder || !repo || String(query) === this.#query) return;
    this.#query = String(query);
    this.slots.all[0].fill(null);
    this.#submit.disabled = true;
    this.#clear();
    this.#task.run(async (attention) => {
      const version = versionNamed(await repo.versions(folder, attention.signal), query.get("version"));
      await this.#open({ snapshot: version.snapshot_path }, folder, attention);
    });
  }

  #openFile() {
    const { source } = this.slots.all[0];
    if (!source) return;
    if (this.#query) history.pushState(null, "", "#workbook");
    this.#query = "";
    this.#submit.disabled = false;
    this.#clear();
    this.#task.run((attention) => this.#open(source, null, attention));
  }

  /**
   * @param {Source} source
   * @param {string | null} folder
   * @param {Attention} attention
   */
  async #open(source, folder, attention) {
    const { backend } = this;
    const book = new Book(backend, { onChoose: () => {}, decorate: () => {} });
    const { version, sheets } = await book.open(source, attention);
    const subject = new Subject({ backend, source, book, version, goOn: (file) => this.slots.fill([{ file }]) });
    const [findings, trying] = [new Findings(subject), new TryPanel(subject)];
    const cell = new CellPanel(subject, folder, () => {
      sidebar.show("Try");
      trying.focus();
    });
    /** @type {Place | null} */
    let chosen = null;
    // A cell is traced only while someone is looking.
    const trace = () => sidebar.current === "Cell" && cell.show(chosen);
    const panels = {
      Findings: () => findings.element,
      Cell: () => cell.element,
      Try: () => trying.element,
      Sensitivity: () => sensitivityPanel(subject),
      About: () => descriptionPanel(subject),
      File: () => filePanel(subject),
    };
    const sidebar = new Sidebar(panels, () => void trace());
    sidebar.show("Findings");
    book.hooks = {
      decorate: findings.decorate,
      onChoose: (place, isPicked) => {
        trying.aimAt((chosen = place));
        if (isPicked && sidebar.current !== "Try") sidebar.show("Cell");
        trace();
      },
    };
    const facts = [
      counted(sheets.length, "sheet"),
      savedInWords(version),
      version.subject,
      `SHA-256 ${version.sha256.slice(0, 12)}`,
    ];
    const title = make("div", "title", make("h1", "", version.name), make("p", "", facts.filter(Boolean).join(" · ")));
    this.#trying = trying;
    book.element.append(trying.banner);
    present(
      this.#result,
      workspaceOf([title, make("div", "actions", backToSetup("Another workbook"))], sidebar.element, book.element),
    );
  }
}

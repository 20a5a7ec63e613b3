// The screen for one workbook: a dropped file, or a version in the Snapshot Repo at
// `#workbook?workbook=…&version=…`.

import { addressOn, columnName, rowName } from "../common/address.js";
import { button, counted, make, markCurrent } from "../common/dom.js";
import { Book } from "./book.js";
import { CellPanel } from "./cell.js";
import { present } from "./comparison.js";
import { Findings, descriptionPanel, sizePanel } from "./panels.js";
import { versionNamed } from "./repo.js";
import { Slots } from "./slots.js";
import { Task } from "./task.js";

/** @import { Attention, Backend, Source } from "./backend.js" */

/**
 * Tabs whose content is made when it is first shown.
 * @param {Record<string, () => HTMLElement>} makers By title.
 */
function tabbed(makers) {
  const tabs = make("nav", { className: "tabs", ariaLabel: "What to show" });
  const panel = make("div", { className: "panel", tabIndex: 0 });
  /** @type {Record<string, HTMLElement>} */
  const made = {};
  const show = (/** @type {string} */ title) => {
    markCurrent(tabs, tabs.children[Object.keys(makers).indexOf(title)]);
    panel.replaceChildren((made[title] ??= makers[title]()));
  };
  tabs.append(...Object.keys(makers).map((title) => button(title, () => show(title), `${title.toLowerCase()}-tab`)));
  return {
    show,
    element: make("section", { className: "sidebar", ariaLabel: "Analyses" }, make("div", "tools", tabs), panel),
  };
}

/**
 * @param {Backend} backend
 * @param {Source} source
 * @param {string | null} folder
 * @param {Attention} attention
 */
async function workspace(backend, source, folder, attention) {
  const book = new Book(backend, { onPick: () => {}, decorate: () => {} });
  const grids = await book.open(source, attention);
  const subject = { backend, source, book, grids };
  const [findings, cell] = [new Findings(subject), new CellPanel(subject, folder)];
  const sidebar = tabbed({
    Findings: () => findings.element,
    Cell: () => cell.element,
    Description: () => descriptionPanel(subject),
    Size: () => sizePanel(subject),
  });
  sidebar.show("Findings");
  book.hooks = {
    decorate: findings.decorate,
    onPick: (sheet, row, column) => {
      sidebar.show("Cell");
      cell.show(addressOn(sheet, columnName(column) + rowName(row)));
    },
  };
  const { name, sha256, date, subject: message } = grids.version;
  const facts = [counted(grids.sheets.length, "sheet"), date, message, `SHA-256 ${sha256.slice(0, 12)}`];
  const title = make("div", "title", make("h1", "", name), make("p", "", facts.filter(Boolean).join(" · ")));
  const halves = make("div", "halves", sidebar.element, book.element);
  return make("div", { className: "workspace", tabIndex: -1 }, make("div", "head", title), halves);
}

export class WorkbookScreen {
  title = "One workbook";
  slots = new Slots([{ suffix: "", title: "Workbook" }], () => this.#openFile());
  #task = new Task((message) => this.slots.askForPassword(message));
  #submit = make("button", { className: "primary", disabled: true }, "Open");
  #result = make("div", "result");
  /** The query of the address whose version is shown. */
  #query = "";

  /** @param {Backend} backend */
  constructor(backend) {
    this.backend = backend;
    const about = make("span", "faint", "Find its slips, trace a cell, try another value, or see why it is large.");
    const form = make("form", "setup", this.slots.element, make("div", "choices", this.#submit, about));
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#openFile();
    };
    this.element = make("div", { id: "workbook-screen" }, form, this.#task.element, this.#result);
  }

  /** @param {URLSearchParams} query */
  show(query) {
    if (String(query) === this.#query) return;
    const [folder, { repo }] = [query.get("workbook"), this.backend];
    this.#query = String(query);
    this.slots.all[0].fill(null);
    this.#submit.disabled = true;
    this.#task.stop();
    this.#result.replaceChildren();
    if (!folder || !repo) return;
    this.#task.run(async (attention) => {
      const version = versionNamed(await repo.versions(folder, attention.signal), query.get("version"));
      present(this.#result, await workspace(this.backend, { snapshot: version.snapshot_path }, folder, attention));
    });
  }

  #openFile() {
    const source = this.slots.sources()?.[""];
    if (!source) return;
    if (this.#query) history.pushState(null, "", "#workbook");
    this.#query = "";
    this.#submit.disabled = false;
    this.#result.replaceChildren();
    this.#task.run(async (attention) => present(this.#result, await workspace(this.backend, source, null, attention)));
  }
}

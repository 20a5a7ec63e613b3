// What can be said of a whole workbook: its findings, its description and its size.

import { addressOn, holds, parseRange } from "../common/address.js";
import { button, counted, make, table } from "../common/dom.js";
import { jsonOf, textOf } from "./backend.js";
import { listing, withLinks } from "./listing.js";
import { Task, download, stem } from "./task.js";

/** @import { Area } from "../common/address.js" */
/** @import { Child } from "../common/dom.js" */
/** @import { Attention, Backend, Source } from "./backend.js" */
/** @import { Book, Grids } from "./book.js" */

/**
 * @typedef {{backend: Backend, source: Source, book: Book, grids: Grids}} Subject The workbook that is open.
 * @typedef {{rule: string, severity: string, sheet: string | null, range: string | null, message: string,
 *   label?: string, formula?: string, expected?: string, effects?: FixEffect[]}} Finding
 * @typedef {{cell: string, label: string | null, shown: [string, string]}} FixEffect
 * @typedef {{address: string | null, label: string | null, value: string | null}} Item
 * @typedef {{purpose: string[], main_inputs: Item[], main_outputs: Item[], unresolved_formulas: number,
 *   sheets: {name: string, state: string, values: number, formulas: number}[],
 *   flow: {from: string, to: string, formulas: number}[]}} Description
 */

const MOST_FINDINGS = 500;

/** A place that is filled by one job after another. */
export class Answer {
  #task = new Task();
  #content = make("div", "");
  element = make("div", "", this.#task.element, this.#content);

  clear() {
    this.#task.stop();
    this.#content.replaceChildren();
  }

  /** @param {(attention: Attention) => Promise<Child[]>} work */
  fill(work) {
    this.clear();
    this.#task.run(async (attention) => {
      const children = await work(attention);
      attention.signal.throwIfAborted();
      this.#content.replaceChildren(make("div", "answer", ...children));
    });
    return this;
  }
}

/**
 * @param {Subject} subject
 * @param {string} command
 * @param {Record<string, string | string[]>} options
 */
const jobOn = ({ source }, command, options = {}) => ({ command, inputs: { "": source }, options });

/**
 * What a command prints about the workbook.
 * @param {Subject} subject
 * @param {string} command
 * @param {Record<string, string | string[]>} options
 * @returns {(attention: Attention) => Promise<Child[]>}
 */
export function printed(subject, command, options = {}) {
  return async (attention) => [
    listing(await textOf(subject.backend, jobOn(subject, command, options), "text_url", attention), subject.book),
  ];
}

/**
 * @param {Subject} subject
 * @param {string} title
 * @param {[command: string, link: string, ending: string]} result
 */
function saver(subject, title, [command, link, ending]) {
  const place = make("div", "actions");
  const name = `${stem(subject.grids.version.name)} ${ending}`;
  const fetchIt = async (/** @type {Attention} */ attention) =>
    new Blob([await textOf(subject.backend, jobOn(subject, command), link, attention)]);
  place.append(button(title, () => download(place, name, fetchIt)));
  return place;
}

/** @param {Finding} finding */
function details({ label, formula, expected, effects = [] }) {
  const lines = [
    [label, formula].filter(Boolean).join(": "),
    expected && `This would fit: ${expected}`,
    ...effects.map((effect) => `With it, ${effect.label ?? effect.cell} goes ${effect.shown.join(" → ")}`),
  ];
  return lines.filter(Boolean).map((line) => make("div", "faint", line ?? ""));
}

export class Findings {
  /** @type {{sheet: string | null, area: Area | null, message: string}[]} */
  #places = [];

  /** @param {Subject} subject */
  constructor(subject) {
    const found = new Answer().fill(async (attention) => {
      /** @type {{findings: Finding[], warnings: string[]}} */
      const { findings, warnings } = await jsonOf(subject.backend, jobOn(subject, "check"), attention);
      const listed = findings.slice(0, MOST_FINDINGS);
      this.#places = listed.map(({ sheet, range, message }) => ({ sheet, message, area: parseRange(range ?? "") }));
      subject.book.redraw();
      const item = (/** @type {Finding} */ finding) => {
        const { sheet, range, severity, message } = finding;
        const address = sheet && range && addressOn(sheet, range);
        const place = address ? button(address, () => subject.book.reveal(address), "link") : (sheet ?? "Workbook");
        const badge = make("span", severity === "error" ? "badge removed" : "badge modified", severity);
        return make("li", "", badge, " ", place, make("div", "", message), ...details(finding));
      };
      return [
        make("h2", "", findings.length > 0 ? counted(findings.length, "finding") : "No findings"),
        make("ul", "warnings", ...warnings.slice(0, MOST_FINDINGS).map((warning) => make("li", "", warning))),
        make("ul", "findings", ...listed.map(item)),
        findings.length > listed.length &&
          make("p", "faint", `The first ${MOST_FINDINGS} are listed. The file has all.`),
        findings.length > 0 && saver(subject, "Download the findings", ["check", "text_url", "findings.txt"]),
        saver(subject, "Download the map of formulas", ["check", "report_url", "map.html"]),
      ];
    });
    const stale = new Answer();
    const recalculate = button("Recalculate", () => stale.fill(printed(subject, "calc")), "recalculate");
    const about = make("p", "faint", "Works out each formula again, and names the stored results that differ.");
    this.element = make("div", "", found.element, make("h2", "", "Stale results"), about, recalculate, stale.element);
  }

  /** @type {import("./book.js").BookHooks["decorate"]} */
  decorate = (td, sheet, row, column) => {
    const here = this.#places.filter((place) => place.sheet === sheet && place.area && holds(place.area, row, column));
    if (here.length === 0) return;
    td.classList.add("found");
    td.title = here.map(({ message }) => message).join("\n");
  };
}

/** @param {Subject} subject */
export function descriptionPanel(subject) {
  const items = (/** @type {string} */ title, /** @type {Item[]} */ all) => {
    const row = (/** @type {Item} */ { address, label, value }) => [
      make("span", "", label, make("small", "", ...withLinks(address ?? "", subject.book))),
      value,
    ];
    return all.length > 0 && table("figures", [title, "Value"], all.map(row));
  };
  return new Answer().fill(async (attention) => {
    /** @type {Description} */
    const about = await jsonOf(subject.backend, jobOn(subject, "describe"), attention);
    const sheets = about.sheets.map(({ name, state, values, formulas }) => [
      state === "visible" ? name : `${name} (${state.replace("_", " ")})`,
      ...[values, formulas].map((count) => count.toLocaleString("en")),
    ]);
    const flow = about.flow.map(({ from, to, formulas }) => [`${from} → ${to}`, formulas.toLocaleString("en")]);
    const unresolved = `${counted(about.unresolved_formulas, "formula")} may read cells that are not known here.`;
    return [
      ...about.purpose.map((text) => make("blockquote", "", text)),
      items("Main outputs", about.main_outputs),
      items("Main inputs", about.main_inputs),
      table("figures", ["Sheet", "Values", "Formulas"], sheets),
      flow.length > 0 && table("figures", ["Flow between sheets", "Formulas"], flow),
      about.unresolved_formulas > 0 && make("p", "faint", unresolved),
      saver(subject, "Download the whole description", ["describe", "markdown_url", "description.md"]),
    ];
  }).element;
}

/** @param {Subject} subject */
export const sizePanel = (subject) => new Answer().fill(printed(subject, "audit")).element;

// What `check` found, each with the formula that would fit, what that would do, and a button that applies it.

import { addressOn, holds, parseRange } from "../common/address.js";
import { button, counted, make } from "../common/dom.js";
import { beforeAndAfter } from "../report/edits.js";
import { Answer, askingButton, withoutAdvice } from "./task.js";

/** @import { Area } from "../common/address.js" */
/** @import { Attention } from "./backend.js" */
/** @import { Subject } from "./subject.js" */

/**
 * @typedef {{cell: string, label: string | null, shown: [string, string]}} FixEffect
 * @typedef {{severity: string, sheet: string | null, range: string | null, message: string, label?: string,
 *   formula?: string, expected?: string, effects?: FixEffect[]}} Finding
 */

const MOST_FINDINGS = 500;
/** @type {Record<string, string>} */
const TONES = { error: "removed", warning: "modified", note: "plain" };

export class Findings {
  /** @type {{sheet: string | null, area: Area | null, message: string}[]} */
  #places = [];

  /** @param {Subject} subject */
  constructor(subject) {
    this.subject = subject;
    const found = new Answer().fill((attention) => this.#find(attention));
    const stale = askingButton("Recalculate", "recalculate", subject.printed("calc"));
    const about = make("p", "faint", "Works out each formula again, and names the stored results that differ.");
    this.element = make("div", "", found.element, make("h2", "", "Stale results"), about, stale);
  }

  /** @param {Attention} attention */
  async #find(attention) {
    const { subject } = this;
    /** @type {{findings: Finding[], warnings: string[]}} */
    const { findings, warnings } = await subject.json("check", attention);
    const listed = findings.slice(0, MOST_FINDINGS);
    this.#places = listed.map(({ sheet, range, message }) => ({ sheet, message, area: parseRange(range ?? "") }));
    subject.book.redraw();
    const title = make("h2", "", findings.length > 0 ? counted(findings.length, "finding") : "No findings");
    return [
      make(
        "div",
        "actions",
        title,
        button("Show the map", () => subject.book.showMap(), "show-map"),
      ),
      make("ul", "warnings", ...warnings.slice(0, MOST_FINDINGS).map((it) => make("li", "", withoutAdvice(it)))),
      make("ul", "findings", ...listed.map((finding) => this.#item(finding))),
      findings.length > listed.length && make("p", "faint", `The first ${MOST_FINDINGS} are listed here.`),
      subject.saver("Download the findings and the map", ["check", "report_url", "findings.html"]),
    ];
  }

  /** @param {Finding} finding */
  #item({ sheet, range, severity, message, label, formula, expected, effects = [] }) {
    const address = sheet && range && addressOn(sheet, range);
    const place = address ? button(address, () => this.subject.book.reveal(address), "link") : (sheet ?? "Workbook");
    const badge = make("span", `badge ${TONES[severity]}`, severity);
    const item = make("li", "", badge, " ", place, " ", make("span", "faint", label), make("div", "sentence", message));
    if (!expected || !address) {
      if (formula) item.append(make("div", "side", formula));
      return item;
    }
    item.append(
      formula ? beforeAndAfter([[[formula, false]], [[expected, false]]]) : make("div", "side new", expected),
      ...effects.map((it) => make("div", "faint", `With it, ${it.label ?? it.cell} goes ${it.shown.join(" → ")}`)),
      this.subject.filler("Fix it in a new file", "fixed", () => [[address, expected]]),
    );
    return item;
  }

  /** @type {import("./book.js").BookHooks["decorate"]} */
  decorate = (td, sheet, row, column) => {
    const here = this.#places.filter((place) => place.sheet === sheet && place.area && holds(place.area, row, column));
    if (here.length === 0) return;
    td.classList.add("found");
    td.title = here.map(({ message }) => message).join("\n");
  };
}

// Runs a comparison and shows its report, with the downloads that belong to it.

import { button, make } from "../common/dom.js";
import { reportIn, withReport } from "../report/model.js";
import { Report } from "../report/report.js";
import { present } from "./frame.js";
import { Task, download, stem, withoutAdvice } from "./task.js";

/** @import { Version } from "../common/versions.js" */
/** @import { Extras } from "../report/report.js" */
/** @import { Attention, Backend, Job } from "./backend.js" */

/**
 * @typedef {Pick<Job, "inputs" | "options"> & Partial<Extras> & {stored?: Partial<Version>[]}} Plan `stored` is what
 *   the Snapshot Repo says of the two versions.
 */

const FORMATS = [
  ["HTML report", "report_url", "html"],
  ["Markdown", "markdown_url", "md"],
  ["JSON", "diff_json_url", "json"],
  ["Patch", "diff_unified_url", "patch"],
];

/** @param {Version} version */
const shortName = ({ name, sha256 }) => `${stem(name).slice(0, 80)} (${sha256.slice(0, 8)})`;

export class Comparison {
  #result = make("div", "result");
  #shown = new AbortController();
  #task = new Task();
  element = make("div", "", this.#task.element, this.#result);

  /** @param {Backend} backend */
  constructor(backend) {
    this.backend = backend;
  }

  clear() {
    this.#task.stop();
    this.#shown.abort();
    this.#result.replaceChildren();
  }

  /** @param {(attention: Attention) => Promise<Plan>} makePlan */
  run(makePlan) {
    this.clear();
    return this.#task.run(async (attention) => {
      const { inputs, options, stored, actions = [], ...extras } = await makePlan(attention);
      const results = await this.backend.run({ command: "compare", inputs, options, links: ["report_url"] }, attention);
      const html = await (await results("report_url", attention)).text();
      attention.signal.throwIfAborted();
      const data = reportIn(html);
      data.warnings = data.warnings.map(withoutAdvice);
      [data.old, data.new].forEach((version, side) => Object.assign(version, stored?.[side]));
      const name = `${shortName(data.old)} to ${shortName(data.new)}`;
      const formats = make("div", "");
      for (const [title, link, extension] of FORMATS) {
        // The saved report says what this one does of the two versions in the repo.
        const fetchIt = async (/** @type {Attention} */ own) =>
          stored && extension === "html" ? new Blob([withReport(html, data)]) : results(link, own);
        const save = () => download(formats, `${name}.${extension}`, fetchIt);
        formats.append(button(title, save, `save-${extension}`));
      }
      const downloads = make("details", "menu", make("summary", "", "Download"), formats);
      const report = new Report(data, { ...extras, actions: [...actions, downloads] });
      report.listen((this.#shown = new AbortController()).signal);
      present(this.#result, report.element);
    });
  }
}

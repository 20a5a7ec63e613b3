// Runs a comparison and shows its report, with the downloads that belong to it.

import { button, make } from "../common/dom.js";
import { reportIn } from "../report/model.js";
import { Report } from "../report/report.js";
import { Task, download, stem } from "./task.js";

/** @import { Version } from "../grid/model.js" */
/** @import { Backend, Source } from "./backend.js" */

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

  /**
   * @param {Backend} backend
   * @param {(message: string) => string} [onError]
   */
  constructor(backend, onError) {
    this.backend = backend;
    this.task = new Task(onError);
    this.element = make("div", "", this.task.element, this.#result);
  }

  clear() {
    this.task.stop();
    this.#shown.abort();
    this.#result.replaceChildren();
  }

  /**
   * @param {Record<string, Source>} inputs
   * @param {Record<string, string[]>} options
   */
  run(inputs, options = {}) {
    this.clear();
    return this.task.run(async (attention) => {
      const results = await this.backend.run({ command: "compare", inputs, options, links: ["report_url"] }, attention);
      const html = await (await results("report_url", attention)).text();
      attention.signal.throwIfAborted();
      const data = reportIn(html);
      const name = `${shortName(data.old)} to ${shortName(data.new)}`;
      const downloads = make("div", "actions", make("span", "faint", "Download"));
      for (const [title, link, extension] of FORMATS) {
        const save = () => download(downloads, `${name}.${extension}`, (own) => results(link, own));
        downloads.append(button(title, save, `save-${extension}`));
      }
      const report = new Report(data, [downloads]);
      report.listen((this.#shown = new AbortController()).signal);
      present(this.#result, report.element);
    });
  }
}

/**
 * Shows a workspace in the whole window, with the keyboard on it.
 * @param {HTMLElement} place
 * @param {HTMLElement} workspace
 */
export function present(place, workspace) {
  place.replaceChildren(workspace);
  workspace.focus({ preventScroll: true });
  requestAnimationFrame(() => workspace.scrollIntoView());
}

// The workbook that is open, as its panels see it.

import { button, make } from "../common/dom.js";
import { textOf } from "./backend.js";
import { editButton } from "./editing.js";
import { listing } from "./listing.js";
import { download, stem } from "./task.js";

/** @import { Version } from "../common/versions.js" */
/** @import { Attention, Backend, FileSource, Source } from "./backend.js" */
/** @import { Book } from "./book.js" */

/** @typedef {Record<string, string | string[]>} Options */

export class Subject {
  /**
   * @param {{backend: Backend, source: Source, book: Book, version: Version, goOn: (file: File) => void}} parts `goOn`
   *   opens a new file in its place.
   */
  constructor({ backend, source, book, version, goOn }) {
    this.backend = backend;
    this.source = source;
    this.book = book;
    this.version = version;
    this.goOn = goOn;
  }

  /**
   * Runs a command on the workbook, for one of its results.
   * @param {string} command
   * @param {Attention} attention
   * @param {Options} options
   */
  text(command, attention, options = {}, link = "text_url") {
    return textOf(this.backend, { command, inputs: { "": this.source }, options }, link, attention);
  }

  /**
   * @param {string} command
   * @param {Attention} attention
   * @param {Options} options
   */
  async json(command, attention, options = {}) {
    return JSON.parse(await this.text(command, attention, options, "json_url"));
  }

  /**
   * What a command prints about the workbook.
   * @param {string} command
   * @param {Options} options
   */
  printed(command, options = {}) {
    return async (/** @type {Attention} */ attention) => [
      listing(await this.text(command, attention, options), this.book),
    ];
  }

  /**
   * A command that writes a workbook needs the file itself, and not its snapshot.
   * @param {Attention} attention
   * @returns {Promise<FileSource>}
   */
  async original({ signal }) {
    if ("file" in this.source) return this.source;
    const content = await this.backend.repo?.original(this.source.snapshot, signal);
    return { file: new File([content ?? ""], this.version.name) };
  }

  /**
   * A button that downloads one result of a command.
   * @param {string} title
   * @param {[command: string, link: string, ending: string]} result
   * @param {Options} options
   */
  saver(title, [command, link, ending], options = {}) {
    const place = make("div", "actions");
    const fetchIt = async (/** @type {Attention} */ own) => new Blob([await this.text(command, own, options, link)]);
    place.append(button(title, () => download(place, `${stem(this.version.name)} ${ending}`, fetchIt)));
    return place;
  }

  /**
   * A button that saves a copy in which some cells are filled.
   * @param {string} title
   * @param {string} word It is added to the name of the copy.
   * @param {() => [cells: string, value: string][]} fills A formula is written as for the first of its cells.
   */
  filler(title, word, fills) {
    const steps = () => fills().map(([cells, value]) => ({ do: "fill", cells, value }));
    const order = () => ({ options: { steps: JSON.stringify(steps()) } });
    return editButton(title, {
      backend: this.backend,
      word,
      order,
      goOn: this.goOn,
      original: (it) => this.original(it),
    });
  }
}

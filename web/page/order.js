// Which of some files came first. It is judged as `xldiff merge` judges a base: by the times that the workbooks
// themselves state, and by their content. A file's time on disk says only when it was copied.

import { jsonOf } from "./backend.js";

/** @import { Version } from "../common/versions.js" */
/** @import { Attention, Backend, FileSource } from "./backend.js" */

export class Order {
  /**
   * @param {Backend} backend
   * @param {FileSource[]} sources
   * @param {Attention} attention
   */
  static async of(backend, sources, attention) {
    const inputs = Object.fromEntries(sources.map((source, index) => [["_a", "_b", "_c"][index], source]));
    const files = sources.map(({ file }) => file);
    return new Order(files, await jsonOf(backend, { command: "order", inputs }, attention));
  }

  /**
   * @param {File[]} files
   * @param {{copies: Version[], saved_first: number | null, between: number | null}} judged
   */
  constructor(files, { copies, saved_first: first, between }) {
    this.versions = new Map(files.map((file, index) => [file, copies[index]]));
    this.savedFirst = first === null ? null : files[first];
    this.between = between === null ? null : files[between];
    this.likeliestFirst = this.savedFirst ?? this.between;
  }

  /**
   * Why the file in the first box may not belong there, if there is a reason.
   * @param {File} file
   * @param {boolean} isGuessed Nobody chose that box for it.
   */
  doubtAbout(file, isGuessed) {
    const { savedFirst, between, versions } = this;
    if (new Set([...versions.values()].map(({ sha256 }) => sha256)).size === 1) return null;
    if (versions.size === 2) {
      if (savedFirst && savedFirst !== file) return "The old file was saved after the new one.";
      return !savedFirst && isGuessed ? "The files do not say which was saved first, so check their order." : null;
    }
    const reasons = [
      savedFirst && savedFirst !== file && `${savedFirst.name} was saved first`,
      between && between !== file && `both others look like edited copies of ${between.name}`,
    ].filter(Boolean);
    if (reasons.length > 0) return `${file.name} may not be the base: ${reasons.join(", and ")}.`;
    return isGuessed && !(savedFirst && between) ? `The files do not prove that ${file.name} is the base.` : null;
  }
}

// Makes an edited copy of a workbook: with a fix, with the values that were tried, or without one edit.

import { button, make } from "../common/dom.js";
import { listing } from "./listing.js";
import { askingButton, messageOf, renamed, saved } from "./task.js";

/** @import { Attention, Backend, FileSource, Job } from "./backend.js" */

/**
 * @typedef {object} Editing
 * @property {Backend} backend
 * @property {string} word It is added to the name of the new file.
 * @property {(attention: Attention) => Promise<FileSource>} original
 * @property {(original: FileSource) => Pick<Partial<Job>, "inputs" | "options">} order What `edit` is asked for.
 * @property {(file: File) => void} goOn Goes on working with the new file.
 */

/**
 * A button that saves the new file, and then says what is different in it.
 * @param {string} title
 * @param {Editing} editing
 */
export function editButton(title, { backend, word, original, order, goOn }) {
  const work = async (/** @type {Attention} */ attention) => {
    const source = await original(attention);
    const { inputs, options } = order(source);
    const job = { command: "edit", inputs: { "": source, ...inputs }, options, links: ["text_url"] };
    const results = await backend.run(job, attention).catch((error) => {
      // The steps are the page's doing, so their numbers would mean nothing to the person.
      throw new Error(messageOf(error).replace(/^step \d+ \(\w+\): /, "That cannot be done: "));
    });
    const text = await (await results("text_url", attention)).text();
    const file = new File([await results("workbook_url", attention)], renamed(source.file.name, word));
    attention.signal.throwIfAborted();
    const next = button("Go on with it", () => goOn(file), "link go-on");
    const changes = make(
      "details",
      { open: true },
      make("summary", "", "What is different in it"),
      listing(text, null),
    );
    return [saved(file.name, file, next), changes];
  };
  return askingButton(title, `save-${word}`, work);
}

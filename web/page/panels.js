// What can be said of a whole workbook, and the copies that can be made of it: a smaller one, and a masked one.

import { button, counted, make, table } from "../common/dom.js";
import { fileIn } from "./archive.js";
import { cellLink, listing } from "./listing.js";
import { Answer, askingButton, renamed, save, saved, stem } from "./task.js";

/** @import { Attention } from "./backend.js" */
/** @import { Subject } from "./subject.js" */

/**
 * @typedef {{address: string | null, label: string | null, value: string | null}} Item
 * @typedef {{purpose: string[], main_inputs: Item[], main_outputs: Item[], unresolved_formulas: number,
 *   sheets: {name: string, state: string, values: number, formulas: number}[],
 *   flow: {from: string, to: string, formulas: number}[]}} Description
 */

/** @param {Subject} subject */
export function descriptionPanel(subject) {
  const items = (/** @type {string} */ title, /** @type {Item[]} */ all) => {
    const row = (/** @type {Item} */ { address, label, value }) => [
      make("span", "", label, make("small", "", address && cellLink(address, subject.book))),
      value,
    ];
    return all.length > 0 && table("figures", [title, "Value"], all.map(row));
  };
  return new Answer().fill(async (attention) => {
    /** @type {Description} */
    const about = await subject.json("describe", attention);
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
      subject.saver("Download the whole description", ["describe", "markdown_url", "description.md"]),
    ];
  }).element;
}

/**
 * @param {Subject} subject
 * @param {Attention} attention
 */
async function compactCopy(subject, attention) {
  const inputs = { "": await subject.original(attention) };
  const job = { command: "compact", inputs, options: { force: "true" }, links: ["text_url"] };
  const results = await subject.backend.run(job, attention);
  const text = await (await results("text_url", attention)).text();
  const name = renamed(subject.version.name, "compact");
  const copy = await results("workbook_url", attention);
  const [before, after] = [inputs[""].file, copy].map(
    ({ size }) => `${Math.ceil(size / 1000).toLocaleString("en")} KB`,
  );
  const done = make("details", "", make("summary", "", "What was left out"), listing(text, subject.book));
  return [saved(name, copy, `It went from ${before} to ${after}.`), done];
}

/**
 * The command's archive also holds the way back to the real names, so only the copy is saved from it unasked.
 * @param {Subject} subject
 * @param {boolean} keepsLabels
 * @param {Attention} attention
 */
async function maskedCopy(subject, keepsLabels, attention) {
  const options = { keep_labels: String(keepsLabels) };
  const job = { command: "mask", inputs: { "": subject.source }, options, links: ["json_url"] };
  const results = await subject.backend.run(job, attention);
  /** @type {{raw_values_searched: number, raw_value_occurrences: number}} */
  const check = JSON.parse(await (await results("json_url", attention)).text());
  const archive = check.raw_value_occurrences === 0 && (await results("archive_url", attention));
  const paths = ["package/masked.xlsx", "local_only/map.json", "local_only/kept_labels.txt"];
  const [copy, map, labels] = archive ? await Promise.all(paths.map((path) => fileIn(archive, path))) : [];
  if (!copy || !map) throw new Error("No copy was made, because some of the workbook's values would be left in it.");
  const kept = labels && make("pre", { className: "side", tabIndex: 0 }, await labels.text());
  const searched = `The copy was searched for ${counted(check.raw_values_searched, "value")} of the workbook, and has none.`;
  const saveMap = () => save(`${stem(subject.version.name)} private map.json`, map);
  return [
    saved("masked.xlsx", copy),
    make("p", "", searched),
    kept && make("details", "", make("summary", "", "Read the labels that were kept before you share it"), kept),
    make("p", "", "The map gives the real text of each placeholder. Do not share it."),
    button("Download the private map", saveMap, "save-map"),
  ];
}

/** @param {Subject} subject */
export function filePanel(subject) {
  const labels = make("input", { type: "checkbox", name: "keep-labels" });
  const section = (/** @type {string} */ title, /** @type {string} */ purpose, /** @type {Node[]} */ ...parts) =>
    make("section", "", make("h2", "", title), make("p", "faint", purpose), ...parts);
  return make(
    "div",
    "",
    section(
      "A smaller copy",
      "It leaves out the formats and names that nothing uses. Every value and formula stays.",
      askingButton("Make a smaller copy", "save-compact", (it) => compactCopy(subject, it)),
    ),
    section(
      "A copy without the numbers",
      "It has the same formulas with made-up values, so you can show it to someone outside.",
      make("p", "", make("label", "", labels, " Keep the labels and the names of sheets")),
      askingButton("Make a masked copy", "save-mask", (it) => maskedCopy(subject, labels.checked, it)),
    ),
    section("Size", "This is where the file's bytes are.", new Answer().fill(subject.printed("audit")).element),
  );
}

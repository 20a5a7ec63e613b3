// The edits: as a list to step through, and in full for printing.

import { counted, make } from "../common/dom.js";
import { itemTitle } from "../common/list.js";
import { drawingPair } from "./drawings.js";
import { placeOf } from "./model.js";

/** @import { Edit, Marked } from "./model.js" */

/** @type {Record<string, string>} */
const CODE_LINES = { "+": "added", "-": "removed", "@": "hunk" };

/** @param {[Marked, Marked]} values */
export function beforeAndAfter(values) {
  const line = (/** @type {Marked} */ marked, /** @type {number} */ side) => {
    const parts = marked.map(([text, hasChanged]) => (hasChanged ? make("mark", "", text) : text));
    return make("div", side ? "side new" : "side old", ...parts);
  };
  return make("div", "", ...values.map(line));
}

/** @param {string} code */
export function codeDiff(code) {
  const pre = make("pre", { className: "code", tabIndex: 0 });
  for (const line of code.trimEnd().split("\n")) pre.append(make("div", CODE_LINES[line[0]] ?? "", line));
  return pre;
}

/**
 * @param {Edit} edit
 * @param {HTMLElement} place
 */
function editItem(edit, place) {
  const about = [edit.labels, edit.notes && `(${edit.notes})`].filter(Boolean).join(" ");
  return make(
    "li",
    "edit",
    make("div", "", place, " ", make("span", "faint", about)),
    edit.values ? beforeAndAfter(edit.values) : make("div", "", edit.text),
    ...edit.risks.map((risk) => make("div", "risk", `⚠ ${risk}`)),
    ...edit.impact.map((line) => make("div", "impact", line)),
  );
}

/** @param {Edit[]} edits */
export function printedEdits(edits) {
  const list = make("ol", "");
  for (const edit of edits) {
    const item = list.appendChild(editItem(edit, make("b", "", placeOf(edit))));
    if (edit.code) item.append(codeDiff(edit.code));
    if (edit.drawings) item.append(drawingPair(edit.drawings));
    if (!edit.lines && !edit.lines_cut) continue;
    for (const line of edit.lines ?? []) item.append(make("div", "side contents", line));
    if (edit.lines_cut) item.append(make("b", "", `${counted(edit.lines_cut, "line")} of it are only in the JSON.`));
  }
  return list;
}

/** @param {Edit} edit */
export const listedEdit = (edit) => editItem(edit, itemTitle(placeOf(edit)));

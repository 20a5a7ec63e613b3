// The edits: as a list to step through, and in full for printing.

import { button, make, markCurrent, scrollToChild } from "../common/dom.js";
import { placeOf } from "./model.js";

/** @import { Edit, Marked } from "./model.js" */

/** So many edits are in the list at a time. */
const LISTED = 50;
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
  }
  return list;
}

export class EditList {
  element = make("ol", "edits");
  /** @type {Edit[]} */
  #edits = [];
  /** The index of the first edit in the list, or −1 if the list is to be drawn again. */
  #start = -1;
  /** @type {HTMLElement[]} */
  #items = [];

  /** @param {(index: number) => void} onChoose */
  constructor(onChoose) {
    this.onChoose = onChoose;
  }

  /**
   * @param {Edit[]} edits
   * @param {string} whenEmpty
   */
  fill(edits, whenEmpty) {
    [this.#edits, this.#start] = [edits, -1];
    if (edits.length === 0) this.element.replaceChildren(make("li", "faint", whenEmpty));
  }

  /** @param {number} current −1 for none. */
  show(current) {
    const start = Math.max(0, current - (current % LISTED));
    if (start !== this.#start && this.#edits.length > 0) this.#draw(start);
    markCurrent(this.element, this.#items[current - start]);
    scrollToChild(this.element, this.#items[Math.max(0, current - start)]);
  }

  /** @param {number} start */
  #draw(start) {
    this.#start = start;
    this.#items = this.#edits.slice(start, start + LISTED).map((edit, offset) => {
      // The button is for the keyboard; its click reaches the item.
      const item = editItem(edit, make("button", { type: "button", className: "place" }, placeOf(edit)));
      item.onclick = () => this.onChoose(start + offset);
      return item;
    });
    const turn = (/** @type {string} */ text, /** @type {number} */ index) =>
      this.#edits[index]
        ? [
            make(
              "li",
              "",
              button(text, () => this.onChoose(index)),
            ),
          ]
        : [];
    this.element.replaceChildren(
      ...turn("Earlier edits", start - 1),
      ...this.#items,
      ...turn("Later edits", start + LISTED),
    );
  }
}

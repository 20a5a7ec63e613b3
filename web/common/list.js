// A list in which one item is the current one. Only the page of items around that one is drawn.

import { button, keepingFocus, make, markCurrent, scrollToChild } from "./dom.js";

const PAGE_LENGTH = 40;

/** @template Item */
export class PagedList {
  element = make("ol", "edits");
  /** @type {Item[]} */
  #items = [];
  /** The index of the page's first item, or −1 if it is to be drawn again. */
  #start = -1;
  /** @type {HTMLElement[]} */
  #drawn = [];
  /** A list that scrolled during a click would put another button under the pointer. */
  #isClicked = false;

  /**
   * @param {string} plural What the items are called.
   * @param {(item: Item) => HTMLElement} drawItem
   * @param {(index: number) => void} onChoose
   */
  constructor(plural, drawItem, onChoose) {
    this.plural = plural;
    this.drawItem = drawItem;
    this.onChoose = onChoose;
  }

  /**
   * @param {Item[]} items They are drawn by the next `show`.
   * @param {string} whenEmpty
   */
  fill(items, whenEmpty) {
    [this.#items, this.#start, this.#drawn] = [items, -1, []];
    if (items.length === 0) this.element.replaceChildren(make("li", "faint", whenEmpty));
  }

  /** @param {number} current −1 for none. */
  show(current) {
    const start = Math.max(0, current - (current % PAGE_LENGTH));
    const heir = () => this.#drawn[Math.max(0, current - start)].querySelector("button");
    if (start !== this.#start && this.#items.length > 0) keepingFocus(this.element, () => this.#draw(start), heir);
    markCurrent(this.element, this.#drawn[current - start]);
    if (!this.#isClicked) scrollToChild(this.element, this.#drawn[Math.max(0, current - start)]);
  }

  /** @param {number} index */
  #onClick(index) {
    this.#isClicked = true;
    this.onChoose(index);
    this.#isClicked = false;
  }

  /** @param {number} start */
  #draw(start) {
    const end = start + PAGE_LENGTH;
    this.#start = start;
    this.#drawn = this.#items.slice(start, end).map((item) => this.drawItem(item));
    this.#drawn.forEach((element, offset) => (element.onclick = () => this.#onClick(start + offset)));
    const turn = (/** @type {string} */ way, /** @type {number} */ index) => {
      const control = button(`${way} ${this.plural}`, () => this.onChoose(index));
      return index in this.#items ? [make("li", "", control)] : [];
    };
    this.element.replaceChildren(...turn("Earlier", start - 1), ...this.#drawn, ...turn("Later", end));
  }
}

/**
 * An item's title. It is a button for the keyboard's sake, and its click reaches the item.
 * @param {string} text
 */
export const itemTitle = (text) => make("button", { type: "button", className: "place" }, text);

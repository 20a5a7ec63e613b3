// A list in which one item is the current one. Only the page of items around that one is drawn.

import { button, make, markCurrent, scrollToChild } from "./dom.js";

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
    if (start !== this.#start && this.#items.length > 0) this.#draw(start);
    markCurrent(this.element, this.#drawn[current - start]);
    scrollToChild(this.element, this.#drawn[Math.max(0, current - start)]);
  }

  /** @param {number} start */
  #draw(start) {
    const end = start + PAGE_LENGTH;
    this.#start = start;
    this.#drawn = this.#items.slice(start, end).map((item) => this.drawItem(item));
    this.#drawn.forEach((element, offset) => (element.onclick = () => this.onChoose(start + offset)));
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

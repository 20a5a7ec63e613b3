// Tries other values in a workbook. All that are listed are tried together, and the grid shows what they change.

import { addressOn, areaName } from "../common/address.js";
import { button, counted, keepingFocus, make, table } from "../common/dom.js";
import { formOf } from "./frame.js";
import { cellLink } from "./listing.js";
import { Task, messageOf } from "./task.js";

/** @import { Attention } from "./backend.js" */
/** @import { Figure, Figures, Place } from "./book.js" */
/** @import { Subject } from "./subject.js" */

/**
 * @typedef {{address: string, value?: string, isApplied?: boolean, refusal?: string}} Wish A value to try, or with
 *   none, a cell to pin.
 */

export class TryPanel {
  #cells = make("input", { name: "cells", required: true, placeholder: "Click a cell, or type B3:H3" });
  #value = make("input", { name: "value", required: true, placeholder: "27%, or =B2*2" });
  #task = new Task();
  #list = make("ul", "tried");
  #figures = make("div", "");
  /** @type {Wish[]} They are in the order in which they were made, so a later value covers an earlier one. */
  #wishes = [];
  /** The grid shows the wishes of which this is the text. */
  #shown = "[]";
  /** It says above the grid that the numbers are not the workbook's. */
  banner = make("p", { className: "caution trying-banner", hidden: true });

  /** @param {Subject} subject */
  constructor(subject) {
    this.subject = subject;
    const pin = button("Pin", () => this.#cells.reportValidity() && this.#add(undefined), "pin");
    pin.title = "Keep these cells in the results below";
    const fields = [make("label", "", "Cells", this.#cells), make("label", "", "Value", this.#value)];
    const buttons = make("div", "actions", make("button", "primary", "Try"), pin);
    const form = formOf("what-if", [...fields, buttons], () => this.#add(this.#value.value));
    const fills = () =>
      this.#values.map(({ address, value = "" }) => /** @type {[string, string]} */ ([address, value]));
    this.saver = Object.assign(subject.filler("Download with these values", "tried", fills), { hidden: true });
    const startOver = () => this.#change(this.#wishes.filter(({ value }) => value === undefined));
    this.banner.append("The grid shows the values that you are trying. The file is not changed. ");
    this.banner.append(button("Start over", startOver, "link start-over"));
    const hint = make("p", "faint", "Shift and a click choose a range. Pin any cell to watch its result.");
    this.element = make("div", "trying", form, hint, this.#task.element, this.#figures, this.#list, this.saver);
  }

  /** These are the values that are tried, or soon will be. */
  get #values() {
    return this.#wishes.filter(({ value, refusal }) => value !== undefined && !refusal);
  }

  get count() {
    return this.#values.length;
  }

  /**
   * The form is always about the cells that the grid has chosen, however they came to be chosen.
   * @param {Place | null} place
   */
  aimAt(place) {
    this.#cells.value = place ? addressOn(place.sheet, areaName(place.area)) : "";
    this.#value.value = this.#values.findLast(({ address }) => address === this.#cells.value)?.value ?? "";
  }

  focus() {
    this.#value.focus();
  }

  /** @param {string | undefined} value */
  #add(value) {
    const place = this.subject.book.resolve(this.#cells.value);
    // Anything else may be a name or a label, which the calculation knows.
    const address = place ? addressOn(place.sheet, areaName(place.area)) : this.#cells.value.trim();
    this.#change([...this.#wishes.filter(({ refusal }) => !refusal), { address, value }]);
  }

  /** @param {Wish[]} wishes */
  #change(wishes) {
    this.#wishes = wishes;
    this.#showWishes();
    if (!this.#task.isRunning) this.#task.run((attention) => this.#catchUp(attention));
  }

  /**
   * New wishes are added one at a time, so that a refusal is known to be about that one.
   * @param {Attention} attention
   */
  async #catchUp(attention) {
    for (;;) {
      const next = this.#wishes.find(({ isApplied, refusal }) => !isApplied && !refusal);
      const isReplaced = (/** @type {Wish} */ it) =>
        it !== next && it.address === next?.address && typeof it.value === typeof next.value;
      const wanted = this.#wishes.filter((it) => it === next || (it.isApplied && !isReplaced(it)));
      const text = JSON.stringify(wanted.map(({ address, value }) => [address, value]));
      if (!next && text === this.#shown) return this.#showWishes();
      try {
        await this.#apply(wanted, attention);
        this.#shown = text;
        this.#wishes = this.#wishes.filter((it) => !(it.isApplied && isReplaced(it)));
        if (next) next.isApplied = true;
      } catch (error) {
        if (!next || attention.signal.aborted) throw error;
        next.refusal = messageOf(error).replace(/^cannot set ".*?": /s, "");
      }
      this.#showWishes();
    }
  }

  /**
   * @param {Wish[]} wishes
   * @param {Attention} attention
   */
  async #apply(wishes, attention) {
    const set = wishes.flatMap(({ address, value }) => (value === undefined ? [] : `${address}=${value}`));
    const pins = wishes.flatMap(({ address, value }) => (value === undefined ? address : []));
    const { figures } = await this.subject.book.open(this.subject.source, attention, { set, pins });
    this.banner.hidden = set.length === 0;
    this.#showFigures(figures, set.length > 0);
  }

  /**
   * @param {Figures} figures
   * @param {boolean} isTrying
   */
  #showFigures({ outputs, pinned, changed, doubtful }, isTrying) {
    const row = (/** @type {Figure} */ { address, label, stored, value, standing, is_doubtful: isDoubtful }) => [
      make(
        "span",
        "",
        label,
        make("small", "", cellLink(address, this.subject.book)),
        isDoubtful && make("div", "risk", standing),
      ),
      stored ?? "",
      make(value === stored ? "span" : "b", { title: standing }, value ?? "no value"),
    ];
    const section = (/** @type {string} */ title, /** @type {Figure[]} */ all) =>
      all.length > 0 && table("figures", [title, "In the file", isTrying ? "Tried" : "Calculated"], all.map(row));
    const reach = `${counted(changed, "cell")} changed. ${outputs.length > 0 ? "" : "No key output is among them."}`;
    const parts = [
      section("Key outputs", outputs),
      section("Pinned", pinned),
      isTrying && make("p", "faint reach", reach),
      doubtful > 0 && make("p", "risk", `${counted(doubtful, "cell")} could not be calculated for sure, marked “?”.`),
    ];
    this.#figures.replaceChildren(make("div", "", ...parts));
  }

  #showWishes() {
    const item = (/** @type {Wish} */ wish) => {
      const remove = button("×", () => this.#change(this.#wishes.filter((it) => it !== wish)), "link dismiss");
      remove.ariaLabel = `Remove ${wish.address}`;
      const what = wish.value === undefined ? make("span", "faint", " is pinned") : ` ← ${wish.value}`;
      const refusal = wish.refusal && make("p", { className: "error", role: "alert" }, `Not used: ${wish.refusal}`);
      return make("li", "", remove, cellLink(wish.address, this.subject.book), what, refusal);
    };
    keepingFocus(
      this.element,
      () => this.#list.replaceChildren(...this.#wishes.map(item)),
      () => this.#value,
    );
    this.saver.hidden = this.count === 0;
  }
}

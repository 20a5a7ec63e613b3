// The screen that compares two files.

import { button, make } from "../common/dom.js";
import { Comparison } from "./comparison.js";
import { Slots } from "./slots.js";

/** @import { Backend } from "./backend.js" */

/** A field for `--key`, which few people need. */
export function keyField() {
  const input = make("input", { name: "key", placeholder: "SKU, or Orders!B" });
  const element = make("details", "", make("summary", "", "Options"), make("label", "", "Key column ", input));
  return { element, keys: () => (input.value.trim() ? [input.value.trim()] : []) };
}

export class CompareScreen {
  title = "Compare";
  slots = new Slots(
    [
      { suffix: "_a", title: "Old" },
      { suffix: "_b", title: "New" },
    ],
    () => this.#compare(),
  );
  #key = keyField();
  #submit = make("button", { className: "primary", disabled: true }, "Compare");

  /**
   * @param {Backend} backend
   * @param {(file: File) => void} examine Opens one workbook on its own screen.
   */
  constructor(backend, examine) {
    this.comparison = new Comparison(backend, (message) => this.slots.askForPassword(message));
    this.alone = button("Or look at this workbook alone", () => this.#files().forEach(examine), "link alone");
    this.alone.hidden = true;
    const actions = make("div", "choices", this.#submit, this.#key.element, this.alone);
    const form = make("form", "setup", this.slots.element, actions);
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#compare();
    };
    this.element = make("div", { id: "files-screen" }, form, this.comparison.element);
  }

  #files() {
    return this.slots.all.flatMap(({ file }) => file ?? []);
  }

  #compare() {
    const sources = this.slots.sources();
    this.#submit.disabled = !sources;
    this.alone.hidden = this.#files().length !== 1;
    if (sources) this.comparison.run(sources, { keys: this.#key.keys() });
    else this.comparison.clear();
  }
}

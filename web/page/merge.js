// The screen that merges three workbooks.

import { counted, make } from "../common/dom.js";
import { versionList } from "../common/versions.js";
import { ask } from "./dialog.js";
import { unfinishedMerge } from "./drafts.js";
import { keyField, present, setupForm } from "./frame.js";
import { Merging } from "./merging.js";
import { Slots } from "./slots.js";
import { Task } from "./task.js";

/** @import { Attention, Backend, FileSource } from "./backend.js" */
/** @import { Examined } from "./slots.js" */

/** @param {Examined} examined */
function confirmBase({ versions, doubt }) {
  const why = make("p", "", `${doubt} With the wrong base, a merge undoes someone's edits and shows no conflict.`);
  return ask(`Did both start from ${versions.Base.name}?`, "Yes, merge", why, versionList(versions, 8));
}

export class MergeScreen {
  title = "Merge";
  slots = new Slots(
    [
      {
        suffix: "_base",
        title: "Base",
        hint: "what both started from",
        pattern: /(?<![a-z])(base|original)(?![a-z])/i,
      },
      { suffix: "_ours", title: "Ours", hint: "the copy to build on", pattern: /(?<![a-z])(ours|mine)(?![a-z])/i },
      { suffix: "_theirs", title: "Theirs", hint: "the edits to bring in", pattern: /(?<![a-z])theirs(?![a-z])/i },
    ],
    () => this.#onFiles(),
  );
  #task = new Task();
  #key = keyField();
  #submit = make("button", { className: "primary", disabled: true }, "Merge");
  #doubt = make("p", { className: "caution", role: "status", hidden: true });
  #result = make("div", "result");
  /** @type {Merging | null} */
  #merging = null;

  /**
   * @param {Backend} backend
   * @param {(old: FileSource, next: FileSource) => void} compare Shows a comparison on its own screen.
   */
  constructor(backend, compare) {
    this.compare = compare;
    this.backend = backend;
    this.slots.mayChange = async () => {
      const count = this.#merging?.unsavedChoices;
      if (!count) return true;
      const text = `You made ${counted(count, "choice")}, and have not downloaded the result. They come back if you merge the same three files again.`;
      const agreed = await ask("Leave this merge?", "Leave it", make("p", "", text));
      if (agreed) await unfinishedMerge.forget();
      return agreed;
    };
    // With a wrong base a merge undoes edits and finds no conflict, so it never starts by itself.
    const form = setupForm(
      "Merge two people's edits",
      "Drop the version that both started from, and the two copies. The result is ours, with their edits in it.",
      [this.slots.element, this.#doubt, make("div", "choices", this.#submit, this.#key.element)],
      () => this.#merge(),
    );
    this.element = make("div", { id: "merge-screen" }, form, this.#task.element, this.#result);
  }

  /** A merge that was interrupted goes on where it was. */
  async show() {
    const kept = this.slots.files.length === 0 && (await unfinishedMerge.find());
    if (!kept || this.slots.files.length > 0) return;
    this.#key.input.value = kept.key;
    await this.slots.fill(kept.files.map((file) => ({ file })));
    this.#merge(true);
  }

  #clear() {
    this.#task.stop();
    this.#merging?.stop();
    this.#merging = null;
    this.#result.replaceChildren();
  }

  #onFiles() {
    this.#clear();
    this.#doubt.hidden = true;
    this.#submit.disabled = !this.slots.isFull;
    if (this.slots.isFull) this.#task.run((attention) => this.#examine(attention));
  }

  /** @param {Attention} attention */
  async #examine(attention) {
    const examined = await this.slots.examine(this.backend, attention);
    Object.assign(this.#doubt, { textContent: examined.doubt, hidden: !examined.doubt });
    return examined;
  }

  #merge(isConfirmed = this.#merging !== null) {
    if (!this.slots.isFull) return;
    this.#clear();
    this.#task.run(async (attention) => {
      const examined = await this.#examine(attention);
      if (examined.doubt && !isConfirmed && !(await confirmBase(examined))) return;
      const merging = new Merging(this.backend, examined, this.#key.keys(), this.compare);
      await merging.start(attention);
      this.#merging = merging;
      present(this.#result, merging.element);
    });
  }
}

// One piece of work at a time, with its progress or its error. Each task is apart from the others,
// so a download does not disturb a comparison.

import { button, make } from "../common/dom.js";

/** @import { Attention } from "./backend.js" */

export class Task {
  #controller = new AbortController();
  #bar = make("progress", { max: 100, ariaLabel: "Progress" });
  #stage = make("span", "");
  #working = make("p", { className: "working", role: "status", hidden: true }, this.#bar, this.#stage);
  #error = make("p", { className: "error", role: "alert", hidden: true });
  element = make("div", "task", this.#working, this.#error);

  /** @param {(message: string) => string} onError Gives the words to show. */
  constructor(onError = (message) => message) {
    this.onError = onError;
    this.#working.append(button("Cancel", () => this.#fail("Cancelled.")));
  }

  /** Ends the work, if there is any, and forgets its error. */
  stop() {
    this.#controller.abort();
    this.#working.hidden = this.#error.hidden = true;
  }

  /** @param {string} message */
  #fail(message) {
    this.stop();
    this.#error.textContent = this.onError(message);
    this.#error.hidden = false;
  }

  /**
   * Does this in place of whatever was being done.
   * @param {(attention: Attention) => Promise<unknown>} work
   */
  async run(work) {
    this.stop();
    const { signal } = (this.#controller = new AbortController());
    /** @type {Attention["progress"]} */
    const progress = (stage, percent) => {
      if (signal.aborted) return;
      this.#stage.textContent = `${stage[0].toUpperCase()}${stage.slice(1)}…`;
      if (percent === undefined) this.#bar.removeAttribute("value");
      else this.#bar.value = percent;
    };
    progress("starting");
    this.#working.hidden = false;
    try {
      await work({ signal, progress });
      if (!signal.aborted) this.#working.hidden = true;
    } catch (error) {
      if (!signal.aborted) this.#fail(error instanceof Error ? error.message : String(error));
    }
  }
}

/**
 * Fetches a file and saves it. It has a task of its own, which it shows in `place` while it works.
 * @param {HTMLElement} place
 * @param {string} name
 * @param {(attention: Attention) => Promise<Blob>} fetchIt
 */
export function download(place, name, fetchIt) {
  const task = new Task();
  place.append(task.element);
  return task.run(async (attention) => {
    // With any other type, some browsers would open it, or add an extension of their own.
    const href = URL.createObjectURL(new Blob([await fetchIt(attention)], { type: "application/octet-stream" }));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    task.element.remove();
  });
}

/**
 * A file's name without its extension.
 * @param {string} name
 */
export const stem = (name) => name.replace(/(.)\.[a-z]+$/i, "$1");

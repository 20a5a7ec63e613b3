// One piece of work at a time, with its progress or its error. Each task is apart from the others,
// so a download does not disturb a comparison.

import { button, make } from "../common/dom.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Attention } from "./backend.js" */

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * A command's message may end in advice for the command line, such as "; --all lists each". The page leaves that out.
 * @param {string} message
 */
export const withoutAdvice = (message) => message.replace(/; (?:[a-z ,]* )?(?:--[a-z]{3}|`xldiff )[^;\n]*$/gm, "");

/** An error, which stays until the next piece of work or until it is dismissed. */
export class Problem {
  #text = make("span", "");
  #dismiss = Object.assign(
    button("×", () => this.clear(), "link dismiss"),
    { ariaLabel: "Dismiss" },
  );
  element = make("p", { className: "error", role: "alert", hidden: true }, this.#text, this.#dismiss);

  /** @param {string} message */
  show(message) {
    this.#text.textContent = withoutAdvice(message);
    this.element.hidden = false;
  }

  clear() {
    this.element.hidden = true;
  }
}

export class Task {
  #controller = new AbortController();
  #bar = make("progress", { max: 100, ariaLabel: "Progress" });
  #stage = make("span", "");
  #working = make("p", { className: "working", role: "status", hidden: true }, this.#bar, this.#stage);
  #problem = new Problem();
  element = make("div", "task", this.#working, this.#problem.element);

  /** @param {(message: string) => string} onError Gives the words to show. */
  constructor(onError = (message) => message) {
    this.onError = onError;
    this.#working.append(button("Cancel", () => this.#fail("Cancelled.")));
  }

  get isRunning() {
    return !this.#working.hidden;
  }

  /** Ends the work, if there is any, and forgets its error. */
  stop() {
    this.#controller.abort();
    this.#working.hidden = true;
    this.#problem.clear();
  }

  /** @param {string} message */
  #fail(message) {
    this.stop();
    this.#problem.show(this.onError(message));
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
      if (!signal.aborted) this.#fail(messageOf(error));
    }
  }
}

/** A place that is filled by one job after another. */
export class Answer {
  #task = new Task();
  #content = make("div", "");
  element = make("div", "", this.#task.element, this.#content);

  get isComing() {
    return this.#task.isRunning;
  }

  clear() {
    this.#task.stop();
    this.#content.replaceChildren();
  }

  /** @param {(attention: Attention) => Promise<Child[]>} work */
  fill(work) {
    this.clear();
    this.#task.run(async (attention) => {
      const children = await work(attention);
      attention.signal.throwIfAborted();
      this.#content.replaceChildren(make("div", "answer", ...children));
    });
    return this;
  }
}

/**
 * A button with a place under it for its answer. A second click while it works starts nothing.
 * @param {string} title
 * @param {string} className
 * @param {(attention: Attention) => Promise<Child[]>} work
 */
export function askingButton(title, className, work) {
  const answer = new Answer();
  const control = button(title, () => answer.isComing || answer.fill(work), className);
  return make("div", "", control, answer.element);
}

/**
 * @param {string} name
 * @param {Blob} content
 */
export function save(name, content) {
  // With any other type, some browsers would open it, or add an extension of their own.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Saves a file, and gives the line that says so.
 * @param {string} name
 * @param {Blob} content
 * @param {...Child} more
 */
export function saved(name, content, ...more) {
  save(name, content);
  return make("p", { className: "saved kept", role: "status" }, `Saved as ${name}. `, ...more);
}

/**
 * Fetches a file and saves it. It has a task of its own, which it shows in `place` while it works, and it clears
 * away the downloads that failed there.
 * @param {HTMLElement} place
 * @param {string} name
 * @param {(attention: Attention) => Promise<Blob>} fetchIt
 */
export function download(place, name, fetchIt) {
  for (const ended of place.querySelectorAll(":scope > .download:has(.working[hidden])")) ended.remove();
  const task = new Task();
  place.appendChild(task.element).classList.add("download");
  return task.run(async (attention) => {
    save(name, await fetchIt(attention));
    task.element.remove();
  });
}

/**
 * A copy, so that what is shown, sent and merged stays one version even if the file is saved again meanwhile.
 * @param {File} file
 */
export const copyOf = async (file) =>
  new File([await file.arrayBuffer()], file.name, { lastModified: file.lastModified });

/**
 * A file's name without its extension.
 * @param {string} name
 */
export const stem = (name) => name.replace(/(.)\.[a-z]+$/i, "$1");

/**
 * `Budget merged.xlsx`
 * @param {string} name
 * @param {string} word
 */
export const renamed = (name, word) => `${stem(name)} ${word}${name.slice(stem(name).length)}`;

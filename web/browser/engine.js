// WebAssembly in a worker as a back end. It does one job at a time.

import { make } from "../common/dom.js";

/** @import { Attention, Backend, Job, Results } from "../page/backend.js" */
/** @import { Reply } from "./worker.js" */

/** @type {Record<string, number>} */
const PERCENT = { loading: 5, reading: 20, analysing: 55, writing: 75 };
/** In milliseconds. A job that is no longer wanted may take so long to end before its worker is ended. */
const GRACE = 500;

/** @implements {Backend} */
export class Engine {
  repo = null;
  note = make("p", "note", "Workbooks stay on this computer.");
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Promise<unknown>} Settles when the worker is free. */
  #queue = Promise.resolve();

  constructor() {
    // So that it loads while files are being chosen.
    this.#started();
  }

  #started() {
    if (this.#worker) return this.#worker;
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onerror = () => this.#discard(worker);
    return (this.#worker = worker);
  }

  /** @param {Worker} worker */
  #discard(worker) {
    worker.terminate();
    if (this.#worker === worker) this.#worker = null;
  }

  /**
   * @param {Job} job
   * @param {Attention} attention
   * @returns {Promise<Results>}
   */
  async run(job, attention) {
    attention.progress("waiting");
    const turn = this.#queue.then(() => this.#ask(job, attention));
    this.#queue = turn.catch(() => {});
    const files = await turn;
    attention.signal.throwIfAborted();
    return async (link, later) => {
      if (!files.has(link) && job.links.includes(link)) throw new Error("No such file was made.");
      // A format that was not asked for at once is made by running the job again.
      return files.get(link) ?? (await this.run({ ...job, links: [link] }, later))(link, later);
    };
  }

  /**
   * @param {Job} job
   * @param {Attention} attention
   * @returns {Promise<Map<string, Blob>>}
   */
  #ask(job, { signal, progress }) {
    signal.throwIfAborted();
    const worker = this.#started();
    return new Promise((resolve, reject) => {
      let isOver = false;
      const giveUp = (/** @type {string} */ why) => {
        if (!isOver) this.#discard(worker);
        reject(new Error(why));
      };
      signal.addEventListener("abort", () => setTimeout(() => giveUp("Cancelled."), GRACE));
      worker.onerror = () => giveUp("The page could not start its engine. Load the page again.");
      worker.onmessage = (/** @type {MessageEvent<Reply>} */ { data }) => {
        if ("stage" in data) return progress(data.stage, PERCENT[data.stage]);
        if ("crash" in data) return giveUp(data.crash);
        isOver = true;
        if ("files" in data) resolve(data.files);
        else reject(new Error(data.error));
      };
      worker.postMessage(job);
    });
  }
}

// The service as a back end. URLs are relative, so that the service may stand below a path.

import { make } from "../common/dom.js";
import { pause } from "../page/backend.js";

/** @import { Attention, Backend, Job, Repo, Results } from "../page/backend.js" */
/** @import { Account } from "./account.js" */

/**
 * @param {string} url
 * @param {RequestInit} options
 */
async function reach(url, options) {
  try {
    return await fetch(url, options);
  } catch (error) {
    throw error instanceof TypeError ? new Error("The service cannot be reached.") : error;
  }
}

/** @implements {Backend} */
export class Api {
  note = make("p", "note", make("span", "where", "Workbooks are sent to this service."));
  /** @type {WeakMap<File, string>} A file is sent once, for any number of jobs. */
  #uploads = new WeakMap();

  /** @type {Repo} */
  repo = {
    workbooks: async (signal) => (await this.#json("snapshots/workbooks", signal)).workbooks,
    versions: async (workbook, signal) =>
      (await this.#json(`snapshots/versions?${new URLSearchParams({ workbook })}`, signal)).versions,
    download: async (path, signal) =>
      (await this.#call(`snapshots/download?${new URLSearchParams({ path })}`, signal)).blob(),
    original: async (path, signal) =>
      (await this.#call(`snapshots/original?${new URLSearchParams({ path })}`, signal)).blob(),
    user: (signal) => this.#json("me", signal),
  };

  /** @param {Account} account */
  constructor(account) {
    this.account = account;
    this.note.append(account.element);
  }

  /**
   * Asks for a token where one is wanted, and waits where the service says to.
   * @param {string} route
   * @param {AbortSignal} signal
   * @param {object} [fields] Makes it a POST.
   * @returns {Promise<Response>}
   */
  async #call(route, signal, fields) {
    for (;;) {
      const token = this.account.token;
      const response = await reach(`api/v1/${route}`, {
        method: fields ? "POST" : "GET",
        headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
        body: fields && JSON.stringify(fields),
        signal,
      });
      const wait = response.headers.get("Retry-After");
      if (response.status === 401) {
        await this.account.signIn(token);
      } else if (response.status === 429 || (response.status === 202 && wait)) {
        await pause(1000 * Number(wait ?? 1), signal);
      } else if (response.ok) {
        return response;
      } else {
        const body = await response.json().catch(() => ({}));
        throw new Error(body.error ?? `The service answered ${response.status}.`);
      }
    }
  }

  /**
   * @param {string} route
   * @param {AbortSignal} signal
   * @param {object} [fields]
   */
  async #json(route, signal, fields) {
    return (await this.#call(route, signal, fields)).json();
  }

  /**
   * @param {File} file
   * @param {Attention} attention
   * @returns {Promise<string>} The upload's id.
   */
  async #upload(file, { signal, progress }) {
    const link = await this.#json("uploads", signal, { filename: file.name, size_bytes: file.size });
    // Unlike fetch, this tells how much has been sent.
    const request = new XMLHttpRequest();
    request.upload.onprogress = (event) => progress(`sending ${file.name}`, (100 * event.loaded) / (event.total || 1));
    signal.addEventListener("abort", () => request.abort());
    request.open("PUT", link.upload_url);
    await new Promise((resolve) => {
      request.onloadend = resolve;
      request.send(file);
    });
    if (request.status !== 200) throw new Error(`${file.name} could not be sent.`);
    this.#uploads.set(file, link.upload_id);
    return link.upload_id;
  }

  /**
   * @param {Job} job
   * @param {Attention} attention
   * @returns {Promise<string>} The job's id.
   */
  async #submit(job, attention) {
    /** @type {Record<string, unknown>} */
    const fields = { ...job.options };
    const sentEarlier = [];
    for (const [suffix, source] of Object.entries(job.inputs)) {
      if ("snapshot" in source) {
        fields[`snapshot_path${suffix}`] = source.snapshot;
        continue;
      }
      if (this.#uploads.has(source.file)) sentEarlier.push(source.file);
      fields[`upload_id${suffix}`] = this.#uploads.get(source.file) ?? (await this.#upload(source.file, attention));
      fields[`password${suffix}`] = source.password;
    }
    try {
      return (await this.#json(job.command, attention.signal, fields)).job_id;
    } catch (error) {
      if (sentEarlier.length === 0 || attention.signal.aborted) throw error;
      // An upload may have expired.
      for (const file of sentEarlier) this.#uploads.delete(file);
      return this.#submit(job, attention);
    }
  }

  /**
   * @param {Job} job
   * @param {Attention} attention
   * @returns {Promise<Results>}
   */
  async run(job, attention) {
    const route = `jobs/${await this.#submit(job, attention)}`;
    for (let wait = 50; ; wait = Math.min(1.4 * wait, 2000)) {
      await pause(wait, attention.signal);
      const { status, error, stage, progress } = await this.#json(route, attention.signal);
      if (status === "failed") throw new Error(error);
      if (status === "success") break;
      attention.progress(stage, progress);
    }
    return async (link, { signal }) => {
      // A link lasts an hour, and each poll makes fresh ones. It is sent no token.
      const url = (await this.#json(route, signal)).result[link];
      if (!url) throw new Error("The service made no such file.");
      const response = await reach(url, { signal });
      if (!response.ok) throw new Error(`The result could not be fetched (${response.status}).`);
      return response.blob();
    };
  }
}

// What the page asks of whatever does the work: the service (`server/`), or WebAssembly (`browser/`).
// Commands, their options and their results have the names that they have in the API.

/**
 * @typedef {{file: File, password?: string}} FileSource
 * @typedef {FileSource | {snapshot: string}} Source A workbook, or a path in the Snapshot Repo.
 *
 * @typedef {object} Job
 * @property {string} command
 * @property {Record<string, Source>} inputs By the ending of their fields: `_a`, `_base`, or nothing.
 * @property {Record<string, string | string[]>} [options]
 * @property {string[]} links The results that are wanted at once, such as `json_url`.
 *
 * @typedef {{signal: AbortSignal, progress: (stage: string, percent?: number) => void}} Attention
 * @typedef {(link: string, attention: Attention) => Promise<Blob>} Results Gives any of a job's results.
 *
 * @typedef {{snapshot: string, snapshot_path: string, subject: string, accepted_at: string, tracked: boolean,
 *   origin_committed_at?: string, origin_author?: string, origin_commit?: string, origin_ref?: string}} RepoVersion
 *
 * @typedef {{name: string | null, role: string, may_approve: boolean, folders: string[]}} User
 *
 * @typedef {object} Repo
 * @property {(signal: AbortSignal) => Promise<string[]>} workbooks
 * @property {(workbook: string, signal: AbortSignal) => Promise<RepoVersion[]>} versions Oldest first.
 * @property {(path: string, signal: AbortSignal) => Promise<Blob>} download Gives the snapshot as a zip.
 * @property {(path: string, signal: AbortSignal) => Promise<Blob>} original Gives the workbook itself.
 * @property {(signal: AbortSignal) => Promise<User>} user
 *
 * @typedef {object} Backend
 * @property {(job: Job, attention: Attention) => Promise<Results>} run
 * @property {Repo | null} repo
 * @property {HTMLElement} note Says where the workbooks go.
 */

/**
 * Runs a job for one of its results.
 * @param {Backend} backend
 * @param {Omit<Job, "links">} job
 * @param {string} link
 * @param {Attention} attention
 */
export async function textOf(backend, job, link, attention) {
  const results = await backend.run({ ...job, links: [link] }, attention);
  const text = await (await results(link, attention)).text();
  attention.signal.throwIfAborted();
  return text;
}

/**
 * @param {Backend} backend
 * @param {Omit<Job, "links">} job
 * @param {Attention} attention
 */
export const jsonOf = async (backend, job, attention) => JSON.parse(await textOf(backend, job, "json_url", attention));

/**
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

// Runs the jobs of `engine.js` through `functions/browser`.

import load, { run } from "./engine/xldiff_browser.js";

/** @import { Job } from "../page/backend.js" */

/** @typedef {{stage: string} | {files: Map<string, Blob>} | {error: string} | {crash: string}} Reply */

/** @param {Reply} message */
const reply = (message) => postMessage(message);

const loading = load().then(
  () => null,
  (error) => `The page could not load its engine (${error}). Load the page again.`,
);

/**
 * @param {Job} job
 * @param {(kind: string, text: string) => void} listener
 */
async function work({ command, inputs, options = {}, links }, listener) {
  const given = Object.entries(inputs).flatMap(([suffix, source]) => ("file" in source ? [{ suffix, ...source }] : []));
  const request = {
    command,
    links,
    inputs: given.map(({ suffix, file, password }) => ({ suffix, name: file.name, password })),
    options: Object.fromEntries(Object.entries(options).map(([name, value]) => [name, [value].flat()])),
  };
  const workbooks = await Promise.all(given.map(async ({ file }) => new Uint8Array(await file.arrayBuffer())));
  const files = run(JSON.stringify(request), workbooks, listener);
  return new Map([...files].map(([link, bytes]) => [link, new Blob([bytes])]));
}

onmessage = async (/** @type {MessageEvent<Job>} */ { data: job }) => {
  reply({ stage: "loading" });
  const failure = await loading;
  if (failure) return reply({ crash: failure });
  let panic = "";
  try {
    reply({ files: await work(job, (kind, text) => (kind === "stage" ? reply({ stage: text }) : (panic = text))) });
  } catch (error) {
    // A command's own error is a plain one. After any other, the engine's memory cannot be trusted.
    if (error instanceof Error && error.name === "Error") return reply({ error: error.message });
    const cause = panic || `${error}; it may have run out of memory`;
    reply({ crash: `This could not be done inside the browser. The xldiff command may manage it.\n(${cause})` });
  }
};

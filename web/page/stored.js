// How the page names the workbooks and the versions of the Snapshot Repo.

/** @import { RepoVersion } from "./backend.js" */

/**
 * The repo writes some characters of a name as `%25`.
 * @param {string} path
 */
export const unescaped = (path) =>
  path.replace(/%([0-7][0-9A-F])/g, (_, code) => String.fromCharCode(parseInt(code, 16)));

/** @param {string} path */
export const fileNameOf = (path) => unescaped(path.slice(path.lastIndexOf("/") + 1));

/**
 * @param {string} screen
 * @param {Record<string, string>} query
 */
export const addressOf = (screen, query) => `#${screen}?${new URLSearchParams(query)}`;

/**
 * @param {RepoVersion[]} versions
 * @param {string | null} name
 */
export function versionNamed(versions, name) {
  const version = versions.find(({ snapshot }) => snapshot === name);
  if (!version) throw new Error(`The Snapshot Repo has no version ${name ?? ""} of this workbook.`);
  return version;
}

/**
 * What was said of a version, or else the name of its file, which stands in the message that the repo made up.
 * @param {{subject: string}} version
 */
export const subjectOf = ({ subject }) => subject.replace(/^\[excel-snapshot\] Snapshot for (.+) @ \S+$/, "$1");

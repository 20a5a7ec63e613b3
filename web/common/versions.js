// Says which version of a workbook is meant, and who saved it.

import { make, timeInWords, personNamed } from "./dom.js";

/**
 * @typedef {{name: string, sha256: string, saved_by: string | null, saved_at: string | null, path: string | null,
 *   commit: string | null, author: string | null, date: string | null, subject: string | null}} Version
 */

/**
 * What the file says of itself.
 * @param {{saved_by: string | null, saved_at: string | null}} version
 */
export function savedInWords({ saved_by: author, saved_at: time }) {
  const parts = [author && `by ${author}`, time && `on ${timeInWords(time)}`].filter(Boolean);
  return parts.length > 0 ? `saved ${parts.join(" ")}` : "";
}

/**
 * @param {Record<string, Version>} versions By their roles, such as `Old`.
 * @param {number} digits Of each hash.
 */
export function versionList(versions, digits) {
  const entries = Object.entries(versions).flatMap(([role, version]) => {
    const { name, path, sha256, commit, date, author, subject } = version;
    const isSaver = version.saved_by && author?.startsWith(version.saved_by);
    const facts = [
      path ?? name,
      savedInWords(version),
      date && `recorded on ${timeInWords(date)}`,
      !isSaver && personNamed(author),
      subject,
    ];
    const hashes = [
      sha256 && ` · SHA-256 ${sha256.slice(0, digits)}`,
      commit && ` · commit ${commit.slice(0, digits)}`,
    ];
    const text = facts.filter(Boolean).join(" · ");
    return [make("dt", "", role), make("dd", { title: text }, text, make("span", "hashes", ...hashes))];
  });
  return make("dl", "versions", ...entries);
}

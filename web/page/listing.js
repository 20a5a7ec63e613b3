// Shows what a command prints for a terminal, so that the page says things in the same words. Each
// address in it leads to its cell.

import { button, counted, make } from "../common/dom.js";

/** @import { Book } from "./book.js" */

const MOST_LINES = 600;
const ADDRESS = /((?:'(?:[^']|'')+'|[\p{L}\p{N}_.]+)!\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?)/u;

/**
 * @param {string} text
 * @param {Book} book
 */
export function withLinks(text, book) {
  const parts = text.split(ADDRESS);
  return parts.map((part, index) =>
    index % 2 && book.has(part) ? button(part, () => book.reveal(part), "link") : part,
  );
}

/**
 * @param {string} text
 * @param {Book} book
 */
export function listing(text, book) {
  const lines = text.trimEnd().split("\n");
  const drawn = lines.slice(0, MOST_LINES).map((line, index) => {
    const indent = line.length - line.trimStart().length;
    // Two spaces part the columns of a line.
    const columns = line.trim().split(/ {2,}/);
    if (indent === 0 && columns.length === 1 && lines[index + 1]?.startsWith(" ")) return make("h3", "", line);
    const spans = columns.map((column) =>
      make("span", column.startsWith("=") ? "side" : "", ...withLinks(column, book)),
    );
    const element = make("div", "line", ...spans.flatMap((span) => [span, " "]));
    element.style.marginLeft = `${6 * Math.min(indent, 24)}px`;
    return element;
  });
  const rest =
    lines.length > MOST_LINES && make("p", "faint", `${counted(lines.length - MOST_LINES, "more line")} not shown.`);
  return make("div", "listing", ...drawn, rest);
}

// Shows what a command prints for a terminal, so that the page says things in the same words. Each
// address in it leads to its cell.

import { button, counted, make } from "../common/dom.js";
import { withoutAdvice } from "./task.js";

/** @import { Book } from "./book.js" */

const MOST_LINES = 600;
const ADDRESS = /((?:'(?:[^']|'')+'|[\p{L}\p{N}_.]+)!\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?)/u;

/**
 * @param {string} address
 * @param {Book | null} book
 */
export const cellLink = (address, book) =>
  book?.resolve(address) ? button(address, () => book.reveal(address), "link") : address;

/**
 * @param {string} text
 * @param {Book | null} book Without one, nothing is a link.
 */
export function listing(text, book) {
  const withLinks = (/** @type {string} */ words) =>
    words.split(ADDRESS).map((part, index) => (index % 2 ? cellLink(part, book) : part));
  const lines = withoutAdvice(text).trimEnd().split("\n");
  const drawn = lines.slice(0, MOST_LINES).map((line, index) => {
    const indent = line.length - line.trimStart().length;
    // Two spaces part the columns of a line.
    const columns = line.trim().split(/ {2,}/);
    if (indent === 0 && columns.length === 1 && lines[index + 1]?.startsWith(" ")) return make("h3", "", line);
    const spans = columns.map((column) => make("span", column.startsWith("=") ? "side" : "", ...withLinks(column)));
    const element = make("div", "line", ...spans.flatMap((span) => [span, " "]));
    element.style.marginLeft = `${6 * Math.min(indent, 24)}px`;
    return element;
  });
  const rest =
    lines.length > MOST_LINES && make("p", "faint", `${counted(lines.length - MOST_LINES, "more line")} not shown.`);
  return make("div", "listing", ...drawn, rest);
}

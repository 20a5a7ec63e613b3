// The page: its screens, their addresses, and files that are dropped anywhere on it.

import { make, markCurrent } from "../common/dom.js";
import { CompareScreen } from "./compare.js";
import { MergeScreen } from "./merge.js";
import { RepoScreen } from "./repo.js";
import { WorkbookScreen } from "./workbook.js";

/** @import { Backend } from "./backend.js" */

/**
 * @typedef {object} Screen
 * @property {string} title
 * @property {HTMLElement} element
 * @property {import("./slots.js").Slots} [slots]
 * @property {(query: URLSearchParams) => void} [show] Its address is `#name`, or `#name?query`.
 */

/** @param {Backend} backend */
export function startPage(backend) {
  const workbook = new WorkbookScreen(backend);
  const compare = new CompareScreen(backend, (file) => goTo("workbook")?.fill([file]));
  const merge = new MergeScreen(backend, (...files) => goTo("files")?.fill(files));
  /** @type {Map<string, Screen>} */
  const screens = new Map(Object.entries({ files: compare, workbook, merge }));
  if (backend.repo) screens.set("repo", new RepoScreen(backend, backend.repo));

  const links = [...screens].map(([name, { title }]) => make("a", { href: `#${name}` }, title));
  const nav = make("nav", { ariaLabel: "Screens" }, ...links);
  const main = make("main", "", ...[...screens.values()].map(({ element }) => element));
  document.body.append(make("header", "", make("h1", "", "xldiff"), nav, backend.note), main);

  let current = "files";
  function route() {
    const [name, query] = location.hash.slice(1).split("?");
    current = screens.has(name) ? name : "files";
    for (const [key, { element }] of screens) element.hidden = key !== current;
    markCurrent(nav, links[[...screens.keys()].indexOf(current)]);
    screens.get(current)?.show?.(new URLSearchParams(query));
  }

  /**
   * Shows a screen, and gives its boxes.
   * @param {string} name
   */
  function goTo(name) {
    if (name !== current) {
      history.pushState(null, "", `#${name}`);
      route();
    }
    return screens.get(name)?.slots;
  }

  // A drop beside the boxes counts too. The browser would otherwise leave the page to open the file.
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    const files = [...(event.dataTransfer?.files ?? [])];
    const fits = files.length <= (screens.get(current)?.slots?.count ?? 0);
    const fitting = ["workbook", "files"][files.length - 1] ?? "merge";
    if (files.length > 0) goTo(fits ? current : fitting)?.take(files, event.composedPath());
  };
  window.onhashchange = route;
  route();
}

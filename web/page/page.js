// The page: its screens, their addresses, and files that are dropped anywhere on it.

import { make, markCurrent, themeButton } from "../common/dom.js";
import { CompareScreen } from "./compare.js";
import { MergeScreen } from "./merge.js";
import { RepoScreen } from "./repo.js";
import { ReviewScreen } from "./review.js";
import { WorkbookScreen } from "./workbook.js";

/** @import { Backend } from "./backend.js" */

/**
 * @typedef {object} Screen
 * @property {string} title
 * @property {HTMLElement} element
 * @property {import("./slots.js").Slots} [slots]
 * @property {(files: File[]) => boolean} [take] A screen with no boxes says whether it has a use for a drop.
 * @property {(query: URLSearchParams) => void} [show] Its address is `#name`, or `#name?query`.
 */

/** @param {Backend} backend */
export async function startPage(backend) {
  const workbook = new WorkbookScreen(backend);
  const compare = new CompareScreen(backend, (source) => goTo("workbook")?.fill([source]));
  const merge = new MergeScreen(backend, (...sources) => goTo("files")?.fill(sources));
  /** @type {Map<string, Screen>} */
  const screens = new Map();
  const { repo } = backend;
  if (repo) screens.set("review", new ReviewScreen(backend, repo));
  screens.set("files", compare).set("workbook", workbook).set("merge", merge);
  if (repo) screens.set("repo", new RepoScreen(backend, repo));

  const links = [...screens].map(([name, { title }]) => make("a", { href: `#${name}` }, title));
  const nav = make("nav", { ariaLabel: "Screens" }, ...links);
  const main = make("main", "", ...[...screens.values()].map(({ element }) => element));
  document.body.append(make("header", "", make("h1", "", "xldiff"), nav, backend.note, themeButton()), main);

  let current = "";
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
    if (screens.get(current)?.take?.(files)) return;
    const fits = files.length <= (screens.get(current)?.slots?.count ?? 0);
    const fitting = ["workbook", "files"][files.length - 1] ?? "merge";
    if (files.length > 0) goTo(fits ? current : fitting)?.take(files, event.composedPath());
  };
  // A menu closes on a click elsewhere.
  document.addEventListener("click", (event) => {
    for (const menu of document.querySelectorAll(".menu[open]"))
      menu.toggleAttribute("open", event.composedPath().includes(menu));
  });
  // Unlike `hashchange`, this comes at once, so whatever happens next meets the screen that the address names.
  window.onpopstate = route;
  if (location.hash || !repo) return route();

  // A team that keeps workbooks here starts with what waits for it.
  for (const { element } of screens.values()) element.hidden = true;
  const kept = await repo.workbooks(new AbortController().signal).catch(() => []);
  if (current) return;
  if (kept.length > 0) history.replaceState(null, "", "#review");
  route();
}

// Builds elements. Whatever comes from a workbook or a repo enters as a text node, never as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties A string is the class.
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  if (typeof properties === "object") Object.assign(element, properties);
  else if (properties) element.className = properties;
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {Child} text
 * @param {() => unknown} action
 */
export function button(text, action, className = "") {
  return make("button", { type: "button", className, onclick: () => void action() }, text);
}

/**
 * @param {string} ariaLabel
 * @param {[value: string, text: string][]} choices
 */
export function menu(ariaLabel, choices) {
  return make("select", { ariaLabel }, ...choices.map(([value, text]) => new Option(text, value)));
}

/**
 * @param {string} className
 * @param {string[]} titles
 * @param {Child[][]} rows
 */
export function table(className, titles, rows) {
  const head = make("tr", "", ...titles.map((title) => make("th", { scope: "col" }, title)));
  const body = rows.map((row) => make("tr", "", ...row.map((cell) => make("td", "", cell))));
  return make("table", `data ${className}`, make("thead", "", head), make("tbody", "", ...body));
}

/**
 * Marks one of an element's children as the current one, or none.
 * @param {Element} parent
 * @param {Element | undefined} child
 */
export function markCurrent(parent, child) {
  parent.querySelector(":scope > [aria-current]")?.removeAttribute("aria-current");
  child?.setAttribute("aria-current", "true");
}

/**
 * Scrolls a list, and not the page around it, so that a child is in view.
 * @param {HTMLElement} list It must be positioned.
 * @param {Element | undefined} child
 */
export function scrollToChild(list, child) {
  if (!(child instanceof HTMLElement)) return;
  const nearest = (/** @type {number[]} */ ...[now, start, size, room]) =>
    Math.min(start, Math.max(now, start + size - room));
  list.scrollTo(
    nearest(list.scrollLeft, child.offsetLeft, child.offsetWidth, list.clientWidth),
    nearest(list.scrollTop, child.offsetTop, child.offsetHeight, list.clientHeight),
  );
}

/**
 * `1,019 edits`
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Draws part of the page anew. If that removes the element that had the keyboard, another gets it.
 * @param {Element} part
 * @param {() => void} redraw
 * @param {() => Element | null | undefined} heir
 */
export function keepingFocus(part, redraw, heir) {
  const hadFocus = part.contains(document.activeElement);
  redraw();
  const next = hadFocus && !part.contains(document.activeElement) && heir();
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

/**
 * `2026-01-31 14:05 UTC`, which reads the same to everyone who is sent it.
 * @param {string} time
 */
export function timeInWords(time) {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? time : `${date.toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/** @param {string | null | undefined} author It is written as git writes one: `Name <address>`, or `unknown`. */
export const personNamed = (author) => author?.replace(/(.)\s*<.*/, "$1").replace(/^unknown\s*$/, "");

export function themeButton() {
  const { documentElement: root } = document;
  const switchTheme = () => {
    const isDark = root.className ? root.className === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.className = isDark ? "light" : "dark";
  };
  const title = "Switch between light and dark";
  return Object.assign(button("◐", switchTheme, "theme"), { title, ariaLabel: title });
}

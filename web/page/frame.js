// The parts that the screens share: the form at the top, and the workspace under it.

import { button, make } from "../common/dom.js";

/** @import { Child } from "../common/dom.js" */

/**
 * @param {string} title
 * @param {string} purpose
 */
export const introduction = (title, purpose) =>
  make("div", "introduction", make("h2", "", title), make("p", "", purpose));

/**
 * @param {string} className
 * @param {Child[]} children
 * @param {() => unknown} onSubmit
 */
export function formOf(className, children, onSubmit) {
  const form = make("form", className, ...children);
  form.onsubmit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  return form;
}

/**
 * @param {string} title
 * @param {string} purpose
 * @param {Child[]} children
 * @param {() => unknown} onSubmit
 */
export const setupForm = (title, purpose, children, onSubmit) =>
  formOf("setup", [introduction(title, purpose), ...children], onSubmit);

/** A field for the key column, which few people need. */
export function keyField() {
  const input = make("input", { name: "key", placeholder: "SKU, or Orders!B" });
  const element = make("details", "", make("summary", "", "Options"), make("label", "", "Key column ", input));
  return { element, input, keys: () => (input.value.trim() ? [input.value.trim()] : []) };
}

/**
 * @param {Child[]} head
 * @param {HTMLElement} sidebar
 * @param {HTMLElement} sheets
 */
export function workspaceOf(head, sidebar, sheets) {
  const parts = [make("div", "head", ...head), make("div", "halves", sidebar, sheets)];
  return make("div", { className: "workspace", tabIndex: -1 }, ...parts);
}

/**
 * A workspace fills the window, so this leads back to the form above it.
 * @param {string} title
 */
export const backToSetup = (title) =>
  button(
    `↑ ${title}`,
    () => {
      scrollTo(0, 0);
      const first = document.querySelector("main > :not([hidden]) .setup :is(.zone input, a)");
      if (first instanceof HTMLElement) first.focus({ preventScroll: true });
    },
    "to-setup",
  );

/**
 * Shows a workspace in the whole window, with the keyboard on it.
 * @param {HTMLElement} place
 * @param {HTMLElement} workspace
 */
export function present(place, workspace) {
  place.replaceChildren(workspace);
  workspace.focus({ preventScroll: true });
  requestAnimationFrame(() => workspace.scrollIntoView());
}

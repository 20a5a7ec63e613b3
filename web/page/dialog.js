// A question that must be answered before anything else happens.

import { make } from "../common/dom.js";

/** @import { Child } from "../common/dom.js" */

/**
 * @param {string} title
 * @param {string} yes The words on the button that agrees.
 * @param {...Child} content
 * @returns {Promise<boolean>}
 */
export function ask(title, yes, ...content) {
  const no = make("button", { type: "button", className: "no", onclick: () => dialog.close() }, "Cancel");
  const buttons = make("div", "actions", yes && make("button", { className: "primary", value: "yes" }, yes), no);
  const form = make("form", { method: "dialog" }, make("h2", "", title), ...content, buttons);
  const dialog = document.body.appendChild(make("dialog", { ariaLabel: title }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

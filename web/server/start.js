// Starts the page as the service serves it.

import { make } from "../common/dom.js";
import { startPage } from "../page/page.js";
import { Api } from "./api.js";

/**
 * @param {boolean} wasWrong
 * @returns {Promise<string>}
 */
function askToken(wasWrong) {
  const token = make("input", { type: "password", name: "token", required: true, autocomplete: "off" });
  const label = make(
    "label",
    "",
    wasWrong ? "That token was refused. Another: " : "This service needs a token: ",
    token,
  );
  const form = make(
    "form",
    { method: "dialog" },
    label,
    make("button", { className: "primary", value: "ok" }, "Continue"),
  );
  const dialog = document.body.appendChild(make("dialog", { ariaLabel: "Sign in" }, form));
  dialog.showModal();
  return new Promise((resolve, reject) => {
    dialog.onclose = () => {
      dialog.remove();
      if (dialog.returnValue) resolve(token.value);
      else reject(new Error("No token was given."));
    };
  });
}

startPage(new Api(askToken));

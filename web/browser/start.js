// Starts the page as static files, where the work is done inside the browser.

import { startPage } from "../page/page.js";
import { Engine } from "./engine.js";

const engine = new Engine();
startPage(engine);

// A browser has service workers only over https, or from this computer.
if ("serviceWorker" in navigator) {
  navigator.serviceWorker
    .register("offline.js")
    .then(() => navigator.serviceWorker.ready)
    .then(() => engine.note.append(" Ready to work offline."))
    .catch((error) => console.warn("The page could not be kept for use offline.", error));
}

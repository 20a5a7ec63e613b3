// Calls the static page's back end directly.

import { readFileSync } from "node:fs";
import { basename } from "node:path";

/** `inputs` has paths. It gives the text of one result, and how many milliseconds that took. */
export function runInPage(tab, command, inputs, link) {
  const files = Object.entries(inputs).map(([suffix, path]) => [suffix, basename(path), readFileSync(path, "base64")]);
  const run = async (command, files, link) => {
    window.engine ??= new (await import(new URL("browser/engine.js", location.href))).Engine();
    const inputs = {};
    for (const [suffix, name, content] of files) {
      const text = atob(content);
      inputs[suffix] = { file: new File([new Uint8Array(text.length).map((_, at) => text.charCodeAt(at))], name) };
    }
    const [attention, started] = [{ signal: new AbortController().signal, progress() {} }, performance.now()];
    const results = await window.engine.run({ command, inputs, links: [link] }, attention);
    return { text: await (await results(link, attention)).text(), milliseconds: performance.now() - started };
  };
  return tab.page.evaluate(run, command, files, link);
}

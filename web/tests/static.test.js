// The page as static files, from `scripts/build-page`. MODELS may name a folder of more workbooks on
// which to hold it against the command line.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { gzipSync } from "node:zlib";
import { assertHas, inEachBrowser } from "./support/browsers.js";
import { runInPage } from "./support/engine.js";
import { hostFolder, xldiff } from "./support/programs.js";
import { screenTests } from "./support/screens.js";
import { SAMPLE, newFolder, priced, project, scatteredEdits } from "./support/workbooks.js";

const BUILT = project("target/page");
const FILES = readdirSync(BUILT, { recursive: true }).filter((path) => /\.\w+$/.test(path));
const MODELS = process.env.MODELS
  ? readdirSync(process.env.MODELS).map((name) => resolve(process.env.MODELS, name))
  : [];
let host;
before(async () => (host = await hostFolder(BUILT)));
after(() => host.stop());

test("it is under 5 MB compressed", (context) => {
  const bytes = FILES.reduce((sum, path) => sum + gzipSync(readFileSync(join(BUILT, path))).length, 0);
  context.diagnostic(`${bytes} bytes with gzip`);
  assert.ok(bytes < 5_000_000);
});

/** Each command's inputs, by the endings of their fields. */
function* jobs() {
  const books = [...SAMPLE, ...MODELS];
  for (const [index, book] of books.entries()) {
    for (const command of ["check", "audit", "describe", "calc", "grid"]) yield [command, { "": book }];
    // Real models come in twins that sort side by side, and any other pair is a test too.
    if (index > 0) yield ["compare", { _a: books[index - 1], _b: book }];
  }
  yield ["compare", Object.fromEntries(scatteredEdits(1000, 8).map((path, side) => [["_a", "_b"][side], path]))];
  yield ["merge", { _base: priced("a.xlsx", 1), _ours: priced("a.xlsx", 2), _theirs: priced("a.xlsx", 3, 9) }];
}

inEachBrowser((open) => {
  screenTests((size) => open(host.url, size));

  test("its JSON is the command line's", async (context) => {
    const tab = await open(host.url);
    const [differing, all] = [[], [...jobs()]];
    for (const [command, inputs] of all) {
      const output = command === "merge" ? ["-o", join(newFolder(), "merged.xlsx")] : [];
      const expected = JSON.parse(xldiff(command, "--format=json", ...Object.values(inputs), ...output));
      const { text } = await runInPage(tab, command, inputs, command === "compare" ? "diff_json_url" : "json_url");
      if (!isDeepStrictEqual(JSON.parse(text), expected)) differing.push(`${command} ${Object.values(inputs)}`);
    }
    context.diagnostic(`${all.length - differing.length} of ${all.length} are equal`);
    assert.deepEqual(differing, []);
  });

  test("it asks its host only for its own files, may connect to nothing, and works with the host gone", async () => {
    const own = await hostFolder(BUILT);
    try {
      const tab = await open(own.url);
      await tab.find(".note", "Ready to work offline");
      await tab.drop(...SAMPLE);
      await tab.find(".conclusion", "5 edits");
      assert.ok(
        tab.requests.some((url) => url.endsWith(".wasm")),
        "the worker's requests are not seen",
      );
      assert.deepEqual(
        tab.requests.filter((url) => !url.startsWith(own.url) && !url.startsWith("data:")),
        [],
      );
      assert.equal(
        await tab.page.evaluate(() =>
          fetch("leak").then(
            () => "sent",
            () => "refused",
          ),
        ),
        "refused",
      );
      const allowed = ["", ...FILES].map((path) => `GET /tools/${path}`);
      assert.deepEqual(
        own.requests.filter((request) => !allowed.includes(request)),
        [],
      );
    } finally {
      own.stop();
    }
    const offline = await open(`${own.url}#workbook`);
    await offline.drop(SAMPLE[1]);
    await offline.find(".findings", "Model!G23");
  });

  test("a file that needs LibreOffice is refused in plain words, and a cancelled job leaves the page working", async () => {
    const tab = await open(host.url);
    await tab.drop(SAMPLE[0], project("shared/workbook/tests/fixtures/plain.xls"));
    assertHas(await tab.text(".error"), "plain.xls", "save it as .xlsx");
    // It is cancelled the moment that the worker reports progress.
    await tab.page.evaluate(() => {
      const working = document.querySelector("#files-screen .working");
      const watcher = new MutationObserver(() => {
        if (!working.textContent.includes("Reading")) return;
        watcher.disconnect();
        working.querySelector("button").click();
      });
      watcher.observe(working, { childList: true, subtree: true });
    });
    await tab.drop(...scatteredEdits(8000, 20));
    await tab.find(".error", "Cancelled");
    await tab.drop(...SAMPLE);
    await tab.find(".conclusion", "5 edits");
  });
});

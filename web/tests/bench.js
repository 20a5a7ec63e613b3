// Times the page: `XLDIFF=target/release/xldiff node web/tests/bench.js [OLD NEW]`. With two workbooks it
// also holds the static page's comparison of them against the command line's.

import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { launch } from "./support/browsers.js";
import { runInPage } from "./support/engine.js";
import { hostFolder, xldiff } from "./support/programs.js";
import { newFolder, project, scatteredEdits, times } from "./support/workbooks.js";

const RUNS = 5;
const pair = process.argv.slice(2).map((path) => resolve(path));

/** In the page. Each time runs to the end of the layout that the key causes. */
function timeKeys() {
  const timed = (action) => {
    const started = performance.now();
    action();
    document.body.getBoundingClientRect();
    return performance.now() - started;
  };
  const search = document.querySelector("[type=search]");
  const press = () => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "j", bubbles: true }));
  const type = (text) => Object.assign(search, { value: text }).dispatchEvent(new Event("input", { bubbles: true }));
  const steps = Array.from({ length: 200 }, () => timed(press));
  const letters = [..."Item 14995"].map((_, index, all) => timed(() => type(all.slice(0, index + 1).join(""))));
  return Object.entries({ j: steps, search: letters }).map(([name, all]) => {
    all.sort((a, b) => a - b);
    return `${name}: median ${all[all.length >> 1].toFixed(0)} ms, slowest ${all.at(-1).toFixed(0)} ms`;
  });
}

async function timeComparison(open) {
  const host = await hostFolder(project("target/page"));
  const tab = await open(host.url);
  await tab.find(".note", "Ready");
  const inPage = [];
  for (let run = 0; run < RUNS; run += 1) {
    inPage.push((await runInPage(tab, "compare", { _a: pair[0], _b: pair[1] }, "diff_json_url")).milliseconds);
  }
  host.stop();
  const native = times(RUNS, () => {
    const started = performance.now();
    xldiff("compare", "--format=json", ...pair);
    return performance.now() - started;
  });
  const [ours, theirs] = [Math.min(...inPage), Math.min(...native)];
  const first = `the first run took ${inPage[0].toFixed(0)} ms`;
  return `${ours.toFixed(0)} ms against ${theirs.toFixed(0)} ms: ${(ours / theirs).toFixed(1)} times; ${first}`;
}

const report = join(newFolder(), "report.html");
writeFileSync(report, xldiff("compare", "--format=html", ...scatteredEdits(3000, 20)));
for (const name of ["chromium", "firefox"]) {
  const { browser, open } = await launch(name);
  const { page } = await open(pathToFileURL(report).href);
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 1000)));
  console.log(`${name}, 3,000 edits. ${(await page.evaluate(timeKeys)).join("; ")}`);
  await page.close();
  if (pair.length === 2) console.log(`${name}, compare: ${await timeComparison(open)}`);
  await browser.close();
}

// Takes the screenshots of `docs/pictures` from the project's fixtures: `node web/tests/pictures.js`. It needs pngquant.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launch } from "./support/browsers.js";
import { extract, runJob, serve, xldiff } from "./support/programs.js";
import { startTeam, tokenOf } from "./support/review.js";
import { SAMPLE, newFolder, project } from "./support/workbooks.js";

const SIZE = { width: 1280, height: 720 };
const folder = project("docs/pictures");
mkdirSync(folder, { recursive: true });

const team = await startTeam(serve);
const as = (name) => ({ ...team, token: tokenOf(name) });
const { browser, open } = await launch("chromium");

/** `prepare` brings the page at an address into the state that is to be shown. */
async function take(name, hash, prepare) {
  const tab = await (await open(`${team.url}#files`, SIZE)).signedIn(tokenOf("Controller"), hash);
  await prepare(tab);
  await tab.page.mouse.move(0, 0);
  const small = execFileSync("pngquant", ["--nofs", "-"], { input: await tab.page.screenshot() });
  writeFileSync(join(folder, `${name}.png`), small);
  await tab.close();
}

/** A copy of the first sample, with some values typed in. */
function edited(name, ...values) {
  const path = join(newFolder(), name);
  xldiff("edit", SAMPLE[0], "-o", path, ...values.map((it) => `--set=${it}`));
  return path;
}

try {
  await take("comparison", "#files", async (tab) => {
    await tab.click(".sample");
    await tab.click(".edit .place", "G23");
    await tab.seen("td.cursor");
  });

  await take("merge", "#merge", async (tab) => {
    const ours = edited("ours.xlsx", "Inputs!B2=3%", "Inputs!B3=27%");
    const theirs = edited("theirs.xlsx", "Inputs!B2=1.5%", "Inputs!B3=30%", "Model!B3=5000");
    await tab.drop(edited("base.xlsx"), ours, theirs);
    await tab.click("#merge-screen .primary:enabled", "Merge");
    await tab.click(".conflicts .theirs");
    await tab.find(".conclusion", "1 conflict settled");
  });

  await take("findings", "#workbook", async (tab) => {
    await tab.drop(SAMPLE[1]);
    await tab.click(".findings button", "Model!G23");
    await tab.click(".show-map");
    await tab.seen(".map td.cursor");
  });

  const workbook = "team/model.xlsx";
  await extract(as("Modeller"), SAMPLE[0], { workbook, origin_commit_message: "The opening model" });
  const { version } = await runJob(as("Controller"), "approve", { workbook, dry_run: true });
  await runJob(as("Controller"), "approve", { workbook, version });
  await extract(as("Modeller"), SAMPLE[1], { workbook, origin_commit_message: "Add freight, and raise the tax rate" });
  await take("review", "#review", async (tab) => {
    await tab.click(".waiting a");
    await tab.click(".edit .place", "G23");
    await tab.type("[aria-current] textarea", "Why is this month typed in?");
  });
} finally {
  await browser.close();
  await team.stop();
}

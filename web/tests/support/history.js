// The tests of what the page shows of the Snapshot Repo.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { PHONE, assertHas } from "./browsers.js";
import { extract } from "./programs.js";
import { MARKUP, workbook } from "./workbooks.js";

const NAME = "50% #1.xlsx";
/** The last version has a new first row, so the price has moved from B1 to B2. */
const VERSIONS = [7001, 7002, 7003].map((price, index) =>
  workbook(NAME, [...(index === 2 ? [["Draft"]] : []), ["Price", price], ["Units", 2], ["Boxes", 5]]),
);

export async function addVersions(deployment) {
  for (const [index, path] of VERSIONS.entries()) {
    await extract(deployment, path, {
      origin_path: NAME,
      origin_commit: String(index + 1).repeat(40),
      origin_commit_message: `Price ${index + 1} ${MARKUP}`,
      origin_author: "An Analyst <analyst@example.com>",
    });
  }
}

async function openWorkbook(tab) {
  await tab.goTo("History");
  await tab.type(".repo [type=search]", "50% #");
  await tab.click(".workbooks a", NAME);
  await tab.find(".versions-form h2", NAME);
}

const tick = (tab, side, version) => tab.click(`.versions-form tr:nth-last-child(${version}) [name=${side}]`);

/** `open(hash, size)` gives a tab with the page of a service that has had `addVersions`. */
export function historyTests(open) {
  test("a comparison in the repo names its versions, has a lasting link, and follows Back", async () => {
    const tab = await open("#files");
    await openWorkbook(tab);
    await tick(tab, "old", 1);
    await tab.click(".versions-form .primary");
    await tab.find(".edit", "7003");
    assertHas(await tab.text(".edits"), "7001");
    assertHas(await tab.text(".head .versions"), `Price 1 ${MARKUP}`, "commit 1111", "Price 3", "commit 3333");
    assert.match(await tab.printed(), /Old default\/50% #1\.xlsx · recorded on \d{4}-\d\d-\d\d/);
    await tab.assertSound();
    const link = await tab.page.evaluate(() => location.hash);

    await tick(tab, "new", 2);
    assert.deepEqual(await tab.all(".report"), []);
    await tab.click(".versions-form .primary");
    assertHas(await tab.text(".edit"), "7001", "7002");
    await tab.page.evaluate(() => history.go(-2));
    await tab.find(".edit", "7003");
    assertHas(readFileSync(await tab.downloadReport("md"), "utf8"), "7003");
    assert.match(
      readFileSync(await tab.downloadReport("html"), "utf8"),
      /"path":"default\/50% #1\.xlsx"[^}]*"date":"20/,
    );

    assertHas(await (await open(link)).text(".edits"), "7001", "7003");
    await (await open(link.replace("old=2", "old=1"), PHONE)).find(".error", "has no version");
  });

  test("a download does not cancel a running comparison", async () => {
    const tab = await open("#files");
    await openWorkbook(tab);
    // The comparison is held up until the download has been saved.
    const release = await tab.holdJobs();
    await tab.click(".versions-form .primary");
    await tab.find(".working", "Starting");
    assert.match(basename(await tab.download(".versions-form button", "Snapshot")), /^50. #1 \d{8}T.*snapshot\.zip$/);
    await release();
    assertHas(await tab.text(".edits"), "7002", "7003");
  });

  test("a cell's blame is shown for the repo's newest version, and for no other file", async () => {
    const tab = await open("#files");
    const askBlame = async (price) => {
      await tab.click("td", price);
      await tab.click(".blame");
    };
    await tab.goTo("One workbook");
    await tab.drop(VERSIONS[2]);
    await askBlame("7003");
    assertHas(await tab.text(".history .changes"), "An Analyst", "Price 3", "7002 → 7003", "Price 1");
    await tab.drop(VERSIONS[0]);
    await askBlame("7001");
    await tab.click(".history a", "Open the newest");
    await askBlame("7003");
    await tab.find(".history .changes", "7001 → 7002");
    assertHas(await tab.text(".history .changes"), "then at Model!B1");
    // In an earlier version, an address may have been another cell's.
    assert.deepEqual(await tab.all(".changes :is(a, button)"), []);
    await tab.assertSound();
  });
}

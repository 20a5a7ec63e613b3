// The tests of the screen that merges.

import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import { assertHas } from "./browsers.js";
import { xldiff } from "./programs.js";
import { priced, times, workbook } from "./workbooks.js";

/** The base, ours and theirs, with a conflict in each of the first rows. */
const clashing = (count) =>
  ["base", "ours", "theirs"].map((name, side) =>
    workbook(
      `${name}.xlsx`,
      times(count, (row) => [`Item ${row + 1}`, 100 * (row + 1) + side]),
    ),
  );

export function mergeTests(open) {
  async function merged(...paths) {
    const tab = await open();
    await tab.drop(...paths);
    await tab.click("#merge-screen .primary:enabled", "Merge");
    await tab.find(".conclusion");
    return tab;
  }
  const chosen = (tab) => tab.all(".conflicts [aria-pressed=true] b");

  test("of three files with ordinary names the base is found, and both people's edits are kept", async () => {
    const tab = await merged(
      priced("Budget (1).xlsx", 11, 2, { saved: ["Sales", "2026-03-02"] }),
      priced("Budget (2).xlsx", 10, 3, { saved: ["Stores", "2026-03-03"] }),
      priced("Budget.xlsx", 10, 2, { saved: ["Finance", "2026-03-01"] }),
    );
    await tab.seen(".head dt:first-child + dd", "Budget.xlsx · saved by Finance on 2026-03-01");
    await tab.find("td", "33");
  });

  test("a base that the files do not bear out is merged only after a question", async () => {
    const tab = await open();
    await tab.drop(priced("a.xlsx", 11, 2), priced("b.xlsx", 10, 3), priced("c.xlsx", 10, 2));
    await tab.find(".caution", "do not prove that c.xlsx is the base");
    await tab.click("#merge-screen .swap");
    await tab.find(".caution", "both others look like edited copies of c.xlsx");
    await tab.click("#merge-screen .primary:enabled", "Merge");
    await tab.find("dialog", "Did both start from a.xlsx?");
    await tab.assertSound();
    await tab.click("dialog .primary");
    await tab.seen(".head .caution", "a.xlsx may not be the base");
  });

  test("three files are merged, with a side chosen in the grid, and the download has the choices", async () => {
    const tab = await open();
    const ours = priced("ours.xlsx", 11, 3);
    await tab.drop(priced("theirs.xlsx", 12, 4), ours, priced("base.xlsx", 10, 2));
    await tab.click("#merge-screen .primary:enabled", "Merge");
    await tab.find(".conclusion", "2 open conflicts");
    await tab.assertSound();
    await tab.click("td.conflict .theirs", "12");
    await tab.find(".conclusion", "1 open conflict");
    await tab.type(".conflicts li:nth-child(2) [name=other]", "5\n");
    await tab.find(".conclusion", "Merged. 2 conflicts settled");
    await tab.find("td", "60");
    const merged = await tab.download(".save:enabled");
    assert.equal(basename(merged), "ours merged.xlsx");
    assertHas(xldiff("compare", ours, merged), "11 → 12", "3 → 5", "2 edits");
    await tab.click(".review");
    assertHas(await tab.text(".report"), "ours.xlsx → ours merged.xlsx", "2 edits");
  });

  test("choices show at once, the list stands still, and taking a side for the rest leaves them alone", async () => {
    const files = clashing(6);
    const tab = await merged(...files);
    const target = await tab.find(".conflicts li:nth-child(2) .theirs");
    const [before, release] = [await target.boundingBox(), await tab.holdJobs()];
    await target.click({ count: 2 });
    assert.deepEqual([await chosen(tab), await target.boundingBox()], [["theirs"], before]);
    await tab.click(".all-ours");
    assert.deepEqual(await chosen(tab), ["ours", "theirs", "ours", "ours", "ours", "ours"]);
    await tab.find(".save:disabled");
    await target.focus();
    await release();
    await tab.find(".conclusion", "Merged. 6 conflicts settled");
    assert.deepEqual(await target.boundingBox(), before);
    assert.ok(await target.evaluate((it) => it === document.activeElement));
    assertHas(xldiff("compare", files[1], await tab.download(".save:enabled")), "201 → 202", "1 edit");
  });

  test("choices outlast a refused value, a second Merge, a stray drop and a reload", async () => {
    const files = clashing(3);
    const tab = await merged(...files);
    const release = await tab.holdJobs();
    await tab.click(".conflicts li:nth-child(1) .theirs");
    await tab.type(".conflicts li:nth-child(2) [name=other]", "=SUM(\n");
    await tab.type(".conflicts li:nth-child(3) [name=other]", "7\n");
    await release();
    const settled = () => tab.find(".conclusion", "1 open conflict, where the result has ours. 2 conflicts settled");
    await settled();
    assert.doesNotMatch(await tab.text(".conflicts li:nth-child(2) .error"), /[0-9a-f]{10}/);
    await tab.click("#merge-screen .setup .primary");
    await settled();
    await tab.drop(files[0]);
    await tab.click("dialog .no");
    await settled();
    await tab.page.reload();
    await settled();
    assertHas(xldiff("compare", files[1], await tab.download(".save:enabled")), "101 → 102", "301 → 7", "2 edits");
  });

  test("a conflict over a row is settled from the list", async () => {
    const list = (name, ...rows) => workbook(name, [["Item", "Price"], ...rows, ["Lamps", 30], ["Rugs", 40]]);
    const ours = list("ours.xlsx", ["Chairs", 11], ["Desks", 25]);
    const tab = await merged(
      list("base.xlsx", ["Chairs", 10], ["Desks", 20]),
      ours,
      list("theirs.xlsx", ["Chairs", 12]),
    );
    await tab.click(".all-theirs");
    await tab.find(".conclusion", "Merged. 2 conflicts settled");
    assertHas(xldiff("compare", ours, await tab.download(".save:enabled")), "11 → 12", 'removed: "Desks"');
  });

  test("a conflict over a note or a fill says so, and leaves the cell its value", async () => {
    const looks = [{ note: "First" }, { note: "Second", red: ["B2"] }, { note: "Third", blue: ["B2"] }];
    const tab = await merged(
      ...["base", "ours", "theirs"].map((name, side) => priced(`${name}.xlsx`, 10, 2, looks[side])),
    );
    assertHas(
      await tab.text(".conflicts"),
      "Model · B1 · note",
      "Third",
      "Model · B2 · formatting",
      "Both changed its fill",
    );
    assert.deepEqual(await tab.all("td.conflict"), ["10", "2"]);
  });
}

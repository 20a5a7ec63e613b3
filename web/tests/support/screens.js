// What the page does with dropped files. These tests run unchanged on the service and on the static page.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { PHONE, assertHas } from "./browsers.js";
import { xldiff } from "./programs.js";
import { MARKUP, SAMPLE, newFolder, priced, project, times, workbook } from "./workbooks.js";

const ENCRYPTED = project("shared/workbook/tests/fixtures/agile.xlsx");
const PASSWORD = "pässword";

/** `open(size)` gives a tab with the page in it. */
export function screenTests(open) {
  test("two dropped files give a report that answers to keys at once, prints, and is saved under their names", async () => {
    const tab = await open();
    await tab.drop(...SAMPLE);
    assertHas(await tab.text(".conclusion"), "5 edits");
    await tab.page.keyboard.press("j");
    assert.equal(await tab.text(".position"), "1 of 5");
    await tab.assertSound();
    const html = await tab.download(".save-html");
    assert.match(basename(html), /^model-v1 \([0-9a-f]{8}\) to model-v2 \([0-9a-f]{8}\)\.html$/);
    assert.equal(readFileSync(html, "utf8"), xldiff("compare", "--format=html", ...SAMPLE));
    const json = JSON.parse(readFileSync(await tab.download(".save-json"), "utf8"));
    assert.deepEqual(json, JSON.parse(xldiff("compare", "--format=json", ...SAMPLE)));
    const printed = await tab.printed();
    assertHas(printed, "Model · G23", "Model · row 31", "Model · column B", "renamed from");
    assert.ok(!printed.includes("One workbook"));
  });

  test("after a second comparison, Back never shows the first", async () => {
    const tab = await open();
    await tab.click("header a", "Merge");
    await tab.click("header a", "Compare");
    await tab.drop(...SAMPLE);
    await tab.find(".conclusion", "5 edits");
    await tab.drop(priced("a.xlsx", 7), priced("b.xlsx", 8));
    await tab.find(".conclusion", "1 edit.");
    await tab.page.evaluate(() => history.back());
    await tab.find("#merge-screen");
    await tab.page.evaluate(() => history.forward());
    assertHas(await tab.text(".report"), "a.xlsx → b.xlsx", "1 edit.", "Price");
  });

  test("each encrypted file is asked for its own password, and a file's name stays text", async () => {
    const [tab, folder] = [await open(), newFolder()];
    const [old, next, empty] = ["old.xlsx", "new.xlsx", MARKUP].map((name) => join(folder, name));
    for (const path of [old, next]) copyFileSync(ENCRYPTED, path);
    await tab.drop(old, next);
    for (const [typed, error] of [
      [PASSWORD, "old.xlsx needs its password"],
      ["wrong", "new.xlsx needs its password"],
      [PASSWORD, "That is not the password of new.xlsx"],
    ]) {
      await tab.find(".error", error);
      await tab.type(".password input:focus", `${typed}\n`);
    }
    await tab.find(".conclusion", "No changes");
    writeFileSync(empty, "");
    await (await tab.find(".slot:last-child [type=file]")).uploadFile(empty);
    await tab.find(".error", `${MARKUP}: this is not a workbook`);
    assert.deepEqual(await tab.all(".report"), []);
    await tab.assertSound();
  });

  test("one workbook gives its findings, description and size; a cell is traced and given another value", async () => {
    const tab = await open();
    await tab.drop(SAMPLE[1]);
    await tab.click(".alone");
    await tab.click(".findings button", "Model!G23");
    await tab.seen("td.cursor.found", "5,000");
    await tab.click(".recalculate");
    await tab.find(".listing", "1,043 verified");
    await tab.assertSound();
    await tab.click(".size-tab");
    await tab.find(".listing", "Where the bytes are");
    await tab.click(".description-tab");
    assertHas(await tab.text(".figures"), "Net income", "499,400");
    await tab.click(".figures button", "'Key Assumptions'!B3");
    await tab.click("td.cursor", "27.0%");
    await tab.find(".trace", "Feeds");
    await tab.type("[name=value]", "25%\n");
    assertHas(await tab.text(".trying .listing"), "499,400 → 513,082", "calculated");
    await tab.assertSound();
    await tab.click(".trace button", "Model!D41");
    assertHas(await tab.text(".bar"), "D41", "=D40*'Key Assumptions'!$B$3");
  });

  test("any row of a large sheet can be reached", async () => {
    const tab = await open();
    await tab.click("header a", "One workbook");
    await tab.drop(
      workbook(
        "long.xlsx",
        times(9000, (row) => [`Item ${row + 1}`, ...times(9, () => row)]),
      ),
    );
    await tab.type("[name=go-to]", "A8765\n");
    await tab.seen("td.cursor", "Item 8765");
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

  test("a conflict over a row is settled from the list, and a refused value changes nothing", async () => {
    const tab = await open();
    const list = (name, ...rows) => workbook(name, [["Item", "Price"], ...rows, ["Lamps", 30], ["Rugs", 40]]);
    const ours = list("ours.xlsx", ["Chairs", 11], ["Desks", 25]);
    await tab.drop(list("base.xlsx", ["Chairs", 10], ["Desks", 20]), ours, list("theirs.xlsx", ["Chairs", 12]));
    await tab.click("#merge-screen .primary:enabled", "Merge");
    await tab.find(".conclusion", "2 open conflicts");
    await tab.type("[name=other]", "=SUM(\n");
    await tab.find(".error", "The result is as it was before");
    await tab.click(".all-theirs");
    await tab.find(".conclusion", "Merged. 2 conflicts settled");
    assertHas(xldiff("compare", ours, await tab.download(".save:enabled")), "11 → 12", 'removed: "Desks"');
  });

  test("on a phone each screen's buttons are on the screen", async () => {
    const tab = await open(PHONE);
    for (const name of await tab.all("header a")) await tab.seen("header a", name);
    await tab.seen(".primary", "Compare");
    await tab.drop(...SAMPLE);
    for (const name of ["HTML report", "Patch", "Print", "Next"]) await tab.seen(".report button", name);
    await tab.drop(priced("base.xlsx", 1), priced("ours.xlsx", 2), priced("theirs.xlsx", 3));
    await tab.click("#merge-screen .primary:enabled", "Merge");
    for (const selector of [".save", "td .theirs"]) await tab.seen(selector);
    await tab.assertSound();
  });
}

// What the page does with dropped files. These tests, and those that it calls, run unchanged on the service and on the static page.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { PHONE, PHONE_ON_ITS_SIDE, assertHas } from "./browsers.js";
import { mergeTests } from "./merging.js";
import { workbookTests } from "./one-workbook.js";
import { xldiff } from "./programs.js";
import { reportTests } from "./reports.js";
import { MARKUP, SAMPLE, newFolder, priced, project, workbook } from "./workbooks.js";

const ENCRYPTED = project("shared/workbook/tests/fixtures/agile.xlsx");
const PASSWORD = "pässword";

/** `open(size)` gives a tab with the page in it. */
export function screenTests(open) {
  mergeTests(open);
  workbookTests(open);
  reportTests(async (pair) => {
    const tab = await open();
    await tab.drop(...pair);
    return tab;
  });

  test("the first screen says what it is for, in light and dark, and offers a sample", async () => {
    const tab = await open();
    await tab.find("h2", "See what changed in a workbook");
    await tab.assertSound();
    await tab.click(".theme");
    await tab.assertSound();
    await tab.click(".sample");
    assertHas(await tab.text(".report"), "model-v1.xlsx → model-v2.xlsx", "5 edits");
    await tab.assertSound();
  });

  test("two files are put in the order in which they say that they were saved, which stays in view", async () => {
    const tab = await open();
    const [later, earlier] = [
      priced("a.xlsx", 8, 2, { saved: ["Sales", "2026-03-02"] }),
      priced("b.xlsx", 7, 2, { saved: ["Finance", "2026-03-01"] }),
    ];
    await tab.drop(later, earlier);
    await tab.seen(".head dd", "b.xlsx · saved by Finance on 2026-03-01 09:00 UTC");
    assert.deepEqual([await tab.text("h1:not(header *)"), await tab.all(".caution")], ["b.xlsx → a.xlsx", []]);
    await tab.click(".swap-sides");
    await tab.seen(".caution", "The old file was saved after the new one");
    await tab.drop(priced("new.xlsx", 8), priced("old.xlsx", 7));
    await tab.find("h1", "old.xlsx → new.xlsx");
    await tab.drop(priced("x.xlsx", 8), priced("y.xlsx", 7));
    await tab.seen(".caution", "do not say which was saved first");
  });

  test("one click undoes an edit in a new file, although rows, columns and a sheet's name changed too", async () => {
    const tab = await open();
    await tab.drop(...SAMPLE);
    await tab.click(".edit .place", "G23");
    const undone = await tab.download(".save-undone");
    assert.equal(basename(undone), "model-v2 undone.xlsx");
    assertHas(xldiff("compare", SAMPLE[1], undone), "=F23*(1+'Key Assumptions'!$B$2)", "1 edit");
    await tab.click(".go-on");
    await tab.find(".conclusion", "4 edits");
    await tab.click(".edit .place", "row 31");
    assertHas(xldiff("compare", SAMPLE[0], await tab.download("[aria-current] .save-undone")), "3 edits");
  });

  test("a deleted row, a cleared cell, a note and a fill are each undone alone", async () => {
    const list = (...rows) => [["Item", "Price"], ["Chairs", 10], ...rows, ["Beds", 50], ["Sofas", 60]];
    const [whole, short] = [[["=SUM(B2:B7)", 210]], [["=SUM(B2:B6)", 150]]].map((sum) => ["Total", ...sum]);
    const old = workbook("old.xlsx", [...list(["Desks", 20], ["Lamps", 30], ["Rugs", 40]), whole], { note: "Net" });
    const next = workbook("new.xlsx", [...list(["Lamps", 30], ["Rugs", null]), short], { note: "Gross", red: ["B3"] });
    const tab = await open();
    await tab.drop(old, next);
    await tab.find(".conclusion", "4 edits");
    for (const [edit, back] of [
      ["row 3", "Desks"],
      ["B4", "40"],
      ["Gross", "Gross → Net"],
      ["fill", "fill"],
    ]) {
      await tab.click(".edit", edit);
      const undone = await tab.download("[aria-current] .save-undone");
      assertHas(xldiff("compare", next, undone), back, "1 edit");
      assertHas(xldiff("compare", old, undone), "3 edits");
    }
  });

  test("two dropped files give a report that answers to keys at once, prints, and is saved under their names", async () => {
    const tab = await open();
    await tab.drop(...SAMPLE);
    assertHas(await tab.text(".conclusion"), "5 edits");
    await tab.page.keyboard.press("j");
    assert.equal(await tab.text(".position"), "1 of 5");
    await tab.assertSound();
    const html = await tab.downloadReport("html");
    assert.match(basename(html), /^model-v1 \([0-9a-f]{8}\) to model-v2 \([0-9a-f]{8}\)\.html$/);
    assert.equal(readFileSync(html, "utf8"), xldiff("compare", "--format=html", ...SAMPLE));
    const json = JSON.parse(readFileSync(await tab.downloadReport("json"), "utf8"));
    assert.deepEqual(json, JSON.parse(xldiff("compare", "--format=json", ...SAMPLE)));
    const printed = await tab.printed();
    assertHas(printed, "Model · G23", "Model · row 31", "Model · column B", "renamed from");
    assert.ok(!printed.includes("One workbook"));
  });

  test("a screen is shown as soon as its address is, so that a drop cannot reach the last one", async () => {
    const tab = await open();
    await tab.find("h2", "See what changed in a workbook");
    const goAndLook = () => ((location.hash = "#merge"), document.querySelector("#merge-screen").checkVisibility());
    assert.ok(await tab.page.evaluate(goAndLook));
  });

  test("after a second comparison, Back never shows the first", async () => {
    const tab = await open();
    await tab.goTo("Merge");
    await tab.goTo("Compare");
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
      [PASSWORD, "old.xlsx (old) needs its password"],
      ["wrong", "new.xlsx (new) needs its password"],
      [PASSWORD, "That is not the password of new.xlsx (new)"],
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
    await tab.click(".dismiss");
    assert.deepEqual(await tab.all(".error"), []);
  });

  test("on a phone each screen's buttons are on the screen", async () => {
    const tab = await open(PHONE);
    for (const name of await tab.all("header a")) await tab.seen("header a", name);
    await tab.seen(".primary", "Compare");
    await tab.drop(...SAMPLE);
    for (const name of ["Download", "Print", "Next"]) await tab.seen(".report :is(button, summary)", name);
    await tab.drop(priced("base.xlsx", 1), priced("ours.xlsx", 2), priced("theirs.xlsx", 3));
    await tab.click("#merge-screen .primary:enabled", "Merge");
    for (const selector of [".save", "td .theirs"]) await tab.seen(selector);
    await tab.assertSound();
  });

  test("on a phone that is held on its side, the grid has most of the window", async () => {
    const tab = await open(PHONE_ON_ITS_SIDE);
    await tab.drop(...SAMPLE);
    await tab.click(".next");
    const { height } = await (await tab.find(".pane")).boundingBox();
    assert.ok(height > 0.6 * PHONE_ON_ITS_SIDE.height, `it is ${height} pixels high`);
    await tab.assertSound();
  });
}

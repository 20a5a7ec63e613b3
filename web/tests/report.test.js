// The report as a file of its own.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { PHONE, assertHas, inEachBrowser } from "./support/browsers.js";
import { xldiff } from "./support/programs.js";
import { reportTests } from "./support/reports.js";
import { MARKUP, SAMPLE, newFolder, pairOf, project, scatteredEdits, times } from "./support/workbooks.js";

/** Gives the address of a report, which is written when it is first needed. */
function report(makePair, change = (html) => html) {
  const path = join(newFolder(), "report.html");
  let url;
  return () => {
    if (!url) writeFileSync(path, change(xldiff("compare", "--format=html", ...makePair())));
    return (url = pathToFileURL(path).href);
  };
}

const sample = report(() => SAMPLE);
const crowded = report(() => scatteredEdits(8000, 20));
const scattered = report(() => scatteredEdits(120, 4));

const LONG_FORMULA = `=${times(400, (index) => `B5*${index}`).join("+")}`;
/** A timeline of 40 years, with a long formula changed far to the right and far down. */
const timeline = report(() => {
  const line = (index, isNew) => [
    null,
    `Line ${index}`,
    ...times(40, (year) =>
      index === 90 && year === 33 ? [LONG_FORMULA + (isNew ? "+77" : ""), 0] : 50 * index + year,
    ),
  ];
  const years = [null, "Year", ...times(40, (year) => `FY${2001 + year}`)];
  const rows = (isNew) => [[null, "The plan"], [], years, ...times(100, (index) => line(index, isNew))];
  return pairOf(rows, { merges: ["B1:E1"], ruled: ["C3"] });
});

const scripts = report(() => {
  const rows = (isNew) => [
    ["Total", isNew ? 5 : ["=B4*2", 4]],
    ["Note", isNew ? `</script>${MARKUP}<!--` : "a"],
    ["Remark", isNew ? "c" : "b"],
  ];
  return pairOf(rows, { sheet: "<b>Plan" });
});

/** A snapshot, and a copy of it with one more macro. */
const macros = report(() => {
  const [old, next] = [project("shared/snapshot/tests/stored/format-1"), newFolder()];
  cpSync(old, next, { recursive: true });
  appendFileSync(join(next, "vba/Module_Module1.bas"), "Sub Added()\n");
  return [old, next];
});

inEachBrowser((open) => {
  reportTests((pair) => open(report(() => pair)()));

  test("it opens with the key outputs, the flags and the bridge, whose steps lead to their edits", async () => {
    const tab = await open(sample());
    assertHas(await tab.text(".outputs tbody tr"), "Net income", "535,215", "499,400", "−35,816");
    assertHas(await tab.text(".flags"), "G23", "formula overwritten by a value");
    assert.deepEqual(await tab.all("details[open] .bridge td:last-child"), [
      "535,215",
      "−14,272",
      "+7,718",
      "−29,262",
      "499,400",
    ]);
    await tab.assertSound();
    await tab.click(".bridge button", "Tax rate");
    assertHas(await tab.text("td.cursor"), "25.0%", "27.0%");
    await tab.assertSound();
  });

  test("printing gives every edit and its effect, under both versions' hashes, whatever is filtered", async () => {
    const tab = await open(sample());
    await tab.click("[name=flagged]");
    const hashes = SAMPLE.map((path) => createHash("sha256").update(readFileSync(path)).digest("hex"));
    const printed = await tab.printed();
    assertHas(printed, "model-v1.xlsx", "model-v2.xlsx", ...hashes, "renamed from", "column B", "Model · row 31");
    assertHas(printed, "Key Assumptions · B3", "Model · G23", "Net income −14,272", "feeds 392 cells");
    assert.equal((await (await open(scattered())).printed()).match(/Model · [B-D]\d+/g).length, 120);
    assertHas(await (await open(macros())).printed(), "Module1", "End Sub +Sub Added()");
  });

  test("of 8,000 edits the last has its grid, and only what is in view is drawn", async () => {
    const tab = await open(crowded());
    await tab.type("[type=search]", "Item 40000");
    await tab.seen("td.cursor", "3999904.5");
    assert.ok((await tab.all("td")).length < 1500);
  });

  test("the labels and the periods stay in view, and a long formula is there whole to be selected", async () => {
    const tab = await open(timeline());
    await tab.click(".edit");
    await tab.click(".fold button");
    await tab.click(".edit");
    await tab.seen("td.cursor");
    await tab.seen(".row-label", "Line 90");
    await tab.seen(".pinned td", "FY2034");
    await tab.click("td.cursor");
    const bar = await tab.find(".bar");
    await bar.evaluate((element) => element.scrollTo(0, element.scrollHeight));
    const { x, y, height } = await bar.boundingBox();
    await tab.page.mouse.click(x + 200, y + height - 40, { count: 3 });
    assertHas(await tab.page.evaluate(() => getSelection().toString()), `${LONG_FORMULA}+77`);
  });

  test("borders and merged cells are drawn", async () => {
    const tab = await open(timeline());
    await tab.click(".tabs button", "Model");
    assert.equal(await (await tab.find("td", "The plan")).evaluate((td) => td.colSpan), 4);
    const border = async (text) =>
      (await tab.find("td", text)).evaluate((td) => getComputedStyle(td).borderBottomStyle);
    assert.deepEqual([await border("FY2001"), await border("FY2002")], ["double", "solid"]);
  });

  test("it is stepped through by key and filtered, and text stays text", async () => {
    const tab = await open(scripts());
    for (const [key, position] of Object.entries({ j: "1 of 3", n: "2 of 3", k: "1 of 3" })) {
      await tab.page.keyboard.press(key);
      assert.equal(await tab.text(".position"), position);
    }
    await tab.type("[type=search]", "script");
    assertHas(await tab.text(".edit"), `</script>${MARKUP}<!--`, "<b>Plan");
    assertHas(await tab.text("td.cursor"), MARKUP);
    await tab.assertSound();
    await tab.click("[name=flagged]");
    assert.equal(await tab.text(".position"), "No match");
  });

  test("on a phone the buttons are on the screen", async () => {
    const tab = await open(sample(), PHONE);
    for (const name of ["Print", "Previous", "Next", "What changed?"]) await tab.seen("button", name);
    await tab.click(".next");
    await tab.seen("td.cursor", "5,000");
    await tab.seen(".row-label", "Chairs, Export");
    await tab.assertSound();
  });

  test("it still runs after its line ends were made CRLF", async () => {
    const tab = await open(
      report(
        () => SAMPLE,
        (html) => html.replaceAll("\n", "\r\n"),
      )(),
    );
    assertHas(await tab.text(".conclusion"), "5 edits");
  });
});

// The tests of the screen for one workbook.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { assertHas } from "./browsers.js";
import { xldiff } from "./programs.js";
import { SAMPLE, times, workbook } from "./workbooks.js";

export function workbookTests(open) {
  async function opened(path) {
    const tab = await open();
    await tab.goTo("One workbook");
    await tab.drop(path);
    // The grid is drawn again when the findings have come.
    await tab.find(".show-map");
    return tab;
  }

  test("one workbook gives its findings on a map, and one click fixes one in a new file", async () => {
    const tab = await open();
    await tab.drop(SAMPLE[1]);
    await tab.click(".alone");
    await tab.click(".findings button", "Model!G23");
    await tab.click(".show-map");
    await tab.seen(".map td.cursor.found", "5,000");
    await tab.find("td.family");
    assertHas(await tab.text(".findings li"), "=F23*(1+'Key Assumptions'!$B$2)", "With it, Net income");
    await tab.click(".recalculate");
    await tab.find(".listing", "1,043 verified");
    await tab.assertSound();
    assertHas(xldiff("compare", SAMPLE[1], await tab.download(".save-fixed")), "G23", "=F23*(1+", "1 edit");
    await tab.click(".go-on");
    await tab.find("h1", "model-v2 fixed.xlsx");
  });

  test("it is described, its inputs are ranked, and a smaller and a masked copy are made", async () => {
    const tab = await opened(SAMPLE[1]);
    await tab.click(".about-tab");
    assertHas(await tab.text(".figures"), "Net income", "499,400");
    await tab.click(".sensitivity-tab");
    assertHas(await tab.text(".tornado"), "Tax rate", "+1,847", "−1,847");
    await tab.assertSound();
    await tab.click(".file-tab");
    await tab.find(".listing", "Where the bytes are");
    assertHas(xldiff("compare", SAMPLE[1], await tab.download(".save-compact")), "No changes");
    const masked = await tab.download(".save-mask");
    assert.equal(basename(masked), "masked.xlsx");
    const cells = xldiff("read", masked, "SheetX2!A1:G45");
    assertHas(cells, "TextX", "=");
    assert.doesNotMatch(cells, /Net income|Freight/);
    assertHas(readFileSync(await tab.download(".save-map"), "utf8"), "Net income");
    await tab.assertSound();
  });

  test("a value is tried in the cell that a link led to, together with those before it, and is downloaded", async () => {
    const tab = await opened(SAMPLE[1]);
    await tab.type("[name=go-to]", "Model!D41\n");
    await tab.click(".trace button", "'Key Assumptions'!B3");
    await tab.find("h2", "'Key Assumptions'!B3");
    await tab.click(".try");
    const release = await tab.holdJobs();
    await tab.type("[name=value]", "25%\n");
    await tab.type("[name=cells]", "Model!D41");
    await tab.click(".pin");
    await tab.type("[name=cells]", "Model!C2:C3");
    await tab.type("[name=value]", "=SUM(\n");
    await release();
    await tab.find(".tried .error", "Not used");
    assertHas((await tab.all(".trying .figures")).join(), "Net income", "499,400", "513,082", "6,589", "6,101");
    assertHas(await tab.text("td.cursor"), "27.0%", "25.0%");
    await tab.type("[name=value]", "1000\n");
    await tab.find(".trying .figures", "Tried");
    await tab.type("[name=go-to]", "Model!C3\n");
    await tab.find("td.cursor ins", "1,000");
    await tab.assertSound();
    assertHas(
      xldiff("compare", SAMPLE[1], await tab.download(".save-tried")),
      "0.27 → 0.25",
      "900 → 1000",
      "4819 → 1000",
      "3 edits",
    );
    await tab.drop(SAMPLE[0]);
    await tab.click("dialog .no");
    await tab.click(".start-over");
    await tab.find("td.cursor:not(.modified)");
  });

  test("the grid has the sheet's row heights, wrapped text, conditional formats, and the results that it lacks", async () => {
    const rule = (cells, xml) => `<conditionalFormatting sqref="${cells}">${xml}</conditionalFormatting>`;
    const scale =
      '<colorScale><cfvo type="min"/><cfvo type="max"/><color rgb="FF64C864"/><color rgb="FFC8C8C8"/></colorScale>';
    const rules = [
      rule("B2:B4", '<cfRule type="expression" dxfId="0" priority="1"><formula>$C2&gt;250</formula></cfRule>'),
      rule("B2:B4", '<cfRule type="cellIs" operator="lessThan" dxfId="0" priority="3"><formula>12</formula></cfRule>'),
      rule("C2:C4", `<cfRule type="colorScale" priority="2">${scale}</cfRule>`),
    ];
    const remark = `${"A remark that runs on. ".repeat(5)}The end`;
    const rows = [
      ["Several words that need more than one line"],
      ["Tall", 11, 100],
      ["Low", 22, 200],
      ["Sum", ["=B2+B3"], 300, remark],
    ];
    const tab = await opened(
      workbook("looks.xlsx", rows, { wrapped: ["A1"], heights: { 2: 45 }, rules: rules.join("") }),
    );
    const read = async (text, property) =>
      (await tab.find("td", text)).evaluate((td, name) => getComputedStyle(td)[name], property);
    const fills = await Promise.all(["22", "11", "33", "200"].map((text) => read(text, "backgroundColor")));
    assert.deepEqual(fills, ["rgba(0, 0, 0, 0)", "rgb(255, 199, 206)", "rgb(255, 199, 206)", "rgb(150, 200, 150)"]);
    assert.deepEqual([await read("Tall", "height"), await read("Low", "height")], ["72px", "24px"]);
    await tab.assertSound();
    const isWhole = (it) => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight;
    for (const text of ["Several words", "The end"])
      assert.ok(await (await tab.find("td span", text)).evaluate(isWhole), text);
  });

  test("any row of a large sheet can be reached", async () => {
    const tab = await open();
    await tab.goTo("One workbook");
    await tab.drop(
      workbook(
        "long.xlsx",
        times(9000, (row) => [`Item ${row + 1}`, ...times(9, () => row)]),
      ),
    );
    await tab.type("[name=go-to]", "A8765\n");
    await tab.seen("td.cursor", "Item 8765");
  });
}

// The tests of a report that hold both in its own file and in the page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas } from "./browsers.js";
import { SAMPLE, pairOf, times, workbook } from "./workbooks.js";

/** F4100:F4600 is filled with another formula, and 300 orders are added. */
function orders() {
  const order = (row, isNew) => {
    const factor = isNew && row >= 4100 && row <= 4600 ? 3 : 2;
    return [`Order ${row}`, `Client ${row}x`, row, 7, 9, [`=C${row}*${factor}`, row * factor], 1, 2, 3, 5 * row];
  };
  const titles = ["Order", "Client", "Qty", "Price", "Tax", "Amount", "Boxes", "Weight", "Zone", "Freight"];
  const rows = (isNew) => [titles, ...times(isNew ? 5300 : 5000, (index) => order(index + 2, isNew))];
  return pairOf(rows, { sheet: "Orders" });
}

/** Row 3 is deleted, and the row that takes its number is edited. */
function shortened() {
  const rows = (isNew) => [
    ["Item", "Price"],
    ["Chairs", 10],
    ...(isNew ? [] : [["Desks", 20]]),
    ["Lamps", isNew ? 35 : 30],
    ["Rugs", 40],
  ];
  return pairOf(rows, { sheet: "Summary" });
}

/** A chart plots one more cell, and a picture is replaced. */
function drawn() {
  // This is a GIF of one pixel.
  const pixel = (color) =>
    Buffer.from(`47494638396101000100800000${color}0000002c00000000010001000002024401003b`, "hex");
  const rows = [[10], [20], [30]];
  return [
    workbook("old.xlsx", rows, { drawn: ["Model!$A$1:$A$2", pixel("ff0000")] }),
    workbook("new.xlsx", rows, { drawn: ["Model!$A$1:$A$3", pixel("0000ff")] }),
  ];
}

/** `open(pair)` gives a tab with the report on two workbooks. */
export function reportTests(open) {
  test("an address shows the cell of the edit that it selects, and a sheet named Summary has one tab", async () => {
    const tab = await open(shortened());
    await tab.find(".edit");
    assert.deepEqual(await tab.all(".tabs button"), ["What changed?", "Summary"]);
    await tab.type("[type=search]", "B3");
    await tab.click(".edit .place", "row 3");
    await tab.seen("td.cursor.removed", "20");
    await tab.click(".edit .place", "B3");
    await tab.seen("td.cursor.modified", "35");
  });

  test("a changed chart and a changed picture are drawn before and after", async () => {
    const tab = await open(drawn());
    await tab.click(".edit .place", "chart");
    assert.deepEqual(
      await tab.all(".drawings svg", (all) => all.map((it) => it.querySelectorAll("rect").length)),
      [2, 3],
    );
    await tab.assertSound();
    await tab.click(".edit .place", "image");
    await tab.find(".drawings img");
    const shown = await tab.all(".drawings img", (all) => Promise.all(all.map((it) => it.decode().then(() => it.src))));
    assert.equal(new Set(shown).size, 2);
  });

  test("the keyboard stays in the grid when j goes to another sheet", async () => {
    const tab = await open(SAMPLE);
    await tab.click(".edit");
    await tab.click("td.cursor");
    for (let step = 0; step < 4; step += 1) {
      await tab.page.keyboard.press("j");
      assert.ok(await tab.page.evaluate(() => document.activeElement.matches(".stage > *")));
    }
  });

  test("print gives an added or a removed row with all its cells", async () => {
    const added = await open(SAMPLE);
    await added.find(".edit");
    assertHas(await added.printed(), "A31 Freight", "D31 =D$27*$C31 → 1,430", "AA31 ", "AB31 =SUM(D31:AA31)");
    const row = (name, first) => [name, ...times(12, (month) => first + month)];
    const rows = (isNew) => [
      row("Rent", 1100),
      ...(isNew ? [] : [row("Fees", 2200)]),
      row("Pay", 3300),
      row("Tax", 4400),
    ];
    const removed = await open(pairOf(rows));
    await removed.find(".edit");
    assertHas(await removed.printed(), "A2 Fees", "F2 2204", "M2 2211");
  });

  test("search finds a cell inside a fill or an added block, and the labels in the grid", async () => {
    const tab = await open(orders());
    const cases = [
      ["F4300", "F4100:F4600", "12900"],
      ["orders!$J$5233", "rows 5002:5301", "26165"],
      ["client 4444X", "F4100:F4600", "13332"],
      ["4444x client", "F4100:F4600", "13332"],
      ["amount 4444x", "F4100:F4600", "13332"],
      ["Freight", "rows 5002:5301", "25010"],
    ];
    for (const [typed, edit, cell] of cases) {
      await tab.type("[type=search]", typed);
      assert.deepEqual(await tab.all(".edit .place"), [`Orders · ${edit}`]);
      await tab.seen("td.cursor", cell);
    }
    await tab.type("[type=search]", "Elsewhere!F4300");
    assert.equal(await tab.text(".position"), "No match");
    await tab.type("[type=search]", "Client 2x");
    assertHas(await tab.text(".edits"), "No edit matches");
    await tab.seen("td.cursor", "Client 2x");
  });

  test("search finds the rows of a fill that the grid had no room for", async () => {
    // The new titles make the grid 400 columns wide, which leaves it 1,500 rows.
    const titles = (isNew) => times(isNew ? 400 : 3, (column) => `Title ${column}`);
    const order = (row, factor) => [`Client ${row}x`, row, [`=B${row}*${factor}`, row * factor]];
    const tab = await open(pairOf((isNew) => [titles(isNew), ...times(1700, (at) => order(at + 2, isNew ? 3 : 2))]));
    await tab.type("[type=search]", "1690x client");
    assertHas(await tab.text(".bar"), "C2:C1701", "Not in the grid", "A1690 Client 1690x", "5070");
  });
}

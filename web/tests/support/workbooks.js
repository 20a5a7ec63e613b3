// Writes small workbooks for the tests.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { strToU8, zipSync } from "fflate";
import { columnName } from "../../common/address.js";

export const project = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
export const SAMPLE = [project("fixtures/model-v1.xlsx"), project("fixtures/model-v2.xlsx")];
export const MARKUP = "<img src=x onerror=alert(1)>**bold**";

const scratch = mkdtempSync(join(tmpdir(), "xldiff-web-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
let folders = 0;

export function newFolder() {
  const path = join(scratch, String((folders += 1)));
  mkdirSync(path);
  return path;
}

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const escaped = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

function relationships(...pairs) {
  const items = pairs.map(
    ([type, target]) => `<Relationship Id="${type}" Type="${OFFICE}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${items.join("")}</Relationships>`;
}

const STYLES = `<styleSheet ${MAIN}><fonts><font/></fonts><fills><fill/></fills>
  <borders><border/><border><bottom style="double"/></border></borders>
  <cellXfs><xf/><xf borderId="1" applyBorder="1"/></cellXfs></styleSheet>`;

function cellXml(address, content, isRuled) {
  const start = `<c r="${address}"${isRuled ? ' s="1"' : ""}`;
  if (Array.isArray(content)) return `${start}><f>${escaped(content[0].slice(1))}</f><v>${content[1]}</v></c>`;
  if (typeof content === "string") return `${start} t="inlineStr"><is><t>${escaped(content)}</t></is></c>`;
  return content === null ? "" : `${start}><v>${content}</v></c>`;
}

/**
 * Writes a workbook of one sheet, and gives its path. A cell is a number, a text, null, or a formula with its
 * result, as `["=B1*2", 14]`. The cells in `ruled` get a double line under them.
 */
export function workbook(name, rows, { sheet = "Model", merges = [], ruled = [] } = {}) {
  const data = rows.map((cells, row) => {
    const addressed = cells.map((content, column) => [columnName(column) + (row + 1), content]);
    return `<row r="${row + 1}">${addressed.map(([at, it]) => cellXml(at, it, ruled.includes(at))).join("")}</row>`;
  });
  const merged = merges.length
    ? `<mergeCells>${merges.map((ref) => `<mergeCell ref="${ref}"/>`).join("")}</mergeCells>`
    : "";
  const type = (part, kind) =>
    `<Override PartName="/xl/${part}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`;
  const parts = {
    "[Content_Types].xml": `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
      <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      ${type("workbook", "sheet.main")}${type("sheet", "worksheet")}${type("styles", "styles")}</Types>`,
    "_rels/.rels": relationships(["officeDocument", "xl/workbook.xml"]),
    "xl/_rels/workbook.xml.rels": relationships(["worksheet", "sheet.xml"], ["styles", "styles.xml"]),
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${OFFICE}"><sheets>
      <sheet name="${escaped(sheet)}" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
    "xl/styles.xml": STYLES,
    "xl/sheet.xml": `<worksheet ${MAIN}><sheetData>${data.join("")}</sheetData>${merged}</worksheet>`,
  };
  const path = join(newFolder(), name);
  const bytes = Object.entries(parts).map(([part, xml]) => [part, strToU8(xml)]);
  writeFileSync(path, zipSync(Object.fromEntries(bytes), { level: 1 }));
  return path;
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** B3 is the price times the units. */
export function priced(name, price, units = 2) {
  const rows = [
    ["Price", price],
    ["Units", units],
    ["Revenue", ["=B1*B2", price * units]],
  ];
  return workbook(name, rows);
}

/** A long list, before and after an edit in every fifth row. */
export function scatteredEdits(edits, columns) {
  const row = (index, isEdited) => [
    `Item ${index + 1}`,
    ...times(columns - 1, (column) => 100 * index + column + (isEdited && column === index % (columns - 1) ? 0.5 : 0)),
  ];
  const book = (name, isNew) =>
    workbook(
      name,
      times(5 * edits, (index) => row(index, isNew && index % 5 === 4)),
    );
  return [book("old.xlsx", false), book("new.xlsx", true)];
}

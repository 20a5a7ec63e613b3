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

const PACKAGE = "http://schemas.openxmlformats.org/package/2006";
const DRAWING = "http://schemas.openxmlformats.org/drawingml/2006";

/** The index of each look among the cell formats. */
const LOOKS = { ruled: 1, wrapped: 2, red: 3, blue: 4 };
const solid = (color) => `<fill><patternFill patternType="solid"><fgColor rgb="FF${color}"/></patternFill></fill>`;
const STYLES = `<styleSheet ${MAIN}><fonts><font/></fonts><fills><fill/><fill/>${solid("FF9999")}${solid("9999FF")}</fills>
  <borders><border/><border><bottom style="double"/></border></borders>
  <cellXfs><xf/><xf borderId="1" applyBorder="1"/><xf><alignment wrapText="1"/></xf><xf fillId="2"/><xf fillId="3"/></cellXfs>
  <dxfs><dxf><fill><patternFill><bgColor rgb="FFFFC7CE"/></patternFill></fill></dxf></dxfs></styleSheet>`;

function cellXml(address, content, looks) {
  const look = Object.keys(LOOKS).find((name) => looks[name]?.includes(address));
  const start = `<c r="${address}"${look ? ` s="${LOOKS[look]}"` : ""}`;
  if (Array.isArray(content)) {
    const [formula, result] = content;
    return `${start}><f>${escaped(formula.slice(1))}</f>${result === undefined ? "" : `<v>${result}</v>`}</c>`;
  }
  if (typeof content === "string") return `${start} t="inlineStr"><is><t>${escaped(content)}</t></is></c>`;
  return content === null ? "" : `${start}><v>${content}</v></c>`;
}

/** `plotted` is the range of a column chart, and `picture` has the bytes of a GIF. */
function drawingParts(plotted, picture) {
  const corner = (end, line) =>
    `<${end}><col>${line}</col><colOff>0</colOff><row>${line}</row><rowOff>0</rowOff></${end}>`;
  const anchored = (xml) => `<twoCellAnchor>${corner("from", 4)}${corner("to", 9)}${xml}<clientData/></twoCellAnchor>`;
  const chart = `<graphicFrame><nvGraphicFramePr><cNvPr id="2" name="Sales"/></nvGraphicFramePr><a:graphic>
    <a:graphicData uri="${DRAWING}/chart"><c:chart xmlns:c="${DRAWING}/chart" r:id="chart"/></a:graphicData></a:graphic></graphicFrame>`;
  const logo = `<pic><nvPicPr><cNvPr id="3" name="Logo"/></nvPicPr><blipFill><a:blip r:embed="image"/></blipFill></pic>`;
  return {
    "xl/drawing.xml": `<wsDr xmlns="${DRAWING}/spreadsheetDrawing" xmlns:a="${DRAWING}/main" xmlns:r="${OFFICE}">
      ${anchored(chart)}${anchored(logo)}</wsDr>`,
    "xl/_rels/drawing.xml.rels": relationships(["chart", "chart.xml"], ["image", "logo.gif"]),
    "xl/chart.xml": `<chartSpace xmlns="${DRAWING}/chart"><chart><plotArea><barChart><barDir val="col"/>
      <ser><val><numRef><f>${plotted}</f></numRef></val></ser></barChart></plotArea></chart></chartSpace>`,
    "xl/logo.gif": picture,
  };
}

/**
 * Writes a workbook of one sheet, and gives its path. A cell is a number, a text, null, or a formula with its
 * result, as `["=B1*2", 14]`. The other options are lists of the cells that have each of the `LOOKS`.
 */
export function workbook(
  name,
  rows,
  { sheet = "Model", merges = [], heights = {}, rules = "", saved, note, drawn, ...looks } = {},
) {
  const data = rows.map((cells, row) => {
    const height = heights[row + 1] ? ` ht="${heights[row + 1]}" customHeight="1"` : "";
    const xml = cells.map((content, column) => cellXml(columnName(column) + (row + 1), content, looks));
    return `<row r="${row + 1}"${height}>${xml.join("")}</row>`;
  });
  const merged = merges.length
    ? `<mergeCells>${merges.map((ref) => `<mergeCell ref="${ref}"/>`).join("")}</mergeCells>`
    : "";
  const type = (part, kind) =>
    `<Override PartName="/xl/${part}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`;
  const core = `<Relationship Id="core" Type="${PACKAGE}/relationships/metadata/core-properties" Target="docProps/core.xml"/>`;
  const attached = [note && ["comments", "comments.xml"], drawn && ["drawing", "drawing.xml"]].filter(Boolean);
  const parts = {
    "[Content_Types].xml": `<Types xmlns="${PACKAGE}/content-types"><Default Extension="xml" ContentType="application/xml"/>
      <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      ${type("workbook", "sheet.main")}${type("sheet", "worksheet")}${type("styles", "styles")}</Types>`,
    "_rels/.rels": relationships(["officeDocument", "xl/workbook.xml"]).replace("</", saved ? `${core}</` : "</"),
    "xl/_rels/workbook.xml.rels": relationships(["worksheet", "sheet.xml"], ["styles", "styles.xml"]),
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${OFFICE}"><sheets>
      <sheet name="${escaped(sheet)}" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
    "xl/styles.xml": STYLES,
    "xl/sheet.xml": `<worksheet ${MAIN} xmlns:r="${OFFICE}"><sheetData>${data.join("")}</sheetData>${merged}${rules}
      ${drawn ? '<drawing r:id="drawing"/>' : ""}</worksheet>`,
    "xl/_rels/sheet.xml.rels": attached.length > 0 && relationships(...attached),
    "xl/comments.xml":
      note &&
      `<comments ${MAIN}><authors><author/></authors><commentList>
      <comment ref="B1" authorId="0"><text><t>${escaped(note)}</t></text></comment></commentList></comments>`,
    "docProps/core.xml":
      saved &&
      `<coreProperties xmlns="${PACKAGE}/metadata/core-properties" xmlns:d="http://purl.org/dc/terms/">
      <lastModifiedBy>${saved[0]}</lastModifiedBy><d:modified>${saved[1]}T09:00:00Z</d:modified></coreProperties>`,
    ...(drawn && drawingParts(...drawn)),
  };
  const path = join(newFolder(), name);
  const given = Object.entries(parts).filter(([, content]) => content);
  const bytes = given.map(([part, content]) => [part, typeof content === "string" ? strToU8(content) : content]);
  writeFileSync(path, zipSync(Object.fromEntries(bytes), { level: 1 }));
  return path;
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** An old workbook and a new one. `rows` is told which it is for. */
export const pairOf = (rows, options) =>
  [false, true].map((isNew) => workbook(isNew ? "new.xlsx" : "old.xlsx", rows(isNew), options));

/** B3 is the price times the units. */
export function priced(name, price, units = 2, options = {}) {
  const rows = [
    ["Price", price],
    ["Units", units],
    ["Revenue", ["=B1*B2", price * units]],
  ];
  return workbook(name, rows, options);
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

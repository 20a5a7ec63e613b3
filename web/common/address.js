// Addresses such as `'Q1 plan'!B2:D9`. Rows and columns count from 0.

/** @typedef {[top: number, bottom: number, left: number, right: number]} Area */

const [LAST_ROW, LAST_COLUMN] = [1_048_575, 16_383];

/** @param {number} column */
export function columnName(column) {
  let name = "";
  for (let rest = column + 1; rest > 0; rest = Math.floor((rest - 1) / 26)) {
    name = String.fromCharCode(65 + ((rest - 1) % 26)) + name;
  }
  return name;
}

/** @param {number} row */
export const rowName = (row) => String(row + 1);

/**
 * @param {string} sheet
 * @param {string} cells
 */
export function addressOn(sheet, cells) {
  const isPlain = /^[a-z_]\w*$/i.test(sheet) && !/^([a-z]{1,3}\d+|r\d*c\d*|r|c)$/i.test(sheet);
  return isPlain ? `${sheet}!${cells}` : `'${sheet.replaceAll("'", "''")}'!${cells}`;
}

/** @param {string} letters */
const columnNumber = (letters) => [...letters].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0) - 1;

/**
 * @param {string} text A cell, a range, or whole lines such as `C:D` and `5:9`.
 * @returns {Area | null}
 */
export function parseRange(text) {
  const [first, last = first, ...more] = text.toUpperCase().replaceAll("$", "").split(":");
  const [a, b] = [first, last].map((end) => /^([A-Z]{0,3})([1-9]\d{0,6})?$/.exec(end.trim()));
  if (!a?.[0] || !b?.[0] || more.length > 0 || !a[1] !== !b[1] || !a[2] !== !b[2]) return null;
  if (!text.includes(":") && !(a[1] && a[2])) return null;
  const rows = a[2] ? [Number(a[2]) - 1, Number(b[2]) - 1] : [0, LAST_ROW];
  const columns = a[1] ? [columnNumber(a[1]), columnNumber(b[1])] : [0, LAST_COLUMN];
  const [bottom, right] = [Math.max(...rows), Math.max(...columns)];
  return bottom > LAST_ROW || right > LAST_COLUMN ? null : [Math.min(...rows), bottom, Math.min(...columns), right];
}

/** @param {string} text */
export function parseAddress(text) {
  const cut = text.lastIndexOf("!");
  const area = parseRange(text.slice(cut + 1));
  const sheet = text.slice(0, Math.max(0, cut)).trim();
  return area && { area, sheet: /^'.*'$/s.test(sheet) ? sheet.slice(1, -1).replaceAll("''", "'") : sheet };
}

/**
 * @param {Area} area
 * @param {number} row
 * @param {number} column
 */
export const holds = ([top, bottom, left, right], row, column) =>
  top <= row && row <= bottom && left <= column && column <= right;

/**
 * @param {Area} a
 * @param {Area} b
 * @returns {Area | null}
 */
export function overlap(a, b) {
  const [top, left] = [Math.max(a[0], b[0]), Math.max(a[2], b[2])];
  const [bottom, right] = [Math.min(a[1], b[1]), Math.min(a[3], b[3])];
  return top <= bottom && left <= right ? [top, bottom, left, right] : null;
}

/**
 * `B2`, or `B2:D9`
 * @param {Area} area
 */
export function areaName([top, bottom, left, right]) {
  return [...new Set([columnName(left) + rowName(top), columnName(right) + rowName(bottom)])].join(":");
}

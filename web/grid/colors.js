// Keeps a workbook's own text colours legible. Pale grey on white is drawn darker, and so is white on white, which
// would hide a cell from the person who reviews it.

/** @typedef {number[]} Rgb */

/** WCAG 2 asks for 4.5, and rounding takes a little. */
const LEAST_CONTRAST = 4.6;

/** @param {Rgb} color */
function luminance(color) {
  const [red, green, blue] = color.map((part) => (part <= 10 ? part / 3294.6 : ((part + 14.025) / 269.025) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
}

/**
 * @param {Rgb} a
 * @param {Rgb} b
 */
const contrast = (a, b) => Math.max(luminance(a) / luminance(b), luminance(b) / luminance(a));

/**
 * The colour, moved towards black or white as far as its background needs.
 * @param {Rgb} color
 * @param {Rgb} background
 */
export function legible(color, background) {
  const end = contrast([0, 0, 0], background) > contrast([255, 255, 255], background) ? 0 : 255;
  for (let tenths = 0; ; tenths += 1) {
    const mixed = color.map((part) => Math.round(part + ((end - part) * tenths) / 10));
    if (tenths === 10 || contrast(mixed, background) >= LEAST_CONTRAST) return `rgb(${mixed})`;
  }
}

// Two versions of a small model, for someone who has no workbook at hand.

/** They come as a script, since the static page may connect to nothing. */
export async function sampleFiles() {
  /** @type {{default: Record<string, string>}} */
  const { default: files } = await import(new URL("../sample-workbooks.js", import.meta.url).href);
  const bytes = (/** @type {string} */ base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return Object.entries(files).map(([name, base64]) => ({ file: new File([bytes(base64)], name) }));
}

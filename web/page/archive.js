// Takes a file out of a zip that a command wrote. The layout is that of APPNOTE 4.3.7.

const FILE_HEADER = 0x04034b50;
const DEFLATED = 8;

/**
 * A command states each size before the content, so the files can be walked from the start.
 * @param {Blob} archive
 * @param {string} path
 * @returns {Promise<Blob | null>}
 */
export async function fileIn(archive, path) {
  const bytes = await archive.arrayBuffer();
  const view = new DataView(bytes);
  for (let at = 0; view.getUint32(at, true) === FILE_HEADER;) {
    const [method, nameLength, extraLength] = [8, 26, 28].map((offset) => view.getUint16(at + offset, true));
    const name = new TextDecoder().decode(bytes.slice(at + 30, at + 30 + nameLength));
    const start = at + 30 + nameLength + extraLength;
    at = start + view.getUint32(at + 18, true);
    if (name !== path) continue;
    const content = archive.slice(start, at);
    if (method !== DEFLATED) return content;
    return new Response(content.stream().pipeThrough(new DecompressionStream("deflate-raw"))).blob();
  }
  return null;
}

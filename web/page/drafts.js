// Work that is not finished, kept in this browser so that a reload does not lose it. Where a browser refuses
// to keep it, it lasts as long as the page.

const PREFIX = "xldiff draft ";
/** @type {Map<string, Map<string, string>>} These are the drafts that the browser refused to keep. */
const unkept = new Map();

/** Some texts by their keys, such as the answers to a merge's conflicts. */
export class Draft {
  /** @type {Map<string, string>} */
  entries = new Map();

  /** @param {string} name It says what the work is about, by the hashes of the workbooks. */
  constructor(name) {
    this.key = PREFIX + name;
    try {
      this.entries = new Map(JSON.parse(localStorage.getItem(this.key) ?? "[]"));
    } catch (error) {
      console.warn("A draft could not be read.", error);
    }
    this.entries = unkept.get(this.key) ?? this.entries;
  }

  /** @param {[key: string, text: string | undefined][]} changes No text removes the key. */
  change(changes) {
    for (const [key, text] of changes) {
      if (text === undefined) this.entries.delete(key);
      else this.entries.set(key, text);
    }
    try {
      if (this.entries.size === 0) localStorage.removeItem(this.key);
      else localStorage.setItem(this.key, JSON.stringify([...this.entries]));
    } catch (error) {
      unkept.set(this.key, this.entries);
      console.warn("A draft could not be kept.", error);
    }
  }

  clear() {
    this.change([...this.entries.keys()].map((key) => [key, undefined]));
  }
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function outcomeOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} use
 */
async function inStore(use) {
  try {
    const opening = indexedDB.open("xldiff");
    opening.onupgradeneeded = () => opening.result.createObjectStore("drafts");
    const database = await outcomeOf(opening);
    const request = use(database.transaction("drafts", "readwrite").objectStore("drafts"));
    database.close();
    return await outcomeOf(request);
  } catch (error) {
    console.warn("The files of a merge could not be kept.", error);
  }
}

/** @typedef {{files: File[], key: string}} MergeFiles The base, ours and theirs, and the key column. */

/** The files of a merge are kept only from its first choice until its result is downloaded. */
export const unfinishedMerge = {
  /** @returns {Promise<MergeFiles | undefined>} */
  find: () => inStore((store) => store.get("merge")),
  keep: (/** @type {MergeFiles} */ merge) => inStore((store) => store.put(merge, "merge")),
  forget: () => inStore((store) => store.delete("merge")),
};

const draftKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));

export const hasDrafts = () => draftKeys().length > 0;

export async function forgetDrafts() {
  for (const key of draftKeys()) localStorage.removeItem(key);
  await unfinishedMerge.forget();
}

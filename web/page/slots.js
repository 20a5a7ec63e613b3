// The boxes that workbooks are dropped in, each with a password of its own.

import { button, make } from "../common/dom.js";
import { savedInWords } from "../common/versions.js";
import { Order } from "./order.js";
import { Problem, copyOf, messageOf } from "./task.js";

/** @import { Version } from "../common/versions.js" */
/** @import { Attention, Backend, FileSource } from "./backend.js" */

/**
 * @typedef {{suffix: string, title: string, hint?: string, pattern?: RegExp}} Role `pattern` knows a file that is
 *   named for it.
 * @typedef {{sources: Record<string, FileSource>, versions: Record<string, Version>, doubt: string | null}} Examined
 *   The sources are by suffix and the versions by title. The doubt is about which file is in the first box.
 */

const INVITATION = "Drop a workbook here, or click to choose";

class Slot {
  /** @type {FileSource | null} */
  #source = null;
  /** The page chose this box for the file, so it may also move it. */
  isGuessed = false;
  picker = make("input", { type: "file", multiple: true });
  password = make("input", { type: "password", autocomplete: "off" });
  facts = make("small", "facts");
  #name = make("span", "name", INVITATION);
  #whose = make("span", "");

  /** @param {Role} role */
  constructor(role) {
    this.role = role;
    const title = make("span", "faint", make("b", "", role.title), role.hint && `: ${role.hint}`);
    this.zone = make("label", "zone", title, this.#name, this.facts, this.picker);
    this.zone.ondragover = () => this.zone.classList.add("over");
    this.zone.ondragleave = this.zone.ondrop = () => this.zone.classList.remove("over");
    this.passwordField = make("label", { className: "password", hidden: true }, this.#whose, this.password);
    this.element = make("div", "slot", this.zone, this.passwordField);
  }

  /** @returns {FileSource | null} */
  get source() {
    return this.#source && { file: this.#source.file, password: this.password.value || undefined };
  }

  /** @param {FileSource | null} source */
  fill(source, isGuessed = false) {
    [this.#source, this.isGuessed] = [source, isGuessed];
    this.#name.textContent = source?.file.name ?? INVITATION;
    this.#whose.textContent = `Password of ${source?.file.name} `;
    this.facts.textContent = "";
    this.zone.classList.toggle("filled", source !== null);
    this.password.value = source?.password ?? "";
    this.passwordField.hidden = !source?.password;
  }

  /**
   * If an error is about a password, it opens the field for one. Several files may have one name, so the box is named.
   * @param {string} message
   * @returns {string} The message, in the words of this page.
   */
  explain(message) {
    if (!message.includes("the workbook is encrypted")) return message;
    this.passwordField.hidden = false;
    this.password.focus();
    const name = `${this.#source?.file.name} (${this.role.title.toLowerCase()})`;
    return this.password.value ? `That is not the password of ${name}.` : `${name} needs its password.`;
  }
}

/**
 * Files go to the boxes that their names suggest, and the rest in order.
 * @param {FileSource[]} sources
 * @param {Slot[]} slots
 */
function placeByName(sources, slots) {
  const [free, unnamed] = [[...slots], /** @type {FileSource[]} */ ([])];
  for (const source of sources) {
    const place = free.findIndex(({ role }) => role.pattern?.test(source.file.name));
    if (place < 0) unnamed.push(source);
    else free.splice(place, 1)[0].fill(source, true);
  }
  unnamed.forEach((source, place) => free[place].fill(source, true));
}

export class Slots {
  #problem = new Problem();
  /** @type {Order | null} */
  #order = null;
  /** It is asked before files that are being worked on are replaced. */
  mayChange = async () => true;

  /**
   * @param {Role[]} roles
   * @param {() => void} onChange
   */
  constructor(roles, onChange) {
    this.all = roles.map((role) => new Slot(role));
    this.count = roles.length;
    this.onChange = onChange;
    const row = make("div", "slots");
    this.all.forEach((slot, index) => {
      if (index > 0) {
        const title = `Swap “${roles[index - 1].title}” and “${slot.role.title}”`;
        row.append(
          Object.assign(
            button("⇄", () => this.swap(index), "swap"),
            { title, ariaLabel: title },
          ),
        );
      }
      row.append(slot.element);
      slot.picker.onchange = async () => {
        await this.take([...(slot.picker.files ?? [])], [slot.zone]);
        // So that the same file can be chosen again after it has been saved.
        slot.picker.value = "";
      };
    });
    this.element = make("div", "", row, this.#problem.element);
  }

  get files() {
    return this.all.flatMap(({ source }) => source?.file ?? []);
  }

  get isFull() {
    return this.files.length === this.count;
  }

  /** @param {number} index This box is swapped with the one before it. */
  async swap(index) {
    if (!(await this.mayChange())) return;
    const pair = this.all.slice(index - 1, index + 1);
    pair.map(({ source }) => source).forEach((source, side) => pair[1 - side].fill(source));
    this.#changed();
  }

  #changed() {
    this.#problem.clear();
    this.onChange();
  }

  /**
   * One file goes where it was aimed. Others are placed by their names for now, and `examine` has the last word.
   * @param {File[]} given
   * @param {EventTarget[]} aimedAt
   */
  async take(given, aimedAt) {
    if (given.length === 0) return;
    if (given.length > this.count)
      return this.#problem.show(`That is ${given.length} files, and there is room for ${this.count}.`);
    const files = await Promise.all(given.map(copyOf)).catch(() => null);
    if (!files) return this.#problem.show("That could not be read. It may be a folder, or locked by another program.");
    if (!(await this.mayChange())) return;
    files.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }) || a.lastModified - b.lastModified);
    const aimed = files.length === 1 && this.all.find(({ zone }) => aimedAt.includes(zone));
    const empty = this.all.filter(({ source }) => !source);
    if (aimed) aimed.fill({ file: files[0] });
    else
      placeByName(
        files.map((file) => ({ file })),
        empty.length >= files.length ? empty : this.all.slice(-files.length),
      );
    // "Base case.xlsx" alone says nothing, but "base", "ours" and "theirs" together are meant.
    const fits = (/** @type {Slot} */ { role }, /** @type {Slot} */ { source }) =>
      Boolean(source && role.pattern?.test(source.file.name));
    if (this.all.every((box) => this.all.every((other) => fits(box, other) === (box === other))))
      for (const slot of this.all) slot.isGuessed = false;
    this.#changed();
  }

  /** @param {(FileSource | null)[]} sources One for each box. */
  async fill(sources) {
    if (!(await this.mayChange())) return;
    this.all.forEach((slot, index) => slot.fill(sources[index]));
    this.#changed();
  }

  /**
   * Reads the files of full boxes, puts first the one that came first, and shows who saved each.
   * @param {Backend} backend
   * @param {Attention} attention
   * @returns {Promise<Examined>}
   */
  async examine(backend, attention) {
    const known = this.files.every((file) => this.#order?.versions.has(file)) && this.#order;
    const order = (this.#order = known || (await this.#read(backend, attention)));
    const movable = this.all.filter(({ isGuessed }) => isGuessed);
    const sources = movable.flatMap(({ source }) => source ?? []);
    const first = sources.find(({ file }) => file === order.likeliestFirst);
    if (first && movable[0] === this.all[0] && first !== sources[0]) {
      movable[0].fill(first, true);
      placeByName(
        sources.filter((it) => it !== first),
        movable.slice(1),
      );
    }
    /** @type {Examined} */
    const examined = { sources: {}, versions: {}, doubt: order.doubtAbout(this.files[0], this.all[0].isGuessed) };
    for (const { role, source, facts } of this.all) {
      const version = source && order.versions.get(source.file);
      if (!version) continue;
      [examined.sources[role.suffix], examined.versions[role.title]] = [source, version];
      facts.textContent = savedInWords(version) || "It does not say who saved it, or when.";
    }
    return examined;
  }

  /**
   * @param {Backend} backend
   * @param {Attention} attention
   */
  async #read(backend, attention) {
    const read = (/** @type {Slot[]} */ slots) =>
      Order.of(
        backend,
        slots.flatMap(({ source }) => source ?? []),
        attention,
      );
    try {
      return await read(this.all);
    } catch (error) {
      // Each file is tried alone, to find the one that wants a password.
      for (const slot of messageOf(error).includes("encrypted") ? this.all : []) {
        await read([slot]).catch((own) => {
          attention.signal.throwIfAborted();
          throw new Error(slot.explain(messageOf(own)));
        });
      }
      throw error;
    }
  }
}

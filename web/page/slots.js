// The boxes that workbooks are dropped in, each with a password of its own.

import { button, make } from "../common/dom.js";

/** @import { FileSource } from "./backend.js" */

/** @typedef {{suffix: string, title: string, pattern?: RegExp}} Role `pattern` knows a file that is named for it. */

const INVITATION = "Drop a workbook here, or click to choose";

class Slot {
  /** @type {File | null} */
  file = null;
  picker = make("input", { type: "file", multiple: true });
  password = make("input", { type: "password", autocomplete: "off" });
  #name = make("span", "name", INVITATION);

  /** @param {Role} role */
  constructor(role) {
    this.role = role;
    this.zone = make("label", "zone", make("span", "faint", role.title), this.#name, this.picker);
    this.zone.ondragover = () => this.zone.classList.add("over");
    this.zone.ondragleave = this.zone.ondrop = () => this.zone.classList.remove("over");
    this.passwordField = make("label", { className: "password", hidden: true }, "Password ", this.password);
    this.element = make("div", "slot", this.zone, this.passwordField);
  }

  /** @param {File | null} file */
  fill(file, password = "") {
    this.file = file;
    this.#name.textContent = file?.name ?? INVITATION;
    this.zone.classList.toggle("filled", file !== null);
    this.password.value = password;
    this.passwordField.hidden = !password;
  }
}

/**
 * A copy, so that what is shown, sent and merged stays one version even if the file is saved again meanwhile.
 * @param {File} file
 */
const copyOf = async (file) => new File([await file.arrayBuffer()], file.name, { lastModified: file.lastModified });

export class Slots {
  #problem = make("p", { className: "error", role: "alert", hidden: true });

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
      if (index > 0) row.append(this.#swapper(this.all[index - 1], slot));
      row.append(slot.element);
      slot.picker.onchange = async () => {
        await this.take([...(slot.picker.files ?? [])], [slot.zone]);
        // So that the same file can be chosen again after it has been saved.
        slot.picker.value = "";
      };
    });
    this.element = make("div", "", row, this.#problem);
  }

  /**
   * @param {Slot} a
   * @param {Slot} b
   */
  #swapper(a, b) {
    const swap = () => {
      const [file, password] = [a.file, a.password.value];
      a.fill(b.file, b.password.value);
      b.fill(file, password);
      this.onChange();
    };
    const title = `Swap “${a.role.title}” and “${b.role.title}”`;
    return Object.assign(button("⇄", swap, "swap"), { title, ariaLabel: title });
  }

  /**
   * One file goes where it was aimed, or to the first empty box. Several go by their names, and else in the
   * order in which they were saved.
   * @param {File[]} given
   * @param {EventTarget[]} aimedAt
   */
  async take(given, aimedAt) {
    const complain = (/** @type {string} */ textContent) =>
      Object.assign(this.#problem, { textContent, hidden: false });
    if (given.length === 0) return;
    if (given.length > this.count)
      return complain(`That is ${given.length} files, and there is room for ${this.count}.`);
    const files = await Promise.all(given.map(copyOf)).catch(() => null);
    if (!files) return complain("That could not be read. It may be a folder, or locked by another program.");
    this.#problem.hidden = true;
    files.sort((a, b) => a.lastModified - b.lastModified || a.name.localeCompare(b.name, "en", { numeric: true }));
    const empty = this.all.filter(({ file }) => !file);
    const aimed = files.length === 1 ? this.all.filter(({ zone }) => aimedAt.includes(zone)) : [];
    const free = aimed.length > 0 ? aimed : empty.length >= files.length ? empty : this.all.slice(-files.length);
    const unnamed = [];
    for (const file of files) {
      const place = free.findIndex(({ role }) => role.pattern?.test(file.name));
      if (place < 0) unnamed.push(file);
      else free.splice(place, 1)[0].fill(file);
    }
    unnamed.forEach((file, place) => free[place].fill(file));
    this.onChange();
  }

  /** @param {File[]} files One for each box. */
  fill(files) {
    this.all.forEach((slot, index) => slot.fill(files[index]));
    this.onChange();
  }

  /** @returns {Record<string, FileSource> | null} Null while a box is empty. */
  sources() {
    const given = this.all.flatMap(({ role, file, password }) =>
      file ? [[role.suffix, { file, password: password.value || undefined }]] : [],
    );
    return given.length === this.count ? Object.fromEntries(given) : null;
  }

  /**
   * If an error is about a password, opens the field of the file that it names.
   * @param {string} message
   * @returns {string} The message, in the words of this page.
   */
  askForPassword(message) {
    const locked = this.all.filter(({ file }) => file && message.includes(`${file.name}: the workbook is encrypted`));
    const named = locked.filter(({ file }) => file && message.startsWith(file.name));
    const asked = named.length > 0 ? named : locked;
    if (asked.length === 0) return message;
    for (const slot of asked) slot.passwordField.hidden = false;
    (asked.find(({ password }) => !password.value) ?? asked[0]).password.focus();
    const name = asked[0].file?.name;
    return message.includes("not its password")
      ? `That is not the password of ${name}.`
      : `${name} needs its password.`;
  }
}

// What a person says of one version: comments on its edits, and then an approval or a rejection. What is typed is
// kept as a draft until it has been sent.

import { addressOn } from "../common/address.js";
import { button, counted, make, timeInWords } from "../common/dom.js";
import { ask } from "./dialog.js";
import { Draft } from "./drafts.js";
import { addressOf, fileNameOf } from "./stored.js";
import { Task } from "./task.js";

/** @import { Edit } from "../report/model.js" */
/** @import { Backend, User } from "./backend.js" */

/**
 * @typedef {{by: string, name_checked: boolean, at: string, verdict: string, comment: string | null,
 *   notes?: {place: string, comment: string}[]}} Approval
 * @typedef {{snapshot_path: string, sha256: string, subject: string, saved_by: string | null, saved_at: string | null,
 *   recorded_at: string, submitted_by: string | null, state: string, compare_with: string | null, approvals: Approval[]}} VersionStanding
 * @typedef {{workbook: string, owner: string | null, state: string, waits_for: string[], waits_for_me: boolean,
 *   risk: {level: string, reasons: string[]}, edits: number | null, newest: VersionStanding,
 *   approved: VersionStanding | null, versions?: VersionStanding[]}} Standing What `status` says of a workbook.
 */

/** @type {Record<string, string>} */
const STATE_TONES = { waiting: "modified", approved: "added", routine: "added", rejected: "removed" };
/** The draft has the comment on the whole version under this key, and those on edits under their places. */
const WHOLE = "";
const VERDICTS = {
  approve: { title: "Approve", done: "approved", options: {} },
  reject: { title: "Reject", done: "rejected", options: { reject: "true" } },
  comment: { title: "Comment", done: "commented on", options: { comment_only: "true" } },
};

/** @param {string} state */
export const stateBadge = (state) => make("span", `badge ${STATE_TONES[state] ?? "plain"}`, state);

/**
 * `Model!B7`, `Model!31:31 row`, or `Workbook vba 12`. Two edits at one place differ in their kind, and those with no
 * place in their number.
 * @param {Edit} edit
 */
function placeOf({ sheet, ranges, category, entry }) {
  const kind = category === "formula" || category === "value_hardcoded" ? "" : ` ${category.replaceAll("_", " ")}`;
  const place = sheet && ranges[0] ? addressOn(sheet, ranges[0]) + kind : `${sheet ?? "Workbook"}${kind} ${entry + 1}`;
  // A note is sent as `PLACE=TEXT`.
  return place.replaceAll("=", "＝");
}

/** @param {Approval} approval */
const nameOf = ({ by, name_checked: isChecked }) => (isChecked ? by : `${by} (name not checked)`);

export class Verdict {
  #task = new Task((message) => `${message} Your comments are kept.`);

  /**
   * @param {Backend} backend
   * @param {Standing} standing
   * @param {VersionStanding} version
   * @param {User} user
   * @param {(notice: string, isDone: boolean) => void} onSent
   */
  constructor(backend, standing, version, user, onSent) {
    this.backend = backend;
    this.standing = standing;
    this.version = version;
    this.onSent = onSent;
    this.mayComment = user.role !== "read";
    this.draft = new Draft(`review ${standing.workbook} ${version.sha256}`);
    const isOwn = user.name !== null && user.name === version.submitted_by;
    /** @type {(keyof typeof VERDICTS)[]} */
    const kinds = user.may_approve && !isOwn ? ["approve", "reject", "comment"] : this.mayComment ? ["comment"] : [];
    this.buttons = kinds.map((kind) =>
      button(VERDICTS[kind].title, () => this.#give(kind), kind === "approve" ? "primary approve" : kind),
    );
  }

  /**
   * It says what the comparison is against, and what others have said.
   * @param {VersionStanding} base
   */
  summary(base) {
    const { version, standing } = this;
    const query = { workbook: standing.workbook, version: version.snapshot_path.split("/").findLast(Boolean) ?? "" };
    const whole = make("a", { href: addressOf("workbook", query) }, "Check the whole workbook");
    const isAgainstApproved =
      base !== version &&
      (["approved", "routine"].includes(base.state) || base.approvals.some((it) => it.verdict === "approved"));
    const against = isAgainstApproved
      ? "It is shown against the last approved version."
      : "No earlier version was approved, so an approval covers the whole workbook, and not only the edits shown.";
    const newer = version.sha256 !== standing.newest.sha256 && make("b", "", " There is a newer version.");
    const said = version.approvals.map((it) => {
      const verb = it.verdict === "comment" ? "commented" : it.verdict;
      const notes = it.notes?.length ? ` (${it.notes.map(({ place }) => place).join(", ")})` : "";
      return make(
        "li",
        "",
        make("b", "", nameOf(it)),
        ` ${verb} on ${timeInWords(it.at)}`,
        it.comment && `: ${it.comment}`,
        notes,
      );
    });
    const state = make("p", "", stateBadge(version.state), " ", against, newer, " ", whole);
    return make("div", "standing", state, said.length > 0 && make("ul", { tabIndex: 0 }, ...said), this.#task.element);
  }

  /**
   * @param {string} key
   * @param {string} ariaLabel
   */
  #field(key, ariaLabel) {
    const field = make("textarea", {
      ariaLabel,
      placeholder: ariaLabel,
      rows: 2,
      value: this.draft.entries.get(key) ?? "",
    });
    field.classList.toggle("kept", field.value !== "");
    field.oninput = () => {
      this.draft.change([[key, field.value.trim() ? field.value : undefined]]);
      field.classList.toggle("kept", field.value !== "");
    };
    return field;
  }

  /** @param {Edit} edit */
  notesOn(edit) {
    const place = placeOf(edit);
    const earlier = this.version.approvals.flatMap((approval) =>
      (approval.notes ?? [])
        .filter((note) => note.place === place)
        .map((note) => make("p", "remark kept", make("b", "", nameOf(approval)), ` ${note.comment}`)),
    );
    return make("div", "", ...earlier, this.mayComment && this.#field(place, "Comment on this edit"));
  }

  /** @param {keyof typeof VERDICTS} kind */
  async #give(kind) {
    if (this.#task.isRunning) return;
    const { title, done, options } = VERDICTS[kind];
    const [{ workbook }, { sha256 }] = [this.standing, this.version];
    const notes = [...this.draft.entries].filter(([place]) => place !== WHOLE).map((pair) => pair.join("="));
    const comment = this.#field(WHOLE, kind === "reject" ? "Why is it rejected?" : "A comment on the whole version");
    comment.required = kind === "reject" || (kind === "comment" && notes.length === 0);
    const sent = notes.length > 0 ? ` It is sent with ${counted(notes.length, "comment")} on edits.` : "";
    const about = make("p", "", `This is recorded for good, for the file with SHA-256 ${sha256.slice(0, 12)}.${sent}`);
    if (!(await ask(`${title}${kind === "comment" ? " on" : ""} ${fileNameOf(workbook)}`, title, about, comment)))
      return;
    await this.#task.run(async (attention) => {
      const fields = { ...options, workbook, version: sha256, comment: comment.value.trim() || [], notes };
      await this.backend.run({ command: "approve", inputs: {}, options: fields, links: [] }, attention);
      this.draft.clear();
      this.onSent(`You ${done} ${fileNameOf(workbook)}.`, kind !== "comment");
    });
  }
}

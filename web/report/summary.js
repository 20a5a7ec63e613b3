// What the report opens with: the alarms, the key outputs, the flags, the bridges and the two versions.

import { button, counted, make, table } from "../common/dom.js";
import { versionList } from "../common/versions.js";
import { placeOf } from "./model.js";

/** @import { Edit, KeyOutput, ReportData } from "./model.js" */

/** @typedef {(text: string, edit: Edit | undefined) => Node | string} EditLink */

/** The list has them all. */
const MOST_FLAGGED = 10;
const MOST_WARNINGS = 200;

/** @param {ReportData} data */
export function hasSummary(data) {
  return data.notices.length + data.warnings.length + data.outputs.length > 0 || data.edits[0]?.risks.length !== 0;
}

/**
 * @param {ReportData} data
 * @param {number} digits Of each hash.
 */
export const bothVersions = (data, digits) => versionList({ Old: data.old, New: data.new }, digits);

/** @param {ReportData} data */
function keyOutputs({ outputs, caveat }) {
  const rows = outputs.map((it) => [it.name, it.old ?? "no value", it.new ?? "no value", it.change]);
  return table("outputs", ["Output", "Before", caveat ? `After (${caveat})` : "After", "Change"], rows);
}

/**
 * @param {KeyOutput} output
 * @param {(text: string, entry: number | null) => Node | string} link
 */
function waterfall(output, link) {
  if (output.no_bridge) return make("p", "faint", output.no_bridge);
  const rows = output.bridge.map(([step, [kind, left, width]]) => {
    const bar = make("div", `step ${kind}`);
    Object.assign(bar.style, { marginLeft: `${left}%`, width: `${width}%` });
    return [link(step.text, step.entry), bar, step.shown];
  });
  return table("bridge", ["Step", "Level", "Amount"], rows);
}

/**
 * @param {ReportData} data
 * @param {((edit: Edit) => void) | null} goTo Null for print, where nothing is a link and nothing is folded.
 */
export function summary(data, goTo) {
  /** @type {EditLink} */
  const link = (text, edit) => (goTo && edit ? button(text, () => goTo(edit), "link") : text);
  const section = (/** @type {string} */ title, /** @type {number} */ count, /** @type {Node[]} */ ...content) =>
    count > 0 && make("section", "", make("h2", "", title), ...content);

  const notices = data.notices.map(([text, isAlarm]) => make("li", isAlarm ? "risk" : "", text));
  const warnings = data.warnings.slice(0, MOST_WARNINGS).map((text) => make("li", "", text));
  if (data.warnings.length > MOST_WARNINGS) warnings.push(make("li", "", "The JSON has the other warnings."));
  const flagged = data.edits.filter((edit) => edit.risks.length > 0);
  const flags = flagged.slice(0, MOST_FLAGGED).map((edit) => {
    const place = link([placeOf(edit), edit.labels].filter(Boolean).join(" "), edit);
    return make("li", "", place, " ", make("span", "risk", `⚠ ${edit.risks.join("; ")}`));
  });
  const unlisted = flagged.length - MOST_FLAGGED;
  if (unlisted > 0) flags.push(make("li", "", `and ${counted(unlisted, "more flagged edit")}`));
  const byEntry = new Map(data.edits.map((edit) => [edit.entry, edit]));
  const bridges = data.outputs.map((output, index) => {
    const chart = waterfall(output, (text, entry) => link(text, byEntry.get(entry ?? -1)));
    return make("details", { open: index === 0 || !goTo }, make("summary", "", output.name), chart);
  });
  const scale = "The scale covers only the values that the output passes through, so it need not start at zero.";
  return make(
    "div",
    { className: "summary", tabIndex: 0 },
    section("Read first", notices.length, make("ul", "notices", ...notices)),
    section("Key outputs", data.outputs.length, keyOutputs(data)),
    section("Flags", flags.length, make("ul", "flags", ...flags)),
    section("What moved the outputs", bridges.length, ...bridges, make("p", "faint", `${data.order_note} ${scale}`)),
    section("Warnings", warnings.length, make("ul", "warnings", ...warnings)),
    goTo && section("Versions", 1, bothVersions(data, 64)),
  );
}

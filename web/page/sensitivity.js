// Which inputs move an output most, as a chart of bars.

import { addressOn } from "../common/address.js";
import { counted, make, menu, table } from "../common/dom.js";
import { formOf } from "./frame.js";
import { cellLink } from "./listing.js";
import { Answer, withoutAdvice } from "./task.js";

/** @import { Attention } from "./backend.js" */
/** @import { Subject } from "./subject.js" */

/**
 * @typedef {{sheet: string, cell: string, label: string | null, shown: string, status: string}} NamedCell
 * @typedef {NamedCell & {down: number | null, up: number | null, jumps: boolean}} InputEffect
 * @typedef {NamedCell & {inputs: InputEffect[], inputs_tried: number}} Ranking
 */

const MOST_BARS = 25;

/** @param {NamedCell} cell */
const doubtOf = ({ status }) =>
  !["verified", "calculated"].includes(status) && make("div", "risk", status.replace("_", " "));

/** @param {number | null} change */
function amount(change) {
  const digits = Math.abs(change ?? 0) < 1000 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 0 };
  return change?.toLocaleString("en", { signDisplay: "exceptZero", ...digits }).replace("-", "−") ?? "no number";
}

/**
 * @param {Ranking} output
 * @param {string} step
 * @param {Subject} subject
 */
function tornado(output, step, { book }) {
  const inputs = output.inputs.slice(0, MOST_BARS);
  // A jump would flatten all other bars, so it sets the scale only if there is nothing else.
  const smooth = inputs.filter(({ jumps }) => !jumps);
  const sizes = (smooth.length > 0 ? smooth : inputs).flatMap(({ down, up }) => [down ?? 0, up ?? 0]).map(Math.abs);
  const widest = Math.max(Number.MIN_VALUE, ...sizes);
  const bar = (/** @type {"down" | "up"} */ way, /** @type {number | null} */ change) => {
    const length = Math.max(-50, Math.min(50, (50 * (change ?? 0)) / widest));
    const element = make("div", `step ${way}`);
    Object.assign(element.style, { marginLeft: `${50 + Math.min(0, length)}%`, width: `${Math.abs(length)}%` });
    return element;
  };
  const place = (/** @type {NamedCell} */ it) =>
    make("small", "", cellLink(addressOn(it.sheet, it.cell), book), ` ${it.shown}`);
  const row = (/** @type {InputEffect} */ input) => [
    make("span", "", input.label, place(input), input.jumps && make("div", "risk", "acts as a switch"), doubtOf(input)),
    make("div", "bars", bar("down", input.down), bar("up", input.up)),
    make("span", "", make("div", "", amount(input.down)), make("div", "", amount(input.up))),
  ];
  const key = [make("span", "step down"), ` input −${step}% `, make("span", "step up"), ` input +${step}%`];
  const tried = `Each input was moved alone. Of ${counted(output.inputs_tried, "input")}, ${output.inputs.length} moved it.`;
  return [
    make("h3", "", output.label, place(output)),
    doubtOf(output),
    make("p", "tornado-key", ...key),
    inputs.length > 0 && table("figures tornado", ["Input", "Effect", "Change"], inputs.map(row)),
    make("p", "faint", tried, output.inputs.length > MOST_BARS && ` The strongest ${MOST_BARS} are shown.`),
  ];
}

/** @param {Subject} subject */
export function sensitivityPanel(subject) {
  const output = make("input", { name: "output", placeholder: "The main one, or a cell or label" });
  const step = menu(
    "Step",
    ["1", "5", "10", "25"].map((percent) => [percent, `by ${percent}%`]),
  );
  const answer = new Answer();
  const rank = async (/** @type {Attention} */ attention) => {
    const options = { outputs: output.value.trim() || [], step: step.value };
    /** @type {{outputs: Ranking[], warnings: string[]}} */
    const { outputs, warnings } = await subject.json("sensitivity", attention, options);
    return [
      make("ul", "warnings", ...warnings.map((warning) => make("li", "", withoutAdvice(warning)))),
      ...outputs.flatMap((ranking) => tornado(ranking, options.step, subject)),
      subject.saver("Download the chart", ["sensitivity", "report_url", "sensitivity.html"], options),
    ];
  };
  const buttons = make("div", "actions", make("button", "primary", "Move each input"), step);
  const form = formOf("what-if", [make("label", "", "Output", output), buttons], () => answer.fill(rank));
  return make("div", "", form, answer.fill(rank).element);
}

//! An edit in words, the same in every format. The text is the workbook's own: escape it.

mod cells;
mod happened;
mod invisible;
mod outputs;
mod overview;
mod places;
mod risk;
mod text;

use xldiff_diff::{Category, Diff, Edit, Flag};

use crate::digits::grouped;
pub(crate) use cells::{has_two_formulas, notes, values};
pub(crate) use happened::{carried, happened};
pub(crate) use invisible::visible;
pub(crate) use outputs::{ImpactWriter, bridge_ends, other_cause, output_name};
pub(crate) use overview::{Notice, notices, overview};
pub(crate) use places::{labels, noun, range_name, subject};
pub(crate) use risk::{flagged_count, rank, risks, warning};
pub use text::counted;
pub(crate) use text::{listed, shortened};

/// `Inputs!B3 Tax rate: 0.25 → 0.27`
pub(crate) fn one_line(edit: &Edit<'_>) -> String {
    let separator = if edit.first.operation.cell_edit().is_some() {
        "!"
    } else {
        ", "
    };
    let sheet = edit
        .first
        .sheet_name()
        .map(|sheet| format!("{sheet}{separator}"));
    let labels = labels(edit).map(|labels| format!(" {labels}:"));
    let what = values(edit.first).map_or_else(
        || happened(edit),
        |[old, new]| format!("{} → {}", shortened(&old, 30), shortened(&new, 30)),
    );
    format!(
        "{}{}{} {what}",
        sheet.unwrap_or_default(),
        subject(edit),
        labels.unwrap_or_default()
    )
}

/// The last line of a report.
pub(crate) fn conclusion(diff: &Diff, flagged: usize, lists_saves: bool) -> String {
    let (summary, results) = (&diff.summary, &diff.results);
    let mut text = match (summary.edits, flagged) {
        (0, _) if summary.by_save + results.unexplained.count + results.volatile > 0 => {
            "No edits.".to_owned()
        }
        (0, _) => "No changes.".to_owned(),
        (edits, 0) => format!("{}.", counted(edits, "edit")),
        (edits, flagged) => format!("{}, {} flagged.", counted(edits, "edit"), grouped(flagged)),
    };
    let unlisted = [
        (
            summary.references_shifted,
            "formula",
            "whose references only followed",
        ),
        (
            if lists_saves { 0 } else { summary.by_save },
            "change",
            "that saving made",
        ),
        (
            results.volatile,
            "result",
            "that moved with the clock, chance or the computer",
        ),
    ];
    let unlisted = unlisted.into_iter().filter(|&(count, ..)| count > 0);
    let unlisted = Vec::from_iter(
        unlisted.map(|(count, noun, rest)| format!("{} {rest}", counted(count, noun))),
    );
    if !unlisted.is_empty() {
        text += &format!(" Not listed: {}.", unlisted.join("; "));
    }
    if diff.redacted && summary.entries > 0 {
        text += " Values, labels and code are hidden.";
    }
    if summary.ignored > 0 {
        text += &format!(" Ignored: {}.", counted(summary.ignored, "change"));
    }
    text
}

/// What stands for a diff of code that is too long to show: `155 lines removed`.
pub(crate) fn code_size(code: &str) -> String {
    let counts = [('+', "added"), ('-', "removed")].map(|(sign, verb)| {
        (
            code.lines().filter(|line| line.starts_with(sign)).count(),
            verb,
        )
    });
    let clauses = counts.into_iter().filter(|&(count, _)| count > 0);
    Vec::from_iter(clauses.map(|(count, verb)| format!("{} {verb}", counted(count, "line"))))
        .join(", ")
}

/// The diff of a module or a query, unless it would only be noise.
pub(crate) fn code(edit: &Edit<'_>) -> Option<String> {
    let is_noise = edit.first.category() == Category::File || edit.flags.contains(&Flag::CaseOnly);
    let hunks = edit.first.operation.text_diff();
    hunks.filter(|hunks| !is_noise && !hunks.is_empty())
}

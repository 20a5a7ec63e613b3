//! An edit in words, the same in every format. The text is the workbook's own: escape it.

mod cells;
mod happened;
mod places;
mod risk;
mod text;

use xldiff_diff::{Category, Edit, Flag, Summary};

pub(crate) use cells::{has_two_formulas, notes, values};
pub(crate) use happened::happened;
pub(crate) use places::{labels, subject};
pub(crate) use risk::{impact, riskiest_first, risks, warning};
pub(crate) use text::{counted, listed, shortened};

/// The last line of a report.
pub(crate) fn conclusion(summary: &Summary, flagged: usize) -> String {
    let mut text = match (summary.edits, flagged) {
        (0, _) => "No changes.".to_owned(),
        (edits, 0) => format!("{}.", counted(edits, "edit")),
        (edits, flagged) => format!("{}, {flagged} flagged.", counted(edits, "edit")),
    };
    if summary.references_shifted > 0 {
        text += &format!(
            " Not listed: {} whose references only followed.",
            counted(summary.references_shifted, "formula")
        );
    }
    if summary.ignored > 0 {
        text += &format!(" Ignored: {}.", counted(summary.ignored, "change"));
    }
    text
}

/// The diff of a module or a query, unless it would only be noise.
pub(crate) fn code(edit: &Edit<'_>) -> Option<String> {
    let is_noise = edit.first.category() == Category::File || edit.flags.contains(&Flag::CaseOnly);
    let hunks = edit.first.operation.text_diff();
    hunks.filter(|hunks| !is_noise && !hunks.is_empty())
}

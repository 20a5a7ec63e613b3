//! How much an edit matters: its flags, and what it feeds.

use xldiff_diff::{Change, Diff, Edit, Flag};
use xldiff_formula::Prefix;

use super::text::{MAX_CELLS, counted, listed, shortened};

/// Why a flag matters, with the cells that it concerns.
pub(crate) fn warning(flag: Flag, change: &Change) -> String {
    let cells = |list: Option<&Vec<String>>| {
        list.filter(|list| !list.is_empty())
            .map(|list| listed(list, MAX_CELLS))
    };
    match flag {
        Flag::BrokenReference => match cells(change.evidence.as_ref().map(|data| &data.broken)) {
            Some(cells) => format!("leaves #REF! in {cells}"),
            None => "a new #REF!".to_owned(),
        },
        Flag::OutsideRange => format!(
            "left out of the total in {}",
            cells(change.evidence.as_ref().map(|data| &data.totals)).unwrap_or_default()
        ),
        Flag::FormulaOverwritten => "formula overwritten by a value".to_owned(),
        Flag::StaleReference => {
            "stale reference: its target moved, and it did not follow".to_owned()
        }
        Flag::InconsistentFormula => "differs from the formulas around it".to_owned(),
        Flag::NewMacro => "new macro".to_owned(),
        Flag::NewExternalLink => "new link to another file".to_owned(),
        Flag::NewConnection => "new data connection".to_owned(),
        Flag::VeryHidden => "very hidden: only a macro can show this sheet".to_owned(),
        Flag::TypeChanged => "changed between number and text".to_owned(),
        Flag::Hidden => "in a hidden place".to_owned(),
        Flag::CaseOnly => "letter case only".to_owned(),
    }
}

/// What an edit feeds, then the outputs that it reaches. Nothing if it surely feeds nothing.
pub(crate) fn impact(change: &Change) -> Vec<String> {
    const MAX_OUTPUTS: usize = 3;
    let Some(impact) = change
        .impact
        .as_deref()
        .filter(|impact| impact.cells + impact.unresolved > 0)
    else {
        return Vec::new();
    };
    let mut head = match (impact.cells, impact.complete) {
        (0, _) => "feeds no cell that can be traced".to_owned(),
        (cells, true) => format!("feeds {}", counted(cells, "cell")),
        (cells, false) => format!("feeds at least {}", counted(cells, "cell")),
    };
    if impact.output_count > impact.outputs.len().min(MAX_OUTPUTS) {
        head += &format!(
            ", {} among them",
            counted(impact.output_count, "final output")
        );
    }
    if impact.unresolved > 0 {
        head += &format!(" ({} unresolved)", counted(impact.unresolved, "formula"));
    }
    let reaches = impact.outputs.iter().take(MAX_OUTPUTS).map(|output| {
        let place = format!("{}{}", Prefix::sheet(&output.sheet), output.cell);
        let name = output
            .label
            .as_ref()
            .map_or(place.clone(), |label| format!("{label} ({place})"));
        let values = match [&output.old, &output.new]
            .map(|value| value.as_deref().map(|value| shortened(value, 40)))
        {
            [Some(old), Some(new)] if old == new => {
                format!("still {}", if new.is_empty() { "empty" } else { &new })
            }
            [None, None] => "no stored result".to_owned(),
            both => both
                .map(|value| value.unwrap_or_else(|| "no stored result".to_owned()))
                .join(" → "),
        };
        format!("reaches {name}: {values}")
    });
    [head].into_iter().chain(reaches).collect()
}

/// The flags that mean a risk.
pub(crate) fn risks<'a>(edit: &'a Edit<'_>) -> impl Iterator<Item = Flag> + 'a {
    edit.flags
        .iter()
        .copied()
        .filter(|&flag| flag != Flag::CaseOnly)
}

/// The edits by their riskiest flag, then by how much they feed; and how many are flagged.
pub(crate) fn riskiest_first(diff: &Diff) -> (Vec<Edit<'_>>, usize) {
    let mut edits = diff.edits();
    edits.sort_by_key(|edit| {
        let feeds = edit.first.impact.as_ref().map_or(0, |impact| impact.cells);
        (
            risks(edit).next().map_or(usize::MAX, |flag| flag as usize),
            std::cmp::Reverse(feeds),
        )
    });
    let flagged = edits.partition_point(|edit| risks(edit).next().is_some());
    (edits, flagged)
}

//! How much an edit matters, by its flags.

use xldiff_diff::{Edit, Evidence, Flag};

use super::text::{MAX_CELLS, listed};

/// Why a flag of an edit matters, with the cells that it concerns.
pub(crate) fn warning(flag: Flag, edit: &Edit<'_>) -> String {
    let cells = |list: fn(&Evidence) -> &Vec<String>| {
        let mut lists = edit
            .changes()
            .filter_map(|change| change.evidence.as_deref().map(list));
        lists
            .find(|list| !list.is_empty())
            .map(|list| listed(list, MAX_CELLS))
    };
    match flag {
        Flag::NewError => format!(
            "a new error in {}",
            cells(|it| &it.errors).unwrap_or_default()
        ),
        Flag::CheckFailed => format!(
            "feeds the failed check in {}",
            cells(|it| &it.checks).unwrap_or_default()
        ),
        Flag::MacrosRemoved => "macros removed".to_owned(),
        Flag::ContentLost => "probably lost by the program that saved".to_owned(),
        Flag::ManualCalculation => "calculation set to manual".to_owned(),
        Flag::PastedAsValues => "pasted as values: the formulas are gone".to_owned(),
        Flag::BrokenReference => match cells(|it| &it.broken) {
            Some(cells) => format!("leaves #REF! in {cells}"),
            None => "a new #REF!".to_owned(),
        },
        Flag::OutsideRange => format!(
            "left out of the total in {}",
            cells(|it| &it.totals).unwrap_or_default()
        ),
        Flag::FormulaOverwritten => "formula overwritten by a value".to_owned(),
        Flag::StaleReference => match cells(|it| &it.stale) {
            Some(cells) => {
                format!("this sheet is now out of line with the others that are read in {cells}")
            }
            None => "stale reference: its target moved, and it did not follow".to_owned(),
        },
        Flag::InconsistentFormula => "differs from the formulas around it".to_owned(),
        Flag::NewMacro => "new macro".to_owned(),
        Flag::NewExternalLink => "new link to another file".to_owned(),
        Flag::NewConnection => "new data connection".to_owned(),
        Flag::VeryHidden => "very hidden: only a macro can show this sheet".to_owned(),
        Flag::TypeChanged => "changed between number and text".to_owned(),
        Flag::Hidden => "in a hidden place".to_owned(),
        Flag::Actuals => "actuals typed over the forecast".to_owned(),
        Flag::NewPeriods => "periods added to the timeline".to_owned(),
        Flag::CaseOnly => "letter case only".to_owned(),
    }
}

/// The flags that mean a risk. Pasting as values overwrites formulas, which need not be said twice.
pub(crate) fn risks<'a>(edit: &'a Edit<'_>) -> impl Iterator<Item = Flag> + 'a {
    let is_pasted = edit.flags.contains(&Flag::PastedAsValues);
    let is_risk =
        move |&flag: &Flag| flag.is_risk() && !(is_pasted && flag == Flag::FormulaOverwritten);
    edit.flags.iter().copied().filter(is_risk)
}

/// The lower, the sooner an edit should be read: by its riskiest flag, then by how much it feeds.
pub(crate) fn rank(edit: &Edit<'_>) -> impl Ord + use<> {
    let feeds = edit.first.impact.as_ref().map_or(0, |impact| impact.cells);
    (
        risks(edit).next().map_or(usize::MAX, |flag| flag as usize),
        std::cmp::Reverse(feeds),
    )
}

pub(crate) fn flagged_count(edits: &[Edit<'_>]) -> usize {
    edits
        .iter()
        .filter(|edit| risks(edit).next().is_some())
        .count()
}

//! The diff in numbers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xldiff_snapshot::Category;

use super::change::Change;
use super::edit::Edits;
use super::names::{Action, Flag, PartOf};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// The entries that are part of no other, a group once. Zero means no change.
    pub edits: usize,
    pub entries: usize,
    /// Those of the entries that a program made when it saved.
    pub by_save: usize,
    pub sheets_added: usize,
    pub sheets_removed: usize,
    pub sheets_renamed: usize,
    pub formulas_changed: usize,
    pub values_hardcoded_changed: usize,
    pub values_evaluated_changed: usize,
    pub vba_modules_changed: usize,
    /// Formulas that the spreadsheet program rewrote by itself. They have no entries.
    pub references_shifted: usize,
    /// Entries that the options left out, and numbers within the tolerance.
    pub ignored: usize,
    pub edits_by_category: BTreeMap<Category, usize>,
    pub edits_by_flag: BTreeMap<Flag, usize>,
}

impl Summary {
    /// Of some changes that were picked from a diff.
    pub fn of(changes: &[Change]) -> Self {
        Self::new(changes, 0, 0)
    }

    /// `changes` are in order, with their groups numbered.
    pub(crate) fn new(changes: &[Change], references_shifted: usize, ignored: usize) -> Self {
        let count = |category| {
            changes
                .iter()
                .filter(|change| change.category() == category)
                .count()
        };
        let sheets = |action| {
            changes
                .iter()
                .filter(|c| (c.category(), c.action()) == (Category::Sheet, action))
                .count()
        };
        let mut summary = Self {
            entries: changes.len(),
            by_save: changes
                .iter()
                .filter(|it| it.part_of == Some(PartOf::Save))
                .count(),
            sheets_added: sheets(Action::Added),
            sheets_removed: sheets(Action::Removed),
            sheets_renamed: sheets(Action::Renamed),
            formulas_changed: count(Category::Formula),
            values_hardcoded_changed: count(Category::ValueHardcoded),
            values_evaluated_changed: count(Category::ValueEvaluated),
            vba_modules_changed: count(Category::Vba),
            references_shifted,
            ignored,
            ..Self::default()
        };
        for edit in Edits::without_consequences(changes).iter() {
            summary.edits += 1;
            *summary
                .edits_by_category
                .entry(edit.first.category())
                .or_default() += 1;
            edit.flags
                .iter()
                .for_each(|&flag| *summary.edits_by_flag.entry(flag).or_default() += 1);
        }
        summary
    }
}

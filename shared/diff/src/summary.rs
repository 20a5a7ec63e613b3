//! The diff in numbers.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::cells::Differences;
use crate::{Action, Category, Change, Flag};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Summary {
    /// The entries that are part of no other, a group once. Zero means no change.
    pub edits: usize,
    pub entries: usize,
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
    /// `changes` are in order, with their groups numbered.
    pub(crate) fn new(changes: &[Change], found: &[Differences], ignored: usize) -> Self {
        let count = |category| {
            changes
                .iter()
                .filter(|change| change.category == category)
                .count()
        };
        let sheets = |action| {
            changes
                .iter()
                .filter(|c| (c.category, c.action) == (Category::Sheet, action))
                .count()
        };
        let mut summary = Self {
            entries: changes.len(),
            sheets_added: sheets(Action::Added),
            sheets_removed: sheets(Action::Removed),
            sheets_renamed: sheets(Action::Renamed),
            formulas_changed: count(Category::Formula),
            values_hardcoded_changed: count(Category::ValueHardcoded),
            values_evaluated_changed: count(Category::ValueEvaluated),
            vba_modules_changed: count(Category::Vba),
            references_shifted: found.iter().map(|found| found.shifted).sum(),
            ignored: ignored + found.iter().map(|found| found.tolerated).sum::<usize>(),
            ..Self::default()
        };
        for edit in Edit::all(changes) {
            summary.edits += 1;
            *summary
                .edits_by_category
                .entry(edit.first.category)
                .or_default() += 1;
            edit.flags
                .iter()
                .for_each(|&flag| *summary.edits_by_flag.entry(flag).or_default() += 1);
        }
        summary
    }
}

/// What a person did once: an entry that is part of no other, or a whole group.
#[derive(Clone, Debug)]
pub struct Edit<'a> {
    pub first: &'a Change,
    /// The place of `first` among the entries.
    pub index: usize,
    /// The other entries of its group.
    pub rest: Vec<&'a Change>,
    /// Those of all its entries, riskiest first.
    pub flags: Vec<Flag>,
}

impl<'a> Edit<'a> {
    pub(crate) fn all(changes: &'a [Change]) -> Vec<Self> {
        let (mut edits, mut groups): (Vec<Edit<'a>>, BTreeMap<u32, usize>) = Default::default();
        for (index, change) in changes.iter().enumerate().filter(|(_, it)| it.is_edit()) {
            let place = change.group.map_or(edits.len(), |group| {
                *groups.entry(group).or_insert(edits.len())
            });
            match edits.get_mut(place) {
                Some(edit) => {
                    edit.rest.push(change);
                    edit.flags.extend(&change.flags);
                    edit.flags.sort_unstable();
                    edit.flags.dedup();
                }
                None => edits.push(Edit {
                    first: change,
                    index,
                    rest: Vec::new(),
                    flags: change.flags.clone(),
                }),
            }
        }
        edits
    }

    /// The rectangle around all of it.
    pub fn place(&self) -> Option<xldiff_formula::Range> {
        self.rest
            .iter()
            .chain([&self.first])
            .filter_map(|change| change.place())
            .reduce(xldiff_formula::Range::union)
    }
}

//! The edits that move a model on in time: actuals that take the place of a forecast, and new periods.
//! Each is one edit, and no alarm.

use std::collections::BTreeMap;

use xldiff_formula::CellRef;
use xldiff_layout::{Labels, Timeline};
use xldiff_snapshot::Cells;

use crate::model::{CellEdit, Change, Flag, Operation};

/// One or two overwritten cells are what the flag `formula_overwritten` is there to catch.
const FEWEST_ACTUALS: usize = 3;

/// The cells that were edited under one period, each with its index among the changes.
struct Period<'a> {
    timeline: Timeline<'a>,
    edits: Vec<(usize, &'a CellEdit)>,
}

/// `changes` are those of one sheet, whose new cells are `cells`.
pub(super) fn mark<'l>(
    changes: &mut [Change],
    cells: &Cells,
    labels: impl FnOnce() -> &'l Labels<'l>,
) {
    let is_candidate = |change: &Change| {
        change.is_edit()
            && change
                .operation
                .cell_edit()
                .is_some_and(|it| it.old.is_none() || it.has_formula())
    };
    if changes
        .iter()
        .filter(|it| is_candidate(it))
        .nth(FEWEST_ACTUALS - 1)
        .is_none()
    {
        return;
    }
    let labels = labels();
    if labels.timelines().next().is_none() {
        return;
    }
    let mut periods: BTreeMap<u32, Period<'_>> = BTreeMap::new();
    for (index, change) in changes.iter().enumerate().filter(|(_, it)| it.is_edit()) {
        if let Operation::SetCell(edit) = &change.operation
            && let Some(at) = edit.to
            && let Some(timeline) = labels.timeline(at).filter(|it| it.has_period(at.col))
        {
            let period = periods.entry(at.col).or_insert(Period {
                timeline,
                edits: Vec::new(),
            });
            period.edits.push((index, edit));
        }
    }
    let (mut actuals, mut added) = (Vec::new(), Vec::new());
    for (&col, period) in &periods {
        actuals.extend(period.actuals(col, cells));
        // A timeline that is new from its first period on is a new table.
        let first = period
            .timeline
            .periods()
            .next()
            .and_then(|it| periods.get(&it.at.col));
        if first.is_none_or(|it| !it.is_new()) && period.is_new() {
            added.extend(
                period
                    .edits
                    .iter()
                    .filter(|(_, edit)| edit.old.is_none())
                    .map(|it| it.0),
            );
        }
    }
    for (members, flag) in [(actuals, Flag::Actuals), (added, Flag::NewPeriods)] {
        for &index in &members {
            let change = &mut changes[index];
            change.join_group(members[0]);
            change.add_flag(flag);
            if flag == Flag::Actuals {
                [
                    Flag::FormulaOverwritten,
                    Flag::PastedAsValues,
                    Flag::InconsistentFormula,
                ]
                .into_iter()
                .for_each(|it| change.flags.remove(it));
            }
        }
    }
}

impl Period<'_> {
    /// A period has become an actual one where its cells are now built as those of the period before
    /// it: typed where those are typed. So a typed total, or a period after a gap, stays an alarm.
    fn actuals(&self, col: u32, cells: &Cells) -> Vec<usize> {
        let Some(previous) = self.timeline.previous(col) else {
            return Vec::new();
        };
        let is_like_previous = |row: u32| {
            let [before, own] = [previous, col].map(|col| cells.get(CellRef::new(row, col)));
            before.zip(own).is_some_and(|(before, own)| {
                before.formula == own.formula
                    && before.value.number().is_some() == own.value.number().is_some()
            })
        };
        let is_typed_over = |edit: &CellEdit| {
            edit.old.as_ref().is_some_and(|it| it.is_formula())
                && edit
                    .new
                    .as_ref()
                    .is_some_and(|it| it.value().number().is_some())
        };
        let members = self
            .edits
            .iter()
            .filter(|(_, edit)| is_like_previous(edit.at().row));
        let typed_over = Vec::from_iter(
            members
                .clone()
                .filter(|(_, edit)| is_typed_over(edit))
                .map(|(_, edit)| edit.at().row),
        );
        let (Some(&top), Some(&bottom)) = (typed_over.iter().min(), typed_over.iter().max()) else {
            return Vec::new();
        };
        // Whoever types a period in types most of it.
        let forecasts_left = cells.rows_between(top, bottom).filter(|row| {
            let is_typed = row
                .get(previous)
                .is_some_and(|it| it.is_hardcoded() && it.value.number().is_some());
            is_typed && row.get(col).is_some_and(|it| it.formula.is_some())
        });
        match typed_over.len() >= FEWEST_ACTUALS.max(forecasts_left.count()) {
            true => members.map(|&(index, _)| index).collect(),
            false => Vec::new(),
        }
    }

    fn is_new(&self) -> bool {
        let names_it = |edit: &CellEdit| edit.old.is_none() && edit.at().row == self.timeline.row();
        self.edits.len() >= FEWEST_ACTUALS && self.edits.iter().any(|(_, edit)| names_it(edit))
    }
}

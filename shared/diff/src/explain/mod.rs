//! Stage 4: tells edits from their consequences, and adds groups, flags and labels.

mod causes;
mod flags;
mod groups;
mod ignore;
mod periods;
mod refresh;
mod saves;
mod tables;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use xldiff_snapshot::Snapshot;

pub(crate) use causes::own_cause;
pub(crate) use ignore::drop_ignored;

use crate::apply::Rewriter;
use crate::compare::{Differences, Operations};
use crate::mapping::Mapper;
use crate::model::{Change, Labels, Operation};
use crate::sequence::draining;

pub(crate) fn changes(
    mapper: &Mapper<'_>,
    operations: Operations,
    differences: &[Differences],
) -> Vec<Change> {
    let Operations {
        tabs,
        pairs,
        with_sheets,
        workbook,
    } = operations;
    let labeller = Labeller::new(mapper.new);
    let rewriter = OnceLock::new();
    let annotate = |mut changes: Vec<Change>| {
        let mut known_labels = HashSet::new();
        for change in &mut changes {
            change.flags = flags::of(mapper, change);
            note_followed(mapper, &rewriter, change);
            change.labels = labeller
                .labels(change, &mut known_labels)
                .unwrap_or_default();
        }
        changes
    };
    let of_pairs: Vec<Vec<Change>> = (mapper.alignment.pairs().par_iter().zip(pairs))
        .map(|(pair, operations)| {
            let mut changes = annotate(causes::on_pair(mapper, pair, operations));
            groups::assign(mapper, &mut changes);
            periods::mark(&mut changes, &mapper.new.sheets[pair.new].cells, || {
                labeller.of_sheet(pair.new)
            });
            changes
        })
        .collect();

    let mut changes = annotate(causes::on_workbook(mapper, tabs));
    for mut more in of_pairs {
        groups::shift_past(&mut more, changes.len());
        changes = joined(changes, more);
    }
    changes = joined(changes, annotate(causes::with_sheets(with_sheets)));
    let mut of_workbook = annotate(causes::on_workbook(mapper, workbook));
    groups::assign(mapper, &mut of_workbook);
    groups::shift_past(&mut of_workbook, changes.len());
    changes.extend(of_workbook);
    causes::never_hide_all(&mut changes);
    flags::on_deletions(mapper, differences, &mut changes);
    flags::on_additions(mapper, &mut changes);
    flags::on_shifts(mapper, &mut changes);
    changes
}

/// Notes how a changed formula would read had only its references followed, so that a report can
/// point at what was typed.
fn note_followed<'a>(mapper: &Mapper<'a>, rewriter: &OnceLock<Rewriter<'a>>, change: &mut Change) {
    if let Operation::SetCell(edit) = &change.operation
        && let Some((from, to)) = edit.from.zip(edit.new_place())
        && let [Some(old), Some(_)] = [&edit.old, &edit.new].map(|it| it.as_ref()?.formula())
    {
        let names = || mapper.new.sheets.iter().map(|it| it.name.clone()).collect();
        let rewriter = rewriter
            .get_or_init(|| Rewriter::through(mapper.old, mapper.alignment.clone(), names()));
        let followed = (!rewriter.changes_nothing()).then(|| rewriter.in_cell(old, from, to));
        if let Some(followed) = followed.filter(|it| it != old) {
            change.evidence.get_or_insert_default().followed = Some(format!("={followed}"));
        }
    }
}

/// Keeps the longer list where it is, since it may be most of the memory in use.
fn joined(mut first: Vec<Change>, mut second: Vec<Change>) -> Vec<Change> {
    if first.len() < second.len() {
        second.splice(0..0, draining(first));
        return second;
    }
    first.extend(draining(second));
    first
}

/// Finds each sheet's headers once, when a cell of it first needs a label.
struct Labeller<'a> {
    snapshot: &'a Snapshot,
    sheets: Vec<OnceLock<xldiff_layout::Labels<'a>>>,
}

impl<'a> Labeller<'a> {
    fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            sheets: snapshot.sheets.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    fn of_sheet(&self, sheet: usize) -> &xldiff_layout::Labels<'a> {
        let Snapshot {
            sheets, calendar, ..
        } = self.snapshot;
        self.sheets[sheet].get_or_init(|| xldiff_layout::Labels::new(&sheets[sheet], *calendar))
    }

    fn labels(&self, change: &Change, known: &mut HashSet<Arc<String>>) -> Option<Labels> {
        let Operation::SetCell(edit) = &change.operation else {
            return None;
        };
        let sheet = edit.sheet.new.filter(|_| !change.is_carried())?;
        let labels = self.of_sheet(sheet);
        let mut shared = |label: String| {
            known.get(&label).cloned().unwrap_or_else(|| {
                let label = Arc::new(label);
                known.insert(Arc::clone(&label));
                label
            })
        };
        Some(Labels {
            row: labels.row(edit.at()).map(&mut shared),
            column: labels.column(edit.at()).map(&mut shared),
        })
    }
}

/// Sheets in their new order, then removed sheets, then the workbook's own changes.
pub(crate) fn put_in_order(changes: &mut [Change], new: &Snapshot) {
    // A removed sheet is listed with a new one that took its name.
    let tabs: HashMap<&str, usize> = new
        .sheets
        .iter()
        .map(|sheet| sheet.name.as_str())
        .zip(0..)
        .collect();
    let order = |change: &Change| {
        let sheet = change.operation.sheet().and_then(|sheet| {
            let tab = sheet.new.or_else(|| tabs.get(sheet.name.as_str()).copied());
            tab.or(sheet.old.map(|old| new.sheets.len() + old))
        });
        let first = change
            .cell()
            .or(change.operation.ranges().first().map(|range| range.first));
        (
            sheet.map_or(u32::MAX, |sheet| sheet as u32),
            first,
            change.category(),
            change.action(),
        )
    };
    if !changes.is_sorted_by_key(order) {
        changes.sort_by_cached_key(order);
    }
    groups::renumber(changes);
}

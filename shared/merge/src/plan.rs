//! Runs the parts of a merge in their order.

use std::collections::BTreeSet;

use xldiff_diff::{Alignment, Category, Diff, Operation, Options, Rewriter, compare};
use xldiff_formula::Range;
use xldiff_layout::Labels;
use xldiff_snapshot::{EntryCell, Kind, Snapshot};

use crate::conflict::{Choices, Conflict};
use crate::layout::{self, SheetLayout};
use crate::ledger::{Clash, Ledger, MergeStep, Spot};
use crate::output::Output;
use crate::side::{EditedCopy, MergeInputs, brief};
use crate::{cells, doubts, formats, meaning, objects, scripts};

/// Three workbooks, and what each side did. It can be planned with one set of choices after another.
pub struct Merge<'a> {
    pub(crate) base: &'a Snapshot,
    pub(crate) ours: &'a Snapshot,
    pub(crate) theirs: &'a Snapshot,
    pub our_diff: Diff,
    pub their_diff: Diff,
    /// The sides, `ours` or `theirs`, whose edits could not be parted from what their save destroyed. Each is a conflict.
    pub damaged: Vec<&'static str>,
}

pub struct Plan<'a> {
    /// Applied together to ours, they give the result.
    pub steps: Vec<MergeStep>,
    /// Where theirs is not in the result, and no choice said so.
    pub conflicts: Vec<Conflict>,
    /// The conflicts that a choice settled.
    pub settled: Vec<Conflict>,
    /// Takes their cells and formulas to the result.
    pub from_theirs: Rewriter<'a>,
}

/// Says why a step cannot be written, given the way from their workbook to the result.
pub type Refusal<'f> = &'f dyn Fn(&MergeStep, &Rewriter<'_>) -> Option<String>;

impl<'a> Merge<'a> {
    pub fn new(
        base: &'a Snapshot,
        ours: &'a Snapshot,
        theirs: &'a Snapshot,
        options: &Options,
    ) -> Self {
        let (our_diff, their_diff) = rayon::join(
            || compare(base, ours, options),
            || compare(base, theirs, options),
        );
        Self {
            base,
            ours,
            theirs,
            our_diff,
            their_diff,
            damaged: Vec::new(),
        }
    }

    pub fn plan(&self, choices: &Choices, refusal: Refusal<'_>) -> Plan<'a> {
        let sides = MergeInputs {
            base: self.base,
            ours: EditedCopy::new(self.base, self.ours, &self.our_diff),
            theirs: EditedCopy::new(self.base, self.theirs, &self.their_diff),
        };
        // All else on a sheet counts on its inserts, deletes and moves. If one of those cannot be written,
        // the sheet stays ours, and the merge starts again.
        let (mut frozen, mut refused) = (BTreeSet::new(), Vec::new());
        refused.extend(self.damaged.iter().map(|side| doubts::damaged(side)));
        loop {
            let mut ledger = Ledger::new(choices);
            let (sheets, from_ours, from_theirs) = self.attempt(&sides, &frozen, &mut ledger);
            let mut needs_another = false;
            for step in std::mem::take(&mut ledger.steps) {
                let Some(why) = refusal(&step, &from_theirs) else {
                    ledger.steps.push(step);
                    continue;
                };
                let (change, sheet) = (&step.change, step.change.operation.sheet());
                let clash = |key, spot, reason| {
                    Clash::new(change.category(), key, spot, reason)
                        .between(None, None, Some(brief(change)))
                        .only_ours()
                };
                match sheet
                    .and_then(|it| it.old)
                    .filter(|_| shifts(&change.operation))
                {
                    Some(own) if frozen.insert(own) => {
                        refused.push(clash(
                            format!("frozen sheet {own}"),
                            Spot::Ours(own, None),
                            format!("{why}; so none of their edits to this sheet is in the result"),
                        ));
                        needs_another = true;
                    }
                    Some(_) => {}
                    None => {
                        let spot = sheet
                            .and_then(|it| it.new)
                            .map_or(Spot::Workbook, |index| Spot::Output(index, change.place()));
                        ledger.decide(clash(format!("unwritable {}", step.key()), spot, why));
                    }
                }
            }
            if !needs_another {
                refused
                    .into_iter()
                    .for_each(|clash| drop(ledger.decide(clash)));
                let located =
                    |clashes: Vec<Clash>| self.locate(clashes, &sheets, [&from_ours, &from_theirs]);
                return Plan {
                    steps: ledger.steps,
                    conflicts: located(ledger.open),
                    settled: located(ledger.settled),
                    from_theirs,
                };
            }
        }
    }

    /// Gives the layout, and the ways into it from ours and from theirs.
    fn attempt(
        &self,
        sides: &MergeInputs<'_>,
        frozen: &BTreeSet<usize>,
        ledger: &mut Ledger<'_>,
    ) -> (Vec<SheetLayout>, Rewriter<'a>, Rewriter<'a>) {
        let sheets = layout::settle(sides, frozen, ledger);
        sheets
            .iter()
            .for_each(|sheet| layout::sorts(sides, sheet, ledger));
        layout::blocks(sides, &sheets, ledger);
        layout::dispute_our_blocks(sides, &sheets, ledger);
        let from_theirs = self.way_from_theirs(sides, &sheets);

        let from_ours = Rewriter::new(self.ours, ledger.operations());
        let output = Output {
            sides,
            sheets: &sheets,
            from_ours: &from_ours,
            from_theirs: &from_theirs,
            records: &cells::Records::new(sides),
        };
        for sheet in sheets.iter().map(Some).chain([None]) {
            objects::merge(&output, sheet, ledger);
        }
        // The objects may have brought new names.
        let from_ours = Rewriter::new(self.ours, ledger.operations());
        let output = Output {
            from_ours: &from_ours,
            ..output
        };
        for sheet in &sheets {
            cells::merge(&output, sheet, ledger);
        }
        meaning::keep(&output, ledger);
        for sheet in &sheets {
            formats::merge(&output, sheet, ledger);
        }
        scripts::merge(&output, ledger);
        doubts::note(&output, ledger);
        (sheets, from_ours, from_theirs)
    }

    fn way_from_theirs(&self, sides: &MergeInputs<'_>, sheets: &[SheetLayout]) -> Rewriter<'a> {
        let pairs = sheets
            .iter()
            .filter_map(|sheet| sheet.theirs.clone())
            .collect();
        let alignment = Alignment::new(pairs, self.theirs.sheets.len(), sheets.len())
            .with_blocks(layout::our_blocks(sides, sheets));
        let mut rewriter = Rewriter::through(
            self.theirs,
            alignment,
            sheets.iter().map(|sheet| sheet.tab.name.clone()).collect(),
        );
        for (taken, free) in objects::chart_names(sides) {
            rewriter.learn_name(&taken, &free);
        }
        for edit in self
            .our_diff
            .changes
            .iter()
            .filter_map(|change| change.operation.object_edit())
        {
            let (Some(old), Some(new)) = (&edit.old, &edit.new) else {
                continue;
            };
            let sheet = sheets.iter().find(|sheet| {
                edit.sheet
                    .as_ref()
                    .is_some_and(|it| it.new == sheet.tab.ours)
            });
            match sheet
                .and_then(|sheet| sheet.ours.as_ref().zip(sheet.tab.theirs))
                .filter(|_| old.kind == Kind::Table)
            {
                // A table's columns are known by their places, in theirs and in the result.
                Some((ours, own)) => {
                    let theirs = self.theirs.sheets[own]
                        .objects_of(Kind::Table)
                        .find(|it| it.name == old.name);
                    let in_result = xldiff_snapshot::Object {
                        ranges: new.ranges.iter().filter_map(|&it| ours.range(it)).collect(),
                        ..new.clone()
                    };
                    let is_alike = |theirs: &&xldiff_snapshot::Object| theirs.fields == old.fields;
                    match theirs.filter(is_alike) {
                        Some(theirs) => rewriter.learn(Some(own), theirs, &in_result),
                        None => rewriter.learn_name(&old.name, &new.name),
                    }
                }
                None => rewriter.learn(None, old, new),
            }
        }
        rewriter
    }

    fn locate(
        &self,
        clashes: Vec<Clash>,
        sheets: &[SheetLayout],
        [from_ours, from_theirs]: [&Rewriter<'_>; 2],
    ) -> Vec<Conflict> {
        let labels: Vec<_> = sheets.iter().map(|_| std::cell::OnceCell::new()).collect();
        let conflict = |clash: Clash| {
            let (sheet, range) = match clash.spot {
                Spot::Workbook => (None, None),
                Spot::Output(sheet, range) => (Some(sheet), range),
                Spot::Ours(own, range) => {
                    let pair = from_ours.alignment().of_old(own);
                    (
                        pair.map(|it| it.new),
                        pair.zip(range).and_then(|(pair, range)| pair.range(range)),
                    )
                }
            };
            let cell = range.filter(|it| it.cell_count() == 1).map(|it| it.first);
            let in_ours = sheet
                .zip(cell)
                .and_then(|place| Some((place.0, from_ours.alignment().backward(place)?)));
            let labels = in_ours.map(|(sheet, (own, at))| {
                (
                    labels[sheet]
                        .get_or_init(|| Labels::new(&self.ours.sheets[own], self.ours.calendar)),
                    at,
                )
            });
            let choices = [
                ("ours", true),
                ("theirs", clash.can_take_theirs),
                ("value", clash.can_take_value),
            ];
            let entry_cell =
                sheet
                    .zip(range)
                    .filter(|_| clash.can_take_value)
                    .map(|(sheet, range)| {
                        let place = (sheet, range.first);
                        let ours = from_ours
                            .alignment()
                            .backward(place)
                            .map(|it| (self.ours, it));
                        let theirs = || {
                            from_theirs
                                .alignment()
                                .backward(place)
                                .map(|it| (self.theirs, it))
                        };
                        let is_number = |it: &Option<String>| {
                            it.as_ref().is_some_and(|it| it.parse::<f64>().is_ok())
                        };
                        let cell = ours
                            .or_else(theirs)
                            .map(|(snapshot, place)| EntryCell::at(snapshot, place));
                        EntryCell {
                            holds_number: clash.versions[1..].iter().any(is_number),
                            ..cell.unwrap_or_default()
                        }
                    });
            let (id, [base, ours, theirs]) = (clash.id(), clash.versions);
            let conflict = Conflict {
                id,
                category: clash.category,
                sheet: sheet.map(|index| sheets[index].tab.name.clone()),
                cell,
                range: range.filter(|_| cell.is_none()),
                name: clash.name,
                row_label: labels.and_then(|(labels, at)| labels.row(at)),
                column_label: labels.and_then(|(labels, at)| labels.column(at)),
                base,
                ours,
                theirs,
                reason: clash.reason,
                entry_cell,
                choices: choices
                    .into_iter()
                    .filter(|it| it.1)
                    .map(|it| it.0)
                    .collect(),
            };
            (
                (
                    sheet.unwrap_or(usize::MAX),
                    range.unwrap_or(Range::SHEET).first,
                ),
                conflict,
            )
        };
        let mut conflicts: Vec<_> = clashes.into_iter().map(conflict).collect();
        conflicts.sort_by_key(|&(order, _)| order);
        conflicts
            .into_iter()
            .map(|(_, conflict)| conflict)
            .collect()
    }
}

/// Whether it moves cells.
fn shifts(operation: &Operation) -> bool {
    matches!(
        operation.category(),
        Category::Row | Category::Column | Category::Range
    ) && !matches!(operation, Operation::SetLineState { .. })
}

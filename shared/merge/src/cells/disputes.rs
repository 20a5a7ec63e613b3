//! Cells over which the two sides disagree. Those of one fill, or of one record, are one conflict.

use std::collections::BTreeMap;

use xldiff_diff::{Category, Content, Place};
use xldiff_formula::{Axis, CellRef, Formula, Range};

use crate::conflict::Choice;
use crate::ledger::{Clash, Ledger, Spot};
use crate::output::Output;

pub(crate) struct Dispute {
    pub place: Place,
    /// The id of its conflict is made from this.
    pub key: String,
    /// What the base, ours and theirs hold. Formulas of the last two are as they read in the result.
    pub versions: [Option<Content>; 3],
    pub reason: String,
    /// It is about the whole record on the cell's row, or in its column.
    pub record: Option<Axis>,
}

/// What a disputed cell is to hold.
pub(crate) struct Settled {
    pub place: Place,
    pub content: Option<Content>,
    pub is_theirs: bool,
}

impl Dispute {
    /// A dispute over a cell that merged without one, but then gave a doubtful result.
    pub fn over_result(
        output: &Output<'_>,
        place: Place,
        [ours, theirs]: [Option<Content>; 2],
        reason: String,
    ) -> Self {
        let key = format!("result of {}!{}", output.sheets[place.0].tab.name, place.1);
        let own = output.from_ours.alignment().backward(place);
        let base = own.and_then(|it| output.sides.ours.diff.alignment.backward(it));
        let base = base.and_then(|it| Content::at(output.sides.base, it));
        Self {
            place,
            key,
            versions: [base, ours, theirs],
            reason,
            record: None,
        }
    }

    /// Whether a side's content here and in a neighbour came from one fill, or from one paste over a fill.
    fn continues(&self, neighbour: &Self) -> bool {
        let relative = |it: &Self, side: usize| {
            Some(Formula::parse(
                it.versions[side].as_ref()?.formula()?,
                it.place.1,
            ))
        };
        let is_copy = |side| match relative(self, side) {
            Some(formula) => Some(formula) == relative(neighbour, side),
            None => self.versions[side] == neighbour.versions[side],
        };
        let is_filled = |side| relative(self, side).is_some() && is_copy(side);
        self.reason == neighbour.reason
            && ((is_copy(1) && is_copy(2)) || is_filled(1) || is_filled(2))
    }
}

/// `disputes` are in the order of their cells.
fn grouped(disputes: Vec<Dispute>) -> Vec<Vec<Dispute>> {
    let mut groups: Vec<Vec<Dispute>> = Vec::new();
    let mut by_cell: BTreeMap<Place, (usize, usize)> = BTreeMap::new();
    let mut by_record = BTreeMap::new();
    for dispute in disputes {
        let (sheet, at) = dispute.place;
        let group = match dispute.record {
            Some(axis) => *by_record
                .entry((sheet, axis, at.line(axis)))
                .or_insert(groups.len()),
            None => {
                let neighbours = [at.offset(0, -1), at.offset(-1, 0)].into_iter().flatten();
                let mut known = neighbours.filter_map(|at| by_cell.get(&(sheet, at)));
                let found = known.find(|&&(group, index)| dispute.continues(&groups[group][index]));
                found.map_or(groups.len(), |it| it.0)
            }
        };
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        by_cell.insert(dispute.place, (group, groups[group].len()));
        groups[group].push(dispute);
    }
    groups
}

/// A typed answer as it stands in another cell of its fill.
fn copied(answer: &Option<Content>, from: CellRef, to: CellRef) -> Option<Content> {
    let content = answer.as_ref()?;
    let Some(formula) = content.formula() else {
        return Some(content.clone());
    };
    let fill = content.fill().map(|fill| xldiff_snapshot::Fill {
        range: to.into(),
        ..fill
    });
    Some(Content::of_formula(
        &Formula::parse(formula, from).text(to)[1..],
        fill,
    ))
}

/// Notes the conflicts, and gives what each of the cells is to hold. An open conflict keeps ours.
pub(crate) fn settle(disputes: Vec<Dispute>, ledger: &mut Ledger<'_>) -> Vec<Settled> {
    let mut settled = Vec::new();
    for group in grouped(disputes) {
        let first = &group[0];
        let has_formula = first.versions.iter().flatten().any(Content::is_formula);
        let category = if has_formula {
            Category::Formula
        } else {
            Category::ValueHardcoded
        };
        let range = group
            .iter()
            .map(|it| Range::from(it.place.1))
            .reduce(Range::union);
        let [base, ours, theirs] = first
            .versions
            .each_ref()
            .map(|it| Some(it.as_ref()?.text().to_owned()));
        let mut clash = Clash::new(
            category,
            first.key.clone(),
            Spot::Output(first.place.0, range),
            &first.reason,
        );
        clash.can_take_value = first.record.is_none() || group.len() == 1;
        let (choice, start) = (
            ledger.decide(clash.between(base, ours, theirs)),
            first.place.1,
        );
        for Dispute {
            place,
            versions: [_, ours, theirs],
            ..
        } in group
        {
            let content = match &choice {
                Choice::Ours => ours,
                Choice::Theirs => theirs,
                Choice::Value(answer) => copied(answer, start, place.1),
            };
            settled.push(Settled {
                place,
                content,
                is_theirs: choice == Choice::Theirs,
            });
        }
    }
    settled
}

//! A record keeps its identity: an edit goes only to the row whose key it had.

use std::cell::RefCell;

use foldhash::HashMap;
use xldiff_diff::Place;
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Cell, Snapshot, Value, folded};

use crate::side::{EditedCopy, MergeInputs};

/// Finds the lines of the base in which one side put another record, while the other edited the old one.
pub(crate) struct Records<'a> {
    sides: &'a MergeInputs<'a>,
    known: RefCell<HashMap<(usize, Axis, u32), bool>>,
}

fn typed(
    snapshot: &Snapshot,
    sheet: usize,
    axis: Axis,
    line: u32,
) -> impl Iterator<Item = Cell<'_>> + Clone {
    let cells = snapshot.sheets[sheet]
        .cells
        .within(Range::lines(axis, line, line));
    cells.filter(Cell::is_hardcoded)
}

/// Whether two keys may be one that was corrected or spelled out, as `Freight` and `Freight costs`
/// may. Keys with other digits never are.
fn is_respelled(old: Value<&str>, new: Value<&str>) -> bool {
    let Some((old, new)) = old.text().map(folded).zip(new.text().map(folded)) else {
        return false;
    };
    let digits = |text: &str| String::from_iter(text.chars().filter(char::is_ascii_digit));
    let is_close = || similar::TextDiff::from_chars(&old, &new).ratio() > 0.7;
    digits(&old) == digits(&new) && (old.contains(&new) || new.contains(&old) || is_close())
}

impl<'a> Records<'a> {
    pub fn new(sides: &'a MergeInputs<'a>) -> Self {
        Self {
            sides,
            known: RefCell::default(),
        }
    }

    /// What a side has where the base has a cell.
    fn now(copy: &EditedCopy<'a>, base: Place) -> Option<Value<&'a str>> {
        let (sheet, at) = copy.diff.alignment.forward(base)?;
        Some(copy.snapshot.sheets[sheet].cells.get(at)?.value.plain())
    }

    /// Whether a side typed another key over that of a line, and changed the rest of the record with it.
    fn replaces(&self, copy: &EditedCopy<'a>, (sheet, axis, line): (usize, Axis, u32)) -> bool {
        let mut cells = typed(self.sides.base, sheet, axis, line);
        let Some((old, new)) = cells
            .next()
            .and_then(|key| Some((key, Self::now(copy, (sheet, key.at))?)))
        else {
            return false;
        };
        let is_edited = |cell: &Cell<'_>| {
            let place = copy.diff.alignment.forward((sheet, cell.at));
            place.is_some_and(|it| copy.edited.contains(&it))
        };
        if !is_edited(&old) || old.value.plain() == new || is_respelled(old.value, new) {
            return false;
        }
        // In `Price | 10` above `Units | 2`, the 10 is an input. A number is a column's key only among others.
        let is_beside_number = |cols| {
            let beside = old
                .at
                .offset(0, cols)
                .and_then(|at| self.sides.base.sheets[sheet].cells.get(at));
            beside.is_some_and(|it| it.is_hardcoded() && it.value.number().is_some())
        };
        let is_amount = matches!(old.value, Value::Number(_)) && !old.value.is_year();
        if axis == Axis::Column && is_amount && !is_beside_number(-1) && !is_beside_number(1) {
            return false;
        }
        let (changed, count) = (cells.clone().filter(is_edited).count(), cells.count());
        // A column runs through several blocks, so much of it must have changed.
        let is_rewritten = changed > 0 && (axis == Axis::Row || 2 * changed >= count);
        let is_renumbered = || {
            let keys = [-1, 1].map(|step| {
                Some(CellRef::on(
                    axis,
                    line.checked_add_signed(step)?,
                    old.at.line(axis.other()),
                ))
            });
            let keys = keys
                .into_iter()
                .flatten()
                .filter_map(|at| self.sides.base.sheets[sheet].cells.get(at));
            count == 0 && keys.filter(is_edited).count() > 0
        };
        is_rewritten || is_renumbered()
    }

    /// Whether a side typed into a line of the base.
    fn edits(copy: &EditedCopy<'a>, (sheet, axis, line): (usize, Axis, u32)) -> bool {
        let Some((pair, line)) = copy
            .pair(sheet)
            .and_then(|it| Some((it, it.map(axis).forward(line)?)))
        else {
            return false;
        };
        let mut cells = typed(copy.snapshot, pair.new, axis, line);
        cells.any(|cell| copy.edited.contains(&(pair.new, cell.at)))
    }

    /// Whether a line of the base is one record in ours and another in theirs.
    pub fn is_disputed(&self, record: (usize, Axis, u32)) -> bool {
        let (us, them) = (&self.sides.ours, &self.sides.theirs);
        *self.known.borrow_mut().entry(record).or_insert_with(|| {
            let key = || {
                Some((
                    record.0,
                    typed(self.sides.base, record.0, record.1, record.2)
                        .next()?
                        .at,
                ))
            };
            let have_one_key =
                || key().is_some_and(|key| Self::now(us, key) == Self::now(them, key));
            (self.replaces(us, record) || (Self::edits(us, record) && self.replaces(them, record)))
                && !have_one_key()
        })
    }

    /// The axis of the disputed record that one of their cells belongs to, if there is one.
    pub fn dispute_at(&self, (own, at): Place) -> Option<Axis> {
        let pair = self.sides.theirs.diff.alignment.of_new(own)?;
        self.sides
            .ours
            .pair(pair.old)
            .filter(|it| !self.sides.ours.on_sheet(it.new).is_empty())?;
        let in_base = self
            .sides
            .theirs
            .diff
            .alignment
            .backward((own, at))
            .filter(|it| it.0 == pair.old);
        Axis::BOTH.into_iter().find(|&axis| {
            let line = in_base
                .map(|it| it.1.line(axis))
                .or(pair.map(axis).backward(at.line(axis)));
            line.is_some_and(|line| self.is_disputed((pair.old, axis, line)))
        })
    }
}

pub(crate) const REPLACED: &str = "one put another record here, and the other edited the old one";

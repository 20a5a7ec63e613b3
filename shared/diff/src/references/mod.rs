//! Decides whether a new formula is just the old one as a spreadsheet program would rewrite it.

mod units;
mod vocabulary;

use xldiff_formula::{Area, Axis, CellRef, Formula, Range};
use xldiff_snapshot::Snapshot;

pub(crate) use vocabulary::{Target, Vocabulary};

use crate::{Alignment, Options, Place};

/// How a new formula relates to the old. The later, the more there is to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Same,
    /// Its references followed their targets.
    Shifted,
    /// The same, and this old range was deleted from under it, which left `#REF!`.
    Broken(usize, Range),
    /// Only its references differ, and the alignment does not explain them.
    Repointed,
    Edited,
}

/// The cell that holds a formula, before and after. A formula of the workbook has no sheet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Host {
    pub old_sheet: Option<usize>,
    pub new_sheet: Option<usize>,
    /// How many rows and columns a sort carried it. A sort copies formulas; it does not move them.
    pub sorted_by: (i32, i32),
}

impl Host {
    pub fn of(old_sheet: Option<usize>, new_sheet: Option<usize>) -> Self {
        Self {
            old_sheet,
            new_sheet,
            sorted_by: (0, 0),
        }
    }
}

/// Both workbooks, and how they correspond.
#[derive(Clone, Copy)]
pub(crate) struct Mapper<'a> {
    pub old: &'a Snapshot,
    pub new: &'a Snapshot,
    pub alignment: &'a Alignment,
    pub vocabulary: &'a Vocabulary<'a>,
    pub options: &'a Options,
}

impl<'a> Mapper<'a> {
    pub fn new(
        old: &'a Snapshot,
        new: &'a Snapshot,
        alignment: &'a Alignment,
        vocabulary: &'a Vocabulary<'a>,
        options: &'a Options,
    ) -> Self {
        Self {
            old,
            new,
            alignment,
            vocabulary,
            options,
        }
    }

    /// For the formulas of two cells.
    #[inline]
    pub fn judge_cells(
        &self,
        old: &Formula,
        (old_sheet, old_at): Place,
        new: &Formula,
        (new_sheet, new_at): Place,
    ) -> Verdict {
        if !self.options.align {
            return if old == new {
                Verdict::Same
            } else {
                Verdict::Edited
            };
        }
        let mut host = Host::of(Some(old_sheet), Some(new_sheet));
        if let Some(pair) = self
            .alignment
            .of_old(old_sheet)
            .filter(|pair| !pair.is_identity())
        {
            let carried = |axis: Axis| match pair.map(axis) {
                map if map.sorts().is_empty() => 0,
                map => map
                    .slot(old_at.line(axis))
                    .map_or(0, |slot| new_at.line(axis) as i32 - slot as i32),
            };
            host.sorted_by = (carried(Axis::Row), carried(Axis::Column));
        }
        self.judge_placed(old, old_at, new, new_at, host)
    }

    /// For formulas as they read in the given cells.
    #[inline]
    pub fn judge_placed(
        &self,
        old: &Formula,
        old_at: CellRef,
        new: &Formula,
        new_at: CellRef,
        host: Host,
    ) -> Verdict {
        let slowly = || self.judge_text(&old.text(old_at)[1..], &new.text(new_at)[1..], host);
        if self.vocabulary.has_renames()
            || old.tail() != new.tail()
            || old.references().len() != new.references().len()
        {
            return slowly();
        }
        let mut verdict = Verdict::Same;
        for (a, b) in old.references().zip(new.references()) {
            if a.before != b.before || b.prefix.starts_with('#') {
                return slowly();
            }
            let areas = (a.area.placed_at(old_at), b.area.placed_at(new_at));
            if !self.follows((a.prefix, areas.0), (b.prefix, areas.1), host) {
                verdict = Verdict::Repointed;
            } else if areas.0 != areas.1 || a.prefix != b.prefix {
                verdict = verdict.max(Verdict::Shifted);
            }
        }
        verdict
    }

    /// Whether one reference, a prefix and an area, became another by itself.
    #[inline]
    fn follows(
        &self,
        (old_prefix, old): (&str, Area),
        (new_prefix, new): (&str, Area),
        host: Host,
    ) -> bool {
        let (old, new) = (old.ordered(), new.ordered());
        let dollars =
            |area: Area| [area.first, area.last].map(|end| (end.row_fixed, end.col_fixed));
        if dollars(old) != dollars(new) {
            return false;
        }
        let from = self.vocabulary.old_target(old_prefix, host.old_sheet);
        let to = self.vocabulary.new_target(new_prefix, host.new_sheet);
        let on = |i: usize, j: usize| self.alignment.explains((i, old.range()), (j, new.range()));
        match (&*from, &*to) {
            (&Target::Sheet(i), &Target::Sheet(j)) => {
                on(i, j) || self.was_copied_by_sort((i, old), (j, new), host)
            }
            // A span of sheets shifts only when all of them were edited together.
            (Target::Sheets(..), _) => {
                let first = |target: &Target| target.sheets().next();
                self.same_target(&from, &to)
                    && (old == new || first(&from).zip(first(&to)).is_some_and(|(i, j)| on(i, j)))
            }
            _ => self.same_target(&from, &to) && old == new,
        }
    }

    fn was_copied_by_sort(
        &self,
        (i, old): (usize, Area),
        (j, new): (usize, Area),
        host: Host,
    ) -> bool {
        let pair = self
            .alignment
            .of_old(i)
            .filter(|pair| pair.new == j && host.sorted_by != (0, 0));
        pair.and_then(|pair| pair.range(old.range()))
            .is_some_and(|range| {
                let by = CellRef::new(
                    host.sorted_by.0.cast_unsigned(),
                    host.sorted_by.1.cast_unsigned(),
                );
                old.with_range(range).placed_at(by).range() == new.range()
            })
    }

    fn same_target(&self, old: &Target, new: &Target) -> bool {
        let mut survivors = old
            .sheets()
            .filter_map(|sheet| Some(self.alignment.of_old(sheet)?.new));
        match (old, new) {
            (Target::Elsewhere(old), Target::Elsewhere(new)) => {
                self.vocabulary.same_elsewhere(old, new)
            }
            (Target::Elsewhere(_), _) | (_, Target::Elsewhere(_)) => false,
            _ => {
                let first = survivors.next();
                let ends = (first, survivors.next_back().or(first));
                ends == (new.sheets().next(), new.sheets().next_back())
            }
        }
    }
}

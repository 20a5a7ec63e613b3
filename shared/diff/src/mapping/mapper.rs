//! Both workbooks with their alignment, and whether one reference followed its target.

use xldiff_formula::{Area, Axis, CellRef, Range};
use xldiff_snapshot::{Kind, Object, Snapshot};

use super::alignment::{Alignment, SheetPair};
use super::sheet_refs::SheetRefs;
use super::vocabulary::{Target, Vocabulary};
use crate::limits::Limits;
use crate::options::Options;
use crate::resave::Resave;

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
    pub sheets: &'a SheetRefs,
    pub options: &'a Options,
    pub limits: &'a Limits,
    /// Only where different programs saved the two.
    pub resave: Option<&'a Resave>,
}

impl<'a> Mapper<'a> {
    pub fn with_alignment(&self, alignment: &'a Alignment) -> Self {
        Self { alignment, ..*self }
    }

    /// Whether deleting rows, or columns, left nothing of an old object.
    pub fn deleted_with(&self, object: &Object, pair: &SheetPair) -> Option<Axis> {
        let first = object.ranges.first()?;
        let by_rows = match self
            .alignment
            .ranges_on(&object.ranges, pair.old, Some(pair.new))[..]
        {
            [] => pair.rows.span(first.span(Axis::Row)).is_none(),
            // A merged range that shrinks to one cell is gone.
            [left, ..] if object.kind == Kind::MergedRange && left.cell_count() == 1 => {
                first.extent(Axis::Row) > 1
            }
            _ => return None,
        };
        Some(if by_rows { Axis::Row } else { Axis::Column })
    }

    /// Whether one reference, a prefix and an area, became another by itself.
    #[inline]
    pub(super) fn follows(
        &self,
        (old_prefix, old): (&str, Area),
        (new_prefix, new): (&str, Area),
        host: Host,
    ) -> bool {
        let (old, new) = (old.ordered(), new.ordered());
        let dollars =
            |area: Area| [area.first, area.last].map(|end| (end.row_fixed, end.col_fixed));
        if dollars(old) != dollars(new) || old.trim != new.trim {
            return false;
        }
        let from = self.vocabulary.old_target(old_prefix, host.old_sheet);
        let to = self.vocabulary.new_target(new_prefix, host.new_sheet);
        let on = |i: usize, j: usize| self.alignment.explains((i, old.range()), (j, new.range()));
        match (&*from, &*to) {
            (&Target::Sheet(i), &Target::Sheet(j)) => {
                on(i, j)
                    || self.was_copied_by_sort((i, old), (j, new), host)
                    || self.grew_with_table(i, old, (j, new))
            }
            // A span of sheets shifts only when all of them were edited together.
            (Target::Sheets(..), _) => {
                let mut pairs = from
                    .sheets()
                    .filter_map(|sheet| self.alignment.of_old(sheet));
                self.same_target(&from, &to)
                    && (old == new || pairs.all(|pair| on(pair.old, pair.new)))
            }
            _ => self.same_target(&from, &to) && old == new,
        }
    }

    fn grew_with_table(
        &self,
        old_sheet: usize,
        old: Area,
        (new_sheet, new): (usize, Area),
    ) -> bool {
        let shifted = self.alignment.range(old_sheet, old.range());
        shifted.is_some_and(|(sheet, range)| {
            sheet == new_sheet && self.vocabulary.renames.grown(sheet, range) == Some(new.range())
        })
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

    pub(super) fn same_target(&self, old: &Target, new: &Target) -> bool {
        match (old, new) {
            (Target::Elsewhere(old), Target::Elsewhere(new)) => {
                self.vocabulary.renames.same_elsewhere(old, new)
            }
            (Target::Elsewhere(_), _) | (_, Target::Elsewhere(_)) => false,
            _ => {
                let now = new.sheets().start..=new.sheets().end - 1;
                self.alignment.sheet_spans(old.sheets()).contains(&now)
            }
        }
    }
}

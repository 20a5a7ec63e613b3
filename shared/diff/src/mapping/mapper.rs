//! Both workbooks with their alignment, and whether one reference followed its target.

use xldiff_formula::{Area, Axis, Range};
use xldiff_snapshot::{Kind, Object, Snapshot};

use super::alignment::{Alignment, SheetPair};
use super::following::{Host, followed, followed_through};
use super::sheet_refs::SheetRefs;
use super::vocabulary::{Target, Vocabulary};
use crate::limits::Limits;
use crate::options::Options;
use crate::resave::Resave;
use crate::used_styles::UsedStyles;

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
    /// These are of the old and of the new.
    pub used_styles: &'a [UsedStyles; 2],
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
        match (&*from, &*to) {
            // Other programs differ from Excel at the ends of a range that was moved or sorted.
            (&Target::Sheet(i), &Target::Sheet(j)) => {
                self.alignment.explains((i, old.range()), (j, new.range()))
                    || followed(
                        self.alignment,
                        &self.vocabulary.renames,
                        (i, old),
                        host.sorted_by,
                    )
                    .is_some_and(|(sheet, area)| (sheet, area.range()) == (j, new.range()))
            }
            _ => {
                let shifted = || followed_through(self.alignment, from.sheets(), old.range());
                self.same_target(&from, &to) && (old == new || shifted() == new.range())
            }
        }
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

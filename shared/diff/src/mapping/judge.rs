//! Decides whether a new formula is just the old one as a spreadsheet program would rewrite it.

use xldiff_formula::{CellRef, Formula};

use super::following::Host;
use super::mapper::{Mapper, Verdict};
use crate::model::Place;

impl Mapper<'_> {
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
        let host = Host::of_cell(self.alignment, (old_sheet, old_at), (new_sheet, new_at));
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
        if self.vocabulary.renames.affect_words()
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
}

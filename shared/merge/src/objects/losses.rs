//! Objects that the program which saved ours dropped, and that theirs can give back.

use xldiff_diff::{Change, Flag};
use xldiff_formula::Range;

use super::scope::{Scope, version_of};
use crate::ledger::{Clash, Ledger, Spot};
use crate::side::brief;

pub(crate) const LOST_BY_OURS: &str =
    "the program that saved ours probably lost it, and no person removed it";

pub(crate) fn is_lost_object(change: &Change) -> bool {
    let edit = change.operation.object_edit();
    change.flags.contains(&Flag::ContentLost) && edit.is_some_and(|it| it.new.is_none())
}

impl Scope<'_> {
    /// `their_changes` have conflicts of their own with what we lost.
    pub fn restore_losses(&self, their_changes: &[&Change], ledger: &mut Ledger<'_>) {
        let them = &self.output.sides.theirs;
        for (&base, change) in self.our_edits.iter().filter(|it| is_lost_object(it.1)) {
            let is_edited = their_changes.iter().any(|it| {
                it.operation
                    .object_edit()
                    .is_some_and(|it| it.old.as_ref() == Some(base))
            });
            let theirs =
                version_of(base, them, self.their_sheet, self.theirs()).filter(|_| !is_edited);
            let Some((theirs, new)) = theirs.and_then(|it| Some((it, self.carried_theirs(it)?)))
            else {
                continue;
            };
            let key = format!(
                "lost {:?} {} {} on {:?}",
                base.kind,
                base.name,
                base.place(),
                change.sheet_name()
            );
            let place = new.ranges.iter().copied().reduce(Range::union);
            let sheet = self.handle.as_ref().and_then(|it| it.new);
            let mut clash = Clash::new(
                change.category(),
                key,
                sheet.map_or(Spot::Workbook, |it| Spot::Output(it, place)),
                LOST_BY_OURS,
            );
            clash.name = change.operation.name().map(String::from);
            if ledger.takes_theirs(clash.between(
                None,
                Some(brief(change)),
                Some("still has it".to_owned()),
            )) {
                self.take(None, Some((theirs, new)), None, ledger);
            }
        }
    }
}

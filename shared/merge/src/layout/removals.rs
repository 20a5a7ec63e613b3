//! Settles whether the sheets that one side removed stay, because the other changed them.

use std::collections::BTreeSet;

use xldiff_diff::{Category, Change, Operation};
use xldiff_formula::{Prefix, Range};
use xldiff_snapshot::Snapshot;

use crate::ledger::{Clash, Spot};
use crate::side::{EditedCopy, brief};

/// A sheet of the base that one side removed, and in which the other, its keeper, has a stake.
pub(super) struct Contest {
    pub base: usize,
    /// The keeper's index of it.
    pub own: usize,
    name: String,
    /// The other removed sheets that it reads. They share its fate, or it would be left with `#REF!`.
    pub sources: BTreeSet<usize>,
    keeper_did: String,
    remover_did: String,
}

impl Contest {
    /// For a sheet that we keep.
    pub fn as_ours(&self) -> Clash {
        self.clash(
            Spot::Ours(self.own, None),
            &self.keeper_did,
            &self.remover_did,
        )
    }

    pub fn as_theirs(&self) -> Clash {
        self.clash(Spot::Workbook, &self.remover_did, &self.keeper_did)
    }

    fn clash(&self, spot: Spot, ours: &str, theirs: &str) -> Clash {
        let reason = "one removed the sheet, and the other changed it or wrote a reference to it";
        Clash::new(
            Category::Sheet,
            format!("removed sheet {}", self.name),
            spot,
            reason,
        )
        .named(&self.name)
        .between(None, Some(ours.to_owned()), Some(theirs.to_owned()))
    }
}

pub(super) fn contests(
    base: &Snapshot,
    keeper: &EditedCopy<'_>,
    remover: &EditedCopy<'_>,
) -> Vec<Contest> {
    let removed = (0..base.sheets.len()).filter(|&sheet| remover.pair(sheet).is_none());
    let (at_stake, unclaimed): (Vec<usize>, Vec<usize>) =
        removed.partition(|&sheet| stake(keeper, sheet).is_some());
    let contest = |sheet: usize| {
        let sources = sources(keeper, sheet, &unclaimed);
        let names = Vec::from_iter(sources.iter().map(|&it| base.sheets[it].name.as_str()));
        Some(Contest {
            base: sheet,
            own: keeper.pair(sheet)?.new,
            name: base.sheets[sheet].name.clone(),
            keeper_did: brief(stake(keeper, sheet)?),
            remover_did: match names.is_empty() {
                true => "removed the sheet".to_owned(),
                false => format!(
                    "removed the sheet, and {}, which it reads",
                    names.join(", ")
                ),
            },
            sources,
        })
    };
    at_stake.into_iter().filter_map(contest).collect()
}

/// One thing that a side would lose with a base sheet.
fn stake<'a>(side: &EditedCopy<'a>, base: usize) -> Option<&'a Change> {
    let own = side.on_sheet(side.pair(base)?.new).iter().copied();
    let mut own = own.filter(|change| {
        change.is_edit() && !matches!(change.operation, Operation::MoveSheet { .. })
    });
    own.next().or_else(|| side.refers_into(base, Range::SHEET))
}

/// Those of some base sheets, given in order, that a side's cells on another read, directly or through them.
fn sources(side: &EditedCopy<'_>, reader: usize, among: &[usize]) -> BTreeSet<usize> {
    let (mut found, mut unread) = (BTreeSet::new(), vec![reader]);
    while let Some(pair) = unread.pop().and_then(|sheet| side.pair(sheet)) {
        let formulas = side.snapshot.sheets[pair.new].cells.formulas().iter();
        let prefixes = formulas.flat_map(|it| it.references().map(|reference| reference.prefix));
        let read = BTreeSet::from_iter(prefixes)
            .into_iter()
            .filter_map(|prefix| {
                let prefix = Some(Prefix::parse(prefix)).filter(|it| it.book.is_none())?;
                let own = side.snapshot.sheet_index(&prefix.sheet)?;
                Some(side.diff.alignment.of_new(own)?.old)
            });
        unread.extend(
            read.filter(|sheet| among.binary_search(sheet).is_ok() && found.insert(*sheet)),
        );
    }
    found
}

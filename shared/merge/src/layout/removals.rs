//! Settles whether the sheets that one side removed stay, because the other changed them.

use std::collections::BTreeSet;

use xldiff_diff::{Category, Change, Operation};
use xldiff_formula::Prefix;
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
        removed.partition(|&sheet| !stakes(keeper, sheet).is_empty());
    let contest = |sheet: usize| {
        let sources = sources(keeper, sheet, &unclaimed);
        let names = Vec::from_iter(sources.iter().map(|&it| base.sheets[it].name.as_str()));
        Some(Contest {
            base: sheet,
            own: keeper.pair(sheet)?.new,
            name: base.sheets[sheet].name.clone(),
            keeper_did: listed(stakes(keeper, sheet)),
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

/// All that a side would lose with a base sheet: its edits there, and the references that it wrote to it.
fn stakes<'a>(side: &EditedCopy<'a>, base: usize) -> Vec<&'a Change> {
    let own = side
        .pair(base)
        .map_or(&[][..], |pair| side.on_sheet(pair.new));
    let own = own
        .iter()
        .copied()
        .filter(|it| it.is_edit() && !matches!(it.operation, Operation::MoveSheet { .. }));
    let mut seen = BTreeSet::new();
    let all = own.chain(side.readers_of(base));
    all.filter(|&it| seen.insert(std::ptr::from_ref(it)))
        .collect()
}

/// The cells of one fill are told by the first of them.
fn listed(changes: Vec<&Change>) -> String {
    const MOST_LISTED: usize = 50;
    let mut groups = BTreeSet::new();
    let edits = Vec::from_iter(
        changes
            .into_iter()
            .filter(|it| it.group.is_none_or(|group| groups.insert(group))),
    );
    let told = edits.iter().take(MOST_LISTED).map(|it| {
        brief(it)
            + if it.group.is_some() {
                " and its like"
            } else {
                ""
            }
    });
    let more = edits.len().checked_sub(MOST_LISTED).filter(|&it| it > 0);
    Vec::from_iter(told.chain(more.map(|count| format!("and {count} more")))).join("; ")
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

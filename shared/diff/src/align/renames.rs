//! A name that was removed and one that was added are the same if they stand for the same thing.

use std::collections::{BTreeSet, VecDeque};

use xldiff_formula::{CellRef, Formula};
use xldiff_snapshot::{Kind, Object, Snapshot};

use crate::limits::{Limit, Limits};
use crate::mapping::{Alignment, Host, Mapper, SheetRefs, Verdict, Vocabulary, broken_references};
use crate::options::Options;

/// Of removed names against added ones. When they are spent, each name still gets a few.
const MAX_TRIES: usize = 1_000_000;
const TRIES_PER_NAME: usize = 8;

/// The objects of a kind whose name is not on the other side.
fn only_in<'a>(
    one: &'a Snapshot,
    other: &Snapshot,
    kind: Kind,
) -> Vec<(Option<usize>, &'a Object)> {
    let names: BTreeSet<String> = other
        .objects_of(kind)
        .map(|(_, object)| object.name.to_lowercase())
        .collect();
    one.objects_of(kind)
        .filter(|(_, object)| !names.contains(&object.name.to_lowercase()))
        .collect()
}

pub(crate) fn learn_renames(
    vocabulary: &mut Vocabulary<'_>,
    old: &Snapshot,
    new: &Snapshot,
    alignment: &Alignment,
    sheets: &SheetRefs,
    limits: &Limits,
) {
    let (removed, added) = (
        only_in(old, new, Kind::ExternalLink),
        only_in(new, old, Kind::ExternalLink),
    );
    if removed.len() == added.len() {
        for ((_, before), (_, after)) in removed.iter().zip(&added) {
            vocabulary.renames.add_link(&before.name, &after.name);
        }
    }
    for pair in alignment.pairs() {
        for before in old.sheets[pair.old].objects_of(Kind::Table) {
            let now = before.ranges.first().and_then(|&range| pair.range(range));
            let overlaps = |table: &&Object| {
                table
                    .ranges
                    .first()
                    .and_then(|range| range.intersection(now?))
                    .is_some()
            };
            if let Some(after) = new.sheets[pair.new].objects_of(Kind::Table).find(overlaps) {
                vocabulary.renames.add_table(before, after, pair);
            }
        }
    }
    let named = |one, other| {
        let names = only_in(one, other, Kind::Name).into_iter();
        let with_target = names.filter_map(|(sheet, object)| {
            let target = Some(object.as_name().refers_to).filter(|it| !it.is_empty())?;
            let name = object.name.as_str();
            (broken_references(target) == 0).then_some(Name {
                sheet,
                name,
                target,
            })
        });
        Vec::from_iter(with_target)
    };
    let (removed, added) = (named(old, new), named(new, old));
    let mut candidates = Candidates::new(&added, MAX_TRIES + TRIES_PER_NAME * removed.len());
    let options = &Options::default();
    for before in in_order_of_target(&removed) {
        let mapper = Mapper {
            used_styles: &Default::default(),
            old,
            new,
            alignment,
            vocabulary,
            sheets,
            options,
            limits,
            resave: None,
        };
        let is_same = |after: &Name<'_>| {
            let host = Host::of(before.sheet, after.sheet);
            mapper.judge_text(before.target, after.target, host) <= Verdict::Shifted
        };
        if let Some(after) = candidates.take(is_same, limits) {
            vocabulary.renames.add_name(before.name, after.name);
        }
    }
}

struct Name<'a> {
    sheet: Option<usize>,
    name: &'a str,
    target: &'a str,
}

/// Inserts and deletes keep this order. Names that have no cells come last, since they may be made of
/// the others.
fn in_order_of_target<'n, 'a>(names: &'n [Name<'a>]) -> Vec<&'n Name<'a>> {
    let mut names = Vec::from_iter(names);
    names.sort_by_cached_key(|name| {
        let formula = Formula::parse(name.target, CellRef::default());
        let first = formula.references().next();
        let place = first.map(|it| (it.prefix.to_owned(), it.area.first.at));
        (place.is_none(), place, name.target)
    });
    names
}

/// The added names. Each search starts where the last one ended, so when all were renamed it is short.
struct Candidates<'n, 'a> {
    names: VecDeque<&'n Name<'a>>,
    tries_left: usize,
}

impl<'n, 'a> Candidates<'n, 'a> {
    fn new(names: &'n [Name<'a>], tries_left: usize) -> Self {
        let names = in_order_of_target(names).into();
        Self { names, tries_left }
    }

    fn take(
        &mut self,
        is_same: impl Fn(&Name<'_>) -> bool,
        limits: &Limits,
    ) -> Option<&'n Name<'a>> {
        let tries = self.names.len().min(self.tries_left.max(TRIES_PER_NAME));
        let found = self.names.iter().take(tries).position(|it| is_same(it));
        self.tries_left = self.tries_left.saturating_sub(found.unwrap_or(tries));
        limits.allow(
            Limit::RenamedNames,
            found.is_some() || tries == self.names.len(),
        );
        self.names.rotate_left(found?);
        self.names.pop_front()
    }
}

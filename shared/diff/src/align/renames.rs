//! A name that was removed and one that was added are the same if they stand for the same thing.

use std::collections::BTreeSet;

use xldiff_snapshot::{Kind, Object, Snapshot};

use crate::mapping::{Alignment, Host, Mapper, SheetRefs, Verdict, Vocabulary, broken_references};
use crate::options::Options;

/// Past this many pairs of removed and added names, none is taken for renamed.
const MAX_TRIES: usize = 250_000;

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
    let (removed, mut added) = (only_in(old, new, Kind::Name), only_in(new, old, Kind::Name));
    if removed.len() * added.len() > MAX_TRIES {
        return;
    }
    let options = &Options::default();
    for (old_sheet, before) in removed {
        let target = before.fields.get("refers to");
        let Some(target) = target.filter(|target| broken_references(target) == 0) else {
            continue;
        };
        let mapper = Mapper {
            old,
            new,
            alignment,
            vocabulary,
            sheets,
            options,
            resave: None,
        };
        let same = added.iter().position(|&(new_sheet, after)| {
            let judge = |now| mapper.judge_text(target, now, Host::of(old_sheet, new_sheet));
            after
                .fields
                .get("refers to")
                .is_some_and(|now| judge(now) <= Verdict::Shifted)
        });
        if let Some(index) = same {
            let (_, after) = added.remove(index);
            vocabulary.renames.add_name(&before.name, &after.name);
        }
    }
}

//! Where conditional formats overlap, their order decides which one shows.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use xldiff_formula::Range;
use xldiff_snapshot::Object;

use super::pairing::Pair;
use super::{Scope, describe};
use crate::{Action, Category, Change, FieldChange};

/// Past this many pairs of ranges in the same rows, a change of order counts whether or not they overlap.
const MOST_TRIES: usize = 50_000_000;
const MOST_TOLD: usize = 100;

/// A rule's places in the old order and in the new, and one of its ranges.
type Ranked = (usize, usize, Range);

/// `ranges` are in the old order. Gives, where two rules changed order,
/// the cells, and the new places of the one that fell and the one that rose.
fn swaps(ranges: &[Ranked]) -> BTreeSet<(Range, usize, usize)> {
    let mut by_row = ranges.to_vec();
    by_row.sort_unstable_by_key(|&(old, _, range)| (range.first, old));
    let mut level = by_row.iter().enumerate().flat_map(|(index, a)| {
        let below = by_row[index + 1..].iter();
        below
            .take_while(|b| b.2.first.row <= a.2.last.row)
            .map(move |b| (a.min(b), a.max(b)))
    });
    let swap = |(fell, rose): (&Ranked, &Ranked)| {
        Some((
            fell.2.intersection(rose.2).filter(|_| rose.1 < fell.1)?,
            fell.1,
            rose.1,
        ))
    };
    let mut found: BTreeSet<_> = level
        .by_ref()
        .take(MOST_TRIES)
        .filter_map(swap)
        .take(MOST_TOLD)
        .collect();
    if found.is_empty() && level.next().is_some() {
        let swapped = ranges.windows(2).find(|pair| pair[1].1 < pair[0].1);
        found.extend(swapped.map(|pair| (pair[1].2, pair[0].1, pair[1].1)));
    }
    found
}

/// `cell is greater than =15 font: bold`
fn brief(rule: &Object) -> String {
    let words = ["type", "operator", "formula", "format", "colors"]
        .map(|key| rule.fields.iter().find(|it| it.key == key));
    Vec::from_iter(words.into_iter().flatten().map(|it| it.value.to_string())).join(" ")
}

impl Scope<'_> {
    /// `pairs` has all the rules of `old` and `new` that are on both sides.
    pub(super) fn priorities(
        &self,
        pairs: &[Pair<'_>],
        old: &[&Object],
        new: &[&Object],
    ) -> Option<Change> {
        let [olds, news]: [HashMap<*const Object, usize>; 2] = [old, new].map(|rules| {
            rules
                .iter()
                .map(|&rule| std::ptr::from_ref(rule))
                .zip(0..)
                .collect()
        });
        let places = |&(old, new): &Pair<'_>| {
            Some((
                olds[&std::ptr::from_ref(old?)],
                news[&std::ptr::from_ref(new?)],
            ))
        };
        let order: BTreeMap<usize, usize> = pairs.iter().filter_map(places).collect();
        let order: Vec<usize> = order.into_values().collect();
        if order.is_sorted() {
            return None;
        }
        let ranked = |(old, &place): (usize, &usize)| {
            new[place]
                .ranges
                .iter()
                .map(move |&range| (old, place, range))
        };
        let swaps = swaps(&Vec::from_iter(order.iter().enumerate().flat_map(ranked)));
        let mut change = Change::new(
            Category::ConditionalFormat,
            Action::Modified,
            self.sheet_name(),
        );
        let mut fields = Vec::new();
        for (place, fell, rose) in swaps {
            change.ranges.push(place);
            fields.push(FieldChange {
                field: "takes priority".to_owned(),
                old: Some(brief(new[fell])),
                new: Some(brief(new[rose])),
            });
        }
        change.ranges.dedup();
        describe(&mut change, fields);
        (!change.ranges.is_empty()).then_some(change)
    }
}

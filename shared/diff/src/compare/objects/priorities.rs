//! Where conditional formats overlap, their order decides which one shows.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use xldiff_formula::Range;
use xldiff_snapshot::Object;

use super::pairing::Pair;
use super::scope::Scope;
use crate::model::{FieldChange, RuleOrder};

/// Past this many pairs of ranges in the same rows, a change of order counts whether or not they overlap.
const MAX_TRIES: usize = 50_000_000;
/// A reviewer needs a few examples, not every overlap.
const MAX_SWAPS: usize = 100;

/// One range of a rule, with the rule's index in the old order and in the new.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    old: usize,
    new: usize,
    range: Range,
}

/// Cells where two rules changed order, with the new index of each.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Swap {
    cells: Range,
    fell: usize,
    rose: usize,
}

/// `ranges` are in the old order.
fn swaps(ranges: &[Ranked]) -> BTreeSet<Swap> {
    let mut by_row = ranges.to_vec();
    by_row.sort_unstable_by_key(|it| (it.range.first, it.old));
    let mut in_same_rows = by_row.iter().enumerate().flat_map(|(index, a)| {
        let below = by_row[index + 1..].iter();
        below
            .take_while(|b| b.range.first.row <= a.range.last.row)
            .map(move |b| (a.min(b), a.max(b)))
    });
    let swap = |(fell, rose): (&Ranked, &Ranked)| {
        let cells = fell
            .range
            .intersection(rose.range)
            .filter(|_| rose.new < fell.new)?;
        Some(Swap {
            cells,
            fell: fell.new,
            rose: rose.new,
        })
    };
    let mut found: BTreeSet<_> = in_same_rows
        .by_ref()
        .take(MAX_TRIES)
        .filter_map(swap)
        .take(MAX_SWAPS)
        .collect();
    if found.is_empty() && in_same_rows.next().is_some() {
        let swapped = ranges.windows(2).find(|pair| pair[1].new < pair[0].new);
        found.extend(swapped.map(|pair| Swap {
            cells: pair[1].range,
            fell: pair[0].new,
            rose: pair[1].new,
        }));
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
    ) -> Option<RuleOrder> {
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
            new[place].ranges.iter().map(move |&range| Ranked {
                old,
                new: place,
                range,
            })
        };
        let swaps = swaps(&Vec::from_iter(order.iter().enumerate().flat_map(ranked)));
        let mut ranges: Vec<Range> = swaps.iter().map(|swap| swap.cells).collect();
        ranges.dedup();
        let field = |swap: &Swap| {
            FieldChange::new(
                "takes priority",
                Some(brief(new[swap.fell])),
                Some(brief(new[swap.rose])),
            )
        };
        Some(RuleOrder {
            sheet: self.sheet().filter(|_| !swaps.is_empty())?,
            ranges,
            fields: swaps.iter().map(field).collect(),
            rules: new.iter().copied().cloned().collect(),
        })
    }
}

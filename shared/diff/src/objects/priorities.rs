//! Where conditional formats overlap, their order decides which one shows.

use std::collections::HashMap;

use xldiff_formula::Range;
use xldiff_snapshot::Object;

use super::pairing::Pair;
use super::{Scope, describe};
use crate::{Action, Category, Change, FieldChange};

/// Past this many pairs of ranges, a change of order counts whether or not the rules overlap.
const MOST_TRIES: usize = 4_000_000;
const MOST_TOLD: usize = 100;

fn overlap(a: &Object, b: &Object) -> Option<Range> {
    let shared = |a: &Range| b.ranges.iter().find_map(|b| a.intersection(*b));
    a.ranges.iter().find_map(shared)
}

/// `cell is greater than =15`
fn brief(rule: &Object) -> String {
    let words =
        ["type", "operator", "formula"].map(|key| rule.fields.iter().find(|it| it.key == key));
    let words: Vec<String> = words
        .into_iter()
        .flatten()
        .map(|it| it.value.to_string())
        .collect();
    words.join(" ")
}

impl Scope<'_> {
    /// `kept` pairs the rules that are otherwise as they were, in their old order.
    pub(super) fn priorities(&self, kept: &[Pair<'_>], new: &[&Object]) -> Option<Change> {
        let places: HashMap<*const Object, usize> = new
            .iter()
            .map(|&rule| std::ptr::from_ref(rule))
            .zip(0..)
            .collect();
        let order: Vec<usize> = kept
            .iter()
            .filter_map(|pair| Some(places[&std::ptr::from_ref(pair.1?)]))
            .collect();
        if order.is_sorted() {
            return None;
        }
        let size: usize = order.iter().map(|&place| new[place].ranges.len()).sum();
        let is_small = size * size <= MOST_TRIES;
        let reach = if is_small { usize::MAX } else { 1 };
        let later = |(index, &fell): (usize, &usize)| {
            let risen = order[index + 1..]
                .iter()
                .take(reach)
                .filter(move |&&rose| rose < fell);
            risen.map(move |&rose| (new[fell], new[rose]))
        };
        let swaps = order
            .iter()
            .enumerate()
            .flat_map(later)
            .filter_map(|(fell, rose)| {
                let place = if is_small {
                    overlap(fell, rose)
                } else {
                    rose.ranges.first().copied()
                };
                Some((place?, brief(fell), brief(rose)))
            });

        let mut change = Change::new(
            Category::ConditionalFormat,
            Action::Modified,
            self.sheet_name(),
        );
        let mut fields = Vec::new();
        for (place, fell, rose) in swaps.take(MOST_TOLD) {
            change.ranges.push(place);
            fields.push(FieldChange {
                field: "takes priority".to_owned(),
                old: Some(fell),
                new: Some(rose),
            });
        }
        change.ranges.sort_unstable();
        change.ranges.dedup();
        describe(&mut change, fields);
        (!change.ranges.is_empty()).then_some(change)
    }
}

//! Validations and conditional formats split, join and spread as rows come and go. What counts is
//! which cells have which rule.

use std::collections::HashSet;

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::Object;

use super::scope::Scope;

/// Past this many pairs of ranges, rules are compared one by one.
const MAX_TRIES: usize = 4_000_000;

/// What is left of `ranges` without `hole`.
fn subtract(ranges: &mut Vec<Range>, hole: Range) {
    if ranges
        .iter()
        .any(|range| range.intersection(hole).is_some())
    {
        *ranges = ranges
            .iter()
            .flat_map(|range| range.without(hole))
            .collect();
    }
}

impl Scope<'_> {
    /// The rules, old and new, all of whose surviving cells have the same rule on the other side.
    pub(super) fn redundant_rules(
        &self,
        old: &[&Object],
        new: &[&Object],
    ) -> HashSet<*const Object> {
        let size = |rules: &[&Object]| rules.iter().map(|rule| rule.ranges.len()).sum::<usize>();
        let pair = self.pair();
        let Some(pair) = pair.filter(|_| size(old) * size(new) <= MAX_TRIES) else {
            return HashSet::new();
        };
        let inserted = |axis| {
            pair.map(axis)
                .added()
                .into_iter()
                .map(move |(first, last)| Range::lines(axis, first, last))
        };
        let added: Vec<Range> = Axis::BOTH.into_iter().flat_map(inserted).collect();
        let surviving = |mut ranges: Vec<Range>| {
            added.iter().for_each(|&lines| subtract(&mut ranges, lines));
            ranges
        };
        let old_cells: Vec<Vec<Range>> = old
            .iter()
            .map(|rule| surviving(self.mapped(rule)))
            .collect();
        let new_cells: Vec<Vec<Range>> = new
            .iter()
            .map(|rule| surviving(rule.ranges.clone()))
            .collect();
        let (mut old_left, mut new_left) = (old_cells.clone(), new_cells.clone());
        for (i, j) in (0..old.len()).flat_map(|i| (0..new.len()).map(move |j| (i, j))) {
            let shared: Vec<Range> = old_cells[i]
                .iter()
                .flat_map(|a| new_cells[j].iter().filter_map(|b| a.intersection(*b)))
                .collect();
            let agree = |at: CellRef| {
                pair.backward(at)
                    .is_some_and(|from| self.same_rule(old[i], from, new[j], at))
            };
            if shared
                .iter()
                .map(|range| range.first)
                .min()
                .is_some_and(agree)
            {
                for range in shared {
                    subtract(&mut old_left[i], range);
                    subtract(&mut new_left[j], range);
                }
            }
        }
        // A rule that lies wholly in lines that came or went is listed with them.
        let cells = old_cells
            .iter()
            .chain(&new_cells)
            .zip(old_left.iter().chain(&new_left));
        let rules = old
            .iter()
            .chain(new)
            .zip(cells)
            .filter(|(_, (all, left))| !all.is_empty() && left.is_empty());
        rules.map(|(&rule, _)| std::ptr::from_ref(rule)).collect()
    }
}

//! Pairs the old objects of one kind with the new: by name, else by place, else by likeness.

use std::collections::{BTreeMap, VecDeque};

use xldiff_formula::Range;
use xldiff_snapshot::{Anchor, Identity, Kind, Object};

use super::scope::Scope;
use crate::limits::Limit;

/// Past this many pairs of objects left over, they count as removed and added.
const MAX_TRIES: usize = 1_000_000;

pub(super) type Pair<'o> = (Option<&'o Object>, Option<&'o Object>);

type Test<'a> = &'a dyn Fn(&Object, &Object) -> bool;

/// Takes the objects with equal keys out of both lists, first with first.
fn take_by<'o, K: Ord>(
    old: &mut Vec<&'o Object>,
    new: &mut Vec<&'o Object>,
    keys: [&dyn Fn(&Object) -> K; 2],
    accept: impl Fn(&Object, &Object) -> bool,
) -> Vec<Pair<'o>> {
    const LOOK_AHEAD: usize = 16;
    let mut waiting: BTreeMap<K, VecDeque<usize>> = BTreeMap::new();
    (0..new.len()).for_each(|index| {
        waiting
            .entry(keys[1](new[index]))
            .or_default()
            .push_back(index)
    });
    let (mut pairs, mut taken) = (Vec::new(), vec![false; new.len()]);
    old.retain(|&before| {
        let found = waiting.get_mut(&keys[0](before)).and_then(|queue| {
            queue.remove(
                queue
                    .iter()
                    .take(LOOK_AHEAD)
                    .position(|&index| accept(before, new[index]))?,
            )
        });
        found
            .inspect(|&index| {
                taken[index] = true;
                pairs.push((Some(before), Some(new[index])));
            })
            .is_none()
    });
    let mut taken = taken.into_iter();
    new.retain(|_| taken.next() == Some(false));
    pairs
}

impl Scope<'_> {
    /// Where its cell's content is now, which after a sort is another place.
    fn carried(&self, old: &Object) -> Vec<Range> {
        let forward = |range: &Range| {
            self.mapper
                .alignment
                .forward((self.host.old_sheet?, range.first))
        };
        old.ranges
            .iter()
            .filter_map(forward)
            .map(|(_, at)| at.into())
            .collect()
    }

    pub(super) fn same_place(&self, old: &Object, new: &Object) -> bool {
        let (Some(i), Some(j)) = (self.host.old_sheet, self.host.new_sheet) else {
            return old.ranges == new.ranges;
        };
        let follows = |(&a, &b): (&Range, &Range)| self.mapper.alignment.explains((i, a), (j, b));
        self.mapped(old) == new.ranges
            || (old.ranges.len() == new.ranges.len()
                && old.ranges.iter().zip(&new.ranges).all(follows))
            || (old.kind.is_drawing() && self.drifted(old, new))
    }

    /// The pairs that may differ, and those of the rest that kept their place and fields.
    pub(super) fn pairs<'o>(
        &self,
        kind: Kind,
        mut old: Vec<&'o Object>,
        mut new: Vec<&'o Object>,
    ) -> (Vec<Pair<'o>>, Vec<Pair<'o>>) {
        let same_fields = |a: &Object, b: &Object| self.field_changes(Some(a), Some(b)).is_empty();
        let (mapped, place) = (|o: &Object| self.mapped(o), |o: &Object| o.ranges.clone());
        let name = |object: &Object| object.name.to_lowercase();
        let (mut pairs, mut kept) = (Vec::new(), Vec::new());
        if kind.is_known_by_place() {
            kept = take_by(&mut old, &mut new, [&mapped, &place], same_fields);
            take_by(
                &mut old,
                &mut new,
                [&|o| self.carried(o), &place],
                same_fields,
            );
        } else {
            // Drawings get new numbers for names, so the same content in the same place comes first.
            if kind.is_drawing() {
                let is_same = |a: &Object, b: &Object| same_fields(a, b) && self.same_place(a, b);
                take_by(&mut old, &mut new, [&name, &name], is_same);
                pairs.extend(take_by(&mut old, &mut new, [&mapped, &place], is_same));
                // Another program renames them all and rewrites their content, but leaves them in place.
                if self.mapper.resave.is_some() {
                    let corner = |ranges: &[Range]| ranges.first().map(|range| range.first);
                    let is_placed = |a: &Object, _: &Object| !a.ranges.is_empty();
                    pairs.extend(take_by(
                        &mut old,
                        &mut new,
                        [&|o| corner(&mapped(o)), &|o| corner(&o.ranges)],
                        is_placed,
                    ));
                }
            }
            pairs.extend(take_by(&mut old, &mut new, [&name, &name], |_, _| true));
        }
        let rules = (kind.info().anchor == Anchor::Rule).then(|| self.redundant_rules(&old, &new));
        if kind.is_known_by_place() {
            pairs.extend(take_by(&mut old, &mut new, [&mapped, &place], |_, _| true));
        }
        if kind == Kind::Name {
            let renames = &self.mapper.vocabulary.renames;
            let new_name = |o: &Object| renames.new_name(&o.name).map(str::to_lowercase);
            let keys: [&dyn Fn(&Object) -> _; 2] = [&new_name, &|o| Some(name(o))];
            pairs.extend(take_by(&mut old, &mut new, keys, |_, _| true));
        }
        let limit = Limit::LeftOverObjects(kind.info().category);
        if self
            .mapper
            .limits
            .allow(limit, old.len() * new.len() <= MAX_TRIES)
        {
            let overlap = |a: &Object, b: &Object| {
                self.mapped(a)
                    .iter()
                    .any(|a| b.ranges.iter().any(|b| a.intersection(*b).is_some()))
            };
            let renamed = |a: &Object, b: &Object| {
                !a.name.is_empty() && self.mapper.vocabulary.renames.same_name(&a.name, &b.name)
            };
            let alike = |a: &Object, b: &Object| !a.fields.is_empty() && same_fields(a, b);
            let is_placed = !matches!(kind.info().anchor, Anchor::None | Anchor::Drawing);
            let tests: [Test<'_>; 4] = [
                &renamed,
                &|a, b| alike(a, b) && overlap(a, b),
                &|a, b| is_placed && overlap(a, b),
                &|a, b| {
                    alike(a, b)
                        && kind.info().identity != Identity::NameOnly
                        && !self.was_deleted(a)
                },
            ];
            for accept in tests {
                old.retain(|&a| {
                    let found = new.iter().position(|b| accept(a, b));
                    found
                        .inspect(|&index| pairs.push((Some(a), Some(new.remove(index)))))
                        .is_none()
                });
            }
        }
        pairs.extend(old.into_iter().map(|object| (Some(object), None)));
        pairs.extend(new.into_iter().map(|object| (None, Some(object))));
        if let Some(redundant) = rules {
            pairs.retain(|&(old, new)| {
                ![old, new]
                    .into_iter()
                    .flatten()
                    .all(|rule| redundant.contains(&std::ptr::from_ref(rule)))
            });
        }
        (pairs, kept)
    }

    fn was_deleted(&self, old: &Object) -> bool {
        !old.ranges.is_empty() && self.mapped(old).is_empty()
    }
}

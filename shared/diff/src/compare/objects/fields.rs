//! Which fields of two objects differ.

use std::collections::BTreeMap;

use xldiff_formula::{CellRef, Formula, TokenKind, tokenize};
use xldiff_snapshot::{FieldValue, Kind, Object};

use super::scope::Scope;
use crate::mapping::Verdict;
use crate::model::FieldChange;

/// The cell that a rule's formulas are written for.
fn anchor(rule: &Object) -> CellRef {
    rule.ranges
        .first()
        .map_or_else(CellRef::default, |range| range.first)
}

/// Whether a formula fixes at least a row and a column, or both ends of some lines.
fn is_absolute(formula: &str) -> bool {
    let areas = tokenize(formula).filter(|token| matches!(token.kind, TokenKind::Area(_)));
    areas.flat_map(|area| area.text.matches('$')).count() >= 2
}

impl Scope<'_> {
    fn same_value(&self, kind: Kind, old: &FieldValue, new: &FieldValue) -> bool {
        match (old, new) {
            (FieldValue::Formula(a), FieldValue::Formula(b)) => {
                // Names and charts follow their cells, unless they are relative. Others need not.
                let must_follow = kind.info().references_follow && is_absolute(a);
                (a == b && !must_follow)
                    || self.mapper.judge_text(a, b, self.host) < Verdict::Repointed
            }
            _ => old == new,
        }
    }

    /// Whether two rules say the same for an old cell and the new cell that it became.
    pub(super) fn same_rule(&self, old: &Object, from: CellRef, new: &Object, to: CellRef) -> bool {
        old.fields.0.len() == new.fields.0.len()
            && old
                .fields
                .iter()
                .zip(new.fields.iter())
                .all(|(a, b)| match (&a.value, &b.value) {
                    _ if a.key != b.key => false,
                    (FieldValue::Formula(x), FieldValue::Formula(y)) => {
                        let (x, y) = (
                            Formula::parse(x, anchor(old)),
                            Formula::parse(y, anchor(new)),
                        );
                        x == y
                            || self.mapper.judge_placed(&x, from, &y, to, self.host)
                                < Verdict::Repointed
                    }
                    (x, y) => x == y,
                })
    }

    pub(super) fn field_changes(
        &self,
        old: Option<&Object>,
        new: Option<&Object>,
    ) -> Vec<FieldChange> {
        let Some(kind) = old.or(new).map(|object| object.kind) else {
            return Vec::new();
        };
        // Each key with its old and new values, in the order in which the keys first appear.
        let mut keys: BTreeMap<&str, (usize, [Vec<&FieldValue>; 2])> = BTreeMap::new();
        for (side, object) in [(1, new), (0, old)] {
            for field in object.iter().flat_map(|object| object.fields.iter()) {
                let order = keys.len();
                keys.entry(&field.key)
                    .or_insert((order, Default::default()))
                    .1[side]
                    .push(&field.value);
            }
        }
        let mut keys: Vec<_> = keys.into_iter().collect();
        keys.sort_by_key(|(_, (order, _))| *order);
        let mut changes = Vec::new();
        for (key, (_, [olds, news])) in keys {
            let same = |a: &FieldValue, b: &FieldValue| self.same_value(kind, a, b);
            let is_same =
                olds.len() == news.len() && olds.iter().zip(&news).all(|(a, b)| same(a, b));
            if is_same
                || old
                    .zip(new)
                    .is_some_and(|(old, new)| self.is_same_measure(key, old, new))
            {
                continue;
            }
            let mut push = |field: String, old: Option<String>, new: Option<String>| {
                changes.push(FieldChange { field, old, new })
            };
            if olds.len() <= 1 && news.len() <= 1 {
                push(
                    key.to_owned(),
                    olds.first().map(ToString::to_string),
                    news.first().map(ToString::to_string),
                );
                continue;
            }
            let (removed, added) = unmatched(&olds, &news, same);
            let joined = |values: &[&FieldValue]| {
                Some(
                    values
                        .iter()
                        .map(ToString::to_string)
                        .collect::<Vec<_>>()
                        .join(", "),
                )
            };
            match (removed.is_empty(), added.is_empty()) {
                (true, true) => push(format!("order of {key}s"), joined(&olds), joined(&news)),
                (true, false) => push(format!("{key}s added"), None, joined(&added)),
                (false, true) => push(format!("{key}s removed"), joined(&removed), None),
                (false, false) => push(format!("{key}s"), joined(&removed), joined(&added)),
            }
        }
        changes
    }
}

/// The values of two lists that the other lacks.
fn unmatched<'v>(
    old: &[&'v FieldValue],
    new: &[&'v FieldValue],
    same: impl Fn(&FieldValue, &FieldValue) -> bool,
) -> (Vec<&'v FieldValue>, Vec<&'v FieldValue>) {
    const MAX_TRIES: usize = 250_000;
    let mut counts: BTreeMap<&FieldValue, isize> = BTreeMap::new();
    old.iter()
        .for_each(|value| *counts.entry(value).or_default() += 1);
    new.iter()
        .for_each(|value| *counts.entry(value).or_default() -= 1);
    let mut surplus = |values: &[&'v FieldValue], sign: isize| {
        let is_extra = |value: &&&FieldValue| {
            counts
                .get_mut(**value)
                .filter(|count| count.signum() == sign)
                .map(|count| *count -= sign)
                .is_some()
        };
        values.iter().filter(is_extra).copied().collect::<Vec<_>>()
    };
    let (mut removed, mut added) = (surplus(old, 1), surplus(new, -1));
    if removed.len() * added.len() <= MAX_TRIES {
        removed.retain(|a| {
            added
                .iter()
                .position(|b| same(a, b))
                .map(|index| added.remove(index))
                .is_none()
        });
    }
    (removed, added)
}

//! Which fields of two objects differ, and a sentence that says so.

use std::collections::BTreeMap;

use xldiff_formula::{CellRef, Formula};
use xldiff_snapshot::{FieldValue, Kind, Object};

use super::Scope;
use crate::references::Verdict;
use crate::{Action, Change, FieldChange};

const MOST_TOLD: usize = 6;
const LONGEST_VALUE: usize = 120;

/// The cell that a rule's formulas are written for.
fn anchor(rule: &Object) -> CellRef {
    rule.ranges
        .first()
        .map_or_else(CellRef::default, |range| range.first)
}

impl Scope<'_> {
    fn same_value(&self, kind: Kind, old: &FieldValue, new: &FieldValue) -> bool {
        match (old, new) {
            (FieldValue::Formula(a), FieldValue::Formula(b)) => {
                // Names and charts follow their cells, unless they are relative. Others need not.
                let must_follow =
                    matches!(kind, Kind::Name | Kind::Chart) && a.matches('$').count() >= 2;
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
            let (gone, come) = unmatched(&olds, &news, same);
            let joined = |values: &[&FieldValue]| {
                Some(
                    values
                        .iter()
                        .map(ToString::to_string)
                        .collect::<Vec<_>>()
                        .join(", "),
                )
            };
            match (gone.is_empty(), come.is_empty()) {
                (true, true) => push(format!("order of {key}s"), joined(&olds), joined(&news)),
                (true, false) => push(format!("{key}s added"), None, joined(&come)),
                (false, true) => push(format!("{key}s removed"), joined(&gone), None),
                (false, false) => push(format!("{key}s"), joined(&gone), joined(&come)),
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
    const MOST_TRIES: usize = 250_000;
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
    let (mut gone, mut come) = (surplus(old, 1), surplus(new, -1));
    if gone.len() * come.len() <= MOST_TRIES {
        gone.retain(|a| {
            come.iter()
                .position(|b| same(a, b))
                .map(|index| come.remove(index))
                .is_none()
        });
    }
    (gone, come)
}

/// Two long values are shown from just before where they part.
fn excerpts(old: &str, new: &str) -> [String; 2] {
    let common = old
        .chars()
        .zip(new.chars())
        .take_while(|(a, b)| a == b)
        .count();
    let is_long = [old, new]
        .iter()
        .any(|text| text.chars().nth(LONGEST_VALUE).is_some());
    let skipped = if is_long {
        common.saturating_sub(LONGEST_VALUE / 4)
    } else {
        0
    };
    [old, new].map(|text| {
        let shown: String = text.chars().skip(skipped).take(LONGEST_VALUE).collect();
        let (before, after) = (
            skipped > 0,
            text.chars().nth(skipped + LONGEST_VALUE).is_some(),
        );
        format!(
            "{}{shown}{}",
            if before { "…" } else { "" },
            if after { "…" } else { "" }
        )
    })
}

/// Gives an entry its fields, and the first few of them as a sentence.
pub(crate) fn describe(change: &mut Change, fields: Vec<FieldChange>) {
    let is_one_sided = matches!(change.action, Action::Added | Action::Removed);
    let tell = |FieldChange { field, old, new }: &FieldChange| {
        let [before, after] = excerpts(
            old.as_deref().unwrap_or("none"),
            new.as_deref().unwrap_or("none"),
        );
        match (old, new) {
            (None, _) if is_one_sided || field.ends_with("s added") => format!("{field}: {after}"),
            (_, None) if is_one_sided || field.ends_with("s removed") => {
                format!("{field}: {before}")
            }
            _ if old == new => {
                format!("{field}: still {after}, though its cells moved")
            }
            _ => format!("{field}: {before} → {after}"),
        }
    };
    let mut told: Vec<String> = fields.iter().take(MOST_TOLD).map(tell).collect();
    told.extend(
        (fields.len() > MOST_TOLD).then(|| format!("and {} more", fields.len() - MOST_TOLD)),
    );
    let about = change.about_mut();
    about.details = (!told.is_empty()).then(|| told.join("; "));
    about.data.fields = fields;
}

//! An approximate lookup searches keys that are not in ascending order.
//!
//! `=VLOOKUP(A2,Prices!A:B,2)` has no fourth argument, so Excel takes the list to be sorted. If it is
//! not, the price of another product comes back, with no error.
//!
//! Add `FALSE` to ask for an exact match, or sort the list.

use std::cmp::Ordering;

use xldiff_snapshot::Cell;

use crate::audit::Audit;
use crate::lookups::lookups;
use crate::{Fault, Rule};

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for lookup in lookups(audit).into_iter().filter(|it| it.is_approximate) {
        let keys = audit.within(lookup.keys);
        // The first cell may be the list's heading.
        let pairs = keys.clone().zip(keys.skip(1)).enumerate();
        let mut falls = pairs.filter(|(index, (a, b))| {
            order(a, b) == Some(Ordering::Greater) && (*index > 0 || a.value.text().is_none())
        });
        if let Some((_, (_, key))) = falls.next() {
            let [keys, key] = [lookup.keys.1, key.at.into()]
                .map(|it| audit.spell(lookup.run.sheet, (lookup.keys.0, it)));
            let message = format!("the lookup is approximate, and {keys} is not sorted at {key}");
            faults.push(Fault::on(Rule::UnsortedLookup, lookup.run, message));
        }
    }
}

/// Excel sorts signs and accents by the language, so texts are ordered only by plain letters and digits.
fn order(one: &Cell<'_>, other: &Cell<'_>) -> Option<Ordering> {
    if let (Some(one), Some(other)) = (one.value.number(), other.value.number()) {
        return one.to_f64().partial_cmp(&other.to_f64());
    }
    let [one, other] = [one.value.text()?, other.value.text()?].map(str::to_lowercase);
    let (a, b) = one.chars().zip(other.chars()).find(|(a, b)| a != b)?;
    (a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric()).then(|| a.cmp(&b))
}

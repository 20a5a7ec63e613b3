//! A list that is searched for exact matches holds one key twice.
//!
//! A lookup finds only the first `Widget`. Keys that differ only by a space, or by being a number and a
//! text, are a warning: they look the same, and do not match. Keys that are plainly the same are a note.
//!
//! Take one of the two out, or give it a key of its own.

use std::collections::HashMap;

use xldiff_snapshot::{Cell, Value};

use crate::audit::Audit;
use crate::lookups::lookups;
use crate::{Fault, Rule};

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for lookup in lookups(audit).into_iter().filter(|it| !it.is_approximate) {
        let mut seen: HashMap<String, Cell<'_>> = HashMap::new();
        let mut repeats = Vec::new();
        for cell in audit.within(lookup.keys).filter(Cell::is_hardcoded) {
            let key = match cell.value {
                Value::Text(text) if !text.trim().is_empty() => text.trim().to_lowercase(),
                Value::Number(number) => number.to_string(),
                _ => continue,
            };
            let first = *seen.entry(key).or_insert(cell);
            let is_same = first.value.text().map(str::len) == cell.value.text().map(str::len);
            repeats.extend((first.at != cell.at).then_some((is_same, first.at, cell.at)));
        }
        if let Some(&(is_same, first, second)) = repeats.iter().min() {
            let [first, second] =
                [first, second].map(|it| audit.spell(lookup.run.sheet, (lookup.keys.0, it.into())));
            let fault = |message| Fault::on(Rule::RepeatedKey, lookup.run, message);
            faults.push(match is_same {
                true => fault(format!(
                    "{second} repeats the key in {first}, so the lookup never finds it"
                ))
                .minor(),
                false => fault(format!(
                    "the keys in {first} and {second} differ only by a space, or by being text"
                )),
            });
        }
    }
}

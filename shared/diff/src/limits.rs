//! The bounds on searching that a comparison ran into. None makes a diff wrong, but each can make it
//! longer, so each gives a warning.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use xldiff_snapshot::Category;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Limit {
    RenamedSheets,
    RenamedNames,
    RenamedScripts,
    MovedBlocks,
    SortedLists,
    LeftOverObjects(Category),
}

#[derive(Default)]
pub(crate) struct Limits(Mutex<BTreeSet<Limit>>);

impl Limits {
    /// Gives `is_within`, and notes the limit if that is false.
    pub fn allow(&self, limit: Limit, is_within: bool) -> bool {
        if !is_within {
            let mut reached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            reached.insert(limit);
        }
        is_within
    }

    pub fn warnings(&self) -> Vec<String> {
        let reached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let warning = |limit: &Limit| {
            let renamed = |things| {
                format!("too many {things} came and went to look for renames among them all")
            };
            let cause = match limit {
                Limit::RenamedSheets => renamed("sheets"),
                Limit::RenamedNames => renamed("names"),
                Limit::RenamedScripts => renamed("modules and queries"),
                Limit::MovedBlocks => "too many blocks were moved to follow them all".to_owned(),
                Limit::SortedLists => "too many lists were sorted to follow them all".to_owned(),
                Limit::LeftOverObjects(category) => {
                    format!("too many objects of the category {category} changed to pair them all")
                }
            };
            format!("{cause}; the diff is complete, but may be longer than need be")
        };
        reached.iter().map(warning).collect()
    }
}

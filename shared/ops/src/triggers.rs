//! The words of `fail_on`: flags and categories of edits.

use xldiff_diff::{Category, Flag, Summary};
use xldiff_settings::Settings;

use crate::error::{ErrorKind, Result};

const ANY: &str = "any";

pub(crate) fn trigger(text: &str) -> Result<String, String> {
    let flags = Flag::ALL.iter().map(|flag| flag.name());
    let names = Vec::from_iter(
        flags
            .chain(Category::ALL.iter().map(|it| it.name()))
            .chain([ANY]),
    );
    let word = text.trim().to_lowercase();
    match word.is_empty() || names.contains(&&*word) {
        true => Ok(word),
        false => Err(format!("it is none of {}", names.join(", "))),
    }
}

pub(crate) fn is_triggered(trigger: &str, summary: &Summary) -> bool {
    let flags = summary.edits_by_flag.keys().map(|flag| flag.name());
    let categories = summary.edits_by_category.keys().map(|it| it.name());
    let mut found = flags
        .chain(categories)
        .chain((summary.edits > 0).then_some(ANY));
    found.any(|name| name == trigger)
}

pub(crate) fn of_settings(settings: Option<&Settings>) -> Result<Vec<String>> {
    let parsed = |word: &String| {
        trigger(word).map_err(|why| {
            ErrorKind::Settings.because(format!("the setting fail_on has {word:?}, but {why}"))
        })
    };
    settings
        .iter()
        .flat_map(|it| &it.fail_on)
        .map(parsed)
        .collect()
}

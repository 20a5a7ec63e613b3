//! Counts, lists and long texts, made short enough to read.

use crate::digits::grouped;

/// A line names this many cells, and counts the rest.
pub(super) const MAX_CELLS: usize = 4;

/// `1,019 formulas`
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix("ry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ries", grouped(count)),
        (_, None) => format!("{} {noun}s", grouped(count)),
    }
}

/// The first few of many.
pub(crate) fn listed<T: ToString>(items: &[T], most: usize) -> String {
    let mut shown: Vec<String> = items.iter().take(most).map(T::to_string).collect();
    shown.extend((items.len() > most).then(|| format!("and {} more", grouped(items.len() - most))));
    shown.join(", ")
}

pub(crate) fn shortened(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

//! What differs between two formats, in words.

use xldiff_snapshot::{Facet, Font, Format};

use crate::model::FieldChange;

const NUMBER_FORMAT: &str = "number format";

/// What a facet lost, and what it gained.
pub(super) type WordChange = [Option<String>; 2];

/// The words of each facet. A number format and a fill change as a whole, so each is one word.
fn facets(format: &Format) -> Vec<(&'static str, Vec<String>)> {
    let others = format.facets().map(|(name, words)| match name {
        "fill" => (name, vec![words.join(", ")]),
        _ => (name, words),
    });
    let number = (NUMBER_FORMAT, vec![format.number.clone()]);
    [number].into_iter().chain(others).collect()
}

/// Programs differ in which literal characters of a number format they escape.
fn unescaped(code: &str) -> String {
    let literals = " -/():$+.,".chars();
    literals.fold(code.replace("\"$\"", "$"), |code, literal| {
        code.replace(&format!("\\{literal}"), &literal.to_string())
    })
}

fn lost_and_gained([old, new]: [&[String]; 2]) -> [Vec<&str>; 2] {
    [(old, new), (new, old)].map(|(own, other)| {
        let is_own = |word: &&String| !word.is_empty() && !other.contains(word);
        own.iter().filter(is_own).map(String::as_str).collect()
    })
}

/// `None` if the words are the same, or only followed the change of those that they inherit.
fn word_change(words: [&[String]; 2], inherits: Option<[&[String]; 2]>) -> Option<WordChange> {
    let own = lost_and_gained(words);
    let inherited = inherits.map(lost_and_gained).unwrap_or_default();
    let follows = (0..2).all(|side| own[side].iter().all(|word| inherited[side].contains(word)));
    (!follows).then(|| own.map(|words| (!words.is_empty()).then(|| words.join(", "))))
}

pub(super) fn font_change(fonts: [&Font; 2], inherits: Option<[&Font; 2]>) -> Option<WordChange> {
    if fonts[0] == fonts[1] {
        return None;
    }
    let [old, new] = fonts.map(Font::words);
    let inherits = inherits.map(|fonts| fonts.map(Font::words));
    word_change([&old, &new], inherits.as_ref().map(|[a, b]| [&a[..], b]))
}

/// What followed a change of the `defaults` is left out: that is reported once, for the workbook.
pub(super) fn differences(
    old: &Format,
    new: &Format,
    defaults: Option<[&Format; 2]>,
) -> Vec<FieldChange> {
    if old == new {
        return Vec::new();
    }
    let has_same_number = unescaped(&old.number) == unescaped(&new.number);
    let defaults = defaults.filter(|[a, b]| a != b).map(|it| it.map(facets));
    let [old, new] = [old, new].map(facets);
    let change = |index: usize| {
        let inherits = defaults.as_ref();
        let inherits = inherits.map(|[a, b]| [&a[index].1[..], &b[index].1]);
        let [lost, gained] = word_change([&old[index].1, &new[index].1], inherits)?;
        Some(FieldChange::new(old[index].0, lost, gained))
    };
    (usize::from(has_same_number)..old.len())
        .filter_map(change)
        .collect()
}

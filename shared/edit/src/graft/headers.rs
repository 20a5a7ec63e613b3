//! openpyxl takes a header or a footer apart, and writes it again in its own order.

use std::collections::BTreeMap;

/// The left, the middle or the right of a header.
#[derive(Default)]
struct Section {
    /// It has no spaces.
    text: String,
    /// Its fonts, sizes and colours. openpyxl keeps one of each, and puts that first.
    codes: Vec<String>,
}

pub(super) fn is_only_rewritten(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(sections);
    let is_same = |(old, new): (&Section, &Section)| {
        old.text == new.text
            && old.codes.is_empty() == new.codes.is_empty()
            && new.codes.iter().all(|it| old.codes.contains(it))
    };
    old.keys().eq(new.keys()) && old.values().zip(new.values()).all(is_same)
}

/// It reads none unless the text starts with the mark of one (ECMA-376 part 1, 18.3.1.46).
fn sections(header: &str) -> BTreeMap<char, Section> {
    let mut found = BTreeMap::<char, Section>::new();
    let (mut chars, mut side) = (header.chars().peekable(), None);
    while let Some(first) = chars.next() {
        let second = chars.next_if(|_| first == '&');
        if let Some('L' | 'C' | 'R') = second {
            side = second;
            continue;
        }
        let Some(side) = side else { break };
        let section = found.entry(side).or_default();
        let rest: String = match second {
            Some('"') => chars.by_ref().take_while(|&it| it != '"').collect(),
            Some('K') => chars.by_ref().take(6).collect(),
            Some('0'..='9') => std::iter::from_fn(|| chars.next_if(char::is_ascii_digit)).collect(),
            _ => {
                let both = [first].into_iter().chain(second);
                section.text.extend(both.filter(|it| !it.is_whitespace()));
                continue;
            }
        };
        section
            .codes
            .push(second.into_iter().chain(rest.chars()).collect());
    }
    found.retain(|_, it| !it.text.is_empty());
    found
}

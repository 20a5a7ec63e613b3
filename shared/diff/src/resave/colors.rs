//! A colour of the theme is the same as the RGB colour that it stands for.

use xldiff_snapshot::Theme;

/// Programs round a tint differently, and a snapshot keeps it in whole percent.
const CHANNEL_DRIFT: u8 = 4;

pub(super) enum Word<'a> {
    Color([u8; 3]),
    Other(&'a str),
}

/// The words of one side of a change, such as `left thin theme:accent1, top thin`.
pub(super) fn words<'a>(theme: &Theme, look: &'a str, without_black: bool) -> Vec<Word<'a>> {
    let color = |word: &str| theme.resolve(word.parse().ok()?);
    let words = look.split([' ', ',', ';']).filter(|word| !word.is_empty());
    let words = words.map(|word| color(word).map_or(Word::Other(word), Word::Color));
    words
        .filter(|word| !(without_black && matches!(word, Word::Color([0, 0, 0]))))
        .collect()
}

pub(super) fn same_look(old: &[Word<'_>], new: &[Word<'_>]) -> bool {
    let same = |pair: (&Word<'_>, &Word<'_>)| match pair {
        (Word::Color(a), Word::Color(b)) => a
            .iter()
            .zip(b)
            .all(|(a, b)| a.abs_diff(*b) <= CHANNEL_DRIFT),
        (Word::Other(a), Word::Other(b)) => a == b,
        _ => false,
    };
    old.len() == new.len() && old.iter().zip(new).all(same)
}

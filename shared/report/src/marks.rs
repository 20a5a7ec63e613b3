//! Which tokens of a formula an edit changed.

use similar::{Algorithm, DiffTag};
use xldiff_formula::tokenize;

/// Stretches of text, each with whether it changed.
pub(crate) type Marked<'a> = Vec<(&'a str, bool)>;

/// Longer formulas are marked as a whole, since comparing them takes the product of their lengths.
const MAX_TOKENS: usize = 2000;

/// The old formula and the new, in stretches.
pub(crate) fn changed_tokens<'a>(old: &'a str, new: &'a str) -> [Marked<'a>; 2] {
    let [a, b] = [old, new].map(|formula| {
        tokenize(formula)
            .map(|token| token.text)
            .collect::<Vec<_>>()
    });
    if a.len().max(b.len()) > MAX_TOKENS {
        return [vec![(old, true)], vec![(new, true)]];
    }
    let (mut marked, mut rest) = ([Vec::new(), Vec::new()], [old, new]);
    for operation in similar::capture_diff_slices(Algorithm::Myers, &a, &b) {
        let (tag, before, after) = operation.as_tag_tuple();
        for (side, tokens) in [&a[before], &b[after]].into_iter().enumerate() {
            let (text, left) = rest[side].split_at(tokens.iter().map(|token| token.len()).sum());
            marked[side].extend((!text.is_empty()).then_some((text, tag != DiffTag::Equal)));
            rest[side] = left;
        }
    }
    marked
}

//! Which tokens of a formula an edit changed.

use similar::{Algorithm, DiffTag};
use xldiff_diff::Change;
use xldiff_formula::tokenize;

/// Stretches of text, each with whether it changed.
pub(crate) type Marked = Vec<(String, bool)>;

/// Longer formulas are marked as a whole, since comparing them takes the product of their lengths.
const MAX_TOKENS: usize = 2000;
/// A formula of more characters is cut to what changed, with so many characters around each change.
const LONGEST_WHOLE: usize = 160;
const CONTEXT: usize = 30;

/// Gives the old formula and the new, in stretches. A reference that only followed its cell did not change.
pub(crate) fn changed_tokens(change: &Change, old: &str, new: &str) -> [Marked; 2] {
    fn tokens(formula: &str) -> Vec<&str> {
        tokenize(formula).map(|token| token.text).collect()
    }
    let sides = [tokens(old), tokens(new)];
    if sides.iter().any(|it| it.len() > MAX_TOKENS) {
        return [old, new].map(|it| vec![(it.to_owned(), true)]);
    }
    let followed = change
        .evidence
        .as_ref()
        .and_then(|it| it.followed.as_deref())
        .map(tokens);
    let expected = followed
        .as_ref()
        .filter(|it| it.len() == sides[0].len())
        .unwrap_or(&sides[0]);
    let mut marked = [Vec::new(), Vec::new()];
    for operation in similar::capture_diff_slices(Algorithm::Myers, expected, &sides[1]) {
        let (tag, before, after) = operation.as_tag_tuple();
        for (side, text) in [sides[0][before].concat(), sides[1][after].concat()]
            .into_iter()
            .enumerate()
        {
            marked[side].push((text, tag != DiffTag::Equal));
        }
    }
    marked
}

/// Leaves out the middle of what stayed the same in a long formula.
pub(crate) fn cut_to_changes(sides: [Marked; 2]) -> [Marked; 2] {
    let length = |side: &Marked| side.iter().map(|it| it.0.chars().count()).sum::<usize>();
    if sides.iter().all(|it| length(it) <= LONGEST_WHOLE) {
        return sides;
    }
    sides.map(|mut side| {
        let last = side.len() - 1;
        for (index, (text, _)) in side.iter_mut().enumerate().filter(|(_, it)| !it.1) {
            let chars = Vec::from_iter(text.chars());
            let [head, tail] = [index > 0, index < last]
                .map(|is_beside_change| if is_beside_change { CONTEXT } else { 0 });
            if chars.len() > head + tail + CONTEXT && head + tail > 0 {
                *text = format!(
                    "{}…{}",
                    String::from_iter(&chars[..head]),
                    String::from_iter(&chars[chars.len() - tail..])
                );
            }
        }
        side
    })
}

//! Two people who each add a record, and each stretch the total over it, mean the total to cover both.

use xldiff_diff::SheetPair;
use xldiff_formula::{Axis, Prefix, Range, Shape, TokenKind, tokenize};

use crate::output::Output;

/// Whether `wide` is `narrow` and more lines, none of which the side with `pair` has.
fn only_adds_unseen(wide: Range, narrow: Range, pair: Option<&SheetPair>) -> bool {
    let is_unseen = |axis: Axis| {
        let ((start, end), (first, last)) = (wide.span(axis), narrow.span(axis));
        (start..first)
            .chain(last + 1..=end)
            .all(|line| pair.is_some_and(|pair| pair.map(axis).slot_backward(line).is_none()))
    };
    wide.encloses(narrow) && Axis::BOTH.into_iter().all(is_unseen)
}

/// One formula for two, if they differ only by lines that the narrower one's side never saw. Both are as
/// they read on the sheet `home` of the result.
pub(crate) fn widest(
    output: &Output<'_>,
    home: Option<usize>,
    ours: &str,
    theirs: &str,
) -> Option<String> {
    let (mut merged, mut sheet, mut their_tokens) = (String::new(), home, tokenize(theirs));
    for own in tokenize(ours) {
        let other = their_tokens.next()?;
        let piece = match (own.kind, other.kind) {
            _ if own.text == other.text => own.text,
            (TokenKind::Area(a), TokenKind::Area(b)) => {
                match (&output.sheets[sheet?], a.range(), b.range()) {
                    (_, a, b) if a == b => return None,
                    (layout, a, b) if only_adds_unseen(b, a, layout.ours.as_ref()) => other.text,
                    (layout, a, b) if only_adds_unseen(a, b, layout.theirs.as_ref()) => own.text,
                    // Each side's range ends with its own lines.
                    (layout, ours, theirs) => {
                        let both = ours.union(theirs);
                        let is_joined = a.shape == Shape::Block
                            && only_adds_unseen(both, ours, layout.ours.as_ref())
                            && only_adds_unseen(both, theirs, layout.theirs.as_ref());
                        is_joined.then(|| a.with_range(both).write(&mut merged))?;
                        ""
                    }
                }
            }
            _ => return None,
        };
        merged += piece;
        sheet = match own.kind {
            TokenKind::Prefix => Some(Prefix::parse(own.text))
                .filter(|it| it.book.is_none())
                .and_then(|prefix| {
                    output
                        .sheets
                        .iter()
                        .position(|it| it.tab.name == prefix.sheet)
                }),
            _ => home,
        };
    }
    their_tokens.next().is_none().then_some(merged)
}

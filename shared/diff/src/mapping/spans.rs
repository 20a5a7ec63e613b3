//! Steps through sorted spans of lines a stretch at a time, not a line at a time.

use xldiff_formula::Axis;

/// The span that holds `line`, if any, and the last line for which that is the answer.
pub(crate) fn span_from<T>(
    spans: &[T],
    ends: impl Fn(&T) -> (u32, u32),
    axis: Axis,
    line: u32,
) -> (Option<&T>, u32) {
    match spans.get(spans.partition_point(|span| ends(span).1 < line)) {
        Some(span) if ends(span).0 <= line => (Some(span), ends(span).1),
        next => (None, next.map_or(axis.size(), |span| ends(span).0) - 1),
    }
}

//! The few looks that a masked cell can have. A number format can hold any text, so each is replaced by
//! the nearest of Excel's own.

use xldiff_snapshot::{DateStyle, Format};

/// `fixed_parts/styles.xml` has these, each plain and then bold. None of them rounds, so no synthetic
/// number is ever displayed as a real one.
pub(crate) const BUILT_IN: [&str; 4] = ["General", "yyyy-mm-dd", "h:mm:ss", "@"];

/// The place in [`BUILT_IN`] of the format that is most like a code.
pub(crate) fn nearest(code: &str) -> usize {
    match DateStyle::of(code) {
        Some(DateStyle::Day) => 1,
        Some(DateStyle::Time) => 2,
        None if code == "@" => 3,
        None => 0,
    }
}

/// The number of a cell's style in `fixed_parts/styles.xml`.
pub(crate) fn style_of(format: &Format) -> usize {
    2 * nearest(&format.number) + usize::from(format.font.bold)
}

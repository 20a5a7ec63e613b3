//! Whether the file that was given as the base is believable. With another as its base, a merge undoes edits.

use xldiff_diff::{Options, compare};
use xldiff_snapshot::Snapshot;

/// Of two copies, the one that save times and content both say is the real base, if either is.
pub fn likelier_base<'a>(base: &Snapshot, copies: [&'a Snapshot; 2]) -> Option<&'a Snapshot> {
    // Office writes these times in UTC, with the year first.
    fn saved(workbook: &Snapshot) -> Option<&str> {
        workbook.metadata.get("modified")
    }
    let distance = |from, to| {
        let summary = compare(from, to, &Options::default()).summary;
        summary.entries - summary.by_save
    };
    let [first, second] = copies;
    let (oldest, other) = if saved(first)? <= saved(second)? {
        (first, second)
    } else {
        (second, first)
    };
    // A base lies between its two copies, so it is nearer to each than they are to one another.
    let is_between = || {
        let apart = distance(base, other);
        (1..apart).contains(&distance(oldest, other)) && distance(oldest, base) < apart
    };
    (saved(oldest)? < saved(base)? && is_between()).then_some(oldest)
}

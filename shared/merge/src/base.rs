//! Whether the file that was given as the base is believable. With another as its base, a merge undoes edits.

use xldiff_diff::{Options, compare};
use xldiff_snapshot::Snapshot;

/// Office writes these times in UTC, with the year first.
fn saved(workbook: &Snapshot) -> Option<&str> {
    workbook.metadata.get("modified")
}

/// Of two copies, the one that save times and content both say is the real base, if either is.
pub fn likelier_base<'a>(base: &Snapshot, copies: [&'a Snapshot; 2]) -> Option<&'a Snapshot> {
    let [first, second] = copies;
    let oldest = usize::from(saved(first)? > saved(second)?);
    let is_older = saved(copies[oldest])? < saved(base)?;
    (is_older && one_between([first, second, base]) == Some(oldest)).then_some(copies[oldest])
}

/// The index of the copy that was saved before all the others, if they all say when they were saved.
pub fn saved_first(copies: &[&Snapshot]) -> Option<usize> {
    let times: Vec<&str> = copies.iter().map(|it| saved(it)).collect::<Option<_>>()?;
    let is_first = |&index: &usize| times.iter().filter(|&&it| it <= times[index]).count() == 1;
    (0..times.len()).find(is_first)
}

/// A base lies between its two copies, so it is nearer to each than they are to one another.
pub fn one_between(copies: [&Snapshot; 3]) -> Option<usize> {
    // Each distance is that between the two other copies.
    let apart = [(1, 2), (0, 2), (0, 1)].map(|(from, to)| {
        let summary = compare(copies[from], copies[to], &Options::default()).summary;
        summary.entries - summary.by_save
    });
    let is_near =
        |index: usize, step: usize| (1..apart[index]).contains(&apart[(index + step) % 3]);
    (0..3).find(|&index| is_near(index, 1) && is_near(index, 2))
}

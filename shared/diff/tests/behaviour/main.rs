//! What the diff says of small workbooks. Each test also applies the edits, and gets the new cells.

mod flags;
mod references;
mod saves;
mod structure;

use xldiff_diff::{Diff, Options, apply, compare};
use xldiff_snapshot::Snapshot;
use xldiff_testkit::{Book, listing};

fn diff(old: &Snapshot, new: &Snapshot) -> Diff {
    compare(old, new, &Options::default())
}

/// A line for each edit: `row added S!3:3 +2 [outside_range]`, where `+2` counts its consequences and
/// `×2` the changes of a group.
fn told(diff: &Diff) -> String {
    let line = |edit: xldiff_diff::Edit<'_>| {
        let first = edit.first;
        let mut words = vec![first.category().to_string(), first.action().to_string()];
        words.extend(first.sheet_name().map(|sheet| match edit.place() {
            Some(place) => format!("{sheet}!{place}"),
            None => sheet.to_owned(),
        }));
        words.extend(first.operation.name().map(|name| format!("{name:?}")));
        words.extend((!edit.rest().is_empty()).then(|| format!("×{}", edit.rest().len() + 1)));
        words.extend(
            (!edit.consequences().is_empty()).then(|| format!("+{}", edit.consequences().len())),
        );
        words.extend(edit.flags.iter().map(|flag| format!("[{flag}]")));
        words.join(" ") + "\n"
    };
    diff.edits().into_iter().map(line).collect()
}

/// The edits between two workbooks, which must turn the one into the other.
fn edits(old: Book, new: Book) -> String {
    let (old, new) = (old.build(), new.build());
    let found = diff(&old, &new);
    let result = apply(&old, found.changes.iter().map(|change| &change.operation));
    assert_eq!(listing(&result), listing(&new));
    assert_eq!(told(&diff(&result, &new)), "");
    told(&found)
}

fn sheet(grid: &str) -> Book {
    Book::new().sheet("S", grid)
}

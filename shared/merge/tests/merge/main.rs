//! Merges of snapshots. The result is what the plan's steps make of ours.

mod cells;
mod laws;
mod layout;
mod meaning;
mod objects;

use xldiff_diff::{Options, apply};
use xldiff_merge::{Choice, Choices, Conflict, Merge};
use xldiff_snapshot::Snapshot;
use xldiff_testkit::{Book, listing};

struct Merged {
    snapshot: Snapshot,
    conflicts: Vec<Conflict>,
}

fn merge_with([base, ours, theirs]: [&Book; 3], choices: &Choices) -> Merged {
    let [base, ours, theirs] = [base, ours, theirs].map(|book| book.clone().build());
    let plan = Merge::new(&base, &ours, &theirs, &Options::default()).plan(choices, &|_, _| None);
    Merged {
        snapshot: apply(&ours, plan.steps.iter().map(|step| &step.change.operation)),
        conflicts: plan.conflicts,
    }
}

fn merge(books: [&Book; 3]) -> Merged {
    merge_with(books, &Choices::default())
}

fn preferring_theirs(books: [&Book; 3]) -> Merged {
    merge_with(
        books,
        &Choices {
            preferred: Some(Choice::Theirs),
            ..Choices::default()
        },
    )
}

fn grid(cells: &str) -> Book {
    Book::new().sheet("S", cells)
}

impl Merged {
    #[track_caller]
    fn equals(&self, expected: &Book) -> &Self {
        let expected = expected.clone().build();
        assert_eq!(listing(&self.snapshot), listing(&expected));
        assert_eq!(
            xldiff_diff::compare(&self.snapshot, &expected, &Options::default()).changes,
            []
        );
        self
    }

    #[track_caller]
    fn is_clean(&self) {
        assert_eq!(self.conflicts, []);
    }

    #[track_caller]
    fn conflict(&self) -> &Conflict {
        assert_eq!(self.conflicts.len(), 1, "{:#?}", self.conflicts);
        &self.conflicts[0]
    }
}

/// Whichever side is ours, the merge is clean and gives `both`.
#[track_caller]
fn merges_to(base: &Book, [one, other]: [&Book; 2], both: &Book) {
    merge([base, one, other]).equals(both).is_clean();
    merge([base, other, one]).equals(both).is_clean();
}

/// Whichever side is ours, there is one conflict, and ours stays.
#[track_caller]
fn clashes(base: &Book, [one, other]: [&Book; 2]) -> Conflict {
    merge([base, other, one]).equals(other).conflict();
    merge([base, one, other]).equals(one).conflict().clone()
}

const PRICES: &str = "
    Item   | Qty | Price | Amount
    Chairs | 4   | 25    | =B2*C2
    Desks  | 2   | 140   | =B3*C3
    Lamps  | 9   | 18    | =B4*C4
    Rugs   | 1   | 75    | =B5*C5
    Total  |     |       | =SUM(D2:D5)";

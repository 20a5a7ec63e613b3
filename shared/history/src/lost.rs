//! Which edits of one side a merge does not have.
//!
//! Say that a side changed `C5` from 1 to 2. If `C5` changes again between that side and the merge,
//! the edit is lost, whether the merge holds 1 or a third value. So an edit is lost when the way from
//! the side to the merge undoes or overwrites it.

use std::collections::{HashMap, HashSet};

use xldiff_diff::{Action, Category, Change, Diff, Operation, Place, Summary};
use xldiff_formula::Range;

/// `base_to_side`, with only the edits that the merge does not have.
pub(crate) fn lost_edits(
    mut base_to_side: Diff,
    side_to_merge: &Diff,
    base_to_merge: &Diff,
) -> Diff {
    let merge = Merge::new(side_to_merge, base_to_merge);
    let mut lost = Vec::new();
    for edit in base_to_side.edits() {
        let count_before = lost.len();
        lost.extend(edit.changes().filter(|it| merge.loses(it)).cloned());
        if lost.len() > count_before {
            lost.extend(edit.consequences().iter().copied().cloned());
            continue;
        }
        // A new row or sheet may have been kept without all that was typed into it.
        let content = edit.consequences().iter().filter(|it| it.is_carried());
        for &change in content.filter(|it| it.action() == Action::Added && merge.loses(it)) {
            let mut change = change.clone();
            change.part_of = None;
            lost.push(change);
        }
    }
    // Flags warn of what an edit does to a workbook, and these edits are not in it.
    lost.iter_mut()
        .for_each(|change| change.flags = Default::default());
    base_to_side.summary = Summary::of(&lost);
    base_to_side.changes = lost;
    base_to_side
}

/// What a change is about, in one of the two workbooks that were compared.
#[derive(PartialEq, Eq, Hash)]
struct Subject {
    category: Category,
    /// The sheet's index among the tabs.
    sheet: Option<usize>,
    name: Option<String>,
}

impl Subject {
    fn before(change: &Change) -> Self {
        let operation = &change.operation;
        let old_name = operation.old_name().map(str::to_owned);
        Self::new(change, operation.sheet().and_then(|it| it.old), old_name)
    }

    fn after(change: &Change) -> Self {
        Self::new(change, change.operation.sheet().and_then(|it| it.new), None)
    }

    fn new(change: &Change, sheet: Option<usize>, name: Option<String>) -> Self {
        let category = change.category();
        let name = match (category, sheet) {
            // A sheet that this workbook does not have can only be known by its name.
            (Category::Sheet, None) => change.sheet_name().map(str::to_owned),
            (Category::Sheet, Some(_)) => None,
            _ => name.or(change.operation.name().map(String::from)),
        };
        Self {
            category,
            sheet,
            name,
        }
    }
}

/// The changes that are not to cells, by what they were about before.
struct BySubject<'a>(HashMap<Subject, Vec<&'a Change>>);

impl<'a> BySubject<'a> {
    fn new(diff: &'a Diff) -> Self {
        let mut changes: HashMap<_, Vec<_>> = HashMap::new();
        for change in diff
            .changes
            .iter()
            .filter(|it| it.operation.cell_edit().is_none())
        {
            changes
                .entry(Subject::before(change))
                .or_default()
                .push(change);
        }
        Self(changes)
    }

    fn about(&self, subject: &Subject) -> impl Iterator<Item = &'a Change> {
        self.0.get(subject).into_iter().flatten().copied()
    }
}

/// How a merge differs from one of its sides, and from their base.
struct Merge<'a> {
    side_to_merge: &'a Diff,
    /// The side's cells that hold something else in the merge.
    overwritten: HashSet<Place>,
    /// The base's sheets in which the merge changed anything.
    changed_sheets: HashSet<usize>,
    since_side: BySubject<'a>,
    since_base: BySubject<'a>,
}

impl<'a> Merge<'a> {
    fn new(side_to_merge: &'a Diff, base_to_merge: &'a Diff) -> Self {
        let old_place = |change: &Change| match &change.operation {
            Operation::SetCell(edit) => edit.from,
            _ => None,
        };
        Self {
            side_to_merge,
            overwritten: side_to_merge.changes.iter().filter_map(old_place).collect(),
            changed_sheets: base_to_merge.changes.iter().filter_map(old_sheet).collect(),
            since_side: BySubject::new(side_to_merge),
            since_base: BySubject::new(base_to_merge),
        }
    }

    /// `change` is one that the side made.
    fn loses(&self, change: &Change) -> bool {
        let is_on_untouched_sheet =
            old_sheet(change).is_some_and(|it| !self.changed_sheets.contains(&it));
        // Which of two sheets that swapped places is called moved can differ from diff to diff.
        if is_on_untouched_sheet && change.category() != Category::Sheet {
            return true;
        }
        if let Some(edit) = change.operation.cell_edit() {
            return edit
                .new_place()
                .is_some_and(|it| self.overwritten.contains(&it));
        }
        if change.action() == Action::Removed {
            return self.brings_back(change);
        }
        let subject = Subject::after(change);
        let alignment = &self.side_to_merge.alignment;
        if subject
            .sheet
            .is_some_and(|sheet| alignment.of_old(sheet).is_none())
        {
            return true;
        }
        if self.writes_over_move(change) {
            return true;
        }
        let ranges = change.operation.ranges();
        let moved = |&range: &Range| Some(alignment.range(subject.sheet?, range)?.1);
        let ranges_in_merge: Vec<Range> = ranges.iter().filter_map(moved).collect();
        let is_place_deleted =
            subject.sheet.is_some() && !ranges.is_empty() && ranges_in_merge.is_empty();
        is_place_deleted
            || self.since_side.about(&subject).any(|later| {
                let is_same_place = match later.has_old_address() {
                    true => overlap(ranges, later.operation.ranges()),
                    false => {
                        overlap(&ranges_in_merge, later.operation.ranges())
                            || overlap(ranges, &old_ranges(later))
                    }
                };
                is_same_place && undoes(later, change)
            })
    }

    /// A move that was taken back does not always read as a move back. It may read as edits of its cells.
    fn writes_over_move(&self, change: &Change) -> bool {
        let is_same_move = |other: &Change| {
            other.action() == change.action() && overlap(&old_ranges(change), &old_ranges(other))
        };
        let (sheet, ranges) = (Subject::after(change).sheet, change.operation.ranges());
        let is_inside =
            |place: &Place| Some(place.0) == sheet && ranges.iter().any(|it| it.contains(place.1));
        matches!(change.action(), Action::Moved | Action::Reordered)
            && !self
                .since_base
                .about(&Subject::before(change))
                .any(is_same_move)
            && self.overwritten.iter().any(is_inside)
    }

    /// Whether something that the side removed is in the merge.
    fn brings_back(&self, removal: &Change) -> bool {
        let is_added = |later: &Change| later.action() == Action::Added;
        let is_same_removal = |other: &Change| {
            other.action() == Action::Removed && overlap(&old_ranges(removal), &old_ranges(other))
        };
        self.since_side
            .about(&Subject::after(removal))
            .any(is_added)
            && !self
                .since_base
                .about(&Subject::before(removal))
                .any(is_same_removal)
    }
}

fn old_sheet(change: &Change) -> Option<usize> {
    change.operation.sheet()?.old
}

fn old_ranges(change: &Change) -> Vec<Range> {
    let old = change.operation.old_ranges();
    match old.is_empty() && matches!(change.action(), Action::Removed | Action::Reordered) {
        true => change.operation.ranges().to_vec(),
        false => old,
    }
}

/// Two things that have no place, such as two versions of a module, are at the same one.
fn overlap(these: &[Range], those: &[Range]) -> bool {
    let meets = |this: &Range| those.iter().any(|that| this.intersection(*that).is_some());
    (these.is_empty() && those.is_empty()) || these.iter().any(meets)
}

/// Whether `later` takes back or overwrites `earlier`, which is about the same thing.
fn undoes(later: &Change, earlier: &Change) -> bool {
    let is_structure = matches!(
        earlier.category(),
        Category::Sheet | Category::Row | Category::Column
    );
    match (earlier.action(), later.action()) {
        (_, Action::Removed) => true,
        (Action::Added, _) if is_structure => false,
        (Action::Added, Action::Modified) => true,
        (Action::Modified, Action::Modified) => touch_the_same_part(later, earlier),
        (earlier, later) => earlier == later && earlier != Action::Added,
    }
}

/// Both sides may have changed one chart or module, in different fields or lines, and both be kept.
fn touch_the_same_part(later: &Change, earlier: &Change) -> bool {
    let (later, earlier) = (&later.operation, &earlier.operation);
    if let (Some(later), Some(earlier)) = (later.text_diff(), earlier.text_diff()) {
        let share =
            |ours, theirs| !lines_marked(&earlier, ours).is_disjoint(&lines_marked(&later, theirs));
        return share('+', '-') || share('-', '+');
    }
    let fields = earlier.fields();
    let is_shared = |name: &str| fields.iter().any(|it| it.field == name);
    fields.is_empty() || later.fields().iter().any(|it| is_shared(&it.field))
}

/// The lines that a unified diff adds or removes, less the blank ones.
fn lines_marked(diff: &str, mark: char) -> HashSet<&str> {
    let hunks = diff.lines().skip_while(|line| !line.starts_with("@@"));
    let marked = hunks.filter_map(|line| line.strip_prefix(mark));
    marked.filter(|line| !line.trim().is_empty()).collect()
}

//! The diff is complete: its edits, applied to the old snapshot, give the new one. So do its JSON
//! entries for the cells. The edits are random, and are made here, apart from the code under test.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use xldiff_diff::{Action, Category, Change, EditList, Operation, Options, PartOf, apply, compare};
use xldiff_formula::{Axis, CellRef, Range, TokenKind, tokenize};
use xldiff_snapshot::{Kind, Snapshot};
use xldiff_testkit::{Book, object};

/// A number, a text, or a formula whose references are single cells.
type Grid = BTreeMap<CellRef, String>;

fn book(grid: &Grid) -> Book {
    let set = |book: Book, (at, content): (&CellRef, &String)| book.set(&at.to_string(), content);
    grid.iter().fold(Book::new().sheet("S", ""), set)
}

fn snapshot(grid: &Grid) -> Snapshot {
    book(grid).build()
}

/// Some cells also have a format or a note, which follows from their content and so moves with it.
fn decorated(grid: &Grid) -> Snapshot {
    let decorate = |book: Book, (at, content): (&CellRef, &String)| match content.chars().last() {
        _ if content.starts_with('=') => book,
        Some('0' | '3') => book.format(&at.to_string(), |format| format.font.bold = true),
        Some('1') => book.on_sheet(object(
            Kind::Comment,
            "",
            &at.to_string(),
            &[("text", content)],
        )),
        _ => book,
    };
    grid.iter().fold(book(grid), decorate).build()
}

fn cells_of(snapshot: &Snapshot) -> Grid {
    let cells = &snapshot.sheets[0].cells;
    cells
        .iter()
        .map(|cell| (cell.at, cells.content(&cell, snapshot.calendar)))
        .collect()
}

fn is_sorted(changes: &[Change]) -> bool {
    changes
        .iter()
        .any(|change| change.action() == Action::Reordered)
}

/// Programs differ in what a sort does to references, and each way is taken as no edit.
fn loosely(grid: Grid, changes: &[Change]) -> Grid {
    let place = |at| Some(at).filter(|_| !is_sorted(changes));
    grid.into_iter()
        .map(|(at, content)| (at, repointed(&content, &place)))
        .collect()
}

fn repointed(content: &str, place: &dyn Fn(CellRef) -> Option<CellRef>) -> String {
    let token = |token: xldiff_formula::Token<'_>| match token.kind {
        TokenKind::Area(area) if content.starts_with('=') => {
            place(area.first.at).map_or("#REF!".into(), |at| at.to_string())
        }
        _ => token.text.to_owned(),
    };
    tokenize(content).map(token).collect()
}

/// Moves the cells, and the references with them, as a spreadsheet program does.
fn rearranged(grid: &Grid, place: &dyn Fn(CellRef) -> Option<CellRef>) -> Grid {
    grid.iter()
        .filter_map(|(&at, content)| Some((place(at)?, repointed(content, place))))
        .collect()
}

#[derive(Clone, Debug)]
enum Edit {
    Insert(Axis, u32, u32),
    Delete(Axis, u32, u32),
    Move(Axis, u32, u32),
    Sort(u32, u32),
    /// Of the first so many columns, by the first.
    SortList(u32),
    Cut(CellRef, u32, u32),
    Type(CellRef, Option<String>),
}

fn edited(mut grid: Grid, edit: &Edit) -> Grid {
    let along = |axis: Axis, line: &dyn Fn(u32) -> Option<u32>| {
        rearranged(&grid, &|at| {
            Some(CellRef::on(
                axis,
                line(at.line(axis))?,
                at.line(axis.other()),
            ))
        })
    };
    match *edit {
        Edit::Insert(axis, at, count) => along(axis, &|line| {
            Some(if line < at { line } else { line + count })
        }),
        Edit::Delete(axis, at, count) => along(axis, &|line| {
            if line < at {
                Some(line)
            } else {
                (line >= at + count).then(|| line - count)
            }
        }),
        Edit::Move(axis, from, to) => along(axis, &|line| {
            let without = line - u32::from(line > from);
            Some(if line == from {
                to
            } else {
                without + u32::from(without >= to)
            })
        }),
        // Multiplying by 5 shuffles eleven rows.
        Edit::Sort(top, salt) => along(Axis::Row, &|row| {
            Some(if (top..top + 11).contains(&row) {
                top + ((row - top) * 5 + salt) % 11
            } else {
                row
            })
        }),
        Edit::SortList(width) => {
            let mut rows = Vec::from_iter(0..25);
            rows.sort_by_key(|&row| {
                grid.get(&CellRef::new(row, 0))
                    .and_then(|it| it.parse::<u32>().ok())
                    .unwrap_or(u32::MAX)
            });
            rearranged(
                &grid,
                &|at| match rows.iter().position(|&row| row == at.row) {
                    Some(row) if at.col < width => Some(CellRef::new(row as u32, at.col)),
                    _ => Some(at),
                },
            )
        }
        Edit::Cut(corner, rows, cols) => {
            let block = Range::new(corner, CellRef::new(corner.row + 2, corner.col + 1));
            rearranged(&grid, &|at| {
                Some(if block.contains(at) {
                    CellRef::new(at.row + rows, at.col + 30 + cols)
                } else {
                    at
                })
            })
        }
        Edit::Type(at, ref content) => {
            grid.remove(&at);
            grid.extend(content.clone().map(|content| (at, content)));
            grid
        }
    }
}

/// Where the entries say that each old line is now.
fn line_map(changes: &[Change], axis: Axis) -> BTreeMap<u32, u32> {
    let category = if axis == Axis::Row {
        Category::Row
    } else {
        Category::Column
    };
    let shifts = |change: &&Change| {
        change.category() == category
            && !matches!(
                change.operation,
                Operation::FillLines { .. } | Operation::EmptyLines { .. }
            )
    };
    let lines = |ranges: &[Range]| ranges[0].first.line(axis)..=ranges[0].last.line(axis);
    let (mut map, mut gone, mut come) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
    for change in changes.iter().filter(shifts) {
        match change.action() {
            Action::Added => come.extend(lines(change.operation.ranges())),
            Action::Removed => gone.extend(lines(change.operation.ranges())),
            Action::Moved => map.extend(
                lines(&change.operation.old_ranges()).zip(lines(change.operation.ranges())),
            ),
            _ => {}
        }
    }
    gone.extend(map.keys());
    come.extend(map.values());
    map.extend(
        (0..400)
            .filter(|line| !gone.contains(line))
            .zip((0..).filter(|line| !come.contains(line))),
    );
    let sorts = changes.iter().filter(shifts);
    map.extend(
        sorts
            .flat_map(|sort| sort.operation.order())
            .map(|line| (line.old, line.new)),
    );
    map
}

fn applied(old: &Grid, changes: &[Change]) -> Grid {
    let [rows, columns] = Axis::BOTH.map(|axis| line_map(changes, axis));
    let blocks: Vec<&Change> = changes
        .iter()
        .filter(|change| (change.category(), change.action()) == (Category::Range, Action::Moved))
        .collect();
    let place = |at: CellRef| match blocks
        .iter()
        .find(|block| block.operation.old_ranges()[0].contains(at))
    {
        Some(block) => {
            let (from, to) = (
                block.operation.old_ranges()[0].first,
                block.operation.ranges()[0].first,
            );
            Some(CellRef::new(
                at.row - from.row + to.row,
                at.col - from.col + to.col,
            ))
        }
        None => {
            let to = CellRef::new(*rows.get(&at.row)?, *columns.get(&at.col)?);
            let sorts = changes.iter().filter(|it| {
                (it.category(), it.action()) == (Category::Range, Action::Reordered)
                    && it.operation.ranges()[0].contains(to)
            });
            let mut order = sorts.flat_map(|sort| sort.operation.order());
            Some(CellRef::new(
                order
                    .find(|it| it.old == at.row)
                    .map_or(to.row, |it| it.new),
                to.col,
            ))
        }
    };
    let went = |change: &&Change| {
        change.action() == Action::Removed
            && matches!(change.part_of, Some(PartOf::Row | PartOf::Column))
    };
    let mut grid = old.clone();
    for change in changes.iter().filter(went) {
        assert_eq!(
            grid.remove(&change.cell().unwrap()),
            change
                .operation
                .cell_edit()
                .unwrap()
                .old
                .as_ref()
                .map(|old| old.text().to_string())
        );
    }
    assert!(
        grid.keys().all(|&at| place(at).is_some()),
        "a deleted cell is not listed"
    );
    let mut grid = rearranged(&grid, &place);
    for change in changes.iter().filter(|change| !went(change)) {
        if let (Some(at), Some(content)) = (change.cell(), change.operation.cell_edit()) {
            assert_eq!(
                grid.remove(&at).is_some(),
                content.old.is_some(),
                "{change:?}"
            );
            grid.extend(content.new.clone().map(|new| (at, new.text().into())));
        }
    }
    grid
}

fn cell(rows: u32, cols: u32) -> impl Strategy<Value = CellRef> {
    (0..rows, 0..cols).prop_map(|(row, col)| CellRef::new(row, col))
}

/// With little `variety`, many rows are equal.
fn content(variety: u32) -> impl Strategy<Value = String> {
    prop_oneof![
        3 => (0..variety).prop_map(|number| number.to_string()),
        2 => (0..variety).prop_map(|number| format!("item {number}")),
        1 => (cell(20, 6), cell(20, 6)).prop_map(|(a, b)| format!("={a}+{b}")),
    ]
}

fn grid() -> impl Strategy<Value = Grid> {
    let sizes = (
        1..25u32,
        1..7u32,
        prop_oneof![Just(2u32), Just(6), Just(5000)],
        0..200usize,
    );
    sizes.prop_flat_map(|(rows, cols, variety, count)| {
        prop::collection::vec((cell(rows, cols), content(variety)), count).prop_map(Grid::from_iter)
    })
}

fn edit() -> impl Strategy<Value = Edit> {
    let line = || {
        prop_oneof![
            (Just(Axis::Row), 0..22u32, 0..22u32),
            (Just(Axis::Column), 0..6u32, 0..6u32)
        ]
    };
    prop_oneof![
        2 => (line(), 1..4u32).prop_map(|((axis, at, _), count)| Edit::Insert(axis, at, count)),
        2 => (line(), 1..3u32).prop_map(|((axis, at, _), count)| Edit::Delete(axis, at, count)),
        2 => line().prop_map(|(axis, from, to)| Edit::Move(axis, from, to)),
        1 => (0..10u32, 0..11u32).prop_map(|(top, salt)| Edit::Sort(top, salt)),
        1 => (1..4u32).prop_map(Edit::SortList),
        1 => (cell(20, 6), 0..5u32, 0..3u32).prop_map(|(corner, rows, cols)| Edit::Cut(corner, rows, cols)),
        5 => (cell(26, 7), prop::option::of(content(9000))).prop_map(|(at, content)| Edit::Type(at, content)),
    ]
}

fn config() -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(600, |cases| cases.parse().unwrap());
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_entries_turn_the_old_cells_into_the_new(old in grid(), edits in prop::collection::vec(edit(), 0..7), align in prop::bool::weighted(0.9)) {
        let new = edits.iter().fold(old.clone(), edited);
        let changes = compare(&snapshot(&old), &snapshot(&new), &Options { align, ..Options::default() }).changes;
        prop_assert_eq!(loosely(applied(&old, &changes), &changes), loosely(new, &changes));
    }

    #[test]
    fn the_edits_turn_the_old_snapshot_into_the_new(old in grid(), edits in prop::collection::vec(edit(), 0..7)) {
        let new = edits.iter().fold(old.clone(), edited);
        let (before, after) = (decorated(&old), decorated(&new));
        let diff = compare(&before, &after, &Options::default());
        let operations = EditList(diff.edits().iter().flat_map(|edit| edit.operations()).cloned().collect());
        let read_back: EditList = serde_json::from_str(&serde_json::to_string(&operations).unwrap()).unwrap();
        prop_assert_eq!(&read_back, &operations);
        let result = apply(&before, &read_back.0);
        prop_assert_eq!(loosely(cells_of(&result), &diff.changes), loosely(new, &diff.changes));
        let left = compare(&result, &after, &Options { align: false, ..Options::default() }).changes;
        // As with references, a note may follow a sort or stay, and neither is an edit.
        let is_exact = |change: &&Change| !change.category().is_content() && (change.category() == Category::Format || !is_sorted(&diff.changes));
        let left = Vec::from_iter(left.iter().filter(is_exact));
        prop_assert!(left.is_empty(), "{}", serde_json::to_string(&left).unwrap());
    }

    #[test]
    fn a_workbook_equals_itself(grid in grid()) {
        prop_assert_eq!(compare(&snapshot(&grid), &snapshot(&grid), &Options::default()).changes, []);
    }

    #[test]
    fn lines_inserted_and_deleted_among_distinct_cells_are_all_that_is_reported(row in 1..18u32, col in 1..5u32, deletes: [bool; 2]) {
        let content = |at: CellRef| if at.col == 5 { format!("={}+A1", CellRef::new(at.row, 0)) } else { format!("item {at}") };
        let old: Grid = (0..20 * 6).map(|index| CellRef::new(index / 6, index % 6)).map(|at| (at, content(at))).collect();
        let edits = [(Axis::Row, row, deletes[0]), (Axis::Column, col, deletes[1])];
        let edits = edits.map(|(axis, at, deletes)| if deletes { Edit::Delete(axis, at, 1) } else { Edit::Insert(axis, at, 1) });
        let diff = compare(&snapshot(&old), &snapshot(&edits.iter().fold(old.clone(), edited)), &Options::default());
        let found: BTreeSet<Range> = diff.edits().iter().filter_map(|edit| edit.place()).collect();
        prop_assert_eq!(found, BTreeSet::from([Range::lines(Axis::Row, row, row), Range::lines(Axis::Column, col, col)]));
    }
}

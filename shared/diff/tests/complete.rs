//! The diff is complete: applied to the old cells, its entries give the new cells. The edits are
//! random, and both making and applying them are written here, apart from the code under test.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use xldiff_diff::{Action, Category, Change, Options, PartOf, compare};
use xldiff_formula::{Axis, CellRef, Formula, Range, TokenKind, tokenize};
use xldiff_snapshot::{CellsBuilder, Number, Provenance, Sheet, Snapshot, Value};

/// A number, a text, or a formula whose references are single cells.
type Grid = BTreeMap<CellRef, String>;

fn snapshot(grid: &Grid) -> Snapshot {
    let mut cells = CellsBuilder::default();
    for (&at, content) in grid {
        let formula = content
            .strip_prefix('=')
            .map(|text| cells.formula(Formula::parse(text, at)));
        let value = match Number::parse(content.as_bytes()) {
            _ if formula.is_some() => Value::Empty,
            Some(number) => Value::Number(number),
            None => Value::Text(cells.text(content)),
        };
        cells.push(at, value, formula);
    }
    let mut snapshot = Snapshot::new(Provenance::default());
    snapshot.sheets.push(Sheet {
        name: "S".into(),
        cells: cells.finish(),
        ..Sheet::default()
    });
    snapshot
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
        change.category == category && !change.data().is_some_and(|data| data.in_place)
    };
    let lines = |ranges: &[Range]| ranges[0].first.line(axis)..=ranges[0].last.line(axis);
    let (mut map, mut gone, mut come) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
    for change in changes.iter().filter(shifts) {
        match change.action {
            Action::Added => come.extend(lines(&change.ranges)),
            Action::Removed => gone.extend(lines(&change.ranges)),
            Action::Moved => map.extend(lines(&change.old_ranges).zip(lines(&change.ranges))),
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
    let sorts = changes.iter().filter(shifts).filter_map(Change::data);
    map.extend(
        sorts
            .flat_map(|data| &data.order)
            .map(|&(old, new)| (old - 1, new - 1)),
    );
    map
}

fn applied(old: &Grid, changes: &[Change]) -> Grid {
    let [rows, columns] = Axis::BOTH.map(|axis| line_map(changes, axis));
    let blocks: Vec<&Change> = changes
        .iter()
        .filter(|change| (change.category, change.action) == (Category::Range, Action::Moved))
        .collect();
    let place = |at: CellRef| match blocks.iter().find(|block| block.old_ranges[0].contains(at)) {
        Some(block) => {
            let (from, to) = (block.old_ranges[0].first, block.ranges[0].first);
            Some(CellRef::new(
                at.row - from.row + to.row,
                at.col - from.col + to.col,
            ))
        }
        None => {
            let to = CellRef::new(*rows.get(&at.row)?, *columns.get(&at.col)?);
            let sorts = changes.iter().filter(|it| {
                (it.category, it.action) == (Category::Range, Action::Reordered)
                    && it.ranges[0].contains(to)
            });
            let mut order = sorts.flat_map(|sort| &sort.data().unwrap().order);
            Some(CellRef::new(
                order
                    .find(|it| it.0 == at.row + 1)
                    .map_or(to.row, |it| it.1 - 1),
                to.col,
            ))
        }
    };
    let went = |change: &&Change| {
        change.action == Action::Removed
            && matches!(change.part_of, Some(PartOf::Row | PartOf::Column))
    };
    let mut grid = old.clone();
    for change in changes.iter().filter(went) {
        assert_eq!(
            grid.remove(&change.cell.unwrap()),
            change.content.clone().unwrap().old.map(|old| old.0)
        );
    }
    assert!(
        grid.keys().all(|&at| place(at).is_some()),
        "a deleted cell is not listed"
    );
    let mut grid = rearranged(&grid, &place);
    for change in changes.iter().filter(|change| !went(change)) {
        if let (Some(at), Some(content)) = (change.cell, &change.content) {
            assert_eq!(
                grid.remove(&at).is_some(),
                content.old.is_some(),
                "{change:?}"
            );
            grid.extend(content.new.clone().map(|new| (at, new.0)));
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
        // Programs differ in what a sort does to references, and each way is taken as no edit.
        let is_sorted = changes.iter().any(|change| change.action == Action::Reordered);
        let loosely = |grid: Grid| -> Grid { grid.into_iter().map(|(at, content)| (at, repointed(&content, &|at| Some(at).filter(|_| !is_sorted)))).collect() };
        prop_assert_eq!(loosely(applied(&old, &changes)), loosely(new));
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

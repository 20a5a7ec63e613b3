//! What holds for all edits. They are made here, apart from the code under test.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use xldiff_formula::{Axis, CellRef, Token, TokenKind, tokenize};

use super::*;

type Grid = BTreeMap<CellRef, String>;

const SIZE: u32 = 24;
/// Each side edits within so many rows and columns, from its own corner.
const REACH: u32 = 6;
/// The far corner. It is past all that the near side's edits can shift into reach.
const FAR: u32 = 15;

/// Every value is different. The last column reads the row's middle, which no edit deletes.
fn base() -> Grid {
    let content = |at: CellRef| match at.col + 1 == SIZE {
        true => format!("={}*2", CellRef::new(at.row, SIZE / 2)),
        false => (1000 + at.row * SIZE + at.col).to_string(),
    };
    (0..SIZE * SIZE)
        .map(|index| CellRef::new(index / SIZE, index % SIZE))
        .map(|at| (at, content(at)))
        .collect()
}

fn book(cells: &Grid) -> Book {
    cells.iter().fold(grid(""), |book, (at, content)| {
        book.set(&at.to_string(), content)
    })
}

#[derive(Clone, Copy, Debug)]
enum Edit {
    Insert(Axis, u32),
    Delete(Axis, u32),
    Swap(Axis, u32),
    Type(u32, u32),
    Clear(u32, u32),
    Refer(u32, u32),
}

/// Moves lines, and the references with them, as a spreadsheet program does.
fn shifted(cells: Grid, axis: Axis, line: impl Fn(u32) -> Option<u32>) -> Grid {
    let place = |at: CellRef| {
        Some(CellRef::on(
            axis,
            line(at.line(axis))?,
            at.line(axis.other()),
        ))
    };
    let token = |token: Token<'_>| match token.kind {
        TokenKind::Area(area) => place(area.first.at).map_or("#REF!".into(), |at| at.to_string()),
        _ => token.text.to_owned(),
    };
    cells
        .iter()
        .filter_map(|(&at, content)| Some((place(at)?, tokenize(content).map(token).collect())))
        .collect()
}

/// `corner` is the first row and column of the side's own part.
fn edited(mut cells: Grid, edits: &[Edit], corner: u32) -> Grid {
    for (count, &edit) in (0..).zip(edits) {
        let (value, at) = (format!("{}", 9000 + 100 * corner + count), |row, col| {
            CellRef::new(corner + row, corner + col)
        });
        match edit {
            Edit::Insert(axis, by) => {
                cells = shifted(cells, axis, |line| {
                    Some(line + u32::from(line >= corner + by))
                });
                cells.insert(CellRef::on(axis, corner + by, corner + REACH), value);
            }
            Edit::Delete(axis, by) => {
                cells = shifted(cells, axis, |line| {
                    (line != corner + by).then(|| line - u32::from(line > corner + by))
                })
            }
            Edit::Swap(axis, by) => {
                let ends = [corner + by, corner + by + 1];
                cells = shifted(cells, axis, |line| {
                    Some(if ends.contains(&line) {
                        ends[0] + ends[1] - line
                    } else {
                        line
                    })
                });
            }
            Edit::Type(row, col) => _ = cells.insert(at(row, col), value),
            Edit::Clear(row, col) => _ = cells.remove(&at(row, col)),
            Edit::Refer(row, col) => {
                _ = cells.insert(at(row, col), format!("={}+{value}", at(REACH, REACH)))
            }
        }
    }
    cells
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let edit =
        (0..6, any::<bool>(), 0..REACH - 1, 0..REACH - 1).prop_map(|(kind, is_row, a, b)| {
            let axis = if is_row { Axis::Row } else { Axis::Column };
            [
                Edit::Insert(axis, a),
                Edit::Delete(axis, a),
                Edit::Swap(axis, a),
                Edit::Type(a, b),
                Edit::Clear(a, b),
                Edit::Refer(a, b),
            ][kind as usize]
        });
    prop::collection::vec(edit, 1..4)
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Config::default() })]

    #[test]
    fn edits_of_one_side_or_the_same_of_both_are_the_result(edits in edits()) {
        let (base, x) = (book(&base()), book(&edited(base(), &edits, 0)));
        for sides in [[&base, &x, &base], [&base, &base, &x], [&base, &x, &x]] {
            merge(sides).equals(&x).is_clean();
        }
    }

    #[test]
    fn edits_apart_from_each_other_merge_cleanly(near in edits(), far in edits()) {
        let [one, other] = [edited(base(), &near, 0), edited(base(), &far, FAR)];
        let both = book(&edited(other.clone(), &near, 0));
        merges_to(&book(&base()), [&book(&one), &book(&other)], &both);
    }

    #[test]
    fn no_typed_value_is_lost_without_a_conflict(ours in edits(), theirs in edits()) {
        let sides = [edited(base(), &ours, 0), edited(base(), &theirs, 1)];
        let merged = merge([&book(&base()), &book(&sides[0]), &book(&sides[1])]);
        let (result, trusted) = (listing(&merged.snapshot), if merged.conflicts.is_empty() { 2 } else { 1 });
        for typed in sides[..trusted].iter().flat_map(Grid::values).filter(|it| it.starts_with('9')) {
            prop_assert!(result.contains(&format!(" {typed}\n")), "{typed} is lost");
        }
    }
}

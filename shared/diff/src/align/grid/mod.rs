//! Finds which rows and columns of two grids are the same. It knows fingerprints, not cells.
//!
//! Each axis needs the other: columns are first matched as bags of fingerprints, then rows within
//! those columns, then columns again within those rows. Work is bounded by counts, never by time.

mod anchors;
mod duplicates;
mod gaps;
mod layout;
mod lines;
mod moves;
mod sides;

use xldiff_formula::Axis;

pub(crate) use lines::{Lines, Outline, Token};

use crate::mapping::LineMap;
use sides::AxisVersions;

/// The outlines of one sheet, each for the old side and then the new.
pub(crate) struct SheetOutlines {
    pub rows: [Outline; 2],
    pub columns: [Outline; 2],
}

impl SheetOutlines {
    pub fn of(&self, axis: Axis) -> &[Outline; 2] {
        match axis {
            Axis::Row => &self.rows,
            Axis::Column => &self.columns,
        }
    }
}

pub(crate) struct Aligned {
    /// For rows, then for columns.
    pub maps: [LineMap; 2],
    pub outlines: SheetOutlines,
    /// Some stretch was too large and too alike to search, and was paired from the top.
    pub is_crude: bool,
}

/// `old` and `new` are rows. `keys` are the new columns that identify a row, if someone named them.
pub(crate) fn align(old: &Lines, new: &Lines, keys: &[u32]) -> Aligned {
    let rows_within = |columns: &LineMap| {
        let (old, new) = rayon::join(
            || old.projected(columns.is_identity(), |col| columns.forward(col)),
            || {
                new.projected(columns.is_identity(), |col| {
                    columns.backward(col).map(|_| col)
                })
            },
        );
        align_axis(&old, &new, Axis::Row, keys)
    };
    let guess = align_axis(&old.column_bags(), &new.column_bags(), Axis::Column, &[]);
    let mut rows = rows_within(&guess.map);

    let sample = old
        .sample()
        .filter_map(|row| Some((row, rows.map.forward(row)?)));
    let sample: Vec<(u32, u32)> = sample.collect();
    let old_columns = old.columns(sample.iter().map(|pair| pair.0));
    let new_columns = new.columns(sample.iter().map(|pair| pair.1));
    let mut columns = align_axis(&old_columns, &new_columns, Axis::Column, &[]);
    if columns.map != guess.map {
        // With no row in common there is nothing to correct the guess by.
        if old_columns.len() == 0 || new_columns.len() == 0 {
            columns = guess;
        } else {
            rows = rows_within(&columns.map);
        }
    }
    Aligned {
        is_crude: rows.is_crude || columns.is_crude,
        maps: [rows.map, columns.map],
        outlines: SheetOutlines {
            rows: rows.outlines,
            columns: columns.outlines,
        },
    }
}

struct OneAxis {
    map: LineMap,
    outlines: [Outline; 2],
    is_crude: bool,
}

fn align_axis(old: &Lines, new: &Lines, axis: Axis, keys: &[u32]) -> OneAxis {
    let sides = AxisVersions {
        old,
        new,
        axis,
        keys,
    };
    let mut matches = moves::classify(sides, duplicates::with_sorted(sides, anchors::find(sides)));
    let is_crude = gaps::fill(sides, &mut matches);
    moves::pair_leftovers(sides, &mut matches);
    OneAxis {
        map: layout::lay_out(sides, &matches),
        outlines: [old.outline(), new.outline()],
        is_crude: is_crude || matches.is_crude,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mapping::Segment;
    use crate::sequence::mix;

    /// One word is a row, and one letter a cell. `.` is empty.
    fn grid(text: &str) -> Lines {
        let mut lines = Lines::default();
        for (row, word) in (0..).zip(text.split(' ')) {
            let cells = (0..)
                .zip(word.bytes())
                .filter(|&(_, letter)| letter != b'.');
            lines.push(
                row,
                cells.map(|(across, letter)| Token {
                    across,
                    print: letter.into(),
                }),
            );
        }
        lines
    }

    fn aligned(old: &str, new: &str) -> [LineMap; 2] {
        align(&grid(old), &grid(new), &[]).maps
    }

    #[test]
    fn a_row_and_a_column_are_found_together_with_an_edit_beside_them() {
        let [rows, columns] = aligned("abc def ghi jkl", "aXbc dYeQ 1234 gZhi jWkl");
        assert_eq!((rows.added(), rows.removed()), (vec![(2, 2)], vec![]));
        assert_eq!((columns.added(), columns.removed()), (vec![(1, 1)], vec![]));
    }

    #[test]
    fn an_edit_among_equal_rows_shifts_nothing() {
        assert!(aligned("ab ab ab ab ab", "ab ab aX ab ab")[0].is_identity());
    }

    #[test]
    fn a_blank_row_is_an_insert_and_a_filled_blank_is_none() {
        assert_eq!(aligned("ab cd ef", "ab . cd ef")[0].added(), [(1, 1)]);
        assert!(aligned("ab . cd", "ab xy cd")[0].is_identity());
    }

    #[test]
    fn a_section_moves_with_its_blank_row() {
        let [rows, _] = aligned("ab cd . ef gh ij kl . mn", "ef gh ij kl . ab cd . mn");
        assert_eq!(rows.moved().collect::<Vec<_>>(), [Segment::moved(0, 5, 3)]);
        assert_eq!((rows.added(), rows.removed()), (vec![], vec![]));
    }

    #[test]
    fn the_row_between_two_that_were_swapped_did_not_move() {
        let [rows, _] = aligned("hh a1 b2 c3", "hh c3 b2 a1");
        assert_eq!(
            rows.moved().collect::<Vec<_>>(),
            [Segment::moved(3, 1, 1), Segment::moved(1, 3, 1)]
        );
    }

    #[test]
    fn a_last_row_is_known_by_its_label_below_an_insert() {
        assert_eq!(aligned("a1 b2 Tx", "a1 b2 c3 Ty")[0].added(), [(2, 2)]);
    }

    #[test]
    fn a_sort_leaves_the_places_where_they_were() {
        let [rows, _] = aligned("hh a1 b2 c3 d4 e5 f6", "hh f6 d4 b2 e5 c3 a1");
        assert_eq!(rows.sorts().len(), 1);
        assert_eq!((rows.forward(1), rows.slot(1)), (Some(6), Some(1)));
    }

    #[test]
    fn a_sort_of_rows_of_few_kinds_is_one_sort_and_typing_over_them_is_none() {
        let kinds = ["ax", "ay", "bx", "by", "cx"];
        let mixed = Vec::from_iter((0..2000).map(|i| kinds[(mix(i, 1) % 5) as usize]));
        let mut sorted = mixed.clone();
        sorted.sort_by_key(|row| &row[..1]);
        let [rows, _] = aligned(&mixed.join(" "), &sorted.join(" "));
        assert_eq!(
            (rows.sorts().len(), rows.added(), rows.removed()),
            (1, vec![], vec![])
        );

        let mut with_strays = sorted.clone();
        (0..30).for_each(|stray| with_strays[10 + 20 * stray] = "cx");
        let [rows, _] = aligned(&with_strays.join(" "), &sorted.join(" "));
        assert!(rows.sorts().is_empty());
    }

    #[test]
    fn many_rows_of_few_kinds_align_without_falling_back() {
        let kinds = ["ab", "ac", "db"];
        let old: Vec<&str> = (0..100_000u64)
            .map(|i| kinds[(mix(i, 1) % 3) as usize])
            .collect();
        let mut new = old.clone();
        new.drain(90_000..93_000);
        new.insert(500, "xy");
        let aligned = align(&grid(&old.join(" ")), &grid(&new.join(" ")), &[]);
        assert!(!aligned.is_crude);
        assert_eq!(aligned.maps[0].added(), [(500, 500)]);
        assert_eq!(aligned.maps[0].removed().len(), 1);
    }
}

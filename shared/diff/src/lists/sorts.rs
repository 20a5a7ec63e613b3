//! Finds ranges whose rows were put in order, among the cells that differ where they stand.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashMap;
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Cells, Value};

use super::{LEAST_ROWS, Sheets};
use crate::align::mix;
use crate::cells::{Difference, content};
use crate::references::{Host, Mapper, Verdict};
use crate::{Action, Category, Change, SheetPair};

/// Rows of some columns that hold what other rows of them held.
pub(crate) struct ListSort {
    range: Range,
    /// For each new row that took part, its old one.
    sources: BTreeMap<u32, u32>,
}

impl ListSort {
    pub fn entry(&self, sheet: &str) -> Change {
        let mut change = Change::new(Category::Range, Action::Reordered, Some(sheet));
        change.ranges = vec![self.range];
        let order = &mut change.about_mut().data.order;
        order.extend(self.sources.iter().map(|(new, old)| (old + 1, new + 1)));
        order.sort_unstable();
        change
    }

    /// Whether all cells of a range look as they did before the sort carried them there.
    pub fn carried_formats(&self, mapper: &Mapper<'_>, pair: &SheetPair, range: Range) -> bool {
        let (old, new) = (&mapper.old.sheets[pair.old], &mapper.new.sheets[pair.new]);
        let looks_as_it_did = |to: CellRef| {
            let from = self.sources.get(&to.row).zip(pair.columns.backward(to.col));
            from.is_some_and(|(&row, col)| {
                mapper.old.format(old.formats.at(CellRef::new(row, col)))
                    == mapper.new.format(new.formats.at(to))
            })
        };
        let (rows, columns) = (
            range.first.row..=range.last.row,
            range.first.col..=range.last.col,
        );
        self.range.encloses(range)
            && rows
                .flat_map(|row| columns.clone().map(move |col| CellRef::new(row, col)))
                .all(looks_as_it_did)
    }
}

/// Gives the sorts, and takes the differences that they explain out of `differences`.
pub(crate) fn take_sorts(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    differences: &mut Vec<Difference>,
) -> (Vec<ListSort>, Vec<Difference>) {
    let in_place = |difference: &Difference| {
        let (from, to) = difference.old.zip(difference.new)?;
        mapper.alignment.block_from(from).is_none().then_some(to.1)
    };
    let edited: Vec<CellRef> = differences.iter().filter_map(in_place).collect();
    if edited.len() < LEAST_ROWS || !mapper.options.align {
        return Default::default();
    }
    let sheets = Sheets::new(mapper, pair);
    let (mut sorts, mut carried) = (Vec::new(), foldhash::HashSet::default());
    for cells in lists(sheets.cells(1), edited) {
        let Some(sort) = sheets.sort_of(&cells) else {
            continue;
        };
        let came_unchanged = |to: &CellRef| {
            sort.sources
                .get(&to.row)
                .is_some_and(|&row| sheets.is_copy(row, *to))
        };
        carried.extend(cells.into_iter().filter(came_unchanged));
        sorts.push(sort);
    }
    let is_carried = |it: &mut Difference| in_place(it).is_some_and(|at| carried.contains(&at));
    (sorts, differences.extract_if(.., is_carried).collect())
}

/// Parts edited cells where a blank column or row lies between them. Each part is in row-major order.
fn lists(cells: &Cells, mut edited: Vec<CellRef>) -> Vec<Vec<CellRef>> {
    edited.sort_unstable_by_key(|at| (at.col, at.row));
    let are_joined = |a: &CellRef, b: &CellRef| {
        (a.col + 1..b.col).all(|col| cells.get(CellRef::new(b.row, col)).is_some())
    };
    let mut lists = Vec::new();
    for columns in edited
        .chunk_by_mut(are_joined)
        .filter(|it| it.len() >= LEAST_ROWS)
    {
        let (left, right) = (columns[0].col, columns[columns.len() - 1].col);
        columns.sort_unstable();
        let has_content = |row| {
            cells
                .row(row)
                .is_some_and(|row| row.between(left, right).cells().len() > 0)
        };
        let parts = columns.chunk_by(|a, b| (a.row + 1..b.row).all(has_content));
        lists.extend(parts.filter(|it| it.len() >= LEAST_ROWS).map(<[_]>::to_vec));
    }
    lists
}

/// Whether a column is in order as Excel sorts, up or down. Collation and later edits may upset a few.
fn is_in_order<'a>(values: impl Iterator<Item = Value<&'a str>>) -> bool {
    let key = |value: Value<&str>| match value.plain() {
        Value::Number(number) => Some((0, number.to_f64(), String::new())),
        Value::Text(text) => Some((1, 0.0, text.to_lowercase())),
        _ => None,
    };
    let keys: Vec<_> = values.filter_map(key).collect();
    let count = |wanted| {
        keys.windows(2)
            .filter(|two| two[0].partial_cmp(&two[1]) == Some(wanted))
            .count()
    };
    let (rises, falls) = (
        count(std::cmp::Ordering::Less),
        count(std::cmp::Ordering::Greater),
    );
    keys.len() >= LEAST_ROWS && rises.max(falls) >= 2 && 10 * rises.min(falls) <= rises.max(falls)
}

impl Sheets<'_> {
    fn sort_of(&self, edited: &[CellRef]) -> Option<ListSort> {
        let range = edited
            .iter()
            .map(|&at| Range::from(at))
            .reduce(Range::union)?;
        let (left, right) = range.span(Axis::Column);
        let old_range = self
            .pair
            .backward(range.first)
            .zip(self.pair.backward(range.last))
            .map(|(a, b)| Range::new(a, b))?;
        let hash = |side: usize, row: u32| {
            let (first, last) = [old_range, range][side].span(Axis::Column);
            let cells = self
                .cells(side)
                .row(row)
                .into_iter()
                .flat_map(|row| row.between(first, last).cells());
            let tokens = cells.filter_map(|cell| {
                let col = if side == 0 {
                    self.pair.columns.forward(cell.at.col)?
                } else {
                    self.pair
                        .columns
                        .backward(cell.at.col)
                        .map(|_| cell.at.col)?
                };
                Some(mix(col.into(), self.prints[side].of(&cell)?.into()))
            });
            tokens.fold(0, u64::wrapping_add)
        };
        let rows = BTreeSet::from_iter(edited.iter().map(|at| at.row));
        let mut waiting: HashMap<u64, VecDeque<u32>> = HashMap::default();
        for old in rows.iter().filter_map(|&new| self.pair.rows.backward(new)) {
            waiting.entry(hash(0, old)).or_default().push_back(old);
        }
        let source = |&new: &u32| Some((new, waiting.get_mut(&hash(1, new))?.pop_front()?));
        let mut sources: BTreeMap<u32, u32> = rows.iter().filter_map(source).collect();
        sources.retain(|&new, old| self.pair.rows.backward(new) != Some(*old));

        // The key may be a formula beside the cells that moved, since a filled formula stays as it was.
        let column = |side: usize, col: u32| {
            let range = [old_range, range][side].with_span(Axis::Column, (col, col));
            self.cells(side).within(range).map(|cell| cell.value)
        };
        let is_key = |col: u32| {
            let before = self.pair.columns.backward(col);
            is_in_order(column(1, col)) && !before.is_some_and(|col| is_in_order(column(0, col)))
        };
        let has_formula = |col: &u32| {
            content(self.cells(1), CellRef::new(range.first.row, *col))
                .is_some_and(|it| it.formula.is_some())
        };
        let beside = (right + 1..)
            .take_while(has_formula)
            .chain((0..left).rev().take_while(has_formula));
        let is_sort = sources.len() >= LEAST_ROWS
            && 5 * sources.len() >= 4 * rows.len()
            && (left..=right).chain(beside).any(is_key);
        is_sort.then_some(ListSort { range, sources })
    }

    /// Whether a new cell holds what its column held in an old row.
    fn is_copy(&self, row: u32, to: CellRef) -> bool {
        let Some(from) = self
            .pair
            .columns
            .backward(to.col)
            .map(|col| CellRef::new(row, col))
        else {
            return false;
        };
        let (old, new) = (content(self.cells(0), from), content(self.cells(1), to));
        match (old.and_then(|it| it.formula), new.and_then(|it| it.formula)) {
            (None, None) => old.map(|it| it.value.plain()) == new.map(|it| it.value.plain()),
            (Some(a), Some(b)) => {
                let slot = self.pair.rows.slot(row).unwrap_or(row);
                let host = Host {
                    sorted_by: (to.row as i32 - slot as i32, 0),
                    ..Host::of(Some(self.pair.old), Some(self.pair.new))
                };
                let (a, b) = (self.cells(0).formula(a), self.cells(1).formula(b));
                self.mapper.judge_placed(a, from, b, to, host) < Verdict::Repointed
            }
            _ => false,
        }
    }
}

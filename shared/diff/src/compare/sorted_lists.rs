//! Finds ranges whose rows were put in order, among the cells that differ where they stand.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use xldiff_formula::{Axis, CellRef, MAX_COLUMNS, Range};
use xldiff_snapshot::{Cells, Value};

use super::differences::{Difference, ListSort, content};
use super::sheet_fingerprints::SheetFingerprints;
use crate::limits::Limit;
use crate::mapping::{Host, Mapper, SheetPair, SortedList, Verdict};
use crate::model::{LineMove, Operation};
use crate::sequence::mix;

/// Past this many pairs, rows that were edited as well as sorted are paired in their order.
const MAX_TRIES: usize = 10_000;
/// Each is looked through for every cell, so there are few. Further ones show as cell edits.
const MAX_SORTS: usize = 32;

/// Fewer rows than this can be in order by chance.
const MIN_ROWS: usize = 5;
/// Edited cells that cover less than one in this many of their rectangle are scattered, and no list.
const SPARSEST_LIST: u64 = 20;
/// A sorted column steps its own order at least this many times as often as the other order.
const IN_ORDER_MAJORITY: usize = 10;

pub(super) fn operation(mapper: &Mapper<'_>, list: &SortedList) -> Operation {
    Operation::SortRange {
        sheet: mapper.sheets.of_new(list.new_sheet),
        range: list.range,
        order: list
            .new_rows
            .iter()
            .map(|(&old, &new)| LineMove { old, new })
            .collect(),
    }
}

/// Gives the sorts, and takes the cells of their rows out of `differences`.
pub(crate) fn take_sorts(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    differences: &mut Vec<Difference>,
) -> Vec<ListSort> {
    let in_place = |difference: &Difference| Some(difference.old.and(difference.new)?.1);
    let edited: Vec<CellRef> = differences.iter().filter_map(in_place).collect();
    if edited.len() < MIN_ROWS || !mapper.options.align {
        return Vec::new();
    }
    let sheets = SheetFingerprints::new(mapper, pair);
    let (mut sorts, mut taken) = (Vec::new(), foldhash::HashSet::default());
    for cells in lists(sheets.cells(1), edited) {
        if !mapper
            .limits
            .allow(Limit::SortedLists, sorts.len() < MAX_SORTS)
        {
            break;
        }
        let is_apart = |sort: &ListSort| {
            let blocks = mapper.alignment.blocks().iter();
            let landed = blocks
                .clone()
                .filter(|it| it.new_sheet == pair.new)
                .map(|it| it.new);
            let left = blocks
                .filter(|it| it.old_sheet == pair.old)
                .filter_map(|it| pair.range(it.old));
            let others = sorts.iter().map(|it: &ListSort| it.list.range);
            landed
                .chain(left)
                .chain(others)
                .all(|it| it.intersection(sort.list.range).is_none())
        };
        if let Some(sort) = sheets.sort_of(&cells).filter(is_apart) {
            let (left, right) = sort.list.range.span(Axis::Column);
            let row = |&row: &u32| (left..=right).map(move |col| CellRef::new(row, col));
            taken.extend(sort.list.old_rows.keys().flat_map(row));
            sorts.push(sort);
        }
    }
    differences.retain(|it| in_place(it).is_none_or(|at| !taken.contains(&at)));
    sorts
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
        .filter(|it| it.len() >= MIN_ROWS)
    {
        let (left, right) = (columns[0].col, columns[columns.len() - 1].col);
        columns.sort_unstable();
        let has_content = |row| {
            cells
                .row(row)
                .is_some_and(|row| row.between(left, right).cells().len() > 0)
        };
        let parts = columns.chunk_by(|a, b| (a.row + 1..b.row).all(has_content));
        lists.extend(parts.filter(|it| it.len() >= MIN_ROWS).map(<[_]>::to_vec));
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
    let count = |order| {
        keys.windows(2)
            .filter(|two| two[0].partial_cmp(&two[1]) == Some(order))
            .count()
    };
    let (rises, falls) = (count(Ordering::Less), count(Ordering::Greater));
    keys.len() >= MIN_ROWS && rises.max(falls) >= 2.max(IN_ORDER_MAJORITY * rises.min(falls))
}

impl SheetFingerprints<'_> {
    /// The cells of an old or a new row that lie in a new range's columns on both sides, by their new columns.
    fn tokens(&self, side: usize, row: u32, range: Range) -> impl Iterator<Item = u64> {
        let columns = (range.first.col..=range.last.col)
            .filter_map(|col| Some((col, self.pair.columns.backward(col)?)));
        columns.filter_map(move |(new, old)| {
            let cell = self.cells(side).get(CellRef::new(row, [old, new][side]))?;
            Some(mix(new.into(), self.prints[side].of(&cell)?.into()))
        })
    }

    /// A formula that is filled down beside the edited cells stays as it was, but is sorted with them.
    fn with_filled_columns(&self, mut range: Range) -> Range {
        let is_filled = |col: u32| {
            let column = self
                .cells(1)
                .within(range.with_span(Axis::Column, (col, col)));
            let mut formulas = column.map(|cell| cell.formula);
            matches!(formulas.next(), Some(first @ Some(_)) if formulas.all(|it| it == first))
        };
        let left = (0..range.first.col)
            .rev()
            .take_while(|&col| is_filled(col))
            .last();
        let right = (range.last.col + 1..MAX_COLUMNS)
            .take_while(|&col| is_filled(col))
            .last();
        (range.first.col, range.last.col) = (
            left.unwrap_or(range.first.col),
            right.unwrap_or(range.last.col),
        );
        range
    }

    fn sort_of(&self, edited: &[CellRef]) -> Option<ListSort> {
        let range = edited
            .iter()
            .map(|&at| Range::from(at))
            .reduce(Range::union)?;
        if range.cell_count() > SPARSEST_LIST * edited.len() as u64 {
            return None;
        }
        let range = self.with_filled_columns(range);
        let column = |col| {
            self.cells(1)
                .within(range.with_span(Axis::Column, (col, col)))
        };
        let is_key = |col| is_in_order(column(col).map(|cell| cell.value));
        if !(range.first.col..=range.last.col).any(is_key) {
            return None;
        }
        let sources = self.sources(range, &BTreeSet::from_iter(edited.iter().map(|at| at.row)))?;
        if self.has_only_slid(range, &sources) {
            return None;
        }
        let mut edits = Vec::new();
        for (&new, &old) in &sources {
            let cells = (range.first.col..=range.last.col).filter_map(|col| {
                Some((
                    CellRef::new(old, self.pair.columns.backward(col)?),
                    CellRef::new(new, col),
                ))
            });
            let edit = |(from, to)| Difference {
                old: Some((self.pair.old, from)),
                new: Some((self.pair.new, to)),
                is_repointed: false,
            };
            edits.extend(
                cells
                    .filter(|&(from, to)| !self.is_copy(from, to))
                    .map(edit),
            );
        }
        let list = SortedList {
            new_sheet: self.pair.new,
            range,
            new_rows: sources.iter().map(|(&new, &old)| (old, new)).collect(),
            old_rows: sources,
        };
        Some(ListSort { list, edits })
    }

    /// For each of the new `rows` an old one among them, if nearly all are there unchanged.
    fn sources(&self, range: Range, rows: &BTreeSet<u32>) -> Option<BTreeMap<u32, u32>> {
        let hash = |side, row| self.tokens(side, row, range).fold(0, u64::wrapping_add);
        let mut waiting: BTreeMap<u64, VecDeque<u32>> = BTreeMap::new();
        for old in rows.iter().filter_map(|&new| self.pair.rows.backward(new)) {
            waiting.entry(hash(0, old)).or_default().push_back(old);
        }
        let source = |&new: &u32| Some((new, waiting.get_mut(&hash(1, new))?.pop_front()?));
        let mut sources: BTreeMap<u32, u32> = rows.iter().filter_map(source).collect();
        let moved = sources
            .iter()
            .filter(|&(&new, &old)| self.pair.rows.backward(new) != Some(old))
            .count();
        if moved < MIN_ROWS || 5 * moved < 4 * rows.len() {
            return None;
        }
        let mut olds: BTreeSet<u32> = waiting.into_values().flatten().collect();
        let news: Vec<u32> = rows
            .iter()
            .copied()
            .filter(|new| !sources.contains_key(new))
            .collect();
        let reach = MAX_TRIES / news.len().max(1) + 1;
        for new in news {
            let tokens: BTreeSet<u64> = self.tokens(1, new, range).collect();
            let shared = |old: &u32| {
                self.tokens(0, *old, range)
                    .filter(|it| tokens.contains(it))
                    .count()
            };
            let old = olds.iter().copied().take(reach).max_by_key(shared)?;
            olds.remove(&old);
            sources.insert(new, old);
        }
        Some(sources)
    }

    /// Whether all rows with content went equally far. Such a list was moved over blank cells, and was in order before.
    fn has_only_slid(&self, range: Range, sources: &BTreeMap<u32, u32>) -> bool {
        let has_content = |side, row| self.tokens(side, row, range).next().is_some();
        let mut distances = sources
            .iter()
            .filter(|&(&new, &old)| has_content(0, old) || has_content(1, new))
            .map(|(&new, &old)| Some(new.wrapping_sub(self.pair.rows.slot(old)?)));
        let first = distances.next();
        distances.all(|distance| Some(distance) == first)
    }

    fn is_copy(&self, from: CellRef, to: CellRef) -> bool {
        let (old, new) = (content(self.cells(0), from), content(self.cells(1), to));
        match (old.and_then(|it| it.formula), new.and_then(|it| it.formula)) {
            (None, None) => old.map(|it| it.value.plain()) == new.map(|it| it.value.plain()),
            (Some(a), Some(b)) => {
                let slot = self.pair.rows.slot(from.row).unwrap_or(from.row);
                let host = Host {
                    sorted_by: CellRef::new(to.row.wrapping_sub(slot), 0),
                    ..Host::of(Some(self.pair.old), Some(self.pair.new))
                };
                let (a, b) = (self.cells(0).formula(a), self.cells(1).formula(b));
                self.mapper.judge_placed(a, from, b, to, host) < Verdict::Repointed
            }
            _ => false,
        }
    }
}

//! Works out from the operations where every sheet, line and block will be.

use std::collections::{BTreeMap, BTreeSet};

use xldiff_formula::Axis;
use xldiff_snapshot::Snapshot;

use crate::mapping::{Alignment, Block, LineMap, Segment, SheetPair, SortedList};
use crate::model::{Operation, SheetRef};

pub(super) struct Layout<'a> {
    pub tabs: Vec<Tab<'a>>,
    pub alignment: Alignment,
}

/// A sheet of the result.
pub(super) struct Tab<'a> {
    pub index: usize,
    pub name: String,
    /// Its index among the old tabs, unless it is added.
    pub old: Option<usize>,
    pub operations: Vec<&'a Operation>,
}

/// A sheet is known by its old index or, if it is added, by its new one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SheetKey {
    Old(usize),
    Added(Option<usize>),
}

fn key(sheet: &SheetRef) -> SheetKey {
    sheet.old.map_or(SheetKey::Added(sheet.new), SheetKey::Old)
}

impl<'a> Layout<'a> {
    pub fn new(old: &Snapshot, operations: &[&'a Operation]) -> Self {
        let tabs = tabs(old, operations);
        let pair = |(new, tab): (usize, &Tab<'_>)| {
            let [rows, columns] = Axis::BOTH.map(|axis| line_map(axis, &tab.operations));
            Some(SheetPair {
                old: tab.old?,
                new,
                rows,
                columns,
                keys: Vec::new(),
            })
        };
        let pairs = tabs.iter().enumerate().filter_map(pair).collect();
        let mut alignment = Alignment::new(pairs, old.sheets.len(), tabs.len());
        for (new_sheet, tab) in tabs.iter().enumerate() {
            for operation in &tab.operations {
                match operation {
                    Operation::MoveBlock {
                        to,
                        from_sheet,
                        from,
                        ..
                    } => {
                        let block = |old_sheet| Block {
                            old_sheet,
                            old: *from,
                            new_sheet,
                            new: *to,
                        };
                        alignment.blocks.extend(from_sheet.old.map(block));
                    }
                    Operation::SortRange { range, order, .. } => alignment.lists.push(SortedList {
                        new_sheet,
                        range: *range,
                        old_rows: order.iter().map(|row| (row.new, row.old)).collect(),
                        new_rows: order.iter().map(|row| (row.old, row.new)).collect(),
                    }),
                    _ => {}
                }
            }
        }
        Self { tabs, alignment }
    }
}

fn tabs<'a>(old: &Snapshot, operations: &[&'a Operation]) -> Vec<Tab<'a>> {
    let mut by_sheet: BTreeMap<SheetKey, Vec<&'a Operation>> = BTreeMap::new();
    let (mut taken_out, mut put_in) = (BTreeSet::new(), BTreeMap::new());
    for &operation in operations {
        let Some(sheet) = operation.sheet() else {
            continue;
        };
        by_sheet.entry(key(sheet)).or_default().push(operation);
        if let Operation::AddSheet { .. }
        | Operation::RemoveSheet { .. }
        | Operation::MoveSheet { .. } = operation
        {
            taken_out.insert(key(sheet));
            put_in.extend(sheet.new.map(|new| (new, key(sheet))));
        }
    }
    let mut order: Vec<SheetKey> = (0..old.sheets.len()).map(SheetKey::Old).collect();
    order.retain(|key| !taken_out.contains(key));
    for (index, key) in put_in {
        order.insert(index.min(order.len()), key);
    }
    let tab = |(place, key): (usize, SheetKey)| {
        let operations = by_sheet.remove(&key).unwrap_or_default();
        let index = match key {
            SheetKey::Old(index) => Some(index),
            SheetKey::Added(_) => None,
        };
        let given = operations.iter().find_map(|operation| match operation {
            Operation::AddSheet { sheet, .. } | Operation::RenameSheet { sheet, .. } => {
                Some(&sheet.name)
            }
            _ => None,
        });
        let name = given.or(index.map(|index| &old.sheets[index].name));
        Tab {
            index: place,
            name: name.cloned().unwrap_or_default(),
            old: index,
            operations,
        }
    };
    order.into_iter().enumerate().map(tab).collect()
}

/// The lines that are neither deleted nor moved keep their order, and fill the places that are left.
fn line_map(axis: Axis, operations: &[&Operation]) -> LineMap {
    let (mut taken_out, mut put_in, mut segments, mut sorts) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for operation in operations
        .iter()
        .filter(|it| it.lines().is_some_and(|lines| lines.axis == axis))
    {
        match operation {
            Operation::InsertLines { lines, .. } => put_in.push(lines.span()),
            Operation::DeleteLines { lines } => taken_out.push(lines.span()),
            Operation::MoveLines { lines, from } => {
                taken_out.push(from.span(axis));
                put_in.push(lines.span());
                segments.push(Segment::moved(
                    from.first.line(axis),
                    lines.span().0,
                    from.extent(axis),
                ));
            }
            Operation::SortLines { order, .. } => {
                sorts.push(Vec::from_iter(order.iter().map(|it| (it.old, it.new))))
            }
            _ => {}
        }
    }
    sorts.sort_unstable();
    let [mut olds, mut news] = [taken_out, put_in].map(|mut spans| {
        spans.sort_unstable();
        spans.into_iter().peekable()
    });
    let (mut old, mut new) = (0, 0);
    while old.max(new) < axis.size() {
        if let Some((_, last)) = olds.next_if(|span| span.0 <= old) {
            old = old.max(last + 1);
        } else if let Some((_, last)) = news.next_if(|span| span.0 <= new) {
            new = new.max(last + 1);
        } else {
            let [old_end, new_end] =
                [olds.peek(), news.peek()].map(|next| next.map_or(axis.size(), |span| span.0));
            let len = (old_end - old).min(new_end - new);
            segments.push(Segment::kept(old, new, len));
            (old, new) = (old + len, new + len);
        }
    }
    LineMap::new(axis, segments, sorts)
}

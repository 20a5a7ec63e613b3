//! Which changes the refresh of a pivot or a query explains.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Cell, Kind, Object, Sheet};

use crate::mapping::{Mapper, SheetPair};
use crate::model::{Action, Category, LineCount, Lines, Operation, Refresh, SheetRef};

fn is_output(object: &&Object) -> bool {
    match object.kind {
        Kind::Pivot | Kind::QueryRange => true,
        Kind::Table => object.as_table().connection.is_some(),
        _ => false,
    }
}

fn inside(ranges: &[Range], range: Range) -> bool {
    ranges.iter().any(|output| output.encloses(range))
}

/// The pivots and queries of a pair of sheets.
pub(super) fn outputs<'a>(mapper: &Mapper<'a>, pair: &SheetPair) -> Vec<Output<'a>> {
    let sheets = [&mapper.old.sheets[pair.old], &mapper.new.sheets[pair.new]];
    let mut outputs: BTreeMap<(Kind, &str), [Option<&Object>; 2]> = BTreeMap::new();
    for (side, sheet) in sheets.into_iter().enumerate() {
        for object in sheet.objects.iter().filter(is_output) {
            outputs.entry((object.kind, &object.name)).or_default()[side] = Some(object);
        }
    }
    let output = |[old, new]: [Option<&'a Object>; 2]| {
        let [before, now] = [old, new].map(|side| side.map_or(&[][..], |it| &it.ranges));
        let (object, left) = (
            new.or(old)?,
            before.iter().filter_map(|&range| pair.range(range)),
        );
        Some(Output {
            object,
            sheet: mapper.sheets.of_new(pair.new),
            sheets,
            before,
            left: left.collect(),
            now,
            typed: own_columns(object),
        })
    };
    outputs.into_values().filter_map(output).collect()
}

/// The sheet's columns in which a query's table holds what a person put there.
fn own_columns(table: &Object) -> Vec<u32> {
    let own: HashSet<&str> = table.as_table().own_columns().collect();
    table
        .as_table()
        .columns()
        .filter(|(_, name)| own.contains(name))
        .map(|(col, _)| col)
        .collect()
}

/// The cells that a pivot or a query writes.
pub(super) struct Output<'a> {
    object: &'a Object,
    sheet: Arc<SheetRef>,
    sheets: [&'a Sheet; 2],
    before: &'a [Range],
    /// Where the cells of `before` are now.
    left: Vec<Range>,
    now: &'a [Range],
    typed: Vec<u32>,
}

impl Output<'_> {
    pub fn is_pivot(&self) -> bool {
        self.object.kind == Kind::Pivot
    }

    /// Whether a refresh may have done this.
    pub fn explains(&self, operation: &Operation) -> bool {
        match (operation, operation.lines()) {
            // No refresh writes a formula, so one is a person's.
            (Operation::SetCell(edit), _) if !edit.has_formula() => {
                let at = edit.at();
                let is_header = self.object.kind == Kind::Table
                    && self.object.as_table().header_rows > 0
                    && self.now.iter().any(|it| it.first.row == at.row);
                let is_written = inside(self.now, at.into())
                    || (edit.new.is_none() && inside(&self.left, at.into()));
                is_written && !is_header && !self.typed.contains(&at.col)
            }
            (Operation::SetLineState { .. }, _) | (_, None) => false,
            (_, Some(lines)) => {
                (lines.axis == Axis::Row || self.is_pivot())
                    && self.is_all_of(lines, operation.action())
            }
        }
    }

    /// A pivot formats all its cells anew, and a query only those that it gains or loses.
    pub fn explains_format(&self, operation: &Operation) -> bool {
        let is_written = |&range: &Range| match [self.now, &self.left].map(|it| inside(it, range)) {
            [true, true] => self.is_pivot(),
            [now, left] => now || left,
        };
        operation.category() == Category::Format
            && !operation.ranges().is_empty()
            && operation.ranges().iter().all(is_written)
    }

    /// Whether the output, with the formulas that are filled down it, is all that some lines hold.
    fn is_all_of(&self, lines: &Lines, action: Action) -> bool {
        let (sheet, ranges) = match action {
            Action::Removed => (self.sheets[0], self.before),
            _ => (self.sheets[1], self.now),
        };
        let (axis, (first, last), lines) = (lines.axis, lines.span(), lines.range);
        let crosses = |output: &Range| {
            output
                .intersection(lines)
                .is_some_and(|part| part.span(axis) == (first, last))
        };
        let is_written = |cell: Cell<'_>| {
            let beside = [first.wrapping_sub(1), last + 1]
                .map(|line| CellRef::on(axis, line, cell.at.line(axis.other())));
            let is_filled = || {
                beside.iter().any(|&at| {
                    sheet
                        .cells
                        .get(at)
                        .is_some_and(|it| it.formula == cell.formula)
                })
            };
            inside(ranges, cell.at.into()) && (cell.formula.is_none() || is_filled())
        };
        ranges.iter().any(crosses) && sheet.cells.within(lines).all(is_written)
    }

    /// `written` are the operations that it explains.
    pub fn refresh(&self, written: &[&Operation]) -> Refresh {
        let mut counts: BTreeMap<(Axis, Action), u32> = BTreeMap::new();
        for operation in written {
            if let Some(Lines { axis, range, .. }) = operation.lines() {
                *counts.entry((*axis, operation.action())).or_default() += range.extent(*axis);
            }
        }
        let lines = counts.into_iter().map(|((axis, action), count)| LineCount {
            axis,
            action,
            count,
        });
        Refresh {
            sheet: Arc::clone(&self.sheet),
            name: self.object.name.clone(),
            is_pivot: self.is_pivot(),
            ranges: self.now.to_vec(),
            lines: lines.collect(),
            resized: None,
        }
    }
}

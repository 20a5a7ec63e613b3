//! A pivot or a query that was refreshed is one entry, with its changed cells under it.

use std::collections::{BTreeMap, HashSet};

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Cell, Kind, Object, Sheet};

use crate::references::Mapper;
use crate::{Action, Category, Change, PartOf, SheetPair};

fn is_output(object: &&Object) -> bool {
    match object.kind {
        Kind::Pivot | Kind::QueryRange => true,
        Kind::Table => object.fields.get("connection").is_some(),
        _ => false,
    }
}

fn inside(ranges: &[Range], range: Range) -> bool {
    ranges.iter().any(|output| output.encloses(range))
}

/// `changes` are those of the pair of sheets.
pub(crate) fn fold(mapper: &Mapper<'_>, pair: &SheetPair, changes: &mut Vec<Change>) {
    let sheets = [&mapper.old.sheets[pair.old], &mapper.new.sheets[pair.new]];
    let mut outputs: BTreeMap<(Kind, &str), [Option<&Object>; 2]> = BTreeMap::new();
    for (side, sheet) in sheets.into_iter().enumerate() {
        for object in sheet.objects.iter().filter(is_output) {
            outputs.entry((object.kind, &object.name)).or_default()[side] = Some(object);
        }
    }
    for [old, new] in outputs.into_values() {
        let Some(object) = new.or(old) else { continue };
        let [before, now] = [old, new].map(|side| side.map_or(&[][..], |it| &it.ranges));
        let left = before
            .iter()
            .filter_map(|&range| pair.range(range))
            .collect();
        Output {
            object,
            sheets,
            before,
            left,
            now,
            typed: own_columns(object),
        }
        .fold(changes);
    }
}

/// The sheet's columns in which a query's table holds what a person put there.
fn own_columns(table: &Object) -> Vec<u32> {
    let own: HashSet<&str> = table.fields.all("own column").collect();
    table
        .table_columns()
        .filter(|(_, name)| own.contains(name))
        .map(|(col, _)| col)
        .collect()
}

/// The cells that a pivot or a query writes.
struct Output<'a> {
    object: &'a Object,
    sheets: [&'a Sheet; 2],
    before: &'a [Range],
    /// Where the cells of `before` are now.
    left: Vec<Range>,
    now: &'a [Range],
    typed: Vec<u32>,
}

impl Output<'_> {
    fn is_pivot(&self) -> bool {
        self.object.kind == Kind::Pivot
    }

    fn explains(&self, change: &Change) -> bool {
        let is_left = |range: Range| inside(&self.left, range);
        match (change.category, change.action) {
            // No refresh writes a formula, so one is a person's.
            (Category::ValueHardcoded, action) => change.cell.is_some_and(|at| {
                let is_header = self.object.kind == Kind::Table
                    && self.object.table_margins().0 > 0
                    && self.now.iter().any(|it| it.first.row == at.row);
                let is_written = inside(self.now, at.into())
                    || (action == Action::Removed && is_left(at.into()));
                is_written && !is_header && !self.typed.contains(&at.col)
            }),
            (Category::Row | Category::Column, Action::Modified) => false,
            (Category::Row, _) => self.is_all_of(change, Axis::Row),
            (Category::Column, _) => self.is_pivot() && self.is_all_of(change, Axis::Column),
            _ => false,
        }
    }

    /// A pivot formats all its cells anew, and a query only those that it gains or loses.
    fn explains_format(&self, change: &Change) -> bool {
        let is_written = |&range: &Range| match [self.now, &self.left].map(|it| inside(it, range)) {
            [true, true] => self.is_pivot(),
            [now, left] => now || left,
        };
        change.category == Category::Format
            && !change.ranges.is_empty()
            && change.ranges.iter().all(is_written)
    }

    /// Whether the output, with the formulas that are filled down it, is all that some lines hold.
    fn is_all_of(&self, change: &Change, axis: Axis) -> bool {
        let (sheet, ranges) = match change.action {
            Action::Removed => (self.sheets[0], self.before),
            _ => (self.sheets[1], self.now),
        };
        let (lines, (first, last)) = (change.ranges[0], change.ranges[0].span(axis));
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

    fn fold(&self, changes: &mut Vec<Change>) {
        let (category, part) = match self.is_pivot() {
            true => (Category::Pivot, PartOf::Pivot),
            false => (Category::Query, PartOf::Query),
        };
        let mut lines: BTreeMap<(Category, Action), u32> = BTreeMap::new();
        let mut is_refreshed = false;
        for change in changes
            .iter_mut()
            .filter(|it| it.is_edit() && self.explains(it))
        {
            (change.part_of, is_refreshed) = (Some(part), true);
            for axis in Axis::BOTH
                .into_iter()
                .filter(|&it| Category::of_lines(it) == change.category)
            {
                *lines.entry((change.category, change.action)).or_default() +=
                    change.ranges[0].extent(axis);
            }
        }
        if !is_refreshed {
            return;
        }
        for change in changes
            .iter_mut()
            .filter(|it| it.is_edit() && self.explains_format(it))
        {
            change.part_of = Some(part);
        }
        let is_own = |change: &Change| {
            change.is_edit()
                && change.name() == Some(&self.object.name)
                && change.category != Category::Name
        };
        let mut change = match changes.iter().position(is_own) {
            Some(index) if only_resizes(&changes[index]) => changes.remove(index),
            // An edit to its definition explains the cells.
            Some(_) => return,
            None => Change::new(category, Action::Refreshed, Some(&self.sheets[1].name)),
        };
        (change.category, change.action) = (category, Action::Refreshed);
        change.ranges = self.now.to_vec();
        let told = lines.into_iter().map(|((line, action), count)| {
            format!(
                "{count} {line}{} {action}",
                if count == 1 { "" } else { "s" }
            )
        });
        let about = change.about_mut();
        about.name = Some(self.object.name.clone());
        about.details = told.reduce(|all, next| format!("{all}, {next}"));
        changes.push(change);
    }
}

fn only_resizes(change: &Change) -> bool {
    let mut fields = change.data().into_iter().flat_map(|data| &data.fields);
    change.action == Action::Modified && fields.all(|field| field.field == "range")
}

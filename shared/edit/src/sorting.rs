//! Sorting a list or a table as Excel does: formats go with their cells, and hidden rows stay in place.

use xldiff_calc::Scalar;
use xldiff_diff::{Appearance, LineMove, Operation, format_run};
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Format, Kind, Sheet, Value};

use crate::Outcome;
use crate::editor::Editor;
use crate::lists::List;

impl Editor<'_> {
    pub fn sort(&mut self, cells: &str, by: &str, is_descending: bool) -> Outcome {
        let list = match self.table(cells) {
            Some(list) => list,
            None => self
                .locate(cells)
                .map(|(sheet, records)| List { sheet, records })?,
        };
        let col = self.headers(list).column(by)?;
        let sheet = &self.book.sheets[list.sheet];
        let used = sheet
            .cells
            .extent()
            .and_then(|it| it.intersection(list.records));
        let used = used.ok_or("there is nothing to sort")?;
        check_sortable(sheet, used)?;
        let order = moves(sheet, used, col, is_descending)?;
        if order.is_empty() {
            return Ok(());
        }
        let formats = self.moved_formats(list, &order);
        self.write(vec![Operation::SortRange {
            sheet: self.sheet_ref(list.sheet),
            range: used,
            order,
        }])?;
        if formats.is_empty() {
            return Ok(());
        }
        let appearance = Appearance::of(&self.book, list.sheet).painted(&formats);
        let ranges = formats.into_iter().map(|it| it.0).collect();
        self.write(vec![self.set_formats(list.sheet, ranges, appearance)])
    }

    /// Gives the cells that the sort makes look different. Borders frame the list, so they stay.
    fn moved_formats(&self, list: List, order: &[LineMove]) -> Vec<(Range, Format)> {
        let (formats, mut changed) = (&self.book.sheets[list.sheet].formats, Vec::new());
        for row in order {
            let (mut col, last) = list.records.span(Axis::Column);
            while col <= last {
                let [(coming, one_end), (leaving, other_end)] =
                    [row.old, row.new].map(|row| format_run(formats, CellRef::new(row, col)));
                let end = last.min(one_end.col).min(other_end.col);
                if coming != leaving {
                    let format = Format {
                        border: self.book.format(leaving).border.clone(),
                        ..self.book.format(coming).clone()
                    };
                    let cells = Range::new(CellRef::new(row.new, col), CellRef::new(row.new, end));
                    changed
                        .extend((format != *self.book.format(leaving)).then_some((cells, format)));
                }
                col = end + 1;
            }
        }
        changed
    }
}

fn check_sortable(sheet: &Sheet, range: Range) -> Outcome {
    let crosses = |it: &Range| it.intersection(range).is_some();
    let mut merged = sheet
        .objects_of(Kind::MergedRange)
        .flat_map(|it| &it.ranges);
    if merged.any(crosses) {
        return Err(format!("{range} has merged cells, which cannot be sorted"));
    }
    let mut arrays = sheet.cells.fills().iter().map(|it| it.range);
    match arrays.find(|it| it.extent(Axis::Row) > 1 && crosses(it)) {
        Some(array) => Err(format!(
            "{array} is one array, which cannot be sorted; leave its cells out, or sort what it reads"
        )),
        None => Ok(()),
    }
}

/// The rows that are shown take each other's places.
fn moves(sheet: &Sheet, range: Range, col: u32, is_descending: bool) -> Outcome<Vec<LineMove>> {
    let is_shown = |&row: &u32| {
        let state = sheet
            .rows
            .get(sheet.rows.partition_point(|it| it.last < row));
        !state.is_some_and(|it| it.first <= row && it.hidden)
    };
    let shown = Vec::from_iter((range.first.row..=range.last.row).filter(is_shown));
    let with_key = |&row: &u32| match sheet.cells.get(CellRef::new(row, col)).map(|it| it.value) {
        Some(Value::Empty) => {
            Err("some formulas of that column have no result; run edit with no step first")
        }
        value => Ok((row, value.map_or(Scalar::Empty, Scalar::from))),
    };
    let mut sorted = shown.iter().map(with_key).collect::<Result<Vec<_>, _>>()?;
    sorted.sort_by(|a, b| a.1.sort_order(&b.1, is_descending));
    let moves = sorted
        .into_iter()
        .zip(shown)
        .map(|((old, _), new)| LineMove { old, new });
    Ok(moves.filter(|it| it.old != it.new).collect())
}

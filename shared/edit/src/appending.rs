//! Adding records to a list or a table.

use std::collections::BTreeMap;

use xldiff_diff::{Lines, Place};
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Snapshot, Value};

use crate::Outcome;
use crate::editor::Editor;
use crate::lists::{FARTHEST_TOTAL, List};
use crate::step::{Record, Single};
use crate::stretching::Addition;

impl Editor<'_> {
    pub fn append(&mut self, to: &str, records: &[Record]) -> Outcome {
        let list = self.table(to).map_or_else(|| self.list_around(to), Ok)?;
        let (
            List {
                sheet,
                records: old,
            },
            count,
        ) = (list, records.len() as u32);
        let last = old.with_span(Axis::Row, (old.last.row, old.last.row));
        let added = old.with_span(Axis::Row, (old.last.row + 1, old.last.row + count));
        if count == 0 || added.last.row + 1 >= Axis::Row.size() {
            return Err(
                "give at least one record, and no more than the sheet has room for".to_owned(),
            );
        }
        // What stands just below, such as a total, makes room and keeps its distance.
        let below = added.with_span(
            Axis::Row,
            (added.first.row, added.last.row + FARTHEST_TOTAL),
        );
        let made_room = self.book.sheets[sheet].cells.within(below).next().is_some();
        if made_room {
            self.insert(Lines {
                sheet: self.sheet_ref(sheet),
                axis: Axis::Row,
                range: Range::lines(Axis::Row, added.first.row, added.last.row),
            })?;
        }
        let failed_before = failed_formulas(&self.book);
        let addition = Addition {
            list,
            count,
            made_room,
        };
        let mut operations = self.stretch(addition)?;
        operations.push(self.painting((sheet, last), (sheet, added), |_| {}));
        self.write(operations)?;
        let formulas = Vec::from_iter(
            self.book.sheets[sheet]
                .cells
                .within(last)
                .filter(|it| it.formula.is_some())
                .map(|it| it.at),
        );
        let headers = self.headers(list);
        for (row, record) in (added.first.row..).zip(records) {
            for &from in &formulas {
                let at = CellRef::new(row, from.col);
                self.typed
                    .insert((sheet, at), self.copied((sheet, from), at)?);
            }
            let values: Vec<(u32, &Single)> = match record {
                Record::InOrder(values) if values.len() as u32 > old.extent(Axis::Column) => {
                    return Err(format!("a record has more values than {old} has columns"));
                }
                Record::InOrder(values) => (old.first.col..).zip(values).collect(),
                Record::ByHeader(values) => values
                    .iter()
                    .map(|(name, value)| Ok((headers.column(name)?, value)))
                    .collect::<Outcome<_>>()?,
            };
            for (col, value) in values
                .into_iter()
                .filter(|it| !matches!(it.1, Single::Nothing(())))
            {
                self.set((sheet, CellRef::new(row, col).into()), value)?;
            }
        }
        self.write_typed()?;
        // `=SUMPRODUCT(Amounts,Weights)` fails once only one of its names has grown.
        let is_added = |&(on, at): &Place| on == sheet && added.contains(at);
        let failed = failed_formulas(&self.book);
        let mut broken = failed
            .iter()
            .filter(|it| !is_added(it.0) && !failed_before.contains_key(it.0));
        match broken.find_map(|(place, error)| Some((place, error.as_ref()?))) {
            Some((&(on, at), error)) => Err(format!(
                "{} would give {error}, because of a record's value, or because it reads the list together with \
                 cells that do not grow; mend the record, or use insert_rows and set",
                addition.spot(&self.book, on, at)
            )),
            None => Ok(()),
        }
    }
}

/// Gives the formulas that have no result, and those with an error that ranges of unequal size can cause.
fn failed_formulas(book: &Snapshot) -> BTreeMap<Place, Option<String>> {
    let mut failed = BTreeMap::new();
    for (index, sheet) in book.sheets.iter().enumerate() {
        for cell in sheet.cells.iter().filter(|it| it.formula.is_some()) {
            let error = match cell.value {
                Value::Empty => None,
                Value::Error(error @ ("#VALUE!" | "#N/A")) => Some(error.to_owned()),
                _ => continue,
            };
            failed.insert((index, cell.at), error);
        }
    }
    failed
}

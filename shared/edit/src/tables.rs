//! Keeps a table's columns in step with its header cells, as Excel does when columns come, go or move,
//! or a header is typed over.

use xldiff_diff::{CellEdit, Content, Operation, Rewriter};
use xldiff_formula::{Axis, CellRef, Range, is_same_name};
use xldiff_snapshot::{Field, Kind, Object, Table, Value};

use crate::Outcome;
use crate::editor::Editor;

/// A field whose key starts so belongs to the column that the rest of the key names.
const OF_COLUMN: [&str; 3] = ["formula of ", "total of ", "filter on "];

struct Column<'a> {
    at: CellRef,
    was: Option<&'a str>,
    /// It is empty until the column has been given one.
    name: String,
}

impl Editor<'_> {
    /// Adds the operations on tables and their headers that the others call for.
    pub fn with_tables_following(&self, mut operations: Vec<Operation>) -> Outcome<Vec<Operation>> {
        let shifts = Rewriter::new(&self.book, &operations);
        let mut changed = Vec::new();
        for (sheet, old) in self.book.objects_of(Kind::Table) {
            let is_replaced = |it: &Operation| {
                it.object_edit()
                    .is_some_and(|it| it.old.as_ref() == Some(old))
            };
            if let Some(sheet) = sheet.filter(|_| !operations.iter().any(is_replaced))
                && let Some(new) = self.followed(sheet, old, &shifts, &mut operations)?
            {
                changed.push((sheet, old, new));
            }
        }
        // A table's own formulas name its columns too, so they are rewritten once the new names are known.
        let replacing = |(sheet, old, new): (usize, &Object, Object)| {
            self.replace_object(Some(sheet), Some(old), Some(new))
        };
        let drafts = Vec::from_iter(changed.iter().cloned().map(replacing));
        let renames = Rewriter::new(&self.book, operations.iter().chain(&drafts));
        for (sheet, old, new) in changed {
            let with_old_place = Object {
                ranges: old.ranges.clone(),
                ..new.clone()
            };
            let fields = renames
                .carried(&with_old_place, Some(sheet))
                .map_or(new.fields, |it| it.fields);
            operations.push(replacing((sheet, old, Object { fields, ..new })));
        }
        Ok(operations)
    }

    /// Gives the table as it must become, unless its columns stay as they are.
    fn followed(
        &self,
        sheet: usize,
        old: &Object,
        shifts: &Rewriter<'_>,
        operations: &mut Vec<Operation>,
    ) -> Outcome<Option<Object>> {
        let (table, carried) = (old.as_table(), shifts.carried(old, Some(sheet)));
        let (Some(before), Some(&[mut range]), Some(pair)) = (
            table.range,
            carried.as_ref().map(|it| &it.ranges[..]),
            shifts.alignment().of_old(sheet),
        ) else {
            return Ok(None);
        };
        let stays_inside = |col| {
            pair.columns
                .forward(col)
                .is_some_and(|it| (before.first.col..=before.last.col).contains(&it))
        };
        if (before.first.col..=before.last.col).all(stays_inside) {
            range = range.with_span(Axis::Column, before.span(Axis::Column));
        }
        let column = |col| {
            let (at, from) = (
                CellRef::new(range.first.row, col),
                pair.columns.backward(col),
            );
            let was = table.columns().find(|it| Some(it.0) == from).map(|it| it.1);
            let typed = operations
                .iter()
                .filter_map(Operation::cell_edit)
                .find(|it| it.sheet.old == Some(sheet) && it.to == Some(at));
            let header = match typed.filter(|_| table.header_rows > 0) {
                Some(edit) => edit.new.clone(),
                None if was.is_some() || table.header_rows == 0 => {
                    return Ok(Column {
                        at,
                        was,
                        name: was.unwrap_or_default().to_owned(),
                    });
                }
                None => from.and_then(|col| {
                    Content::at(&self.book, (sheet, CellRef::new(before.first.row, col)))
                }),
            };
            match header {
                Some(it) if it.is_formula() => Err(format!(
                    "{at} is a header of the table {}, which Excel keeps as text; give it no formula",
                    old.name
                )),
                header => Ok(Column {
                    at,
                    was,
                    name: header.map_or(String::new(), |it| it.value().content(self.book.calendar)),
                }),
            }
        };
        let mut columns = (range.first.col..=range.last.col)
            .map(column)
            .collect::<Outcome<Vec<_>>>()?;
        if columns.iter().map(|it| &*it.name).eq(table.column_names()) {
            return Ok(None);
        }
        if table.connection.is_some() {
            return Err(format!(
                "a query fills the table {}, so change its columns in Excel",
                old.name
            ));
        }
        give_names(&mut columns).map_err(|name| {
            format!(
                "the table {} would have two columns headed {name:?}; choose another header",
                old.name
            )
        })?;
        for column in columns
            .iter()
            .filter(|it| table.header_rows > 0 && it.was != Some(&it.name))
        {
            let from = shifts.alignment().backward((pair.new, column.at));
            operations.retain(|it| {
                it.cell_edit()
                    .is_none_or(|it| it.sheet.old != Some(sheet) || it.to != Some(column.at))
            });
            operations.push(Operation::SetCell(CellEdit {
                sheet: self.sheet_ref(sheet),
                from,
                to: Some(column.at),
                old: from.and_then(|it| Content::at(&self.book, it)),
                new: Content::of_value(Value::Text(&column.name), self.book.calendar),
            }));
        }
        Ok(Some(with_columns(old, range, &columns)))
    }
}

/// A column with no header becomes `Column1`, or has the next number that is free. The error is a name that two have.
fn give_names(columns: &mut [Column<'_>]) -> Result<(), String> {
    for index in 0..columns.len() {
        let uses = |name: &str| {
            columns
                .iter()
                .filter(|it| is_same_name(&it.name, name))
                .count()
        };
        match &columns[index].name {
            name if name.is_empty() => {
                let free = (1..)
                    .map(|number| format!("Column{number}"))
                    .find(|it| uses(it) == 0);
                columns[index].name = free.unwrap_or_default();
            }
            name if uses(name) > 1 => return Err(name.clone()),
            _ => {}
        }
    }
    Ok(())
}

fn with_columns(old: &Object, range: Range, columns: &[Column<'_>]) -> Object {
    let mut new = Object {
        ranges: vec![range],
        fields: Default::default(),
        ..old.clone()
    };
    for column in columns {
        new.fields.text(Table::COLUMN, &column.name);
    }
    // Each field comes with its column's place, if the reader lists it by that.
    let renamed = |field: &Field| {
        let mut prefixes = OF_COLUMN.into_iter();
        let Some((prefix, name)) = prefixes.find_map(|it| Some((it, field.key.strip_prefix(it)?)))
        else {
            return (field.key != Table::COLUMN).then(|| (None, field.clone()));
        };
        let place = columns.iter().position(|it| it.was == Some(name))?;
        let key = format!("{prefix}{}", columns[place].name);
        Some((
            (prefix != "filter on ").then_some(place),
            Field {
                key,
                ..field.clone()
            },
        ))
    };
    let mut fields = Vec::from_iter(old.fields.iter().filter_map(renamed));
    for run in fields.chunk_by_mut(|a, b| a.0.is_some() && b.0.is_some()) {
        run.sort_by_key(|it| it.0);
    }
    new.fields.0.extend(fields.into_iter().map(|it| it.1));
    new
}

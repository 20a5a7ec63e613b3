//! What `--keep-labels` keeps: the names of sheets, tables and ranges, headers, and the labels of
//! rows. It errs towards masking, since the first column of a list holds customers and not labels.

use xldiff_formula::Range;
use xldiff_layout::Labels;
use xldiff_snapshot::{Cell, Kind, Row, Sheet, Snapshot};

use crate::words::Words;

/// So many rows of one shape under each other are the records of a list.
const SHORTEST_LIST: usize = 6;

pub(crate) fn keep_labels(snapshot: &Snapshot, names: &[&str], words: &mut Words) {
    snapshot
        .sheets
        .iter()
        .for_each(|sheet| words.keep(&sheet.name));
    names.iter().for_each(|name| words.keep(name));
    for (_, table) in snapshot.objects_of(Kind::Table) {
        words.keep(&table.name);
        table
            .as_table()
            .columns()
            .for_each(|(_, column)| words.keep(column));
    }
    for sheet in &snapshot.sheets {
        keep_those_of_sheet(sheet, &Labels::new(sheet, snapshot.calendar), words);
    }
}

fn keep_those_of_sheet(sheet: &Sheet, labels: &Labels<'_>, words: &mut Words) {
    let tables: Vec<&Range> = sheet
        .objects_of(Kind::Table)
        .flat_map(|it| &it.ranges)
        .collect();
    let header_rows = labels.header_rows();
    let rows = Vec::from_iter(sheet.cells.rows());
    for alike in rows.chunk_by(|a, b| has_same_shape(*a, *b)) {
        for row in alike {
            let texts = row
                .cells()
                .filter(|cell| cell.is_hardcoded() && cell.value.text().is_some());
            let texts = texts.filter(|cell| !tables.iter().any(|table| table.contains(cell.at)));
            let has_values = row
                .cells()
                .any(|cell| cell.formula.is_some() || cell.value.text().is_none());
            let count = match header_rows.binary_search(&row.number) {
                // Above rows that are just like it, it may well be the first record.
                Ok(_) if alike.len() == 1 => usize::MAX,
                _ if alike.len() < SHORTEST_LIST && has_values => 1,
                _ => 0,
            };
            texts
                .take(count)
                .filter_map(|cell| cell.value.text())
                .for_each(|text| words.keep(text));
        }
    }
}

/// Whether two rows have the same formulas, and texts and numbers in the same columns.
fn has_same_shape(a: Row<'_>, b: Row<'_>) -> bool {
    let shape = |cell: Cell<'_>| {
        (
            cell.at.col,
            cell.formula,
            cell.is_hardcoded() && cell.value.text().is_some(),
        )
    };
    a.number + 1 == b.number && a.cells().map(shape).eq(b.cells().map(shape))
}

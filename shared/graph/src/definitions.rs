//! What the words of a formula stand for: its sheets, defined names and tables.

use foldhash::HashMap;
use xldiff_formula::{Area, Axis, CellRef, Prefix, Specifier};
use xldiff_snapshot::{Kind, Object, Snapshot};

/// The sheets that a reference's prefix means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sheets {
    /// Places in this workbook: one, several for `Jan:Dec!`, or none for a sheet that was deleted.
    Own(std::ops::Range<usize>),
    OtherWorkbook(String),
}

#[derive(Clone, Copy, Debug)]
pub enum Definition<'a> {
    /// `formula` is without its `=`. Its relative references are as if it were used in A1.
    Name {
        name: &'a str,
        formula: &'a str,
    },
    Table {
        sheet: usize,
        table: &'a Object,
    },
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// The sheet that a name belongs to. A table, and most names, belong to the workbook.
    scope: Option<usize>,
    lower_case: String,
}

pub struct Definitions<'a> {
    pub snapshot: &'a Snapshot,
    by_name: HashMap<Key, Definition<'a>>,
    sheets: HashMap<String, usize>,
}

impl<'a> Definitions<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let key = |scope, object: &Object| Key {
            scope,
            lower_case: object.name.to_lowercase(),
        };
        let mut by_name = HashMap::default();
        for (scope, object) in snapshot.objects_of(Kind::Name) {
            let name = object.name.as_str();
            let formula = object.as_name().refers_to;
            by_name.insert(key(scope, object), Definition::Name { name, formula });
        }
        for (sheet, table) in snapshot.objects_of(Kind::Table) {
            by_name
                .extend(sheet.map(|sheet| (key(None, table), Definition::Table { sheet, table })));
        }
        let sheets = snapshot.sheets.iter().enumerate().rev();
        let sheets = sheets.map(|(index, sheet)| (sheet.name.to_lowercase(), index));
        Self {
            snapshot,
            by_name,
            sheets: sheets.collect(),
        }
    }

    /// What a word means on a sheet, whose own names hide the workbook's.
    pub fn lookup(&self, sheet: usize, word: &str) -> Option<Definition<'a>> {
        let mut key = Key {
            scope: Some(sheet),
            lower_case: word.to_lowercase(),
        };
        if let Some(own) = self.by_name.get(&key) {
            return Some(*own);
        }
        key.scope = None;
        self.by_name.get(&key).copied()
    }

    /// What a prefix such as `Plan!` means in a formula on `own_sheet`.
    pub fn sheets(&self, prefix: &str, own_sheet: usize) -> Sheets {
        if prefix.is_empty() {
            return Sheets::Own(own_sheet..own_sheet + 1);
        }
        let Prefix {
            book,
            sheet,
            last_sheet,
        } = Prefix::parse(prefix);
        let place = |name: &str| self.sheets.get(&name.to_lowercase()).copied();
        let first = place(&sheet);
        let last = last_sheet.as_deref().map_or(first, place);
        match (book, first.zip(last)) {
            (None, Some((a, b))) => Sheets::Own(a.min(b)..a.max(b) + 1),
            (None, None) if sheet == "#REF" => Sheets::Own(0..0),
            // `Budget.xlsx!Rate` names a workbook where a sheet would stand.
            (book, _) => Sheets::OtherWorkbook(book.unwrap_or(sheet)),
        }
    }

    /// The table that a cell stands in.
    pub fn table_at(&self, sheet: usize, at: CellRef) -> Option<&'a Object> {
        let mut tables = self.snapshot.sheets[sheet].objects_of(Kind::Table);
        tables.find(|table| table.ranges.iter().any(|range| range.contains(at)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableError {
    NoSuchColumn,
    /// The formula asks for a header or a totals row that the table does not show.
    NoSuchRow,
}

/// The cells of a table that a specifier such as `[@Qty]` means, as if its formula stood in A1.
pub fn table_area(table: &Object, specifier: &Specifier) -> Result<Area, TableError> {
    let whole = *table.ranges.first().ok_or(TableError::NoSuchRow)?;
    let column_of = |wanted: &String| {
        let mut columns = table
            .as_table()
            .columns()
            .take_while(|&(col, _)| col <= whole.last.col);
        let found = columns.find(|(_, name)| name.trim().to_lowercase() == *wanted);
        found.map(|(col, _)| col).ok_or(TableError::NoSuchColumn)
    };
    let columns = match (specifier.columns.first(), specifier.columns.last()) {
        (Some(first), Some(last)) => (column_of(first)?, column_of(last)?),
        _ => whole.span(Axis::Column),
    };

    let (top, bottom) = whole.span(Axis::Row);
    let xldiff_snapshot::Table {
        header_rows,
        totals_rows,
        ..
    } = table.as_table();
    let rows = |first, last| whole.with_span(Axis::Row, (first, last));
    let body = rows(
        (top + header_rows).min(bottom),
        bottom.saturating_sub(totals_rows).max(top),
    );
    let parts = specifier
        .items
        .iter()
        .filter_map(|item| match item.as_str() {
            "#all" => Some(whole),
            "#headers" => (header_rows > 0).then(|| rows(top, top)),
            "#totals" => (totals_rows > 0).then(|| rows(bottom, bottom)),
            _ => Some(body),
        });
    let rows = match parts.reduce(|all, part| all.union(part)) {
        Some(rows) => rows,
        None if specifier.items.is_empty() => body,
        None => return Err(TableError::NoSuchRow),
    };

    let mut area = Area::fixed(rows.with_span(Axis::Column, columns));
    if specifier.is_this_row() {
        for corner in [&mut area.first, &mut area.last] {
            corner.at.row = 0;
            corner.row_fixed = false;
        }
    }
    Ok(area)
}

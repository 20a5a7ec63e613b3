//! What the words of a formula stand for: its sheets, defined names and tables.

use foldhash::HashMap;
use xldiff_formula::{Area, Axis, CellRef, Prefix, Specifier, is_same_name};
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

/// What a sheet or a name of another workbook is called once that has been joined to this one.
pub fn in_book(book: &str, name: &str) -> String {
    format!("[{book}]{name}")
}

/// The part of a sheet's name that tells its workbook: `[Rates.xlsx]`, or nothing for a sheet of our own.
fn book_part(sheet: &str) -> &str {
    &sheet[..sheet
        .rfind(']')
        .filter(|_| sheet.starts_with('['))
        .map_or(0, |end| end + 1)]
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
    has_other_books: bool,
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
            if let Some(sheet) = sheet {
                let lower_case = [book_part(&snapshot.sheets[sheet].name), &table.name]
                    .concat()
                    .to_lowercase();
                by_name.insert(
                    Key {
                        scope: None,
                        lower_case,
                    },
                    Definition::Table { sheet, table },
                );
            }
        }
        let sheets = snapshot.sheets.iter().enumerate().rev();
        let sheets = sheets.map(|(index, sheet)| (sheet.name.to_lowercase(), index));
        Self {
            snapshot,
            by_name,
            sheets: sheets.collect(),
            has_other_books: snapshot
                .sheets
                .iter()
                .any(|it| !book_part(&it.name).is_empty()),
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
        key.lower_case
            .insert_str(0, &self.book_of(sheet).to_lowercase());
        self.by_name.get(&key).copied()
    }

    /// Gives the sheet that a prefix names, if that is one sheet of this workbook.
    pub fn sheet(&self, prefix: &str, own_sheet: usize) -> Option<usize> {
        match self.sheets(prefix, own_sheet) {
            Sheets::Own(sheets) if sheets.len() == 1 => Some(sheets.start),
            _ => None,
        }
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
        let main = &self.snapshot.provenance.workbook_filename;
        let part = |book: &str| match is_same_name(book, main) && self.has_other_books {
            true => String::new(),
            false => in_book(book, ""),
        };
        let own_part = book
            .as_deref()
            .map_or_else(|| self.book_of(own_sheet).to_owned(), part);
        let place = |name: &str| {
            self.sheets
                .get(&[&own_part, name].concat().to_lowercase())
                .copied()
        };
        let first = place(&sheet);
        if let Some((a, b)) = first.zip(last_sheet.as_deref().map_or(first, place)) {
            return Sheets::Own(a.min(b)..a.max(b) + 1);
        }
        if book.is_none() && !self.may_be_workbook(&sheet) {
            return Sheets::Own(0..0);
        }
        // `Budget.xlsx!Rate` names a workbook where a sheet would stand. Any of its sheets knows the name.
        let names_sheet = book.is_some() && !sheet.is_empty();
        let book = book.unwrap_or(sheet);
        let mut sheets = 0..if self.has_other_books {
            self.snapshot.sheets.len()
        } else {
            0
        };
        match sheets.find(|&it| is_same_name(self.book_of(it), &part(&book))) {
            Some(_) if names_sheet => Sheets::Own(0..0),
            Some(first) => Sheets::Own(first..first + 1),
            None => Sheets::OtherWorkbook(book),
        }
    }

    fn book_of(&self, sheet: usize) -> &str {
        self.snapshot
            .sheets
            .get(sheet)
            .map_or("", |it| book_part(&it.name))
    }

    /// A word that is no sheet is a workbook if it ends like one, or if a link has that name.
    fn may_be_workbook(&self, word: &str) -> bool {
        let mut links = self
            .snapshot
            .objects
            .iter()
            .filter(|it| matches!(it.kind, Kind::ExternalLink | Kind::Addin));
        word.to_lowercase().contains(".xl") || links.any(|it| it.name == word)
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

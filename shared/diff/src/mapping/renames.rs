//! The defined names, tables, table columns and links that have a new name, and the tables that have a
//! new shape.

use std::collections::BTreeMap;

use xldiff_formula::{Prefix, Range, Specifier};
use xldiff_snapshot::Object;

use super::alignment::SheetPair;
use super::table_growth::TableGrowth;

/// Old names are kept in lower case, since Excel takes them in any.
#[derive(Debug, Default)]
pub(crate) struct Renames {
    /// Of defined names and tables. One name may stand on several sheets, and so have several new ones.
    names: BTreeMap<String, Vec<String>>,
    links: BTreeMap<String, String>,
    columns: Vec<RenamedColumn>,
    /// By its old name, each table that lost a column: its old columns, and what each is called now.
    narrowed: BTreeMap<String, Vec<(String, Option<String>)>>,
    grown: Vec<TableGrowth>,
}

#[derive(Debug)]
struct RenamedColumn {
    /// The table's old name.
    table: String,
    old: String,
    new: String,
    new_as_written: String,
}

impl Renames {
    pub fn add_name(&mut self, old: &str, new: &str) {
        self.names
            .entry(old.to_lowercase())
            .or_default()
            .push(new.to_owned());
    }

    pub fn add_link(&mut self, old: &str, new: &str) {
        self.links.insert(old.to_lowercase(), new.to_owned());
    }

    /// Notes what has a new name in a table that is on both sides.
    pub fn add_table(&mut self, old: &Object, new: &Object, pair: &SheetPair) {
        let new_columns = BTreeMap::from_iter(new.as_table().columns());
        for (col, name) in old.as_table().columns() {
            let new_name = pair
                .columns
                .forward(col)
                .and_then(|col| new_columns.get(&col));
            if let Some(new_name) = new_name.filter(|new_name| **new_name != name) {
                self.columns.push(RenamedColumn {
                    table: old.name.to_lowercase(),
                    old: name.trim().to_lowercase(),
                    new: new_name.trim().to_lowercase(),
                    new_as_written: (*new_name).to_owned(),
                });
            }
        }
        let now = |col| Some((*new_columns.get(&pair.columns.forward(col)?)?).to_owned());
        let columns = Vec::from_iter(
            old.as_table()
                .columns()
                .map(|(col, name)| (name.trim().to_lowercase(), now(col))),
        );
        if columns.iter().any(|(_, now)| now.is_none()) {
            self.narrowed.insert(old.name.to_lowercase(), columns);
        }
        self.grown.extend(TableGrowth::between(old, new, pair));
        if old.name != new.name {
            self.add_name(&old.name, &new.name);
        }
    }

    /// Whether formulas with the same text may still differ, or the other way round.
    #[inline]
    pub fn affect_words(&self) -> bool {
        !self.names.is_empty() || !self.columns.is_empty()
    }

    pub fn has_grown_tables(&self) -> bool {
        !self.grown.is_empty()
    }

    /// What a reference to a range of a new sheet is extended to, if a table under it grew.
    pub fn grown(&self, sheet: usize, range: Range) -> Option<Range> {
        self.grown
            .iter()
            .find_map(|table| table.extend(sheet, range))
    }

    /// The new ends of `[[A]:[C]]`, if its table lost columns. Like any range, it shrinks.
    fn narrowed_span(&self, table: Option<&str>, ends: &[String]) -> Option<[&str; 2]> {
        let [first, last] = ends else { return None };
        let is_meant =
            |(name, _): &(&String, _)| table.is_none_or(|table| table.to_lowercase() == **name);
        self.narrowed
            .iter()
            .filter(is_meant)
            .find_map(|(_, columns)| {
                let [first, last] =
                    [first, last].map(|end| columns.iter().position(|(name, _)| name == end));
                let mut left = columns
                    .get(first?..=last?)?
                    .iter()
                    .filter_map(|(_, now)| now.as_deref());
                let first = left.next()?;
                Some([first, left.next_back().unwrap_or(first)])
            })
    }

    /// The text of a specifier with its columns as they are called now.
    pub fn specifier(&self, table: Option<&str>, text: &str) -> String {
        let ends = Specifier::parse(text).columns;
        let narrowed = self.narrowed_span(table, &ends);
        Specifier::with_columns(text, |column| match narrowed {
            Some([first, last]) => Some(if column == ends[0] { first } else { last }),
            None => Some(
                &self
                    .columns_of(table)
                    .find(|it| it.old == column)?
                    .new_as_written,
            ),
        })
    }

    pub fn new_name(&self, old: &str) -> Option<&str> {
        Some(self.names.get(&old.to_lowercase())?.first()?)
    }

    pub fn new_link(&self, old: &str) -> Option<&str> {
        Some(self.links.get(&old.to_lowercase())?)
    }

    /// Those of an old table. Inside a table its name can be left out, and then any will do.
    fn columns_of(&self, table: Option<&str>) -> impl Iterator<Item = &RenamedColumn> {
        let table = table.map(str::to_lowercase);
        self.columns
            .iter()
            .filter(move |it| table.as_ref().is_none_or(|table| *table == it.table))
    }

    pub fn same_name(&self, old: &str, new: &str) -> bool {
        if old == new {
            return true;
        }
        let (old, new) = (old.to_lowercase(), new.to_lowercase());
        let mut renamed = self
            .names
            .get(&old)
            .into_iter()
            .flatten()
            .chain(self.links.get(&old));
        old == new || renamed.any(|name| name.to_lowercase() == new)
    }

    /// For prefixes that name no sheet of their own workbook.
    pub fn same_elsewhere(&self, old: &Prefix, new: &Prefix) -> bool {
        let same_last = old.last_sheet == new.last_sheet;
        match (&old.book, &new.book) {
            (Some(a), Some(b)) => self.same_name(a, b) && old.sheet == new.sheet && same_last,
            // Before a name, a workbook stands as a sheet does.
            (None, None) => self.same_name(&old.sheet, &new.sheet) && same_last,
            _ => false,
        }
    }

    /// For two specifiers. `table` is the old name before them, if there is one.
    pub fn same_columns(&self, table: Option<&str>, old: &str, new: &str) -> bool {
        let [rewritten, old, new] = [&self.specifier(table, old), old, new].map(|text| {
            let specifier = Specifier::parse(text);
            let mut columns = specifier.columns;
            columns.dedup();
            (specifier.items, columns)
        });
        // The same word names other cells, if another column has taken it.
        let is_taken_over = |name: &String| {
            table.is_some()
                && self
                    .columns_of(table)
                    .any(|it| it.new == *name && it.old != *name)
        };
        (rewritten == new || old == new) && !(old == new && old.1.iter().any(is_taken_over))
    }
}

//! What the words of a formula stand for on each side: sheets, links, names, tables and columns.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use xldiff_formula::{Axis, Prefix, Range, Specifier};
use xldiff_snapshot::{Kind, Object, Snapshot};

use super::renames::Renames;

/// What a prefix points at, by the places of its own workbook's sheets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Sheet(usize),
    Sheets(usize, usize),
    /// Another workbook, a sheet that is not there, or no sheet at all. In lower case.
    Elsewhere(Box<Prefix>),
}

impl Target {
    pub fn of(snapshot: &Snapshot, text: &str) -> Self {
        let prefix = Prefix::parse(text);
        let first = snapshot
            .sheet_index(&prefix.sheet)
            .filter(|_| prefix.book.is_none());
        match (
            first,
            prefix.last_sheet.map(|last| snapshot.sheet_index(&last)),
        ) {
            (Some(first), None) => Target::Sheet(first),
            (Some(first), Some(Some(last))) => Target::Sheets(first.min(last), first.max(last)),
            _ => Target::Elsewhere(Box::new(Prefix::parse(&text.to_lowercase()))),
        }
    }

    pub fn sheets(&self) -> std::ops::Range<usize> {
        match *self {
            Target::Sheet(sheet) => sheet..sheet + 1,
            Target::Sheets(first, last) => first..last + 1,
            Target::Elsewhere(_) => 0..0,
        }
    }
}

/// One side's prefixes, resolved once.
struct Targets<'a> {
    snapshot: &'a Snapshot,
    known: HashMap<&'a str, Target>,
    own: Vec<Target>,
}

impl<'a> Targets<'a> {
    fn new(snapshot: &'a Snapshot) -> Self {
        let mut known = HashMap::default();
        let formulas = snapshot
            .sheets
            .iter()
            .flat_map(|sheet| sheet.cells.formulas());
        for reference in formulas
            .flat_map(|formula| formula.references())
            .filter(|r| !r.prefix.is_empty())
        {
            known
                .entry(reference.prefix)
                .or_insert_with(|| Target::of(snapshot, reference.prefix));
        }
        Self {
            snapshot,
            known,
            own: (0..snapshot.sheets.len()).map(Target::Sheet).collect(),
        }
    }

    #[inline]
    fn get(&self, prefix: &str, host: Option<usize>) -> Cow<'_, Target> {
        let known = match host {
            Some(sheet) if prefix.is_empty() => self.own.get(sheet),
            _ => self.known.get(prefix),
        };
        known.map_or_else(
            || Cow::Owned(Target::of(self.snapshot, prefix)),
            Cow::Borrowed,
        )
    }
}

/// All words are kept in lower case, since Excel takes them in any.
pub(crate) struct Vocabulary<'a> {
    old: Targets<'a>,
    new: Targets<'a>,
    /// The old tables, and the sheet of each.
    tables: BTreeMap<String, (usize, &'a Object)>,
    pub renames: Renames,
}

impl<'a> Vocabulary<'a> {
    pub fn new(old: &'a Snapshot, new: &'a Snapshot) -> Self {
        let (old_targets, new_targets) = rayon::join(|| Targets::new(old), || Targets::new(new));
        let tables = old
            .objects_of(Kind::Table)
            .filter_map(|(sheet, table)| Some((table.name.to_lowercase(), (sheet?, table))));
        Self {
            old: old_targets,
            new: new_targets,
            tables: tables.collect(),
            renames: Renames::default(),
        }
    }

    /// Whether a new formula reads a span of sheets.
    pub fn has_sheet_spans(&self) -> bool {
        self.new
            .known
            .values()
            .any(|target| matches!(target, Target::Sheets(..)))
    }

    #[inline]
    pub fn old_target(&self, prefix: &str, host: Option<usize>) -> Cow<'_, Target> {
        self.old.get(prefix, host)
    }

    #[inline]
    pub fn new_target(&self, prefix: &str, host: Option<usize>) -> Cow<'_, Target> {
        self.new.get(prefix, host)
    }

    /// The old table, and the columns of it that a specifier names.
    pub fn table_cells(
        &self,
        table: Option<&str>,
        specifier: &str,
    ) -> impl Iterator<Item = (usize, Range)> {
        let found = table.and_then(|table| self.tables.get(&table.to_lowercase()));
        let words = Specifier::parse(specifier).columns;
        let ranges = found.and_then(|&(sheet, table)| {
            let whole = *table.ranges.first()?;
            let named = table
                .as_table()
                .columns()
                .take_while(|&(col, _)| col <= whole.last.col);
            let named = named.filter(|(_, name)| words.contains(&name.trim().to_lowercase()));
            let columns = named.map(|(col, _)| (sheet, whole.with_span(Axis::Column, (col, col))));
            Some(columns.chain([(sheet, whole)]).collect::<Vec<_>>())
        });
        ranges.into_iter().flatten()
    }
}

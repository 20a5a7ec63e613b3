//! What the words of a formula stand for on each side: sheets, links, names, tables and columns.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use xldiff_formula::{Axis, Prefix, Range, Specifier};
use xldiff_snapshot::{Kind, Object, Snapshot};

use super::{Host, Mapper, Verdict};
use crate::{Alignment, Options};

/// What a prefix points at, by the places of its own workbook's sheets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Sheet(usize),
    Sheets(usize, usize),
    /// Another workbook, a sheet that is not there, or no sheet at all. In lower case.
    Elsewhere(Box<Prefix>),
}

impl Target {
    fn of(snapshot: &Snapshot, text: &str) -> Self {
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
    /// Defined names and tables: old and new.
    names: BTreeSet<(String, String)>,
    /// The old table, its old column, and the new column.
    columns: BTreeSet<(String, String, String)>,
    links: BTreeSet<(String, String)>,
}

/// The objects of a kind whose name is not on the other side.
fn only_in<'a>(
    one: &'a Snapshot,
    other: &Snapshot,
    kind: Kind,
) -> Vec<(Option<usize>, &'a Object)> {
    let names: BTreeSet<String> = other
        .objects_of(kind)
        .map(|(_, object)| object.name.to_lowercase())
        .collect();
    one.objects_of(kind)
        .filter(|(_, object)| !names.contains(&object.name.to_lowercase()))
        .collect()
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
            names: BTreeSet::new(),
            columns: BTreeSet::new(),
            links: BTreeSet::new(),
        }
    }

    /// A name that went and one that came are one if they stand for the same thing.
    pub fn learn_renames(&mut self, old: &Snapshot, new: &Snapshot, alignment: &Alignment) {
        const MOST_TRIES: usize = 250_000;
        let lower = |(a, b): (&Object, &Object)| (a.name.to_lowercase(), b.name.to_lowercase());
        let (gone, come) = (
            only_in(old, new, Kind::ExternalLink),
            only_in(new, old, Kind::ExternalLink),
        );
        if gone.len() == come.len() {
            self.links = gone
                .iter()
                .zip(&come)
                .map(|(a, b)| lower((a.1, b.1)))
                .collect();
        }
        for (sheet, before) in self.tables.values().copied().collect::<Vec<_>>() {
            self.learn_table(before, alignment.of_old(sheet), new);
        }
        let (gone, mut come) = (only_in(old, new, Kind::Name), only_in(new, old, Kind::Name));
        if gone.len() * come.len() > MOST_TRIES {
            return;
        }
        let options = Options::default();
        for (old_sheet, before) in gone {
            let mapper = Mapper::new(old, new, alignment, self, &options);
            let same = come.iter().position(|&(new_sheet, after)| {
                let targets = before
                    .fields
                    .get("refers to")
                    .zip(after.fields.get("refers to"));
                let host = Host::of(old_sheet, new_sheet);
                targets.is_some_and(|(a, b)| {
                    !a.contains("#REF!") && mapper.judge_text(a, b, host) <= Verdict::Shifted
                })
            });
            if let Some(index) = same {
                self.names.insert(lower((before, come.remove(index).1)));
            }
        }
    }

    fn learn_table(
        &mut self,
        before: &Object,
        pair: Option<&crate::SheetPair>,
        new: &Snapshot,
    ) -> Option<()> {
        let (pair, old_range) = (pair?, *before.ranges.first()?);
        let mapped = pair.range(old_range)?;
        let overlaps = |table: &&Object| {
            table
                .ranges
                .first()
                .is_some_and(|range| range.intersection(mapped).is_some())
        };
        let after = new.sheets[pair.new]
            .objects_of(Kind::Table)
            .find(overlaps)?;
        let table = before.name.to_lowercase();
        let new_columns: Vec<&str> = after.fields.all("column").collect();
        for (col, name) in before.table_columns() {
            let place = pair
                .columns
                .forward(col)
                .and_then(|col| col.checked_sub(after.ranges[0].first.col));
            if let Some(&new_name) = place
                .and_then(|place| new_columns.get(place as usize))
                .filter(|new| **new != name)
            {
                self.columns.insert((
                    table.clone(),
                    name.trim().to_lowercase(),
                    new_name.trim().to_lowercase(),
                ));
            }
        }
        self.names
            .extend((before.name != after.name).then(|| (table, after.name.to_lowercase())));
        Some(())
    }

    #[inline]
    pub fn old_target(&self, prefix: &str, host: Option<usize>) -> Cow<'_, Target> {
        self.old.get(prefix, host)
    }

    #[inline]
    pub fn new_target(&self, prefix: &str, host: Option<usize>) -> Cow<'_, Target> {
        self.new.get(prefix, host)
    }

    /// Whether formulas with the same text may still differ, or the other way round.
    #[inline]
    pub fn has_renames(&self) -> bool {
        !self.names.is_empty() || !self.columns.is_empty()
    }

    pub fn same_name(&self, old: &str, new: &str) -> bool {
        old == new || {
            let pair = (old.to_lowercase(), new.to_lowercase());
            pair.0 == pair.1 || self.names.contains(&pair) || self.links.contains(&pair)
        }
    }

    pub fn same_elsewhere(&self, old: &Prefix, new: &Prefix) -> bool {
        match (&old.book, &new.book) {
            (Some(a), Some(b)) => {
                self.same_name(a, b)
                    && (&old.sheet, &old.last_sheet) == (&new.sheet, &new.last_sheet)
            }
            // Before a name, a workbook stands as a sheet does.
            (None, None) => {
                self.same_name(&old.sheet, &new.sheet) && old.last_sheet == new.last_sheet
            }
            _ => false,
        }
    }

    /// `table` is the old name before the specifier. Inside a table it can be left out.
    pub fn same_columns(&self, table: Option<&str>, old: &str, new: &str) -> bool {
        let (old, new, table) = (
            Specifier::parse(old),
            Specifier::parse(new),
            table.map(str::to_lowercase),
        );
        let renamed = |a: &String, b: &String| match &table {
            Some(table) => self
                .columns
                .contains(&(table.clone(), a.clone(), b.clone())),
            None => self
                .columns
                .iter()
                .any(|column| (&column.1, &column.2) == (a, b)),
        };
        // The same word names other cells, if another column has taken it.
        let is_taken_over = |name: &String| {
            self.columns.iter().any(|(of, before, now)| {
                Some(of) == table.as_ref() && now == name && before != name
            })
        };
        old.items == new.items
            && old.columns.len() == new.columns.len()
            && old
                .columns
                .iter()
                .zip(&new.columns)
                .all(|(a, b)| renamed(a, b) || (a == b && !is_taken_over(a)))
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
                .table_columns()
                .take_while(|&(col, _)| col <= whole.last.col);
            let named = named.filter(|(_, name)| words.contains(&name.trim().to_lowercase()));
            let columns = named.map(|(col, _)| (sheet, whole.with_span(Axis::Column, (col, col))));
            Some(columns.chain([(sheet, whole)]).collect::<Vec<_>>())
        });
        ranges.into_iter().flatten()
    }
}

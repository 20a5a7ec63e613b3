//! What a formula reads: its references, with names and tables resolved to ranges.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;
use xldiff_formula::{
    Area, Axis, CellRef, Formula, Prefix, Range, Specifier, Token, TokenKind, tokenize,
};
use xldiff_snapshot::{FillKind, Kind, Object, Snapshot};

use super::Run;

/// Names that are made of names go no deeper than this, and one formula has no more links.
const DEEPEST: usize = 32;
const MOST_LINKS: usize = 4096;
/// These look at where a reference is, not at what it holds.
const ASK_THE_PLACE: [&str; 9] = [
    "ROW(",
    "COLUMN(",
    "ROWS(",
    "COLUMNS(",
    "AREAS(",
    "ISREF(",
    "SHEET(",
    "OFFSET(",
    "\"filename\",",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Link {
    pub sheet: usize,
    /// As if its formula stood in A1.
    pub area: Area,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    pub cells: Vec<Link>,
    /// The defined names that it uses, directly or not, as the workbook spells them.
    pub names: BTreeSet<String>,
    /// The other workbooks that it reads.
    pub books: BTreeSet<String>,
    /// Why it may read more: `INDIRECT`, `OFFSET`, a name that is not defined.
    pub unresolved: BTreeSet<String>,
}

impl Links {
    fn absorb(&mut self, other: &Links) {
        self.cells.extend(
            other
                .cells
                .iter()
                .take(MOST_LINKS.saturating_sub(self.cells.len())),
        );
        self.names.extend(other.names.iter().cloned());
        self.books.extend(other.books.iter().cloned());
        self.unresolved.extend(other.unresolved.iter().cloned());
    }
}

/// An object and its sheet.
type Placed<'a> = (Option<usize>, &'a Object);

/// Resolves the formulas of one sheet.
pub(super) struct Resolver<'a> {
    snapshot: &'a Snapshot,
    sheet: usize,
    prefixes: HashMap<String, Result<std::ops::Range<usize>, String>>,
    /// Names and tables in lower case, with their scopes. Tables have none.
    defined: Option<HashMap<(Option<usize>, String), Placed<'a>>>,
    /// `None` while a name is being resolved, so that one made of itself ends.
    resolved: HashMap<*const Object, Option<Rc<Links>>>,
}

impl<'a> Resolver<'a> {
    pub fn new(snapshot: &'a Snapshot, sheet: usize) -> Self {
        Self {
            snapshot,
            sheet,
            prefixes: HashMap::default(),
            defined: None,
            resolved: HashMap::default(),
        }
    }

    /// The links of each of the sheet's formulas. `runs` tell where each first stands.
    pub fn formulas(mut self, runs: &[Run]) -> Vec<Links> {
        let cells = &self.snapshot.sheets[self.sheet].cells;
        let mut all: Vec<Option<Links>> = vec![None; cells.formulas().len()];
        for run in runs {
            let host = run.range.first;
            let links = all[run.formula.index()]
                .get_or_insert_with(|| self.formula(cells.formula(run.formula), host, 0));
            // A what-if table reads its inputs and formulas from the row above it and the column to its left.
            if let Some(table) = cells
                .fill_from(host)
                .filter(|fill| fill.kind == FillKind::DataTable)
                .map(|fill| fill.range)
            {
                let corner = CellRef::new(host.row.saturating_sub(1), host.col.saturating_sub(1));
                let edges = [
                    CellRef::new(corner.row, table.last.col),
                    CellRef::new(table.last.row, corner.col),
                ];
                links.cells.extend(edges.map(|end| Link {
                    sheet: self.sheet,
                    area: Area::fixed(Range::new(corner, end)),
                }));
            }
        }
        all.into_iter().map(Option::unwrap_or_default).collect()
    }

    fn formula(&mut self, formula: &Formula, host: CellRef, depth: usize) -> Links {
        let mut links = Links::default();
        for reference in formula.references() {
            self.words(reference.before, formula, host, depth, &mut links);
            let sheets = self.sheets(reference.prefix, &mut links);
            match links.cells.last_mut() {
                _ if ASK_THE_PLACE
                    .iter()
                    .any(|call| reference.before.ends_with(call))
                    && !reference.before.ends_with("CHOOSEROWS(") => {}
                // `Plan!A1:Plan!B9`
                Some(start) if reference.before == ":" && sheets.contains(&start.sheet) => {
                    start.area.last = reference.area.last
                }
                _ => links.cells.extend(sheets.map(|sheet| Link {
                    sheet,
                    area: reference.area,
                })),
            }
        }
        self.words(formula.tail(), formula, host, depth, &mut links);
        links.cells.dedup();
        links
    }

    /// The sheets that a prefix means. Another workbook is noted, and has none.
    fn sheets(&mut self, prefix: &str, links: &mut Links) -> std::ops::Range<usize> {
        if prefix.is_empty() {
            return self.sheet..self.sheet + 1;
        }
        if !self.prefixes.contains_key(prefix) {
            let Prefix {
                book,
                sheet,
                last_sheet,
            } = Prefix::parse(prefix);
            let ends = [&sheet, last_sheet.as_ref().unwrap_or(&sheet)]
                .map(|name| self.snapshot.sheet_index(name));
            let meaning = match (book, ends) {
                (None, [Some(a), Some(b)]) => Ok(a.min(b)..a.max(b) + 1),
                (None, _) if sheet == "#REF" => Ok(0..0),
                (book, _) => Err(book.unwrap_or(sheet)),
            };
            self.prefixes.insert(prefix.to_owned(), meaning);
        }
        self.prefixes[prefix].clone().unwrap_or_else(|book| {
            links.books.insert(book);
            0..0
        })
    }

    /// The text between references.
    fn words(
        &mut self,
        text: &str,
        formula: &Formula,
        host: CellRef,
        depth: usize,
        links: &mut Links,
    ) {
        if !text.contains(|c: char| c.is_alphabetic() || c == '[') {
            return;
        }
        let mut tokens = tokenize(text).peekable();
        let mut scope = None;
        while let Some(Token { kind, text }) = tokens.next() {
            let sheets = scope.take().unwrap_or(self.sheet..self.sheet + 1);
            match kind {
                TokenKind::Prefix => scope = Some(self.sheets(text, links)),
                _ if sheets.is_empty() => {
                    _ = tokens.next_if(|next| next.kind == TokenKind::Specifier)
                }
                TokenKind::Function if matches!(text, "INDIRECT" | "OFFSET" | "EVALUATE") => {
                    _ = links.unresolved.insert(text.to_owned())
                }
                TokenKind::Name
                    if text.eq_ignore_ascii_case("TRUE") || text.eq_ignore_ascii_case("FALSE") => {}
                TokenKind::Name | TokenKind::Function => match self.lookup(sheets.start, text) {
                    Some((sheet, table)) if table.kind == Kind::Table => {
                        let specifier = tokens.next_if(|next| next.kind == TokenKind::Specifier);
                        table_link(
                            sheet,
                            table,
                            specifier.map_or("[]", |next| next.text),
                            links,
                        );
                    }
                    Some((_, name)) => self.name(name, depth, links),
                    // The parameters of LET and LAMBDA are not defined names.
                    None if kind == TokenKind::Function
                        || ["LET(", "LAMBDA("]
                            .iter()
                            .any(|f| formula.without_areas().contains(f)) => {}
                    None => {
                        _ = links
                            .unresolved
                            .insert(format!("the undefined name {text}"))
                    }
                },
                TokenKind::Specifier => {
                    let mut tables = self.snapshot.sheets[self.sheet].objects_of(Kind::Table);
                    if let Some(table) =
                        tables.find(|table| table.ranges.iter().any(|range| range.contains(host)))
                    {
                        table_link(Some(self.sheet), table, text, links);
                    }
                }
                _ => {}
            }
        }
    }

    fn lookup(&mut self, sheet: usize, word: &str) -> Option<Placed<'a>> {
        let snapshot = self.snapshot;
        let defined = self.defined.get_or_insert_with(|| {
            let all = snapshot
                .objects_of(Kind::Name)
                .chain(snapshot.objects_of(Kind::Table));
            all.map(|(sheet, it)| {
                (
                    (
                        sheet.filter(|_| it.kind == Kind::Name),
                        it.name.to_lowercase(),
                    ),
                    (sheet, it),
                )
            })
            .collect()
        });
        if defined.is_empty() {
            return None;
        }
        let mut key = (Some(sheet), word.to_lowercase());
        defined.get(&key).copied().or_else(|| {
            key.0 = None;
            defined.get(&key).copied()
        })
    }

    fn name(&mut self, name: &'a Object, depth: usize, links: &mut Links) {
        let key = std::ptr::from_ref(name);
        if depth < DEEPEST && !self.resolved.contains_key(&key) {
            self.resolved.insert(key, None);
            // A name's relative references are stored as if it were used in A1.
            let formula = Formula::parse(
                name.fields.get("refers to").unwrap_or_default(),
                CellRef::default(),
            );
            let own = self.formula(&formula, CellRef::default(), depth + 1);
            self.resolved.insert(key, Some(Rc::new(own)));
        }
        links.names.insert(name.name.clone());
        match self.resolved.get(&key) {
            Some(own) => own.iter().for_each(|own| links.absorb(own)),
            None => {
                _ = links
                    .unresolved
                    .insert(format!("the deeply nested name {}", name.name))
            }
        }
    }
}

fn table_link(sheet: Option<usize>, table: &Object, specifier: &str, links: &mut Links) {
    let (Some(sheet), Some(&whole)) = (sheet, table.ranges.first()) else {
        return;
    };
    let specifier = Specifier::parse(specifier);
    let place = |wanted: &String| {
        table
            .table_columns()
            .take_while(|&(col, _)| col <= whole.last.col)
            .find(|(_, name)| name.trim().to_lowercase() == *wanted)
    };
    let Some(columns) = specifier
        .columns
        .iter()
        .map(|name| Some(place(name)?.0))
        .collect::<Option<Vec<u32>>>()
    else {
        links
            .unresolved
            .insert(format!("a column that {} does not have", table.name));
        return;
    };
    let columns = columns
        .iter()
        .copied()
        .min()
        .zip(columns.iter().copied().max())
        .unwrap_or(whole.span(Axis::Column));
    let ((top, bottom), (header, totals)) = (whole.span(Axis::Row), table.table_margins());
    let body = (
        (top + header).min(bottom),
        bottom.saturating_sub(totals).max(top),
    );
    let rows = specifier.items.iter().map(|item| match item.as_str() {
        "#all" => (top, bottom),
        "#headers" => (top, top),
        "#totals" => (bottom, bottom),
        _ => body,
    });
    let rows = rows
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or(body);
    let mut area = Area::fixed(
        whole
            .with_span(Axis::Column, columns)
            .with_span(Axis::Row, rows),
    );
    if specifier.items.iter().any(|item| item == "#this row") {
        for corner in [&mut area.first, &mut area.last] {
            (corner.at.row, corner.row_fixed) = (0, false);
        }
    }
    links.cells.push(Link { sheet, area });
}

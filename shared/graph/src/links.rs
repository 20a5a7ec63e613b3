//! What a formula reads: its references, with names and tables resolved to ranges.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;
use xldiff_formula::{Area, Axis, Call, CellRef, Expr, Formula, Function, Operator, Parameter};
use xldiff_formula::{Range, RightOperand, Specifier};
use xldiff_snapshot::{FillKind, Object};

use crate::{Definition, Definitions, Link, LinkList, Run, Sheets, Span, TableError, table_area};

/// How deep names that are made of names are followed. Each level takes stack.
const MAX_NAME_DEPTH: usize = 32;
/// Names that each use another twice would otherwise double a formula's links at every level.
const MAX_LINKS_FROM_NAMES: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Links {
    pub cells: LinkList,
    /// The defined names that it uses, directly or not, as the workbook spells them.
    pub names: BTreeSet<String>,
    /// The other workbooks that it reads.
    pub books: BTreeSet<String>,
    /// Why it may read more: `INDIRECT`, `OFFSET`, a name that is not defined.
    pub unresolved: BTreeSet<String>,
    /// Only a calculation can tell some of the cells that it reads, as with `INDIRECT` and `OFFSET`.
    pub computes_places: bool,
    /// It has a part that we cannot follow, even with a calculation.
    pub is_opaque: bool,
    /// It may read cells next to its links, as `A1:INDEX(…)` does, and `SUMIF` with a short third range.
    pub is_open_ended: bool,
}

impl Links {
    fn add_those_of_name(&mut self, other: &Links) {
        let room = MAX_LINKS_FROM_NAMES.saturating_sub(self.cells.spans.len());
        let spans = &other.cells.spans;
        self.cells.spans.extend(spans.iter().take(room).cloned());
        if spans.len() > room {
            let reason = "names that are made of thousands of references";
            self.unresolved.insert(reason.to_owned());
            self.is_opaque = true;
        }
        self.is_open_ended |= other.is_open_ended;
        self.computes_places |= other.computes_places;
        self.is_opaque |= other.is_opaque;
        self.names.extend(other.names.iter().cloned());
        self.books.extend(other.books.iter().cloned());
        self.unresolved.extend(other.unresolved.iter().cloned());
    }
}

/// What a formula does with a reference or a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Read,
    /// As `ROW` does.
    AskPlace,
    /// It may be a macro, or a function that is given by its name.
    Call,
}

/// A name on a sheet, and what is done with it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct NameUse<'a> {
    formula: &'a str,
    purpose: Use,
}

/// Resolves the formulas of one sheet.
pub(crate) struct Resolver<'a> {
    definitions: &'a Definitions<'a>,
    sheet: usize,
    /// The first cell of the formula at hand. It tells which table `[@Qty]` means.
    host: CellRef,
    name_depth: usize,
    prefixes: HashMap<String, Sheets>,
    /// `None` while a name is being resolved, so that one made of itself ends.
    resolved: HashMap<NameUse<'a>, Option<Rc<Links>>>,
}

impl<'a> Resolver<'a> {
    pub fn new(definitions: &'a Definitions<'a>, sheet: usize) -> Self {
        Self {
            definitions,
            sheet,
            host: CellRef::default(),
            name_depth: 0,
            prefixes: HashMap::default(),
            resolved: HashMap::default(),
        }
    }

    /// The links of each of the sheet's formulas. `runs` tell where each first stands.
    pub fn formulas(mut self, runs: &[Run]) -> Vec<Links> {
        let cells = &self.definitions.snapshot.sheets[self.sheet].cells;
        let mut all: Vec<Option<Links>> = vec![None; cells.formulas().len()];
        for run in runs {
            self.host = run.range.first;
            let links = all[run.formula.index()]
                .get_or_insert_with(|| self.formula(cells.formula(run.formula), Use::Read));
            if let Some(fill) = cells.fill_from(self.host)
                && fill.kind == FillKind::DataTable
            {
                let edges = self.edges_of_data_table(fill.range);
                links.cells.spans.extend(edges.map(Span::from));
            }
        }
        all.into_iter().map(Option::unwrap_or_default).collect()
    }

    pub fn of_text(mut self, formula: &str) -> Links {
        self.formula(&Formula::parse(formula, CellRef::default()), Use::Read)
    }

    /// A what-if table reads its inputs and formulas from the row above it and the column to its left.
    fn edges_of_data_table(&self, table: Range) -> [Link; 2] {
        let Range { first, last } = table;
        let corner = CellRef::new(first.row.saturating_sub(1), first.col.saturating_sub(1));
        let ends = [
            CellRef::new(corner.row, last.col),
            CellRef::new(last.row, corner.col),
        ];
        ends.map(|end| Link {
            sheet: self.sheet,
            area: Area::fixed(Range::new(corner, end)),
        })
    }

    fn formula(&mut self, formula: &Formula, purpose: Use) -> Links {
        let mut links = Links::default();
        links.cells.spans.reserve_exact(formula.references().len());
        match formula.tree() {
            Ok(tree) => self.expression(&tree, purpose, &mut links),
            Err(_) => {
                for reference in formula.references() {
                    self.area(reference.prefix, reference.area, Use::Read, &mut links);
                }
                if *formula != Formula::default() {
                    links.is_opaque = true;
                    links
                        .unresolved
                        .insert("a formula that cannot be parsed".to_owned());
                }
            }
        }
        links.cells.spans.dedup();
        links
    }

    fn expression(&mut self, expr: &Expr<'_>, purpose: Use, links: &mut Links) {
        match expr {
            Expr::Area { prefix, area } => self.area(prefix, *area, purpose, links),
            Expr::Deleted { prefix } => drop(self.sheets(prefix, links)),
            Expr::Name { prefix, name } => self.word(prefix, name, "[]", purpose, links),
            Expr::Table {
                table: "",
                specifier,
                ..
            } => {
                if let Some(table) = self.definitions.table_at(self.sheet, self.host) {
                    add_table(self.sheet, table, specifier, purpose, links);
                }
            }
            Expr::Table {
                prefix,
                table,
                specifier,
            } => self.word(prefix, table, specifier, purpose, links),
            Expr::Call(call) => self.call(call, links),
            Expr::Apply { callee, arguments } => {
                self.expression(callee, Use::Call, links);
                for argument in arguments {
                    self.argument(argument, true, Use::Read, links);
                }
            }
            Expr::Parentheses(inner) => self.expression(inner, purpose, links),
            Expr::Operation { first, rest } if rest[0].operator.joins_references() => {
                self.joined_references(first, rest, purpose, links);
            }
            _ => expr.for_each_child(|child| self.expression(child, Use::Read, links)),
        }
    }

    fn call(&mut self, call: &Call<'_>, links: &mut Links) {
        let function = call.function;
        if function.computes_place {
            links.unresolved.insert(function.name.to_owned());
            links.computes_places = true;
        }
        if let ("SUMIF" | "AVERAGEIF", [tested, _, Expr::Area { area, .. }]) =
            (function.name, &call.arguments[..])
        {
            let size =
                |area: &Area| Axis::BOTH.map(|axis| area.placed_at(self.host).range().extent(axis));
            links.is_open_ended |=
                !matches!(tested, Expr::Area { area: it, .. } if size(it) == size(area));
        }
        for (parameter, argument) in call.parameters() {
            let may_be_function =
                parameter == Parameter::Function || matches!(function.name, "MAP" | "LET");
            let purpose = match parameter {
                Parameter::Place => Use::AskPlace,
                _ => Use::Read,
            };
            self.argument(argument, may_be_function, purpose, links);
        }
    }

    fn argument(
        &mut self,
        expr: &Expr<'_>,
        may_be_function: bool,
        purpose: Use,
        links: &mut Links,
    ) {
        let names_function = may_be_function
            && matches!(expr, Expr::Name { name, .. } if Function::named(name).is_some());
        self.expression(
            expr,
            if names_function { Use::Call } else { purpose },
            links,
        );
    }

    /// `Plan!A1:Plan!B9` and `First:Last` read all that lies between their ends.
    fn joined_references(
        &mut self,
        first: &Expr<'_>,
        rest: &[RightOperand<'_>],
        purpose: Use,
        links: &mut Links,
    ) {
        let start = links.cells.spans.len();
        self.expression(first, purpose, links);
        for step in rest {
            self.expression(&step.operand, purpose, links);
            if step.operator == Operator::Range
                && first.is_reference()
                && step.operand.is_reference()
                && let [from, to] = &mut links.cells.spans[start..]
                && from.sheets == to.sheets
            {
                from.area.last = to.area.last;
                links.cells.spans.pop();
            } else if step.operator == Operator::Range {
                links.is_open_ended = true;
            }
        }
    }

    fn area(&mut self, prefix: &str, area: Area, purpose: Use, links: &mut Links) {
        let sheets = self.sheets(prefix, links);
        if purpose != Use::AskPlace && !sheets.is_empty() {
            links.cells.spans.push(Span { sheets, area });
        }
    }

    /// The sheets that a prefix means. Another workbook is noted, and has none.
    fn sheets(&mut self, prefix: &str, links: &mut Links) -> std::ops::Range<usize> {
        if prefix.is_empty() {
            return self.sheet..self.sheet + 1;
        }
        if !self.prefixes.contains_key(prefix) {
            let sheets = self.definitions.sheets(prefix, self.sheet);
            self.prefixes.insert(prefix.to_owned(), sheets);
        }
        match &self.prefixes[prefix] {
            Sheets::Own(sheets) => sheets.clone(),
            Sheets::OtherWorkbook(book) => {
                links.books.insert(book.clone());
                0..0
            }
        }
    }

    /// A defined name, or a table with its specifier.
    fn word(&mut self, prefix: &str, word: &str, specifier: &str, purpose: Use, links: &mut Links) {
        let Some(scope) = self.sheets(prefix, links).next() else {
            return;
        };
        match self.definitions.lookup(scope, word) {
            Some(Definition::Table { sheet, table }) => {
                add_table(sheet, table, specifier, purpose, links);
            }
            Some(Definition::Name { name, formula }) => {
                self.name(name, NameUse { formula, purpose }, links);
            }
            None if purpose == Use::Call => {}
            None => drop(
                links
                    .unresolved
                    .insert(format!("the undefined name {word}")),
            ),
        }
    }

    fn name(&mut self, name: &str, key: NameUse<'a>, links: &mut Links) {
        if self.name_depth < MAX_NAME_DEPTH && !self.resolved.contains_key(&key) {
            self.resolved.insert(key, None);
            self.name_depth += 1;
            let own = self.formula(
                &Formula::parse(key.formula, CellRef::default()),
                key.purpose,
            );
            self.name_depth -= 1;
            self.resolved.insert(key, Some(Rc::new(own)));
        }
        links.names.insert(name.to_owned());
        match self.resolved.get(&key) {
            Some(Some(own)) => links.add_those_of_name(own),
            Some(None) => {}
            None => {
                links
                    .unresolved
                    .insert(format!("the deeply nested name {name}"));
                links.is_opaque = true;
            }
        }
    }
}

fn add_table(sheet: usize, table: &Object, specifier: &str, purpose: Use, links: &mut Links) {
    match table_area(table, &Specifier::parse(specifier)) {
        Ok(area) if purpose != Use::AskPlace => links.cells.spans.push(Link { sheet, area }.into()),
        Ok(_) | Err(TableError::NoSuchRow) => {}
        Err(TableError::NoSuchColumn) => {
            let reason = format!("a column that {} does not have", table.name);
            links.unresolved.insert(reason);
        }
    }
}

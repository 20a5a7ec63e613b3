//! Makes the formulas and objects that cover a list cover its new records too.

use xldiff_diff::{Content, Operation, Place};
use xldiff_formula::{Area, Axis, CellRef, Expr, Formula, Range, Reference, Shape};
use xldiff_graph::Graph;
use xldiff_layout::Spot;
use xldiff_snapshot::{Anchor, FieldValue, FillKind, Kind, Object, Snapshot};

use crate::Outcome;
use crate::editor::Editor;
use crate::lists::{FARTHEST_TOTAL, List, is_total_of};

/// The records that a list gets.
#[derive(Clone, Copy)]
pub(crate) struct Addition {
    pub list: List,
    pub count: u32,
    /// Rows were inserted for them.
    pub made_room: bool,
}

impl Addition {
    /// A refusal names cells as they were before the step, since that is how they stay.
    pub fn spot(self, book: &Snapshot, sheet: usize, range: impl Into<Range>) -> Spot {
        let (range, end) = (range.into(), self.list.records.last.row);
        let before = |row: u32| match self.made_room && sheet == self.list.sheet && row > end {
            true => row.saturating_sub(self.count).max(end),
            false => row,
        };
        let rows = (before(range.first.row), before(range.last.row));
        Spot::new(book, sheet, range.with_span(Axis::Row, rows))
    }
}

impl Editor<'_> {
    /// Retypes the formulas, and gives the operations on the objects. The new rows must be empty.
    pub fn stretch(&mut self, addition: Addition) -> Outcome<Vec<Operation>> {
        let list = addition.list;
        let (book, records) = (&*self.book, list.records);
        let graph = Graph::new(book);
        let growth = Growth::new(&graph, addition);
        let last_record = records.with_span(Axis::Row, (records.last.row, records.last.row));
        for reader in graph.dependents(list.sheet, last_record) {
            let sheet = graph.runs[reader.run].sheet;
            let cells = &book.sheets[sheet].cells;
            for cell in cells.within(reader.cells) {
                if let Some(text) = growth.in_cell((sheet, cell.at))? {
                    let content = Content::of_formula(&text, cells.fill_from(cell.at));
                    self.typed.insert((sheet, cell.at), Some(content));
                }
            }
        }
        growth.check_totals()?;
        let sheets = book.sheets.iter().enumerate();
        let of_sheets =
            sheets.flat_map(|(index, sheet)| sheet.objects.iter().map(move |it| (Some(index), it)));
        let mut operations = Vec::new();
        for (sheet, old) in book.objects.iter().map(|it| (None, it)).chain(of_sheets) {
            let new = growth.in_object(sheet, old);
            if new == *old {
                continue;
            }
            self.warnings.extend((old.kind == Kind::Pivot).then(|| {
                format!(
                    "the pivot {} shows the new records only once Excel refreshes it",
                    old.name
                )
            }));
            operations.push(self.replace_object(sheet, Some(old), Some(new)));
        }
        Ok(operations)
    }
}

/// Works out what an addition does to the formulas of its workbook.
struct Growth<'a> {
    graph: &'a Graph<'a>,
    list: List,
    addition: Addition,
    /// These are the cells just below the list that sum it up.
    totals: Vec<CellRef>,
}

impl<'a> Growth<'a> {
    fn new(graph: &'a Graph<'a>, addition: Addition) -> Self {
        let Addition { list, count, .. } = addition;
        let (cells, records) = (&graph.snapshot.sheets[list.sheet].cells, list.records);
        let below = (
            records.last.row + 1,
            records.last.row + count + FARTHEST_TOTAL,
        );
        let below = cells.within(records.with_span(Axis::Row, below));
        let first_row = below.clone().next().map(|it| it.at.row);
        let totals =
            below.filter(|it| Some(it.at.row) == first_row && is_total_of(cells, it, records));
        Self {
            graph,
            list,
            addition,
            totals: totals.map(|it| it.at).collect(),
        }
    }

    fn longer(&self, range: Range) -> Range {
        let last = (range.last.row + self.addition.count).min(Axis::Row.size() - 1);
        range.with_span(Axis::Row, (range.first.row, last))
    }

    fn ends_with_list(&self, range: Range) -> bool {
        let records = self.list.records;
        range.last.row == records.last.row && range.intersection(records).is_some()
    }

    fn covers_list(&self, range: Range) -> bool {
        self.ends_with_list(range) && range.first.row <= self.list.records.first.row
    }

    fn formula_at(&self, (sheet, at): Place) -> Option<&'a Formula> {
        let cells = &self.graph.snapshot.sheets[sheet].cells;
        Some(cells.formula(cells.get(at)?.formula?))
    }

    fn spot(&self, sheet: usize, range: impl Into<Range>) -> Spot {
        self.addition.spot(self.graph.snapshot, sheet, range)
    }

    /// Gives a cell's new formula, unless it stays as it is.
    fn in_cell(&self, host @ (sheet, at): Place) -> Outcome<Option<String>> {
        let Some(formula) = self.formula_at(host) else {
            return Ok(None);
        };
        let cells_of = |prefix: &str, area: Area| {
            let on = self.graph.definitions.sheet(prefix, sheet);
            on.filter(|_| area.shape == Shape::Block)
                .map(|on| (on, area.range()))
        };
        let growing = formula.references().enumerate().filter_map(|(index, it)| {
            let area = it.area.placed_at(at);
            cells_of(it.prefix, area)
                .filter(|it| it.0 == self.list.sheet && self.grows(host, index, area))
        });
        let mut growing = Vec::from_iter(growing);
        if growing.is_empty() {
            return Ok(self.with_more_terms(host, formula));
        }
        let text = formula.text(at);
        let groups = Expr::parse(&text[1..]).map(|tree| tree.ranges_in_step());
        for group in groups.unwrap_or_default() {
            let group = Vec::from_iter(group.into_iter().filter_map(|it| cells_of(it.0, it.1)));
            let leader = group.iter().find(|it| growing.contains(it));
            let height = leader.map(|it| it.1.extent(Axis::Row));
            for partner in group {
                if Some(partner.1.extent(Axis::Row)) == height && !growing.contains(&partner) {
                    self.check_room(host, partner)?;
                    growing.push(partner);
                }
            }
        }
        Ok(Some(formula.with_areas(at, |prefix, area| {
            match cells_of(prefix, area).filter(|it| growing.contains(it)) {
                Some((_, range)) => area.with_range(self.longer(range)),
                None => area,
            }
        })))
    }

    /// Whether a formula's reference number `index`, to the list's sheet, means all records to come.
    fn grows(&self, host @ (sheet, at): Place, index: usize, area: Area) -> bool {
        let (range, Area { first, last, .. }) = (area.range(), area.ordered());
        let is_on_sheet = sheet == self.list.sheet;
        if is_on_sheet && self.totals.contains(&at) {
            return self.ends_with_list(range);
        }
        // `=SUM(B3:B$9)` in row 3 is what remains from there on.
        if is_on_sheet && last.row_fixed && !first.row_fixed && range.first.row == at.row {
            return self.ends_with_list(range);
        }
        let fill = self.graph.snapshot.sheets[sheet].cells.fill_from(at);
        let spills_down =
            fill.is_some_and(|it| it.kind == FillKind::Spill && it.range.extent(Axis::Row) > 1);
        let is_record = is_on_sheet && self.list.records.contains(at) && !spills_down;
        // `=SUM(B$2:B9)` in row 9 is a running total, and must still end there.
        let runs_to_own_row = is_on_sheet && first.row_fixed && range.last.row == at.row;
        let stays = !last.row_fixed && (is_record || runs_to_own_row);
        self.covers_list(range) && !stays && !self.continues_series(host, index, range)
    }

    /// Whether the cell above or to the left has the same formula, but with a range that ends a row sooner.
    fn continues_series(&self, host @ (sheet, at): Place, index: usize, range: Range) -> bool {
        let pattern = self.formula_at(host).map(Formula::without_areas);
        let end_in = |other: CellRef| {
            let formula = self
                .formula_at((sheet, other))
                .filter(|it| Some(it.without_areas()) == pattern)?;
            Some(
                formula
                    .references()
                    .nth(index)?
                    .area
                    .placed_at(other)
                    .range()
                    .last,
            )
        };
        let neighbours = [at.offset(-1, 0), at.offset(0, -1)].into_iter().flatten();
        neighbours
            .filter_map(end_in)
            .any(|end| end.offset(1, 0) == Some(range.last))
    }

    /// A range that is read in step with the list can grow only over empty cells.
    fn check_room(&self, host: Place, (sheet, range): (usize, Range)) -> Outcome {
        let longer = self.longer(range);
        let mut cells = self.graph.snapshot.sheets[sheet].cells.within(longer);
        match cells.find(|it| !range.contains(it.at)) {
            Some(taken) => Err(format!(
                "{} reads the list row by row with {}, which cannot grow, because {} is in use; \
                 use insert_rows and set",
                self.spot(host.0, host.1),
                self.spot(sheet, range),
                self.spot(sheet, taken.at)
            )),
            None => Ok(()),
        }
    }

    /// `=B2+B3+B4`, which adds each record of a column and nothing else, becomes `=B2+B3+B4+B5`.
    fn with_more_terms(&self, (sheet, at): Place, formula: &Formula) -> Option<String> {
        let records = self.list.records;
        if formula.references().len() != records.extent(Axis::Row).max(2) as usize {
            return None;
        }
        let last = formula.references().last()?;
        let (prefix, area) = (last.prefix, last.area.placed_at(at));
        let term = |row| CellRef::new(row, area.range().first.col);
        let is_term = |(row, it): (u32, Reference<'_>)| {
            (it.before.trim() == "+" || (row == records.first.row && it.before.is_empty()))
                && self.graph.definitions.sheet(it.prefix, sheet) == Some(self.list.sheet)
                && it.area.placed_at(at).range() == term(row).into()
                && records.contains(term(row))
        };
        let is_record = sheet == self.list.sheet && records.contains(at);
        let is_sum = (records.first.row..).zip(formula.references()).all(is_term);
        (is_sum && formula.tail().is_empty() && !is_record).then(|| {
            let mut text = formula.text(at)[1..].to_owned();
            for row in (1..=self.addition.count).map(|it| records.last.row + it) {
                text.extend(["+", prefix]);
                area.with_range(term(row).into()).write(&mut text);
            }
            text
        })
    }

    /// Each total must come to read the new records.
    fn check_totals(&self) -> Outcome {
        let (sheet, records) = (self.list.sheet, self.list.records);
        let newest = Range::lines(
            Axis::Row,
            self.longer(records).last.row,
            self.longer(records).last.row,
        );
        for &at in &self.totals {
            let mut read = self
                .formula_at((sheet, at))
                .into_iter()
                .flat_map(Formula::references);
            let reads_them =
                read.any(|it| it.area.placed_at(at).range().intersection(newest).is_some());
            if !reads_them && self.in_cell((sheet, at))?.is_none() {
                return Err(format!(
                    "{} sums up the list, and it is not clear how it should count the new records; \
                     first set it to a formula over a range such as {}, or use insert_rows and set",
                    self.spot(sheet, at),
                    records.with_span(Axis::Column, (at.col, at.col))
                ));
            }
        }
        Ok(())
    }

    fn in_object(&self, sheet: Option<usize>, old: &Object) -> Object {
        let stretched = |range| match self.covers_list(range) {
            true => self.longer(range),
            false => range,
        };
        let mut new = old.clone();
        let lies_on_cells = matches!(old.kind, Kind::Table | Kind::Filter)
            || old.kind.info().anchor == Anchor::Rule;
        if sheet == Some(self.list.sheet) && lies_on_cells {
            new.ranges.iter_mut().for_each(|it| *it = stretched(*it));
        }
        let is_list = |prefix: &str, area: Area| {
            let on = self
                .graph
                .definitions
                .sheet(prefix, sheet.unwrap_or(self.list.sheet));
            (sheet.is_some() || !prefix.is_empty())
                && on == Some(self.list.sheet)
                && area.shape == Shape::Block
                && self.covers_list(area.range())
        };
        let origin = CellRef::default();
        for field in &mut new.fields.0 {
            if let FieldValue::Formula(text) = &mut field.value
                && let formula = Formula::parse(text, origin)
                && formula
                    .references()
                    .any(|it| is_list(it.prefix, it.area.placed_at(origin)))
            {
                *text = formula.with_areas(origin, |prefix, area| match is_list(prefix, area) {
                    true => area.with_range(stretched(area.range())),
                    false => area,
                });
            }
        }
        new
    }
}

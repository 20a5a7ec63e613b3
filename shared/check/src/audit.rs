//! What every rule looks at: the workbook's runs of formulas with their trees, and its labels.

use std::cell::OnceCell;

use xldiff_formula::{Area, Axis, CellRef, Expr, Formula, Range, Shape};
use xldiff_graph::{Graph, Place, Run};
use xldiff_layout::{Captions, Spot};
use xldiff_snapshot::{Cell, Sheet, Value};

/// Some cells of one sheet.
pub(crate) type Cells = (usize, Range);

pub(crate) struct Audit<'a> {
    pub graph: &'a Graph<'a>,
    pub captions: Captions<'a>,
    trees: Vec<Vec<OnceCell<Option<Expr<'a>>>>>,
    /// For each sheet, the only ranges that need be looked at.
    scope: Option<Vec<Vec<Range>>>,
}

impl<'a> Audit<'a> {
    pub fn new(graph: &'a Graph<'a>, scope: Option<Vec<Vec<Range>>>) -> Self {
        let unparsed = |sheet: &Sheet| vec![OnceCell::new(); sheet.cells.formulas().len()];
        Self {
            graph,
            captions: Captions::new(graph.snapshot),
            trees: graph.snapshot.sheets.iter().map(unparsed).collect(),
            scope,
        }
    }

    pub fn sheet(&self, index: usize) -> &'a Sheet {
        &self.graph.snapshot.sheets[index]
    }

    pub fn cell(&self, (sheet, at): Place) -> Option<Cell<'a>> {
        self.sheet(sheet).cells.get(at)
    }

    pub fn within(
        &self,
        (sheet, range): Cells,
    ) -> impl DoubleEndedIterator<Item = Cell<'a>> + Clone + use<'a> {
        self.sheet(sheet).cells.within(range)
    }

    pub fn is_empty(&self, cells: Cells) -> bool {
        self.within(cells).next().is_none()
    }

    /// Gives the ranges to look at.
    pub fn scope(&self) -> Vec<Cells> {
        let on = |sheet: usize| {
            self.scope
                .as_ref()
                .map_or(&[Range::SHEET][..], |it| &it[sheet])
                .iter()
                .map(move |&it| (sheet, it))
        };
        (0..self.trees.len()).flat_map(on).collect()
    }

    pub fn covers(&self, (sheet, range): Cells) -> bool {
        self.scope.as_ref().is_none_or(|scope| {
            scope[sheet]
                .iter()
                .any(|it| it.intersection(range).is_some())
        })
    }

    pub fn runs(&self) -> impl Iterator<Item = Run> {
        self.graph
            .runs
            .iter()
            .copied()
            .filter(|run| self.covers((run.sheet, run.range)))
    }

    pub fn formula(&self, run: Run) -> &'a Formula {
        self.sheet(run.sheet).cells.formula(run.formula)
    }

    pub fn tree(&self, run: Run) -> Option<&Expr<'a>> {
        self.trees[run.sheet][run.formula.index()]
            .get_or_init(|| self.formula(run).tree().ok())
            .as_ref()
    }

    pub fn trees(&self) -> impl Iterator<Item = (Run, &Expr<'a>)> {
        self.runs().filter_map(|run| Some((run, self.tree(run)?)))
    }

    /// Gives a formula's cell as a run of its own.
    pub fn run_at(&self, (sheet, at): Place) -> Option<Run> {
        let formula = self.cell((sheet, at))?.formula?;
        Some(Run {
            sheet,
            range: at.into(),
            formula,
        })
    }

    /// Gives the sheet of this workbook that a reference is to.
    pub fn sheet_of(&self, own: usize, prefix: &str) -> Option<usize> {
        self.graph.definitions.sheet(prefix, own)
    }

    /// Gives the sheet and the area, if the expression is one address.
    pub fn area(&self, run: Run, expr: &Expr<'_>) -> Option<(usize, Area)> {
        match *expr.bare() {
            Expr::Area { prefix, area } => Some((self.sheet_of(run.sheet, prefix)?, area)),
            _ => None,
        }
    }

    /// Gives what an address stands for in the run's first cell.
    pub fn read(&self, run: Run, expr: &Expr<'_>) -> Option<Cells> {
        let (sheet, area) = self.area(run, expr)?;
        Some((sheet, area.placed_at(run.range.first).range()))
    }

    /// Gives all that the run's first cell reads.
    pub fn reads(&self, run: Run) -> impl Iterator<Item = Cells> + use<'a> {
        let links = self.graph.links_of(run.sheet, run.formula).cells.iter();
        links.map(move |link| (link.sheet, link.area.placed_at(run.range.first).range()))
    }

    pub fn does_read(&self, run: Run, (sheet, cells): Cells) -> bool {
        self.reads(run)
            .any(|(on, range)| on == sheet && range.intersection(cells).is_some())
    }

    /// Spells an address as a formula on sheet `from` would.
    pub fn spell(&self, from: usize, (sheet, range): Cells) -> String {
        match sheet == from {
            true => range.to_string(),
            false => Spot::new(self.graph.snapshot, sheet, range).to_string(),
        }
    }

    /// Adds the label of the row, if the cells lie in one: `G25 (Terminal value)`.
    pub fn name(&self, from: usize, cells @ (sheet, range): Cells) -> String {
        let label = self
            .row_label((sheet, range.first))
            .filter(|_| range.extent(Axis::Row) == 1);
        self.spell(from, cells) + &label.map_or(String::new(), |it| format!(" ({it})"))
    }

    pub fn row_label(&self, (sheet, at): Place) -> Option<String> {
        self.captions.labels(sheet).row(at)
    }

    pub fn is_percent(&self, place: Place) -> bool {
        self.captions.number_format(place).contains('%')
    }

    /// Gives the run's formula with one area in the place of another.
    pub fn with_area(&self, run: Run, old: Area, new: Area) -> Formula {
        let (formula, host) = (self.formula(run), run.range.first);
        let [old, new] = [old, new].map(|it| it.placed_at(host));
        let text = formula.with_areas(host, |_, area| if area == old { new } else { area });
        Formula::parse(&text, host)
    }

    /// Gives the run's formula with an area that reads `range` from the first cell.
    pub fn with_range(&self, run: Run, area: Area, range: Range) -> Formula {
        let mut placed = area.placed_at(run.range.first).with_range(range);
        if range.cell_count() > 1 && placed.shape == Shape::Cell {
            placed.shape = Shape::Block;
        }
        self.with_area(run, area, placed.relative_to(run.range.first))
    }
}

/// Whether a cell holds a number that is no date, or a formula whose result is not known.
pub(crate) fn is_amount(cell: &Cell<'_>) -> bool {
    matches!(cell.value, Value::Number(_) | Value::Empty)
}

pub(crate) fn step(at: CellRef, axis: Axis, steps: i32) -> Option<CellRef> {
    match axis {
        Axis::Row => at.offset(steps, 0),
        Axis::Column => at.offset(0, steps),
    }
}

/// Gives the axis along which a range of one row or one column runs.
pub(crate) fn direction(range: Range) -> Option<Axis> {
    Axis::BOTH
        .into_iter()
        .find(|&axis| range.extent(axis) > 1 && range.extent(axis.other()) == 1)
}

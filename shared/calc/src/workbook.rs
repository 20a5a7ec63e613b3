//! What all calculations of one workbook share: its compiled formulas, the engine and the budget.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use xldiff_formula::{CellRef, Expr, Range};
use xldiff_graph::{Graph, Index, Place};
use xldiff_snapshot::{Cells, FormulaId, Snapshot};

use crate::budget::Budget;
use crate::compile::compile;
use crate::engine::Engine;
use crate::program::Node;

pub(crate) struct Workbook<'a> {
    pub graph: &'a Graph<'a>,
    pub snapshot: &'a Snapshot,
    pub budget: Budget,
    pub engine: Engine,
    /// `None` unless iterative calculation is on.
    pub iteration: Option<Iteration>,
    /// For each sheet, the ranges of more than one cell that one formula fills.
    pub fills: Vec<Index<()>>,
    unpredictable_runs: OnceCell<Vec<usize>>,
    /// By sheet and formula.
    programs: RefCell<Vec<Vec<Option<Rc<Node>>>>>,
    /// For each sheet, by the name's formula.
    names: RefCell<Vec<HashMap<Rc<str>, Rc<Node>>>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Iteration {
    pub most_rounds: u32,
    /// Excel stops once no value changes by as much as this.
    pub tolerance: f64,
}

impl<'a> Workbook<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        let snapshot = graph.snapshot;
        let sheets = || snapshot.sheets.iter().map(|sheet| &sheet.cells);
        let fills_of = |cells: &Cells| {
            let large = cells
                .fills()
                .iter()
                .filter(|fill| fill.range.cell_count() > 1);
            Index::new(large.map(|fill| (fill.range, ())).collect())
        };
        Self {
            graph,
            snapshot,
            budget: Budget::for_cells(sheets().map(Cells::len).sum()),
            engine: Engine::new(snapshot.calendar),
            iteration: iteration(snapshot),
            fills: sheets().map(fills_of).collect(),
            unpredictable_runs: OnceCell::new(),
            programs: RefCell::new(sheets().map(|it| vec![None; it.formulas().len()]).collect()),
            names: RefCell::new(sheets().map(|_| HashMap::default()).collect()),
        }
    }

    #[inline]
    pub fn cells(&self, sheet: usize) -> &'a Cells {
        &self.snapshot.sheets[sheet].cells
    }

    /// The program of the formula in a cell.
    pub fn program(&self, host: Place, id: FormulaId) -> Rc<Node> {
        let (sheet, _) = host;
        let mut programs = self.programs.borrow_mut();
        let program = programs[sheet][id.index()].get_or_insert_with(|| {
            Rc::new(compile(
                self.cells(sheet).formula(id).tree(),
                host,
                &self.graph.definitions,
            ))
        });
        Rc::clone(program)
    }

    /// The program of a defined name, as it reads on a sheet.
    pub fn name(&self, sheet: usize, formula: &Rc<str>) -> Rc<Node> {
        let mut names = self.names.borrow_mut();
        let program = names[sheet].entry(Rc::clone(formula)).or_insert_with(|| {
            let host = (sheet, CellRef::default());
            Rc::new(compile(Expr::parse(formula), host, &self.graph.definitions))
        });
        Rc::clone(program)
    }

    /// The runs that may read cells which the graph does not show, so that any change may feed them.
    pub fn unpredictable_runs(&self) -> &[usize] {
        self.unpredictable_runs.get_or_init(|| {
            let is_unpredictable = |&run: &usize| {
                let links = self.graph.links(&self.graph.runs[run]);
                links.is_open_ended || !links.unresolved.is_empty()
            };
            (0..self.graph.runs.len())
                .filter(is_unpredictable)
                .collect()
        })
    }

    /// The range that the formula in a cell filled when the workbook was saved.
    pub fn stored_range(&self, (sheet, at): Place) -> Range {
        self.cells(sheet)
            .fill_from(at)
            .map_or(at.into(), |fill| fill.range)
    }
}

fn iteration(snapshot: &Snapshot) -> Option<Iteration> {
    /// Excel's own defaults and limit.
    const USUAL_ROUNDS: u32 = 100;
    const MOST_ROUNDS: u32 = 32_767;
    const USUAL_TOLERANCE: f64 = 0.001;
    let settings = Some(snapshot.calculation_settings()).filter(|it| it.iterates)?;
    Some(Iteration {
        most_rounds: settings
            .most_rounds
            .unwrap_or(USUAL_ROUNDS)
            .clamp(1, MOST_ROUNDS),
        tolerance: settings.tolerance.unwrap_or(USUAL_TOLERANCE),
    })
}

//! What all calculations of one workbook share: its compiled formulas, the engine and the budget.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use xldiff_formula::{CellRef, Expr, Range};
use xldiff_graph::{Graph, Index, Place};
use xldiff_snapshot::{
    Cell, Cells, FieldValue, Formatter, FormulaId, Kind, Sheet, Snapshot, Value,
};

use crate::Scalar;
use crate::budget::Budget;
use crate::compile::compile;
use crate::engine::Engine;
use crate::operand::Reference;
use crate::program::Node;
use crate::scalar::to_15_digits;

pub(crate) struct Workbook<'a> {
    pub graph: &'a Graph<'a>,
    pub snapshot: &'a Snapshot,
    /// The workbook's own sheets, and then those that its links keep.
    pub sheets: Vec<&'a Sheet>,
    pub budget: Budget,
    pub engine: Engine,
    /// `None` unless iterative calculation is on.
    pub iteration: Option<Iteration>,
    /// For each sheet, the ranges of more than one cell that one formula fills.
    pub fills: Vec<Index<()>>,
    /// The formulas that must read no cell that they can do without, since that seemed to make a cycle.
    pub careful: RefCell<HashSet<Place>>,
    /// It is there if the workbook keeps numbers only as precise as they are displayed.
    rounding: Option<Formatter>,
    rich_values: OnceCell<HashMap<Place, Option<Scalar>>>,
    pivots: OnceCell<Vec<Pivot>>,
    unpredictable_runs: OnceCell<Vec<usize>>,
    /// By sheet and formula.
    programs: RefCell<Vec<Vec<Option<Rc<Node>>>>>,
    /// For each sheet, by the name's formula.
    names: RefCell<Vec<HashMap<Rc<str>, Rc<Node>>>>,
}

/// A pivot table that sums up cells of this workbook.
pub(crate) struct Pivot {
    pub source: Reference,
    pub output: Reference,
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
        let linked = snapshot.linked.iter().flat_map(|book| &book.sheets);
        let all_sheets = snapshot.sheets.iter().chain(linked);
        let sheets = || all_sheets.clone().map(|sheet| &sheet.cells);
        let rounds = snapshot.calculation_settings().has_precision_as_displayed;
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
            sheets: all_sheets.clone().collect(),
            careful: RefCell::default(),
            rounding: rounds.then(|| Formatter::new(snapshot)),
            rich_values: OnceCell::new(),
            pivots: OnceCell::new(),
            engine: Engine::new(snapshot),
            iteration: iteration(snapshot),
            fills: sheets().map(fills_of).collect(),
            unpredictable_runs: OnceCell::new(),
            programs: RefCell::new(sheets().map(|it| vec![None; it.formulas().len()]).collect()),
            names: RefCell::new(sheets().map(|_| HashMap::default()).collect()),
        }
    }

    #[inline]
    pub fn cells(&self, sheet: usize) -> &'a Cells {
        &self.sheets[sheet].cells
    }

    pub fn is_linked(&self, sheet: usize) -> bool {
        sheet >= self.snapshot.sheets.len()
    }

    /// What the file has in a cell, with all its digits. `None` for a picture or a data type with no name.
    #[inline]
    pub fn stored(&self, sheet: usize, cell: Cell<'_>) -> Option<Scalar> {
        const MILLISECONDS_PER_DAY: f64 = 86_400_000.0;
        let cells = self.cells(sheet);
        Some(match cell.value {
            Value::Number(number) if cells.has_more_digits() => cells
                .all_digits(cell.at)
                .unwrap_or_else(|| number.to_f64())
                .into(),
            // 8:00 is a third of a day, and not 0.333333333333333.
            Value::Date { serial, .. } | Value::Time { serial, .. }
                if serial.to_f64().fract() != 0.0 =>
            {
                let exact = (serial.to_f64() * MILLISECONDS_PER_DAY).round() / MILLISECONDS_PER_DAY;
                let is_exact = to_15_digits(exact) == serial.to_f64();
                Scalar::from(if is_exact { exact } else { serial.to_f64() })
            }
            Value::Error(_) => match self.rich_values().get(&(sheet, cell.at)) {
                Some(name) => name.clone()?,
                None => cell.value.into(),
            },
            other => other.into(),
        })
    }

    /// The cells that store `#VALUE!` in place of a stock, a place or a picture, each with its name.
    fn rich_values(&self) -> &HashMap<Place, Option<Scalar>> {
        self.rich_values.get_or_init(|| {
            let objects = self.snapshot.objects_of(Kind::RichValue);
            objects
                .filter_map(|(sheet, it)| {
                    Some((
                        (sheet?, it.ranges.first()?.first),
                        it.fields.get("text").map(Scalar::from),
                    ))
                })
                .collect()
        })
    }

    /// A value as a cell keeps it: rounded to the cell's format, if the workbook asks for that.
    pub fn as_kept(&self, (sheet, at): Place, value: Scalar) -> Scalar {
        let code = self
            .rounding
            .as_ref()
            .and_then(|it| it.code(self.sheets[sheet].formats.at(at)));
        match (value, code) {
            (Scalar::Number(number), Some(code)) => code.rounded(number).into(),
            (value, _) => value,
        }
    }

    pub fn pivots(&self) -> &[Pivot] {
        self.pivots.get_or_init(|| {
            let mut pivots = Vec::new();
            for (sheet, pivot) in self.snapshot.objects_of(Kind::Pivot) {
                let source = pivot.fields.iter().find(|field| field.key == "source");
                let (Some(sheet), Some(FieldValue::Formula(source))) =
                    (sheet, source.map(|it| &it.value))
                else {
                    continue;
                };
                for link in self.graph.links_of_text(sheet, source).cells.iter() {
                    let source = Reference {
                        sheet: link.sheet,
                        range: link.area.range(),
                    };
                    let outputs = pivot.ranges.iter().map(|&range| Reference { sheet, range });
                    pivots.extend(outputs.map(|output| Pivot { source, output }));
                }
            }
            pivots
        })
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

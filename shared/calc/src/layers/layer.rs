//! One calculation's state, and which layer answers for which cell.

use std::cell::{self, RefCell};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use xldiff_formula::{CellRef, Range};
use xldiff_graph::{Index, Place, Reach, RunCells};
use xldiff_snapshot::{Cell, Value};

use super::results::{Results, Trail};
use crate::array::Array;
use crate::compile::compile;
use crate::operand::Reference;
use crate::program::Node;
use crate::summary::Summary;
use crate::workbook::{Pivot, Workbook};
use crate::{Change, Content, Scalar};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    /// What the workbook stored. Only formulas with no stored result are calculated.
    Stored,
    /// Every formula keeps its stored result, and is calculated only to see whether that is stale.
    Audit,
    /// Every formula is calculated.
    Recalculation,
    /// The formulas that some changes may feed are calculated.
    WhatIf,
}

#[derive(Clone)]
pub(super) enum Override {
    Value(Scalar),
    Formula(Rc<Node>),
}

/// What a formula gives from the stored values of the cells that it reads.
#[derive(Clone, PartialEq)]
pub(super) enum Verdict {
    /// It holds what had to be assumed for that, if anything.
    Agrees(Option<Rc<str>>),
    Differs,
    NotCalculated(Rc<str>),
}

/// A range that was read as an array, kept for the next formula that reads it.
#[derive(Clone)]
pub(super) struct KnownRange {
    pub array: Rc<Array>,
    pub trail: Trail,
    pub largest: f64,
}

/// Neighbouring cells of a column, kept for the windows that slide over them.
#[derive(Default)]
pub(super) struct KnownColumn {
    pub first_row: u32,
    /// A cell that no window has had yet is `None`.
    pub cells: Vec<Option<(Scalar, Trail)>>,
    /// The windows that have been cut from it. One that is asked for again is kept as a range.
    pub windows: HashSet<Range>,
}

/// The sum of a range down to some row. A running total goes on from there.
#[derive(Clone, Copy)]
pub(super) struct KnownSum {
    pub last_row: u32,
    pub summary: Summary,
    pub trail: Trail,
}

pub(crate) struct Layer {
    pub(super) purpose: Purpose,
    pub(super) overrides: HashMap<Place, Override>,
    /// By sheet: the cells of the overrides.
    pub(super) overridden: HashMap<usize, Index<()>>,
    /// By sheet: rectangles around all that a what-if may change.
    touched: HashMap<usize, Index<()>>,
    /// The formulas that the graph shows to be fed. Formulas such as `INDIRECT` may be fed too.
    pub(super) surely_fed: Vec<Place>,
    pub(super) maybe_fed: Vec<Place>,
    /// The spills that have outgrown their stored ranges.
    pub(super) grown: Vec<Reference>,
    pub(super) results: RefCell<Results>,
    /// The whole results of array formulas, by their first cells.
    pub(super) arrays: RefCell<HashMap<Place, Rc<Array>>>,
    pub(super) reasons: RefCell<HashMap<Place, Rc<str>>>,
    /// Why a value is uncertain although nothing before it is.
    pub(super) assumptions: RefCell<HashMap<Place, Rc<str>>>,
    /// The cells of each circular reference that has been met.
    pub(super) cycles: RefCell<Vec<Vec<Place>>>,
    /// The pivot tables whose sources a what-if changes.
    pub(super) stale_pivots: Vec<Reference>,
    /// How many rows of tall ranges have been read, by their whole columns.
    pub(super) rows_read: RefCell<HashMap<Reference, usize>>,
    pub(super) known_ranges: RefCell<HashMap<Reference, KnownRange>>,
    /// These are by sheet and column.
    pub(super) known_columns: RefCell<HashMap<(usize, u32), KnownColumn>>,
    pub(super) known_values: cell::Cell<usize>,
    /// The latest of each running total by the first row of its range, and other long sums by their range.
    pub(super) known_sums: RefCell<HashMap<Reference, KnownSum>>,
    /// Only in the stored layer.
    pub(super) verdicts: RefCell<HashMap<Place, Verdict>>,
    /// How many formulas have been started.
    pub(super) started: cell::Cell<u32>,
}

impl Layer {
    pub fn new(purpose: Purpose) -> Self {
        Self {
            purpose,
            overrides: HashMap::default(),
            overridden: HashMap::default(),
            touched: HashMap::default(),
            surely_fed: Vec::new(),
            maybe_fed: Vec::new(),
            grown: Vec::new(),
            results: RefCell::default(),
            arrays: RefCell::default(),
            reasons: RefCell::default(),
            assumptions: RefCell::default(),
            cycles: RefCell::default(),
            stale_pivots: Vec::new(),
            rows_read: RefCell::default(),
            known_ranges: RefCell::default(),
            known_columns: RefCell::default(),
            known_values: cell::Cell::new(0),
            known_sums: RefCell::default(),
            verdicts: RefCell::default(),
            started: cell::Cell::new(0),
        }
    }

    /// A layer with these changes over another. Of two changes to one cell the later counts.
    pub fn what_if(below: View<'_>, changes: &[Change]) -> Self {
        let workbook = below.workbook;
        let mut layer = Self::new(Purpose::WhatIf);
        for Change { place, content } in changes {
            let content = match content {
                Content::Value(value) => Override::Value(workbook.as_kept(*place, value.clone())),
                Content::Formula(formula) => Override::Formula(Rc::new(compile(
                    formula.tree(),
                    *place,
                    &workbook.graph.definitions,
                ))),
            };
            layer.overrides.insert(*place, content);
        }
        let places = layer.overrides.keys();
        layer.overridden = by_sheet(places.map(|&(sheet, at)| Reference {
            sheet,
            range: at.into(),
        }));
        layer.mark_fed(below);
        layer
    }

    /// Gives each formula that may be fed an entry. That is what makes it this layer's.
    pub(super) fn mark_fed(&mut self, below: View<'_>) {
        let (workbook, graph) = (below.workbook, below.workbook.graph);
        let mut own = Vec::from_iter(self.overrides.keys().copied());
        own.sort_unstable();
        let filled = |&place: &Place| Reference {
            sheet: place.0,
            range: workbook.stored_range(place),
        };
        let mut seeds = Vec::from_iter(own.iter().map(filled).chain(self.grown.iter().copied()));
        let mut reach = Reach::new(graph, usize::MAX);
        for seed in seeds.iter().filter(|it| !workbook.is_linked(it.sheet)) {
            reach.feed(seed.sheet, seed.range, 1);
        }
        if own.iter().any(|&(sheet, _)| workbook.is_linked(sheet)) {
            let linking = graph
                .runs
                .iter()
                .enumerate()
                .filter(|(_, run)| !graph.links(run).books.is_empty());
            linking.for_each(|(number, run)| reach.visit(number, run.range, 1));
            own.retain(|&(sheet, _)| !workbook.is_linked(sheet));
        }
        reach.spread();
        self.stale_pivots = follow_pivots(workbook, &mut reach, &mut seeds);
        self.surely_fed = reach.cells().chain(own).collect();

        // The graph knows neither what these read, nor the formulas that lower layers have set.
        for &run in workbook.unpredictable_runs() {
            reach.visit(run, graph.runs[run].range, 1);
        }
        let set_below = below.layers().flat_map(|view| &view.layer.overrides);
        let set_below = set_below.filter(|(_, content)| matches!(content, Override::Formula(_)));
        let set_below = Vec::from_iter(set_below.map(|(place, _)| *place));
        seeds.extend(set_below.iter().map(filled));
        set_below
            .iter()
            .map(filled)
            .for_each(|seed| reach.feed(seed.sheet, seed.range, 1));
        reach.spread();

        let results = self.results.get_mut();
        self.surely_fed
            .iter()
            .for_each(|&place| _ = results.entry(place));
        let others = reach.cells().chain(set_below);
        self.maybe_fed
            .extend(others.filter(|&place| results.get(place).is_none()));
        self.maybe_fed
            .iter()
            .for_each(|&place| _ = results.entry(place));
        workbook
            .budget
            .deduct((self.surely_fed.len() + self.maybe_fed.len()) as u64);

        let reached = reach.reached.iter().map(|(&run, reached)| Reference {
            sheet: graph.runs[run].sheet,
            range: graph.results(&graph.runs[run], reached.bounds),
        });
        self.touched = by_sheet(reached.chain(seeds));
    }

    /// Forgets all results, and gives how many there were.
    pub(super) fn reset(&mut self) -> usize {
        self.arrays.get_mut().clear();
        self.reasons.get_mut().clear();
        self.assumptions.get_mut().clear();
        self.verdicts.get_mut().clear();
        self.known_ranges.get_mut().clear();
        self.known_columns.get_mut().clear();
        self.known_sums.get_mut().clear();
        self.known_values.set(0);
        self.results.get_mut().reset()
    }

    /// Whether a range may hold other values here than in the layer below.
    pub(super) fn touches(&self, cells: Reference) -> bool {
        let touched = self.touched.get(&cells.sheet);
        self.purpose != Purpose::WhatIf
            || touched.is_some_and(|it| it.crossing(cells.range).next().is_some())
    }
}

/// Gives the pivot tables whose sources are among the `seeds` or are reached, and goes on from them.
fn follow_pivots(
    workbook: &Workbook<'_>,
    reach: &mut Reach<'_>,
    seeds: &mut Vec<Reference>,
) -> Vec<Reference> {
    let (graph, mut stale) = (workbook.graph, Vec::new());
    let mut fresh = Vec::from_iter(workbook.pivots());
    loop {
        let is_changed = |pivot: &mut &Pivot| {
            let Reference { sheet, range } = pivot.source;
            let is_reached = |it: RunCells| {
                reach
                    .reached
                    .get(&it.run)
                    .is_some_and(|run| run.bounds.intersection(it.cells).is_some())
            };
            seeds
                .iter()
                .any(|seed| seed.sheet == sheet && seed.range.intersection(range).is_some())
                || graph.sources(sheet, range).any(is_reached)
        };
        let outputs = Vec::from_iter(fresh.extract_if(.., is_changed).map(|it| it.output));
        if outputs.is_empty() {
            return stale;
        }
        outputs
            .iter()
            .for_each(|it| reach.feed(it.sheet, it.range, 1));
        reach.spread();
        seeds.extend(&outputs);
        stale.extend(outputs);
    }
}

fn by_sheet(references: impl Iterator<Item = Reference>) -> HashMap<usize, Index<()>> {
    let mut ranges: HashMap<usize, Vec<(Range, ())>> = HashMap::default();
    references.for_each(|it| ranges.entry(it.sheet).or_default().push((it.range, ())));
    ranges
        .values_mut()
        .for_each(|ranges| ranges.sort_unstable());
    ranges
        .into_iter()
        .map(|(sheet, ranges)| (sheet, Index::new(ranges)))
        .collect()
}

/// A layer, with those below it.
#[derive(Clone, Copy)]
pub(crate) struct View<'v> {
    pub workbook: &'v Workbook<'v>,
    pub layer: &'v Layer,
    /// The lowest comes first.
    pub below: &'v [&'v Layer],
}

/// Where a cell's value comes from.
pub(super) enum Source<'v> {
    /// It was typed, stored or set.
    Known(Scalar, Trail),
    /// It is a picture, or a data type with no name.
    Unreadable,
    /// From the formula in `anchor`, which is the cell itself unless an array fills it.
    Formula { view: View<'v>, anchor: Place },
}

impl<'v> View<'v> {
    /// The view from the last of some layers.
    pub fn of(workbook: &'v Workbook<'v>, layers: &'v [&'v Layer]) -> Option<Self> {
        let (layer, below) = layers.split_last()?;
        Some(Self {
            workbook,
            layer,
            below,
        })
    }

    /// The layers that would lie below another one.
    pub fn stack(self) -> Vec<&'v Layer> {
        [self.below, &[self.layer]].concat()
    }

    /// This layer and those below, from the top.
    pub(super) fn layers(self) -> impl Iterator<Item = View<'v>> {
        std::iter::successors(Some(self), |view| Self::of(view.workbook, view.below))
    }

    pub(super) fn stored(self) -> View<'v> {
        self.layers().last().unwrap_or(self)
    }

    #[inline]
    pub(super) fn override_of(self, place: Place) -> Option<&'v Override> {
        let mut layers = self.layers().map(|view| &view.layer.overrides);
        layers.find_map(|overrides| {
            if overrides.is_empty() {
                None
            } else {
                overrides.get(&place)
            }
        })
    }

    /// `cell` is what the snapshot has at the place.
    #[inline]
    pub(super) fn source(self, place: Place, cell: Option<Cell<'_>>) -> Source<'v> {
        let stored = || {
            let Some(value) =
                cell.map_or(Some(Scalar::Empty), |it| self.workbook.stored(place.0, it))
            else {
                return Source::Unreadable;
            };
            let mut pivots = self.layers().flat_map(|view| &view.layer.stale_pivots);
            let is_stale = pivots.any(|it| it.sheet == place.0 && it.range.contains(place.1));
            Source::Known(
                value,
                Trail {
                    is_fed: is_stale,
                    doubt: is_stale.then(|| place.into()),
                },
            )
        };
        let set = |value: &Scalar| {
            Source::Known(
                value.clone(),
                Trail {
                    is_fed: true,
                    doubt: None,
                },
            )
        };
        let anchor = match (self.override_of(place), cell) {
            (Some(Override::Value(value)), _) => return set(value),
            (Some(Override::Formula(_)), _) => place,
            (None, Some(cell)) if cell.formula.is_some() => place,
            (None, Some(cell)) if !cell.is_filled => return stored(),
            (None, _) => match self.anchor_of(place) {
                Some(anchor) if matches!(self.override_of(anchor), Some(Override::Value(_))) => {
                    return set(&Scalar::Empty);
                }
                Some(anchor) => anchor,
                None => return stored(),
            },
        };
        let owner = self.layers().find(|view| match view.layer.purpose {
            Purpose::Recalculation => true,
            // Only the stored layer follows a spill with no stored result as it grows.
            Purpose::Audit => {
                self.stored_result(anchor).is_some()
                    || self.workbook.cells(place.0).fill_from(anchor.1).is_none()
            }
            Purpose::WhatIf => view.layer.results.borrow().get(anchor).is_some(),
            Purpose::Stored if anchor == place => {
                cell.is_some_and(|cell| cell.value == Value::Empty)
            }
            Purpose::Stored => self.stored_result(anchor).is_none(),
        });
        owner.map_or_else(stored, |view| Source::Formula { view, anchor })
    }

    /// The first cell of the array that fills a cell.
    pub(super) fn anchor_of(self, (sheet, at): Place) -> Option<Place> {
        let mut filling = self.filled_ranges(Reference {
            sheet,
            range: at.into(),
        });
        filling.next().map(|range| (sheet, range.first))
    }

    /// The ranges of the arrays that reach into some cells.
    pub(super) fn filled_ranges(self, cells: Reference) -> impl Iterator<Item = Range> {
        let stored = self.workbook.fills[cells.sheet]
            .crossing(cells.range)
            .map(|(range, ())| range);
        let grown = self.layers().flat_map(|view| &view.layer.grown);
        let grown = grown.filter(move |it| {
            it.sheet == cells.sheet && it.range.intersection(cells.range).is_some()
        });
        grown.map(|it| it.range).chain(stored)
    }

    /// The value that the workbook has in a cell.
    pub(super) fn stored_result(self, (sheet, at): Place) -> Option<Scalar> {
        let value = self.workbook.cells(sheet).get(at)?.value;
        (value != Value::Empty).then(|| value.into())
    }

    /// The value that a formula of this layer gives one of its cells. `first` is that of its anchor.
    pub(super) fn value_in_array(self, anchor: Place, at: CellRef, first: &Scalar) -> Scalar {
        let arrays = self.layer.arrays.borrow();
        let (row, column) = (
            (at.row - anchor.1.row) as usize,
            (at.col - anchor.1.col) as usize,
        );
        match arrays.get(&anchor) {
            Some(array) if row < array.rows && column < array.columns => {
                array.get(row, column).clone()
            }
            _ if at == anchor.1 => first.clone(),
            // With no result of its own, the array keeps what was stored.
            None if self.layer.reasons.borrow().contains_key(&anchor) => {
                self.stored_result((anchor.0, at)).unwrap_or_default()
            }
            _ => Scalar::Empty,
        }
    }
}

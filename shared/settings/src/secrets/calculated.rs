//! Follows the sensitive cells of one version through its formulas and pivots.

use xldiff_formula::Range;
use xldiff_graph::{Graph, Place, Reach};
use xldiff_layout::locate;
use xldiff_snapshot::{Cell, FillKind, Kind, Object, Snapshot};

use super::sets::{Places, Ranges};
use super::telltales::Telltales;

/// What is known so far of one version.
pub(super) struct Spread<'a> {
    graph: Graph<'a>,
    pub named: Ranges,
    /// The cells whose formula is hidden as well as their value.
    pub named_cells: Places,
    public: Places,
    /// The cells whose value is hidden.
    pub hidden: Places,
    /// The hidden cells, the public ones that read them, and all that is calculated from either.
    pub resting: Places,
}

impl<'a> Spread<'a> {
    pub fn new(snapshot: &'a Snapshot, named: Ranges, public: Places) -> Self {
        let cells = Vec::from_iter(named.iter().flat_map(|&it| places_in(snapshot, it)));
        let mut spread = Self {
            graph: Graph::new(snapshot),
            named,
            named_cells: Places::default(),
            public,
            hidden: Places::default(),
            resting: Places::default(),
        };
        spread.add_named(cells);
        spread
    }

    pub fn snapshot(&self) -> &'a Snapshot {
        self.graph.snapshot
    }

    pub fn count(&self) -> usize {
        self.hidden.len() + self.resting.len()
    }

    fn cell(&self, (sheet, at): Place) -> Option<Cell<'a>> {
        self.snapshot().sheets[sheet].cells.get(at)
    }

    fn hide(&mut self, place: Place) -> bool {
        let exists = self.cell(place).is_some();
        self.resting.extend(exists.then_some(place));
        let is_hidden = exists && !self.public.contains(&place);
        self.hidden.extend(is_hidden.then_some(place));
        is_hidden
    }

    pub fn add_named(&mut self, places: Vec<Place>) {
        for place in places {
            if self.hide(place) {
                self.named_cells.insert(place);
            }
        }
    }

    /// A total that was pasted over with its value is as sensitive as the formula was.
    pub fn add_counterparts(&mut self, hidden: Vec<Place>, resting: Vec<Place>) {
        hidden.into_iter().for_each(|place| _ = self.hide(place));
        self.resting.extend(resting);
    }

    /// An edit can point a public cell straight at a salary, and it must not be shown then.
    pub fn distrust_public(&mut self, telltales: &Telltales) {
        let snapshot = self.snapshot();
        self.public.retain(|&(sheet, at)| {
            let cell = snapshot.sheets[sheet].cells.get(at);
            !cell.is_some_and(|cell| telltales.are_repeated_by(cell.value))
        });
    }

    pub fn add_repeats(&mut self, telltales: &Telltales) {
        for (index, sheet) in self.snapshot().sheets.iter().enumerate() {
            let mut quotes = vec![None; sheet.cells.formulas().len()];
            for cell in sheet.cells.iter() {
                let place = (index, cell.at);
                let is_quoted = cell.formula.is_some_and(|id| {
                    let text = || sheet.cells.formula(id).text(cell.at);
                    *quotes[id.index()].get_or_insert_with(|| telltales.are_in_formula(&text()))
                });
                if is_quoted {
                    self.public.remove(&place);
                    self.add_named(vec![place]);
                } else if !self.resting.contains(&place) && telltales.are_repeated_by(cell.value) {
                    self.hide(place);
                }
            }
        }
    }

    pub fn follow_formulas(&mut self) {
        for place in self.calculated_from(&self.hidden, &self.public) {
            self.hide(place);
        }
        let resting = self.calculated_from(&self.resting, &Places::default());
        self.resting.extend(resting);
    }

    /// What reads `sources`, directly or not, but not through `stops`.
    fn calculated_from(&self, sources: &Places, stops: &Places) -> Vec<Place> {
        let (graph, snapshot) = (&self.graph, self.snapshot());
        if sources.is_empty() {
            return Vec::new();
        }
        let mut reach = Reach::new(graph, usize::MAX);
        // Cells that were visited before the walk begins are never followed.
        for &(sheet, at) in stops {
            graph
                .sources(sheet, at.into())
                .for_each(|it| reach.visit(it.run, it.cells, 0));
        }
        while reach.take_pending().is_some() {}
        sources
            .iter()
            .for_each(|&(sheet, at)| reach.feed(sheet, at.into(), 0));
        // INDIRECT and its kind may read any cell, and so may a what-if table.
        for (index, run) in graph.runs.iter().enumerate() {
            let fill = snapshot.sheets[run.sheet].cells.fill_from(run.range.first);
            let is_table = fill.is_some_and(|it| it.kind == FillKind::DataTable);
            if is_table || !graph.links(run).unresolved.is_empty() {
                reach.visit(index, run.range, 0);
            }
        }
        reach.spread();
        let formulas = reach
            .cells()
            .filter(|place| !stops.contains(place))
            .map(|(sheet, at)| {
                let fill = snapshot.sheets[sheet].cells.fill_from(at);
                (sheet, fill.map_or(at.into(), |it| it.range))
            });
        let pivots = snapshot.objects_of(Kind::Pivot);
        let pivots = pivots.filter(|(_, pivot)| may_sum_up(snapshot, pivot, sources));
        let pivots = pivots.filter_map(|(sheet, pivot)| Some((sheet?, *pivot.ranges.first()?)));
        formulas
            .chain(pivots)
            .flat_map(|it| places_in(snapshot, it))
            .collect()
    }
}

fn places_in(snapshot: &Snapshot, (sheet, range): (usize, Range)) -> impl Iterator<Item = Place> {
    snapshot.sheets[sheet]
        .cells
        .within(range)
        .map(move |cell| (sheet, cell.at))
}

/// A pivot whose source cannot be found, such as one on the data model, may sum up anything.
fn may_sum_up(snapshot: &Snapshot, pivot: &Object, places: &Places) -> bool {
    let source = pivot.fields.get("source").and_then(|source| {
        let mut tables = snapshot.objects_of(Kind::Table);
        match tables.find(|(_, table)| table.name.eq_ignore_ascii_case(source)) {
            Some((sheet, table)) => Some((sheet?, *table.ranges.first()?)),
            None => locate(snapshot, source).ok(),
        }
    });
    source.is_none_or(|source| places_in(snapshot, source).any(|it| places.contains(&it)))
}

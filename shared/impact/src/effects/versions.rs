//! The old and the new workbook, with what is worked out about each only when it is needed.

use std::cell::OnceCell;

use xldiff_diff::{Alignment, MovedResult, Output, Place, ResultList};
use xldiff_graph::Graph;
use xldiff_snapshot::{Snapshot, Value};

use xldiff_layout::Captions;

/// A list of results names this many, and counts the rest.
const MAX_LISTED: usize = 100;

pub(super) struct Version<'a> {
    pub snapshot: &'a Snapshot,
    pub captions: Captions<'a>,
    graph: OnceCell<Graph<'a>>,
}

impl<'a> Version<'a> {
    fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            captions: Captions::new(snapshot),
            graph: OnceCell::new(),
        }
    }

    pub fn graph(&self) -> &Graph<'a> {
        self.graph
            .get_or_init(|| xldiff_calc::learned_graph(Graph::new(self.snapshot)))
    }

    /// What is typed or stored in a cell. A date is its serial.
    pub fn value(&self, place: Option<Place>) -> Option<Value<&'a str>> {
        let (sheet, at) = place?;
        Some(self.snapshot.sheets[sheet].cells.get(at)?.value.plain())
    }

    fn is_broken(&self, (sheet, at): Place) -> bool {
        let cells = &self.snapshot.sheets[sheet].cells;
        let formula = cells.get(at).and_then(|cell| cell.formula);
        formula.is_some_and(|id| cells.formula(id).tree().is_ok_and(|tree| tree.is_broken()))
    }
}

pub(super) struct Versions<'a> {
    pub old: Version<'a>,
    pub new: Version<'a>,
    pub alignment: &'a Alignment,
}

impl<'a> Versions<'a> {
    pub fn new(old: &'a Snapshot, new: &'a Snapshot, alignment: &'a Alignment) -> Self {
        Self {
            old: Version::new(old),
            new: Version::new(new),
            alignment,
        }
    }

    /// A new cell, with its stored result before and after.
    pub fn output(&self, (sheet, cell): Place) -> Output {
        let from = self.alignment.backward((sheet, cell));
        Output {
            sheet: self.new.snapshot.sheets[sheet].name.clone(),
            cell,
            label: self.new.captions.label(sheet, cell.into()),
            old: from.and_then(|(sheet, at)| self.old.captions.value(sheet, at)),
            new: self.new.captions.value(sheet, cell),
        }
    }

    /// Whether a new cell's formula refers to deleted cells, and its old one did not.
    pub fn became_broken(&self, place: Place) -> bool {
        let was_whole = |from| !self.old.is_broken(from);
        self.new.is_broken(place) && self.alignment.backward(place).is_some_and(was_whole)
    }

    pub fn list(&self, places: &[Place], reason: impl Fn(Place) -> Option<String>) -> ResultList {
        let listed = places.iter().take(MAX_LISTED);
        let cells = listed.map(|&place| MovedResult {
            output: self.output(place),
            reason: reason(place),
        });
        ResultList {
            count: places.len(),
            cells: cells.collect(),
        }
    }

    /// Puts first those of some new formula cells that read none of the others, and gives how many
    /// they are. `places` are in order.
    pub fn put_origins_first(&self, places: &mut Vec<Place>) -> usize {
        /// Past this many looks at other cells, the rest count as origins.
        const MAX_LOOKS: usize = 5_000_000;
        let mut looks = 0;
        let mut is_origin = |&(sheet, at): &Place| {
            let formula = self.new.snapshot.sheets[sheet]
                .cells
                .get(at)
                .and_then(|cell| cell.formula);
            let links = formula
                .iter()
                .flat_map(|&id| self.new.graph().links_of(sheet, id).cells.iter());
            let mut read = links.flat_map(|link| {
                let range = link.area.placed_at(at).range();
                let rest =
                    &places[places.partition_point(|&place| place < (link.sheet, range.first))..];
                let in_rows = rest
                    .iter()
                    .take_while(move |&&place| place <= (link.sheet, range.last));
                in_rows.map(move |&place| range.contains(place.1) && place != (sheet, at))
            });
            looks >= MAX_LOOKS
                || !read.any(|is_read| {
                    looks += 1;
                    is_read
                })
        };
        let (mut origins, followers): (Vec<Place>, Vec<Place>) =
            places.iter().partition(|place| is_origin(place));
        // In a circle every cell follows another.
        let count = if origins.is_empty() {
            followers.len()
        } else {
            origins.len()
        };
        origins.extend(followers);
        *places = origins;
        count
    }
}

/// Some new cells with their results before and after, each with a reason.
pub fn result_list(
    old: &Snapshot,
    new: &Snapshot,
    alignment: &Alignment,
    cells: &[(Place, String)],
) -> ResultList {
    let reason = |place| cells.iter().find(|it| it.0 == place).map(|it| it.1.clone());
    Versions::new(old, new, alignment).list(&Vec::from_iter(cells.iter().map(|it| it.0)), reason)
}

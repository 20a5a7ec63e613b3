//! The values that a grid shows in place of the stored ones: those of a what-if, and those that the file lacks.

use std::collections::HashMap;

use serde::Serialize;
use xldiff_calc::{Scalar, Status};
use xldiff_diff::Place;
use xldiff_impact::{Calculation, CellResult, ShownCell};
use xldiff_snapshot::Snapshot;

use crate::calculation::standing;

#[derive(Default)]
pub struct Recalculated {
    /// All formulas, of a workbook that lacks some results.
    pub missing: Option<Calculation>,
    /// The cells that were set, and all that they feed.
    pub tried: Option<Calculation>,
    pub pinned: Option<Calculation>,
}

/// A cell that is listed beside the grid.
#[derive(Serialize)]
pub(super) struct Figure {
    address: String,
    label: Option<String>,
    stored: Option<String>,
    value: Option<String>,
    standing: String,
    is_doubtful: bool,
}

#[derive(Serialize)]
pub(super) struct Figures {
    /// The key outputs that the what-if reaches.
    outputs: Vec<Figure>,
    pinned: Vec<Figure>,
    /// So many cells have another value in the what-if, and so many may have one that is not known.
    changed: usize,
    doubtful: usize,
}

fn has_moved(cell: &CellResult) -> bool {
    cell.value.to_value() != cell.stored.to_value()
}

pub(super) fn is_doubtful(status: Status) -> bool {
    status > Status::Calculated
}

pub(super) type Results<'c> = HashMap<Place, &'c CellResult>;

fn by_place<'c>(
    snapshot: &Snapshot,
    calculation: Option<&'c Calculation>,
    is_wanted: fn(&CellResult) -> bool,
) -> Results<'c> {
    let names = snapshot.sheets.iter().map(|sheet| sheet.name.as_str());
    let sheets: HashMap<&str, usize> = names.zip(0..).collect();
    let cells = calculation.iter().flat_map(|it| &it.cells);
    let placed =
        |cell: &'c CellResult| Some(((*sheets.get(cell.sheet.as_str())?, cell.cell), cell));
    cells
        .filter(|it| is_wanted(it))
        .filter_map(placed)
        .collect()
}

impl Recalculated {
    pub(super) fn missing_results(&self, snapshot: &Snapshot) -> Results<'_> {
        by_place(snapshot, self.missing.as_ref(), |cell| {
            cell.stored == Scalar::Empty && cell.value != Scalar::Empty
        })
    }

    pub(super) fn tried_results(&self, snapshot: &Snapshot) -> Results<'_> {
        by_place(snapshot, self.tried.as_ref(), |cell| {
            has_moved(cell) || is_doubtful(cell.status)
        })
    }

    pub(super) fn figures(&self) -> Figures {
        let figure = |cell: &ShownCell| Figure {
            address: cell.address.clone(),
            label: cell.label.clone(),
            stored: cell.stored.clone(),
            value: cell.value.clone(),
            standing: standing(cell),
            is_doubtful: is_doubtful(cell.status),
        };
        let listed = |calculation: &Option<Calculation>| {
            let cells = calculation.iter().flat_map(|it| &it.digest.outputs);
            cells.map(figure).collect()
        };
        let cells = || self.tried.iter().flat_map(|it| &it.cells);
        Figures {
            outputs: listed(&self.tried),
            pinned: listed(&self.pinned),
            changed: cells().filter(|it| has_moved(it)).count(),
            doubtful: cells().filter(|it| is_doubtful(it.status)).count(),
        }
    }
}

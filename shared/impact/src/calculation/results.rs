//! The result of `calc`, as its JSON has it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xldiff_calc::{Outcome, Scalar, Status};
use xldiff_formula::CellRef;
use xldiff_graph::Place;
use xldiff_snapshot::{Snapshot, ValueType};

use xldiff_layout::Spot;

#[derive(Debug, Serialize)]
pub struct Calculation {
    pub schema_version: u32,
    pub summary: CalcSummary,
    pub warnings: Vec<String>,
    /// In the workbook's order, or in the order in which they were asked for.
    pub cells: Vec<CellResult>,
    #[serde(skip)]
    pub digest: Digest,
}

/// How many of the listed cells have each status.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CalcSummary {
    pub cells: usize,
    pub verified: usize,
    pub differs: usize,
    pub calculated: usize,
    pub uncertain: usize,
    pub not_calculated: usize,
    /// Stored results that a recalculation changes: those that differ, and those after them.
    pub stale: usize,
}

impl CalcSummary {
    pub(super) fn count(&mut self, status: Status) {
        self.cells += 1;
        *match status {
            Status::Verified => &mut self.verified,
            Status::Differs => &mut self.differs,
            Status::Calculated => &mut self.calculated,
            Status::Uncertain => &mut self.uncertain,
            Status::NotCalculated => &mut self.not_calculated,
        } += 1;
    }
}

/// There is one for each formula of a workbook, so it is kept small.
#[derive(Debug, Serialize)]
pub struct CellResult {
    pub sheet: Arc<String>,
    pub cell: CellRef,
    /// Null if there is none, and for an empty cell.
    pub value: Scalar,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub value_type: Option<ValueType>,
    #[serde(skip_serializing_if = "is_empty")]
    pub stored: Scalar,
    pub status: Status,
    #[serde(flatten)]
    pub cause: Option<Arc<Cause>>,
}

fn is_empty(value: &Scalar) -> bool {
    *value == Scalar::Empty
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Cause {
    /// Why the cell is not calculated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The address of the earlier formula that differs or is not calculated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub begins_at: Option<String>,
}

impl Cause {
    pub(super) fn of(snapshot: &Snapshot, outcome: &Outcome) -> Self {
        let address = |(sheet, at): Place| Spot::new(snapshot, sheet, at).to_string();
        Self {
            reason: outcome.reason.clone(),
            begins_at: outcome.origin.map(address),
        }
    }
}

/// What a person is shown of the cells.
#[derive(Debug, Default)]
pub struct Digest {
    pub is_what_if: bool,
    /// A cell was set to a formula, and not to a value.
    pub tries_formula: bool,
    /// The cells that were set.
    pub set: Vec<ShownCell>,
    /// The cells that were asked for, or else those key outputs that have a new value.
    pub outputs: Vec<ShownCell>,
    pub outputs_left_out: usize,
    /// The first few of a what-if's other new values.
    pub others: Vec<ShownCell>,
    pub others_left_out: usize,
    /// The first few formulas at which a difference begins, those with the most after them first.
    pub differing: Vec<ShownCell>,
    /// The commonest first.
    pub reasons: Vec<ReasonCount>,
}

#[derive(Debug)]
pub struct ShownCell {
    pub address: String,
    pub label: Option<String>,
    pub formula: Option<String>,
    /// As Excel displays them, with more digits if they would look alike.
    pub stored: Option<String>,
    pub value: Option<String>,
    pub status: Status,
    pub cause: Option<Arc<Cause>>,
    /// How many later results are in doubt because of this one.
    pub followers: usize,
}

#[derive(Debug)]
pub struct ReasonCount {
    pub reason: String,
    pub cells: usize,
    pub first_address: String,
}

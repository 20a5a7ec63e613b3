//! Checks a workbook before it is accepted: by rules that need no settings, and by a contract.

mod errors;
mod runs;
mod totals;

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use xldiff_diff::{Options, Place};
use xldiff_formula::{Axis, Range};
use xldiff_graph::Graph;
use xldiff_snapshot::Snapshot;

use crate::Contract;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    ErrorValue,
    BrokenReference,
    CircularReference,
    HardcodedInFormulas,
    InconsistentFormula,
    ShortTotal,
    NumberAsText,
    NothingMatched,
    RequiredColumn,
    ColumnType,
    AllowedValues,
    NotNull,
    Bounds,
    PrimaryKey,
    ForeignKey,
    Balance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Surely wrong, or against the contract.
    Error,
    /// Likely a slip, though it may be meant.
    Warning,
}

impl Rule {
    /// Its name, as in the JSON, and what it finds.
    pub fn about(self) -> (&'static str, &'static str) {
        match self {
            Rule::ErrorValue => ("error_value", "A cell where an error value begins"),
            Rule::BrokenReference => (
                "broken_reference",
                "A formula or a name in use that holds #REF!",
            ),
            Rule::CircularReference => ("circular_reference", "Formulas that read each other"),
            Rule::HardcodedInFormulas => (
                "hardcoded_in_formulas",
                "A number typed into a run of formulas",
            ),
            Rule::InconsistentFormula => {
                ("inconsistent_formula", "A formula that breaks a filled run")
            }
            Rule::ShortTotal => (
                "short_total",
                "A total that leaves out numbers next to its range",
            ),
            Rule::NumberAsText => ("number_as_text", "A number stored as text among numbers"),
            Rule::NothingMatched => (
                "nothing_matched",
                "A rule of the contract that found no sheet, column or row to test",
            ),
            Rule::RequiredColumn => (
                "required_column",
                "A required column that is missing, or stands twice",
            ),
            Rule::ColumnType => ("column_type", "A value that is not of its column's type"),
            Rule::AllowedValues => ("allowed_values", "A value that its column does not allow"),
            Rule::NotNull => ("not_null", "An empty cell in a column that needs a value"),
            Rule::Bounds => (
                "bounds",
                "A value below its column's minimum or above its maximum",
            ),
            Rule::PrimaryKey => ("primary_key", "A key that is empty or repeated"),
            Rule::ForeignKey => (
                "foreign_key",
                "A value that the column it refers to does not have",
            ),
            Rule::Balance => ("balance", "Sums that should be equal and are not"),
        }
    }

    pub fn severity(self) -> Severity {
        if (Rule::HardcodedInFormulas..=Rule::NumberAsText).contains(&self) {
            Severity::Warning
        } else {
            Severity::Error
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub schema_version: u32,
    pub passed: bool,
    /// In order of sheet, row and column. Neighbouring cells with one fault are one finding.
    pub findings: Vec<Finding>,
    /// Findings that are left out because the baseline has them too, counted by cell.
    pub in_baseline: usize,
    /// How many rows of the contract's tables were tested.
    pub rows_tested: usize,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub sheet: Option<String>,
    pub range: Option<Range>,
    pub message: String,
}

/// A finding about one cell, or about none.
pub(crate) struct Fault {
    pub rule: Rule,
    pub place: Option<Place>,
    pub message: String,
}

impl Fault {
    pub fn at(rule: Rule, place: Place, message: impl Into<String>) -> Self {
        Self {
            rule,
            place: Some(place),
            message: message.into(),
        }
    }
}

/// The faults, and how many rows the contract tested. The rules that need no settings quote no
/// value, label or formula, so that nothing of a sensitive column can be in them.
fn faults(snapshot: &Snapshot, contract: Option<&Contract>) -> (Vec<Fault>, usize) {
    let graph = Graph::new(snapshot);
    let mut faults = Vec::new();
    errors::find(&graph, &mut faults);
    for (index, sheet) in snapshot.sheets.iter().enumerate() {
        runs::find(&graph, index, sheet, &mut faults);
        totals::find(index, sheet, &mut faults);
    }
    let rows = contract.map_or(0, |contract| contract.test(snapshot, &mut faults));
    (faults, rows)
}

/// With a `baseline`, only what it does not have too, wherever its cells have moved since.
pub fn check(
    snapshot: &Snapshot,
    contract: Option<&Contract>,
    baseline: Option<&Snapshot>,
) -> Check {
    let (mut found, rows_tested) = faults(snapshot, contract);
    let count = found.len();
    if let Some(baseline) = baseline {
        let alignment = xldiff_diff::compare(baseline, snapshot, &Options::default()).alignment;
        let key = |fault: &Fault, place: Option<Place>| {
            (
                fault.rule,
                place,
                fault.place.is_none().then(|| fault.message.clone()),
            )
        };
        let known = faults(baseline, contract).0;
        let known: HashSet<_> = known
            .iter()
            .map(|fault| {
                key(
                    fault,
                    fault.place.and_then(|place| alignment.forward(place)),
                )
            })
            .collect();
        // A rule that tests nothing is never excused.
        found.retain(|fault| {
            fault.rule == Rule::NothingMatched || !known.contains(&key(fault, fault.place))
        });
    }
    let mut warnings = snapshot.warnings.clone();
    let formulas = snapshot
        .sheets
        .iter()
        .flat_map(|sheet| sheet.cells.iter())
        .filter(|cell| cell.formula.is_some());
    if let missing @ 1.. = formulas
        .filter(|cell| cell.value == xldiff_snapshot::Value::Empty)
        .count()
    {
        warnings.push(format!(
            "{missing} formulas have no stored result, so error values in them cannot be seen"
        ));
    }
    Check {
        schema_version: crate::SCHEMA_VERSION,
        passed: found.is_empty(),
        in_baseline: count - found.len(),
        findings: joined(snapshot, found),
        rows_tested,
        warnings,
    }
}

fn joined(snapshot: &Snapshot, faults: Vec<Fault>) -> Vec<Finding> {
    let mut alike: BTreeMap<(Option<usize>, Rule, String), Vec<Range>> = BTreeMap::new();
    for Fault {
        rule,
        place,
        message,
    } in faults
    {
        alike
            .entry((place.map(|place| place.0), rule, message))
            .or_default()
            .extend(place.map(|place| Range::from(place.1)));
    }
    let mut findings = Vec::new();
    for ((sheet, rule, message), mut ranges) in alike {
        for axis in Axis::BOTH {
            ranges.sort_unstable_by_key(|range| (range.span(axis.other()), range.span(axis)));
            ranges.dedup_by(|next, kept| {
                let joins = next.span(axis.other()) == kept.span(axis.other())
                    && next.first.line(axis) <= kept.last.line(axis) + 1;
                *kept = if joins { kept.union(*next) } else { *kept };
                joins
            });
        }
        let ranges = ranges
            .into_iter()
            .map(Some)
            .chain(sheet.is_none().then_some(None));
        findings.extend(ranges.map(|range| (sheet, range, rule, message.clone())));
    }
    findings.sort();
    let finding = |(sheet, range, rule, message): (Option<usize>, _, Rule, _)| Finding {
        rule,
        severity: rule.severity(),
        sheet: sheet.map(|sheet| snapshot.sheets[sheet].name.clone()),
        range,
        message,
    };
    findings.into_iter().map(finding).collect()
}

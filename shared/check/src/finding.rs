//! The rules of `check`, and what they find.

use serde::Serialize;
use xldiff_formula::Range;
use xldiff_graph::Place;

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
    TypedAdjustment,
    NothingMatched,
    RequiredColumn,
    ColumnType,
    AllowedValues,
    NotNull,
    Bounds,
    PrimaryKey,
    ForeignKey,
    RowRule,
    RollForward,
    Balance,
    FailedCheck,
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
            Rule::TypedAdjustment => (
                "typed_adjustment",
                "An input that is a sum of typed numbers",
            ),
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
            Rule::RowRule => (
                "row_rule",
                "A row in which a rule of the contract does not hold",
            ),
            Rule::RollForward => (
                "roll_forward",
                "A balance that does not follow from the one before it",
            ),
            Rule::FailedCheck => (
                "failed_check",
                "A check cell of the settings that does not pass",
            ),
            Rule::Balance => ("balance", "Sums that should be equal and are not"),
        }
    }

    pub fn is_of_contract(self) -> bool {
        (Rule::NothingMatched..=Rule::Balance).contains(&self)
    }

    pub fn severity(self) -> Severity {
        match self {
            Rule::HardcodedInFormulas
            | Rule::InconsistentFormula
            | Rule::ShortTotal
            | Rule::NumberAsText
            | Rule::TypedAdjustment => Severity::Warning,
            _ => Severity::Error,
        }
    }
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
pub struct Fault {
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

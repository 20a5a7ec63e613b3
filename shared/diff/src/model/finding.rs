//! What `check` finds. It is defined here because a comparison lists the findings that its edits brought in.

use serde::{Deserialize, Serialize};
use xldiff_formula::{CellRef, Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// It is surely wrong, or against the contract.
    Error,
    /// It is likely a slip, though it may be meant.
    Warning,
    /// It is worth a look, and fails nothing.
    Note,
}

macro_rules! rules {
    ($($rule:ident, $severity:ident, $name:literal, $about:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Rule {
            $($rule),*
        }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$rule),*];

            /// Gives its name, as in the JSON, and what it finds.
            pub fn about(self) -> (&'static str, &'static str) {
                match self {
                    $(Rule::$rule => ($name, $about)),*
                }
            }

            /// Gives the severity of its plain cases. A rule may call a doubtful one a note.
            pub fn severity(self) -> Severity {
                match self {
                    $(Rule::$rule => Severity::$severity),*
                }
            }
        }
    };
}

rules! {
    ErrorValue, Error, "error_value", "A cell where an error value begins";
    BrokenReference, Error, "broken_reference", "A formula or a name in use that holds #REF!";
    CircularReference, Error, "circular_reference", "Formulas that read each other";
    HardcodedInFormulas, Warning, "hardcoded_in_formulas", "A number typed into a run of formulas";
    InconsistentFormula, Warning, "inconsistent_formula", "A formula that breaks a filled run";
    ShortTotal, Warning, "short_total", "A total that leaves out numbers next to its range";
    NumberAsText, Warning, "number_as_text", "A number stored as text among numbers";
    TypedAdjustment, Warning, "typed_adjustment", "An input that is a sum of typed numbers";
    UnlikeOtherBlocks, Warning, "unlike_other_blocks", "A cell that differs from the same cell in the other blocks of its kind";
    LostAnchor, Warning, "lost_anchor", "A reference that was filled without its $";
    EmptyReference, Warning, "empty_reference", "A formula that calculates with a cell in an empty row";
    TypedTotal, Warning, "typed_total", "A typed total that is not the sum of its amounts";
    UnevenTotals, Warning, "uneven_totals", "Totals side by side that cover different rows";
    CountedTwice, Warning, "counted_twice", "A total that takes one amount twice";
    HeaderInTotal, Warning, "header_in_total", "A total that takes the heading of its column";
    WrongPeriod, Warning, "wrong_period", "A row that reads another period than its own";
    UnsortedLookup, Warning, "unsorted_lookup", "An approximate lookup on keys that are not sorted";
    RepeatedKey, Warning, "repeated_key", "A lookup in a list that holds one key twice";
    ShortRange, Warning, "short_range", "A lookup, a chart or a total elsewhere that stops short of its list";
    UnequalRanges, Warning, "unequal_ranges", "Ranges of one function that do not pair up";
    MixedUnits, Warning, "mixed_units", "A sum of amounts in different units";
    InvalidValue, Warning, "invalid_value", "A value that breaks its own validation";
    OutOfScale, Warning, "out_of_scale", "An input a hundred or a thousand times off its neighbours";
    TypedRate, Warning, "typed_rate", "A rate typed into a formula";
    UnusedInput, Note, "unused_input", "An assumption that feeds nothing";
    RepeatedInput, Note, "repeated_input", "An assumption that stands twice, with different values";
    HiddenError, Warning, "hidden_error", "An error that IFERROR hides";
    StaleResult, Warning, "stale_result", "A stored result that its formula does not give";
    NothingMatched, Error, "nothing_matched", "A rule of the contract that found no sheet, column or row to test";
    RequiredColumn, Error, "required_column", "A required column that is missing, or stands twice";
    ColumnType, Error, "column_type", "A value that is not of its column's type";
    AllowedValues, Error, "allowed_values", "A value that its column does not allow";
    NotNull, Error, "not_null", "An empty cell in a column that needs a value";
    Bounds, Error, "bounds", "A value below its column's minimum or above its maximum";
    PrimaryKey, Error, "primary_key", "A key that is empty or repeated";
    ForeignKey, Error, "foreign_key", "A value that the column it refers to does not have";
    RowRule, Error, "row_rule", "A row in which a rule of the contract does not hold";
    RollForward, Error, "roll_forward", "A balance that does not follow from the one before it";
    Balance, Error, "balance", "Sums that should be equal and are not";
    FailedCheck, Error, "failed_check", "A check cell of the settings that does not pass";
}

impl Rule {
    pub fn is_of_contract(self) -> bool {
        (Rule::NothingMatched..=Rule::Balance).contains(&self)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub sheet: Option<String>,
    pub range: Option<Range>,
    pub message: String,
    #[serde(flatten)]
    pub context: FindingContext,
}

/// What a person needs in order to act on a finding without looking it up.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FindingContext {
    /// The settings accept a finding by this. It lasts through inserts, and changes with the formula.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// This is the formula of the range's first cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    /// This is the formula that would fit that cell, to be filled over the range.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<FixEffect>,
}

/// What the formula that would fit does to one key output.
#[derive(Clone, Debug, Serialize)]
pub struct FixEffect {
    pub sheet: String,
    pub cell: CellRef,
    pub label: Option<String>,
    pub old: f64,
    pub new: f64,
    /// These are the two values as the cell would show them.
    pub shown: [String; 2],
}

impl Finding {
    /// Leaves its place and its rule, and nothing that the workbook holds.
    pub fn redact(&mut self) {
        self.rule.about().1.clone_into(&mut self.message);
        self.context = FindingContext::default();
    }

    pub fn fails(&self) -> bool {
        self.severity != Severity::Note
    }
}

//! How the edits take an output from its old value to its new one. The calculation that works it out
//! is a layer above.

use serde::Serialize;
use xldiff_snapshot::{DateStyle, Formatter};

use super::impact::Output;

/// `old_value`, each step's `change` and `unexplained` add up to `new_value`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bridge {
    #[serde(flatten)]
    pub output: Output,
    /// `None` where the output is no number.
    pub old_value: Option<f64>,
    pub new_value: Option<f64>,
    /// The whole way, if both ends are numbers.
    pub total: Option<Amount>,
    /// In the order in which the edits were applied. Edits with no effect have no step.
    pub steps: Vec<BridgeStep>,
    /// What no step accounts for. `None` if that is nothing.
    pub unexplained: Option<Amount>,
    /// Why something is unexplained, or why there are no steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip)]
    pub number_format: String,
}

impl Bridge {
    /// A change of the output, spelled as the output is: `−14,272`, `+1.6 points`, `+3 days`.
    pub fn amount(&self, change: f64) -> Amount {
        let (sign, size) = (if change < 0.0 { "−" } else { "+" }, change.abs());
        let code = self.number_format.as_str();
        let displayed = Formatter::display_number(code, size);
        let is_percent = displayed.ends_with('%');
        let digits = match DateStyle::of(code) {
            Some(_) => format!("{} days", rounded(size)),
            // The format may round it away, or show all fifteen digits.
            None if code == "General" || !displayed.contains(|c| matches!(c, '1'..='9')) => {
                if is_percent {
                    format!("{} points", rounded(100.0 * size))
                } else {
                    rounded(size)
                }
            }
            None if displayed == "1%" && size < 0.00995 => {
                format!("{} points", rounded(100.0 * size))
            }
            None if displayed == "1%" => "1 point".to_owned(),
            None if is_percent => format!("{} points", displayed.trim_end_matches('%')),
            None => displayed,
        };
        Amount {
            change,
            shown: if change == 0.0 {
                "0".to_owned()
            } else {
                format!("{sign}{digits}")
            },
        }
    }
}

/// To four significant digits, or to all the whole ones.
fn rounded(size: f64) -> String {
    let decimals = (3.0 - size.log10().floor()).clamp(0.0, 15.0) as usize;
    let text = format!("{size:.decimals$}");
    match decimals {
        0 => text,
        _ => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Amount {
    pub change: f64,
    /// In the output's number format, with its sign: `−14,272`.
    pub shown: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BridgeStep {
    /// For each of its edits, the index of the first entry. Edits share a step if the output is no
    /// number between them, or if there are too many to calculate one by one.
    pub entries: Vec<usize>,
    /// It stands in place of the entries, where something other than an edit moved the output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<OtherCause>,
    #[serde(flatten)]
    pub amount: Amount,
    pub status: StepStatus,
}

/// A cell whose value moved with no edit, such as one that reads the clock.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OtherCause {
    /// Such as `Model!B2`, or `[Rates.xlsx]EUR!A1`.
    pub address: String,
    /// How many more cells moved for the same reason.
    pub others: usize,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    /// Every formula on the way gives its stored result, or has none to check.
    Calculated,
    /// It passed through a formula that gives another result than the stored one, or is not calculated.
    Uncertain,
}

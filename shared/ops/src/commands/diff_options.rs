//! The options that every command which compares has.

use clap::ArgAction;
use serde::{Deserialize, Serialize};
use xldiff_diff::{Category, Options};

use crate::fields::defaults;
use crate::{Error, Result};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Comparing")]
pub struct DiffOptions {
    /// Compare cells by address, without finding inserted rows and columns
    #[arg(long = "no-align", action = ArgAction::SetFalse)]
    pub align: bool,
    /// A column that identifies a row, by header or letter: SKU, Orders!SKU, Orders!B. Repeatable
    #[arg(long = "key", value_name = "COLUMN")]
    pub keys: Vec<String>,
    /// Take numbers that differ by no more than this as the same
    #[arg(long, default_value_t = 0.0, value_name = "AMOUNT")]
    pub tolerance: f64,
    /// The same, as a part of the larger number: 0.001 is a tenth of a percent
    #[arg(long, default_value_t = 0.0, value_name = "PART")]
    pub relative_tolerance: f64,
    /// Leave out a sheet. Repeatable
    #[arg(long = "ignore-sheet", value_name = "SHEET")]
    pub ignore_sheets: Vec<String>,
    /// Leave out a range such as Model!A1:B9, by its new address. Repeatable
    #[arg(long = "ignore-range", value_name = "RANGE")]
    pub ignore_ranges: Vec<String>,
    /// Leave out categories, such as format,print
    #[arg(
        long = "ignore-category",
        value_name = "CATEGORY",
        value_delimiter = ','
    )]
    pub ignore_categories: Vec<Category>,
    /// Do not work out which outputs each edit reaches
    #[arg(long = "no-impact", action = ArgAction::SetFalse)]
    pub impact: bool,
}

impl Default for DiffOptions {
    fn default() -> Self {
        defaults()
    }
}

impl DiffOptions {
    pub fn checked(&self) -> Result<Options> {
        let options = Options {
            align: self.align,
            keys: self.keys.clone(),
            tolerance: self.tolerance,
            relative_tolerance: self.relative_tolerance,
            ignore_sheets: self.ignore_sheets.clone(),
            ignore_ranges: self.ignore_ranges.clone(),
            ignore_categories: self.ignore_categories.clone(),
            impact: self.impact,
        };
        options.check().map_err(Error::options)?;
        Ok(options)
    }
}

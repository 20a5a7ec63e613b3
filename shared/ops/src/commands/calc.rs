//! `calc`

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xldiff_impact::{CalcOptions, Calculation};

use crate::{Answer, Context, Error, Format, Input, Inputs, Operation};

/// Recalculate a workbook and name its stale results, or try other values in it
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Calc {
    /// Try a value in a cell, a name or a label: 'Inputs!B3=27%', 'Start=2026-01-31', 'B3==B2*2'. No file is changed
    #[arg(long, value_name = "CELL=VALUE")]
    set: Vec<String>,
    /// List only this cell, range, name or label [default: all formulas, or all that --set feeds]
    #[arg(long = "cell", value_name = "CELL")]
    cells: Vec<String>,
}

impl Operation for Calc {
    const NAME: &str = "calc";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);

    type Report = Calculation;

    fn formats() -> Vec<Format<Calculation>> {
        vec![
            Format::text("calc.txt", |it, style, out| {
                xldiff_report::write_calculation(it, style.color, out)
            }),
            Format::json("calc.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Calculation>, Error> {
        let options = CalcOptions {
            set: self.set,
            cells: self.cells,
        };
        let snapshot = context.snapshot(Input::FILE)?;
        let calculation = xldiff_impact::calculate(&snapshot, &options).map_err(Error::invalid)?;
        let (warnings, summary) = (calculation.warnings.clone(), calculation.summary.clone());
        Ok(Answer::new(warnings, calculation).with_headline("summary", summary))
    }

    fn exit_status(headline: &Value) -> u8 {
        u8::from(headline["summary"]["stale"] != 0)
    }
}

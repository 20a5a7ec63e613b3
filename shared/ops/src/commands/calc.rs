//! `calc`

use serde::{Deserialize, Serialize};
use xldiff_impact::{CalcOptions, CalcSummary, Calculation};

use crate::{Answer, Command, Context, Format, Input, Inputs, Result, hiding};

/// Recalculate a workbook and name its stale results, or try other values in it
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Calc {
    /// Try a value in a cell, a name or a label: 'Inputs!B3=27%', 'Start=2026-01-31', 'B3==B2*2'. No file is changed
    #[arg(long, value_name = "CELL=VALUE")]
    pub set: Vec<String>,
    /// List only this cell, range, name or label [default: all formulas, or all that --set feeds]
    #[arg(long = "cell", value_name = "CELL")]
    pub cells: Vec<String>,
    /// Read the workbooks that it links to, if they lie in its folder or below [default: use the values that it keeps of them]
    #[arg(long)]
    #[serde(default)]
    pub follow_links: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Headline {
    pub summary: CalcSummary,
}

impl Command for Calc {
    const NAME: &str = "calc";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);

    type Report = Calculation;
    type Headline = Headline;

    fn formats() -> Vec<Format<Calculation>> {
        vec![
            Format::text("calc.txt", |it, style, out| {
                xldiff_report::write_calculation(it, style.color, out)
            }),
            Format::json("calc.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let options = CalcOptions {
            set: self.set,
            cells: self.cells,
        };
        let workbook = context.whole_workbook(Input::FILE, self.follow_links)?;
        let snapshot = workbook.snapshot();
        let mut calculation = xldiff_impact::calculate(&workbook.graph(), &options)?;
        if let Some(secrets) = context.secrets(snapshot)? {
            hiding::in_calculation(&mut calculation, &secrets)?;
        }
        let (warnings, summary) = (calculation.warnings.clone(), calculation.summary.clone());
        Ok(Answer::new(warnings, Headline { summary }, calculation))
    }

    fn exit_status(headline: &Headline) -> u8 {
        u8::from(headline.summary.stale != 0)
    }
}

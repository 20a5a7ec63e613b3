//! `count`: the worked example of the docs' "Add a command". It is all that the command needs.

use serde::{Deserialize, Serialize};
use xldiff_ops::{Answer, Command, Context, Format, Input, Inputs, Result};

/// Count the cells of a workbook
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Count {
    /// Count only these sheets
    sheets: Vec<String>,
    /// Exit with status 1 if there are more cells than this
    #[arg(long = "max", value_name = "N")]
    max_cells: Option<usize>,
}

#[derive(Serialize)]
pub struct Counted {
    cells: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Headline {
    passed: bool,
}

impl Command for Count {
    const NAME: &str = "count";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);

    type Report = Counted;
    type Headline = Headline;

    fn formats() -> Vec<Format<Counted>> {
        vec![
            Format::text("count.txt", |it: &Counted, _, out| {
                writeln!(out, "{} cells", it.cells)
            }),
            Format::json("count.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let snapshot = context.snapshot(Input::FILE)?;
        let sheets = snapshot.sheets.iter();
        let chosen = sheets.filter(|it| self.sheets.is_empty() || self.sheets.contains(&it.name));
        let cells = chosen.map(|sheet| sheet.cells.len()).sum();
        let passed = self.max_cells.is_none_or(|most| cells <= most);
        Ok(Answer::new(
            snapshot.warnings,
            Headline { passed },
            Counted { cells },
        ))
    }

    fn exit_status(headline: &Headline) -> u8 {
        u8::from(!headline.passed)
    }
}

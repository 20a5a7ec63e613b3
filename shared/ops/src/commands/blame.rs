//! `blame`

use serde::{Deserialize, Serialize};

use crate::{Answer, Context, Error, Format, Inputs, Operation};

/// Say when, in which commit and by whom a cell was changed
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Blame {
    /// In the newest version: a cell such as 'Model!H101', a range, a sheet, a defined name or a label
    cell: String,
}

impl Operation for Blame {
    const NAME: &str = "blame";
    const INPUTS: Inputs = Inputs::History;

    type Report = xldiff_history::Blame;

    fn formats() -> Vec<Format<Self::Report>> {
        vec![
            Format::text("blame.txt", |blame, style, out| {
                xldiff_report::write_blame(blame, style.color, out)
            }),
            Format::json("blame.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self::Report>, Error> {
        let blame =
            xldiff_history::blame(context.history()?, &self.cell).map_err(Error::invalid)?;
        Ok(Answer::new(blame.warnings.clone(), blame))
    }
}

//! `blame`

use serde::{Deserialize, Serialize};
use xldiff_history::{BlameError, Period};

use crate::{Answer, Command, Context, ErrorKind, Format, Inputs, NoHeadline, Result, hiding};

/// Say when, in which commit and by whom a cell was changed
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Blame {
    /// In the newest version: a cell such as 'Model!H101', a range, a sheet, a defined name or a label
    pub cell: String,
    #[command(flatten)]
    #[serde(default)]
    pub period: Period,
}

impl Command for Blame {
    const NAME: &str = "blame";
    const INPUTS: Inputs = Inputs::History;

    type Report = xldiff_history::Blame;
    type Headline = NoHeadline;

    fn formats() -> Vec<Format<Self::Report>> {
        vec![
            Format::text("blame.txt", |blame, style, out| {
                xldiff_report::write_blame(blame, style.color, out)
            }),
            Format::json("blame.json"),
        ]
    }

    fn validate(&self) -> Result<()> {
        self.period.check().map_err(crate::Error::options)
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let history = context.history()?;
        let mut blame = xldiff_history::blame(history, &self.cell, self.period).map_err(
            |error| match error {
                BlameError::Place(error) => error.into(),
                other => ErrorKind::Workbook.because(other),
            },
        )?;
        if context.has_secrets() {
            let newest = history
                .load(0)
                .map_err(|why| ErrorKind::Workbook.because(why))?;
            context
                .secrets(&newest)?
                .inspect(|secrets| hiding::in_blame(&mut blame, secrets));
        }
        Ok(Answer::new(blame.warnings.clone(), NoHeadline {}, blame))
    }
}

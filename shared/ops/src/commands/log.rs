//! `log`

use serde::{Deserialize, Serialize};

use crate::{Answer, Context, Error, Format, Inputs, Operation};

/// List a workbook's versions, with a summary of what each changed
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Log {
    /// Show only this many versions
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

impl Operation for Log {
    const NAME: &str = "log";
    const INPUTS: Inputs = Inputs::History;

    type Report = xldiff_history::Log;

    fn formats() -> Vec<Format<Self::Report>> {
        vec![
            Format::text("log.txt", |log, style, out| {
                xldiff_report::write_log(log, style.color, out)
            }),
            Format::json("log.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self::Report>, Error> {
        let log = xldiff_history::log(context.history()?, self.limit.unwrap_or(usize::MAX));
        Ok(Answer::new(log.warnings.clone(), log))
    }
}

//! `log`

use serde::{Deserialize, Serialize};
use xldiff_history::{LogOptions, Period};

use crate::{Answer, Command, Context, Format, Inputs, NoHeadline, Result, hiding};

/// List a workbook's versions, with a summary of what each changed
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Log {
    /// Show only this many versions
    #[arg(short = 'n', long, value_name = "N")]
    pub limit: Option<usize>,
    /// List each version's edits
    #[arg(long)]
    #[serde(default)]
    pub edits: bool,
    #[command(flatten)]
    #[serde(default)]
    pub period: Period,
}

impl Command for Log {
    const NAME: &str = "log";
    const INPUTS: Inputs = Inputs::History;

    type Report = xldiff_history::Log;
    type Headline = NoHeadline;

    fn formats() -> Vec<Format<Self::Report>> {
        vec![
            Format::text("log.txt", |log, style, out| {
                xldiff_report::write_log(log, style.color, out)
            }),
            Format::json("log.json"),
        ]
    }

    fn validate(&self) -> Result<()> {
        self.period.check().map_err(crate::Error::options)
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let options = LogOptions {
            limit: self.limit,
            period: self.period,
            with_edits: self.edits,
        };
        let mut log = xldiff_history::log(context.history()?, options);
        if context.has_secrets() {
            hiding::in_log(&mut log);
        }
        Ok(Answer::new(log.warnings.clone(), NoHeadline {}, log))
    }
}

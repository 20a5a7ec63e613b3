//! `audit`

use serde::{Deserialize, Serialize};

use crate::{Answer, Context, Error, Format, Input, Inputs, Operation};

/// Say why a workbook is large, and what it depends on
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Audit {
    /// Show the folders, servers and commands of links and connections. Passwords stay masked
    #[arg(long)]
    reveal_paths: bool,
}

impl Operation for Audit {
    const NAME: &str = "audit";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);

    type Report = xldiff_insight::Audit;

    fn formats() -> Vec<Format<Self::Report>> {
        vec![
            Format::text("audit.txt", |audit, style, out| {
                xldiff_report::write_audit(audit, style.color, out)
            }),
            Format::json("audit.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self::Report>, Error> {
        let snapshot = context.snapshot(Input::FILE)?;
        let password = context.password(Input::FILE);
        let audit = xldiff_insight::audit(&snapshot, password, self.reveal_paths);
        Ok(Answer::new(audit.warnings.clone(), audit))
    }
}

//! `audit`

use serde::{Deserialize, Serialize};
use xldiff_snapshot::Kind;
use xldiff_writer::compact::{self, CompactPlan};

use crate::{Answer, Context, Error, Format, Input, Inputs, Operation};

/// Say why a workbook is large, and what it depends on
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Audit {
    /// Show the folders, servers and commands of links and connections. Passwords stay masked
    #[arg(long)]
    reveal_paths: bool,
    /// In place of the audit, give a plan for `xldiff compact` that can be read and cut down
    #[arg(long)]
    #[serde(default)]
    plan: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Report {
    Audit(Box<xldiff_describe::Audit>),
    Plan(CompactPlan),
}

impl Operation for Audit {
    const NAME: &str = "audit";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);

    type Report = Report;

    fn formats() -> Vec<Format<Self::Report>> {
        vec![
            Format::text("audit.txt", |report, style, out| match report {
                Report::Audit(audit) => xldiff_report::write_audit(audit, style.color, out),
                Report::Plan(plan) => writeln!(out, "{}", serde_json::to_string_pretty(plan)?),
            }),
            Format::json("audit.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self::Report>, Error> {
        let snapshot = context.snapshot(Input::FILE)?;
        if self.plan {
            let plan = compact::plan(&snapshot).map_err(Error::invalid)?;
            return Ok(Answer::new(snapshot.warnings, Report::Plan(plan)));
        }
        let password = context.password(Input::FILE);
        let audit = xldiff_describe::audit(&snapshot, password, self.reveal_paths);
        let links = snapshot.objects_of(Kind::ExternalLink).count();
        let answer = Answer::new(audit.warnings.clone(), Report::Audit(Box::new(audit)));
        Ok(answer.with_headline("external_links", links))
    }
}

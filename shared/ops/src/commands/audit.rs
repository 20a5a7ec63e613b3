//! `audit`

use serde::{Deserialize, Serialize};
use xldiff_snapshot::{Kind, Snapshot};
use xldiff_writer::compact::{self, CompactPlan};

use crate::{Answer, Command, Context, Error, Format, Input, Inputs, Result};

/// Say why a workbook is large, and what it depends on
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Audit {
    /// Show the folders, servers and commands of links and connections. Passwords stay masked
    #[arg(long)]
    pub reveal_paths: bool,
    /// In place of the audit, give a plan for `xldiff compact` that can be read and cut down
    #[arg(long)]
    #[serde(default)]
    pub plan: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Report {
    Audit(Box<xldiff_describe::Audit>),
    Plan(CompactPlan),
}

#[derive(Serialize, Deserialize)]
pub struct Headline {
    /// A plan does not count them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_links: Option<usize>,
}

impl Command for Audit {
    const NAME: &str = "audit";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);

    type Report = Report;
    type Headline = Headline;

    fn formats() -> Vec<Format<Self::Report>> {
        vec![
            Format::text("audit.txt", |report, style, out| match report {
                Report::Audit(audit) => xldiff_report::write_audit(audit, style.color, out),
                Report::Plan(plan) => writeln!(out, "{}", serde_json::to_string_pretty(plan)?),
            }),
            Format::json("audit.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let mut snapshot = context.whole_snapshot(Input::FILE)?;
        if self.plan {
            let plan = compact::plan(&snapshot).map_err(Error::refused)?;
            let headline = Headline {
                external_links: None,
            };
            return Ok(Answer::new(snapshot.warnings, headline, Report::Plan(plan)));
        }
        if let Some(secrets) = context.secrets(&snapshot)? {
            // The audit takes only sizes from the package.
            snapshot = Snapshot {
                original: snapshot.original,
                ..secrets.shown
            };
        }
        let password = context.password(Input::FILE);
        let audit = xldiff_describe::audit(&snapshot, password, self.reveal_paths);
        let external_links = Some(snapshot.objects_of(Kind::ExternalLink).count());
        Ok(Answer::new(
            audit.warnings.clone(),
            Headline { external_links },
            Report::Audit(Box::new(audit)),
        ))
    }
}

//! `evidence`

use serde::{Deserialize, Serialize};
use xldiff_history::Period;
use xldiff_report::evidence::{Pack, Seal, Verification, write_pack, write_summary};
use xldiff_report::printable;

use super::packing::pack;
use super::verify::{THIS_VERSION, verify};
use crate::{
    API_ONLY, Answer, Command, Context, Error, ErrorKind, Format, Input, Inputs, Result,
    SettingsUse,
};

const VERIFY: Input = Input::new(
    "verify",
    "_verify",
    "Prove this pack against the repo, and make none",
)
.optional()
.workbook_only();

/// Give an auditor a period's versions, with their edits, effects, findings and approvals
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Evidence {
    /// Only these workbooks, or folders of them
    #[arg(value_name = "WORKBOOK")]
    pub workbooks: Vec<String>,
    #[command(flatten)]
    pub period: Period,
    /// Also write the pack as a workbook, at xlsx_url
    #[arg(long, help_heading = API_ONLY)]
    pub xlsx: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Report {
    Pack {
        #[serde(flatten)]
        pack: Box<Pack>,
        /// This is empty unless it was asked for.
        #[serde(skip)]
        xlsx: Vec<u8>,
    },
    Verification(Verification),
}

#[derive(Serialize, Deserialize)]
pub struct Headline {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verified: Option<bool>,
}

impl Command for Evidence {
    const NAME: &str = "evidence";
    const INPUTS: Inputs = Inputs::Records(&[VERIFY]);
    const SETTINGS: SettingsUse = SettingsUse::Nothing;

    type Report = Report;
    type Headline = Headline;

    fn formats() -> Vec<Format<Report>> {
        vec![
            Format::text("evidence.txt", |report, _, out| match report {
                Report::Pack { pack, .. } => write_summary(pack, out),
                Report::Verification(it) => writeln!(out, "{}", printable(&it.message)),
            }),
            Format::json("evidence.json"),
            Format::html(|report, _, out| match report {
                Report::Pack { pack, .. } => write_pack(pack, out),
                Report::Verification(it) => xldiff_report::evidence::write_verification(it, out),
            })
            .help("The pack, to print"),
            Format::xlsx(|report, _, out| match report {
                Report::Pack { xlsx, .. } => out.write_all(xlsx),
                Report::Verification(_) => Ok(()),
            })
            .help("The pack, as a workbook"),
        ]
    }

    fn validate(&self) -> Result<()> {
        self.period.check().map_err(Error::options)
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        if let Ok(source) = context.source(VERIFY) {
            let is_alone =
                self.workbooks.is_empty() && self.period == Period::default() && !self.xlsx;
            ErrorKind::Options.unless(
                is_alone,
                "a pack names its own workbooks and period, so give nothing else to verify",
            )?;
            let verification = verify(source, context)?;
            let headline = Headline {
                verified: Some(verification.verified),
            };
            return Ok(Answer::new(
                Vec::new(),
                headline,
                Report::Verification(verification),
            ));
        }
        let read = context.read_records(self.workbooks)?;
        ErrorKind::Git.unless(
            !read.workbooks.is_empty(),
            "the Snapshot Repo holds no workbook that you may see",
        )?;
        let seal = Seal {
            made_by: THIS_VERSION.to_owned(),
            commit: read
                .commit
                .clone()
                .ok_or_else(|| Error::git("the Snapshot Repo is empty"))?,
            folders: read.folders.clone(),
            period: self.period,
        };
        let pack = Box::new(pack(seal, &read, context)?);
        let xlsx = self
            .xlsx
            .then(|| xldiff_annotate::pack_workbook(&pack))
            .transpose();
        let xlsx = xlsx.map_err(|why| {
            Error::refused(format!(
                "cannot write the pack as a workbook ({why}); choose HTML, or a shorter period"
            ))
        })?;
        Ok(Answer::new(
            pack.warnings.clone(),
            Headline { verified: None },
            Report::Pack {
                pack,
                xlsx: xlsx.unwrap_or_default(),
            },
        ))
    }

    fn exit_status(headline: &Headline) -> u8 {
        u8::from(headline.verified == Some(false))
    }
}

//! `status`

use serde::{Deserialize, Serialize};
use xldiff_history::list::Assessment;
use xldiff_history::record::{RecordedVersion, WorkbookRecord};
use xldiff_history::status::WorkbookStatus;

use super::versions::Versions;
use crate::{
    API_ONLY, Answer, Command, Context, Error, Format, Inputs, NoHeadline, Result, SettingsUse,
};

/// A version that came with no assessment is opened now, if there are no more of them than this.
const MOST_OPENED: usize = 20;

/// List the Snapshot Repo's workbooks, with what waits for whom, the riskiest first
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Status {
    /// Only these workbooks, or folders of them
    #[arg(value_name = "WORKBOOK")]
    pub workbooks: Vec<String>,
    /// List every version, with its approvals
    #[arg(long)]
    pub versions: bool,
    /// Open no workbook, even if its newest version has not been assessed
    #[arg(long, help_heading = API_ONLY)]
    pub as_recorded: bool,
}

impl Command for Status {
    const NAME: &str = "status";
    const INPUTS: Inputs = Inputs::Records(&[]);
    const SETTINGS: SettingsUse = SettingsUse::Nothing;
    const IS_AWAITED: bool = true;

    type Report = xldiff_history::status::Status;
    type Headline = NoHeadline;

    fn formats() -> Vec<Format<Self::Report>> {
        vec![
            Format::text("status.txt", |status, style, out| {
                xldiff_report::write_status(status, style.color, out)
            }),
            Format::json("status.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let records = context.records()?;
        let read = context.read_records(self.workbooks)?;
        let mut all = Vec::from_iter(
            read.workbooks
                .iter()
                .map(|record| (record, record.versions())),
        );
        let is_open = |versions: &[RecordedVersion]| {
            !self.as_recorded && versions.last().is_some_and(|it| it.assessment.is_none())
        };
        let (open, mut warnings) = (
            Vec::from_iter(all.iter_mut().filter(|it| is_open(&it.1))),
            Vec::new(),
        );
        if open.len() > MOST_OPENED {
            warnings.push(format!("{} workbooks have not been assessed; name up to {MOST_OPENED} of them to have that done now", open.len()));
        } else {
            for (record, versions) in open {
                match assess(record, versions, context) {
                    Ok(assessment) => versions
                        .last_mut()
                        .into_iter()
                        .for_each(|it| it.assessment = Some(assessment.clone())),
                    Err(why) => warnings.push(format!("cannot assess {}: {why}", record.folder)),
                }
            }
        }
        let statuses = all
            .into_iter()
            .map(|(record, versions)| WorkbookStatus::new(record, versions, records.actor()));
        let mut workbooks: Vec<_> = statuses.collect::<Result<_, _>>().map_err(Error::git)?;
        workbooks.sort_by_key(|it| (it.risk.level, std::cmp::Reverse(it.risk.points)));
        if !self.versions {
            workbooks.iter_mut().for_each(|it| it.versions.clear());
        }
        let status = xldiff_history::status::Status {
            schema_version: xldiff_snapshot::SCHEMA_VERSION,
            commit: read.commit,
            may_configure: records.actor().may_configure,
            workbooks,
            warnings: warnings.clone(),
        };
        Ok(Answer::new(warnings, NoHeadline {}, status))
    }
}

fn assess(
    record: &WorkbookRecord,
    all: &[RecordedVersion],
    context: &Context<'_>,
) -> Result<Assessment> {
    let records = context.records()?;
    let load = |path: &str| records.load(path);
    let (versions, newest) = (
        Versions::new(context.reader(), record, &load),
        &all[all.len() - 1],
    );
    versions.assess(newest.reference(all), &versions.open(newest)?)
}

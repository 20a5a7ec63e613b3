//! `approve`

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use xldiff_diff::Diff;
use xldiff_history::NewEntry;
use xldiff_history::approval::{Decision, EditNote, Verdict};
use xldiff_history::record::{RecordedVersion, State, WorkbookRecord};
use xldiff_history::status::WorkbookStatus;
use xldiff_report::{Length, Worklist};

use super::versions::Versions;
use crate::commands::compare::Comparison;
use crate::{
    API_ONLY, Answer, Command, Context, Error, ErrorKind, Format, Input, Inputs, Recording, Result,
    SettingsUse, Style,
};

const SIGN_OFF: Input = Input::new(
    "sign-off",
    "_sign_off",
    "Take the verdict and the comments from this Excel report of the changes",
)
.optional()
.workbook_only();

/// A version is named by at least so many digits of its hash.
const FEWEST_DIGITS: usize = 7;

/// Show what changed since the last approved version, and approve or reject it
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Approve {
    /// The workbook's name, or its folder in the Snapshot Repo
    pub workbook: String,
    /// The version that you have seen, by the start of its SHA-256 [default: show the newest first]
    #[arg(long, value_name = "SHA256")]
    pub version: Option<String>,
    /// Reject it. Say why with -m
    #[arg(long)]
    pub reject: bool,
    /// Record the comment and the notes, and decide nothing
    #[arg(long)]
    pub comment_only: bool,
    /// A comment on the whole version
    #[arg(short = 'm', long, value_name = "TEXT", allow_hyphen_values = true)]
    pub comment: Option<String>,
    /// A comment on one edit: 'Model!B7=Why this rate?'. Repeatable
    #[arg(long = "note", value_name = "PLACE=TEXT")]
    pub notes: Vec<String>,
    /// Show the changes, and record nothing
    #[arg(long)]
    pub dry_run: bool,
    /// With dry_run, also write the changes as a workbook, at xlsx_url
    #[arg(long, help_heading = API_ONLY)]
    pub xlsx: bool,
}

#[derive(Serialize)]
pub struct Approved {
    schema_version: u32,
    #[serde(flatten)]
    headline: Headline,
    approvals: Vec<xldiff_history::approval::Approval>,
    /// Only a dry run has these two.
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<xldiff_check::Check>,
    #[serde(skip)]
    status: WorkbookStatus,
    #[serde(skip)]
    version: RecordedVersion,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Headline {
    pub workbook: String,
    pub version: String,
    pub state: State,
    /// This is what was recorded or, in a dry run, would be.
    pub verdict: Verdict,
    /// In a dry run, this says why the verdict would be refused.
    pub objection: Option<String>,
}

impl Command for Approve {
    const NAME: &str = "approve";
    const INPUTS: Inputs = Inputs::Records(&[SIGN_OFF]);
    const SETTINGS: SettingsUse = SettingsUse::Nothing;
    const RECORDS: Option<Recording> = Some(Recording::Verdict);
    const IS_AWAITED: bool = true;

    type Report = Approved;
    type Headline = Headline;

    fn formats() -> Vec<Format<Approved>> {
        vec![
            Format::text("approve.txt", write_text),
            Format::json("approve.json"),
            Format::xlsx(|it: &Approved, _, out| {
                out.write_all(it.changes.as_ref().map_or(&[], |it| &it.xlsx))
            }),
        ]
    }

    fn validate(&self) -> Result<()> {
        let has_words = self.comment().is_some() || !self.notes()?.is_empty();
        let refuse_unless = |holds, why| ErrorKind::Options.unless(holds, why);
        refuse_unless(
            !(self.reject && self.comment_only),
            "a comment alone cannot reject",
        )?;
        refuse_unless(
            has_words || !(self.reject || self.comment_only),
            "say why, in a comment or a note",
        )?;
        refuse_unless(
            self.dry_run || !self.xlsx,
            "only a dry run writes the changes as a workbook",
        )
    }

    fn recording(&self) -> Option<Recording> {
        match (self.dry_run, self.comment_only) {
            (true, _) => None,
            (false, true) => Some(Recording::Comment),
            (false, false) => Some(Recording::Verdict),
        }
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let why = "name the version that you have seen, since a newer one may come at any time; a dry run shows the newest";
        ErrorKind::Options.unless(self.dry_run || self.version.is_some(), why)?;
        let records = context.records()?;
        let mut record = self.record(context)?;
        let all = record.versions();
        let version = self.chosen(&all)?;

        let load = |path: &str| records.load(path);
        let versions = Versions::new(context.reader(), &record, &load);
        let report = context.whole_snapshot_if_any(SIGN_OFF)?;
        let (mut changes, mut check, mut warnings) = (None, None, Vec::new());
        if self.dry_run || report.is_some() {
            let new = versions.open(version)?;
            if let Some(reference) = version.reference(&all) {
                let answer = versions
                    .compare(&versions.open(reference)?, &new, self.xlsx)?
                    .answer;
                (changes, warnings) = (Some(answer.report), answer.warnings);
            }
            if version.last_approved.is_none() {
                check = Some(versions.check(&new)?.answer.report.check);
            }
            let why = "this is the first version, so it has no changes to sign off";
            ErrorKind::Options
                .unless(changes.is_some() || !(self.xlsx || report.is_some()), why)?;
        }
        let decision = match report.as_ref().zip(changes.as_ref()) {
            Some((report, changes)) => {
                self.signed_decision(version, report, &changes.diff, context)?
            }
            None => self.decision(version)?,
        };
        let (verdict, objection) = (
            decision.verdict,
            record.objection(&all, version, records.actor(), decision.verdict),
        );
        if !self.dry_run {
            let added = records.add(vec![(record.folder.clone(), NewEntry::Decision(decision))]);
            record = added.map_err(Error::refused)?.remove(0);
            (changes, check) = (None, None);
        }

        let now = record.versions();
        let version = now
            .iter()
            .find(|it| it.snapshot_path == version.snapshot_path)
            .unwrap_or(version)
            .clone();
        let headline = Headline {
            workbook: record.folder.clone(),
            version: version.sha256.clone(),
            state: version.state,
            verdict,
            objection: objection.filter(|_| self.dry_run),
        };
        let approved = Approved {
            schema_version: xldiff_snapshot::SCHEMA_VERSION,
            headline: headline.clone(),
            approvals: version.approvals.clone(),
            changes,
            check,
            status: WorkbookStatus::new(&record, now, records.actor()).map_err(Error::git)?,
            version,
        };
        Ok(Answer::new(warnings, headline, approved))
    }
}

impl Approve {
    fn comment(&self) -> Option<String> {
        self.comment
            .as_deref()
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .map(String::from)
    }

    fn notes(&self) -> Result<Vec<EditNote>> {
        let note = |text: &String| {
            // A sheet's name may hold "=" too.
            let start = text
                .find('!')
                .filter(|&at| text.starts_with('\'') || !text[..at].contains('='))
                .unwrap_or(0);
            let at = start + text[start..].find('=')?;
            Some(EditNote {
                place: text[..at].trim().to_owned(),
                comment: text[at + 1..].trim().to_owned(),
            })
        };
        let notes: Option<_> = self.notes.iter().map(note).collect();
        notes.ok_or_else(|| {
            Error::options("write a note with its place, as 'Model!B7=Why this rate?'")
        })
    }

    fn record(&self, context: &Context<'_>) -> Result<WorkbookRecord> {
        let mut read = context.read_records(vec![self.workbook.clone()])?;
        let record = read
            .workbooks
            .pop()
            .filter(|it| read.folders.contains(&it.folder));
        record.ok_or_else(|| {
            Error::options(format!(
                "{} is no workbook with a history; name one workbook",
                self.workbook
            ))
        })
    }

    /// Of a file that came twice, this is the later.
    fn chosen<'v>(&self, versions: &'v [RecordedVersion]) -> Result<&'v RecordedVersion> {
        let start = self.version.as_deref().map(|it| it.trim().to_lowercase());
        let is_it = |version: &&RecordedVersion| {
            start
                .as_ref()
                .is_none_or(|it| it.len() >= FEWEST_DIGITS && version.sha256.starts_with(it))
        };
        let unknown = || {
            Error::options(format!(
                "{} has no such version; give at least {FEWEST_DIGITS} digits of its SHA-256",
                self.workbook
            ))
        };
        let chosen = versions.iter().rfind(is_it).ok_or_else(unknown)?;
        let is_only = start.is_none()
            || versions
                .iter()
                .filter(is_it)
                .all(|it| it.sha256 == chosen.sha256);
        ErrorKind::Options.unless(is_only, "two versions start with these digits; give more")?;
        Ok(chosen)
    }

    fn decision(&self, version: &RecordedVersion) -> Result<Decision> {
        let verdict = match (self.reject, self.comment_only) {
            (true, _) => Verdict::Rejected,
            (_, true) => Verdict::Comment,
            _ => Verdict::Approved,
        };
        Ok(Decision {
            snapshot: version.snapshot().to_owned(),
            verdict,
            comment: self.comment(),
            notes: self.notes()?,
        })
    }

    fn signed_decision(
        &self,
        version: &RecordedVersion,
        report: &xldiff_snapshot::Snapshot,
        diff: &Diff,
        context: &Context<'_>,
    ) -> Result<Decision> {
        let name = context.records()?.actor().name.clone().unwrap_or_default();
        let sign_offs = xldiff_annotate::read_sign_offs(
            report,
            &Worklist::of_diff(diff, ["", ""]),
            &version.sha256,
        );
        let signed = sign_offs.and_then(|it| super::report::verdict(&it, &name));
        let (verdict, notes) = signed
            .map_err(|why| Error::refused(why).within(&report.provenance.workbook_filename))?;
        let mut decision = self.decision(version)?;
        decision.notes.extend(notes);
        if decision.verdict == Verdict::Approved {
            decision.verdict = verdict;
        }
        Ok(decision)
    }
}

fn write_text(it: &Approved, style: Style, out: &mut dyn Write) -> io::Result<()> {
    if let Some(check) = &it.check {
        writeln!(
            out,
            "No earlier version is approved, so an approval is of the whole workbook.\n"
        )?;
        xldiff_report::write_check(check, style.color, out)?;
        writeln!(out)?;
    }
    if let Some(changes) = &it.changes {
        let since = if it.check.is_some() {
            "first"
        } else {
            "last approved"
        };
        writeln!(out, "Since the {since} version:\n")?;
        xldiff_report::write_text(&changes.diff, Length::All, style.color, out)?;
        writeln!(out)?;
    }
    xldiff_report::write_standing(&it.status, &it.version, out)
}

//! `review`: one Markdown review of all the workbooks that a range of commits changed.

use std::path::Path;

use xldiff_history::git::{Blob, ChangedFile, Repo};
use xldiff_report::ReviewReport;

use crate::app::App;
use crate::command::{Command, SettingsUse};
use crate::commands::DiffOptions;
use crate::commands::check::{BASELINE, Check};
use crate::commands::compare::Compare;
use crate::error::{Error, Result};
use crate::fields::TextFile;
use crate::files::is_workbook_path;
use crate::format::format_named;
use crate::given::Given;
use crate::input::Input;
use crate::reader::{Content, Source};
use crate::settings::{self, Finder};
use crate::triggers::{self, is_triggered, trigger};

/// Review the workbooks that a range of commits changed, in Markdown for a pull request
#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 1 if an edit matches --fail-on or a workbook breaks its settings, 2 if a workbook cannot be read, else 0."
)]
pub struct Review {
    /// As git diff takes it: origin/main...HEAD, A..B, or one commit against the work tree
    #[arg(required_unless_present = "staged")]
    pub range: Option<String>,
    /// Only these files and folders
    pub paths: Vec<String>,
    /// Review what is staged for the next commit, in place of a range
    #[arg(long)]
    pub staged: bool,
    /// Flags and categories that fail the review, such as formula_overwritten,vba; or any
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trigger)]
    pub fail_on: Vec<String>,
    /// The review's greatest size. GitHub takes 65,536 characters in a comment
    #[arg(long, default_value_t = 60_000, value_name = "BYTES")]
    #[arg(value_parser = clap::value_parser!(u32).range(2000..))]
    pub max_bytes: u32,
    /// Show places, kinds and flags, but no values, labels or code
    #[arg(long)]
    pub redact: bool,
    #[command(flatten)]
    pub diff: DiffOptions,
}

impl App {
    /// The settings are those of the range's base commit, so that a change cannot approve itself. What
    /// the other end calls sensitive is hidden too.
    pub fn review(&self, review: &Review) -> Result<ReviewReport> {
        review.diff.checked()?;
        let repo = Repo::at(".");
        let (range, paths) = match review.staged {
            true => (
                repo.staged_range().map_err(Error::git)?,
                review.range.iter().chain(&review.paths).cloned().collect(),
            ),
            false => (
                review.range.clone().unwrap_or_default(),
                review.paths.clone(),
            ),
        };
        let files = repo
            .changed(&range, &paths, is_workbook_path)
            .map_err(Error::git)?;
        let top = repo.top().map_err(Error::git)?;
        let mut app = self.clone();
        if !app.settings.is_empty() {
            let (base, head) = repo.ends_of(&range).map_err(Error::git)?;
            let in_commit = |commit| Finder::in_commit(top.clone(), commit);
            app.settings = vec![
                in_commit(base),
                head.map_or_else(Finder::on_disk, in_commit),
            ];
        }
        let mut report = ReviewReport::new(files.len(), review.max_bytes as usize, review.redact);
        for file in &files {
            let paths = [&file.old, &file.new].map(|side| side.as_ref().map(|blob| &*blob.path));
            let room = report.begin(paths);
            let given = versions(&repo, &top, file);
            match given.and_then(|given| app.review_one(review, given, room, &mut report)) {
                Ok(markdown) => report.add(&markdown),
                Err(error) => report.add_failure(error.to_string()),
            }
        }
        Ok(report)
    }

    /// Gives the workbook's Markdown, and tells `report` what it fails on.
    fn review_one(
        &self,
        review: &Review,
        mut given: Given<'_>,
        room: usize,
        report: &mut ReviewReport,
    ) -> Result<String> {
        let found = settings::find(
            &self.settings,
            &given,
            Input::NEW,
            SettingsUse::All,
            &self.reader,
        )?;
        let (settings, contract) =
            found.map_or((None, None), |it| (Some(it.settings), it.contract));
        let mut triggers = review.fail_on.clone();
        triggers.extend(triggers::of_settings(settings.as_ref())?);
        let new_faults = contract.map_or(Ok(0), |it| self.new_faults(it, &given))?;
        let note = ReviewReport::contract_note(new_faults);
        let command = Compare {
            redact: review.redact,
            max_markdown_bytes: Some(room.saturating_sub(note.len())),
            options: review.diff.clone(),
            ..Compare::default()
        };
        given.settings = settings;
        let reply = self.run(command, given)?;
        triggers.retain(|it| is_triggered(it, &reply.headline.summary));
        let breaks_settings = reply.headline.breaches.unwrap_or(0) + new_faults > 0;
        report.failed_on.extend(triggers);
        report
            .failed_on
            .extend(breaks_settings.then(|| ".xldiff.yaml".to_owned()));
        Ok(note
            + &reply.text(
                &format_named(Compare::formats(), "markdown"),
                Default::default(),
            )?)
    }

    /// Counts the findings against a contract that the old version did not have.
    fn new_faults(&self, contract: String, versions: &Given<'_>) -> Result<usize> {
        let [old, new] = [Input::OLD, Input::NEW].map(|it| versions.sources[it.name].clone());
        if new.is_missing() {
            return Ok(0);
        }
        let command = Check {
            contract: Some(TextFile(contract)),
            ..Check::default()
        };
        let given = Given {
            settings: Some(Default::default()),
            ..Given::from([(Input::FILE, new), (BASELINE, old)])
        };
        let findings = self.answer(command, given)?.report.check.findings;
        Ok(findings
            .iter()
            .filter(|it| it.rule.is_of_contract())
            .count())
    }
}

fn versions(repo: &Repo, top: &Path, file: &ChangedFile) -> Result<Given<'static>> {
    let source = |side: &Option<Blob>| -> Result<Source> {
        let Some(blob) = side else {
            return Ok(Source::new("", Content::Missing));
        };
        let content = Content::Bytes(repo.read(blob).map_err(Error::git)?);
        Ok(Source::new(&blob.path, content).living_at(top.join(&blob.path)))
    };
    Ok(Given::from([
        (Input::OLD, source(&file.old)?),
        (Input::NEW, source(&file.new)?),
    ]))
}

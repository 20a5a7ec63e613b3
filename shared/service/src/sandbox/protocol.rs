//! What the parent and the child say to each other, and where they leave files for each other.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xldiff_history::approval::Actor;
use xldiff_history::record::WorkbookRecord;
use xldiff_history::{NewEntry, Selection};
use xldiff_ops::Reader;
use xldiff_repo::History;
use xldiff_workbook::{Converter, ReadOptions};

use crate::job::{Failure, Job, JobId, Stage};
use crate::outcome::Outcome;
use crate::request::{Input, Request, Work};
use crate::settings::Settings;

/// A program that runs jobs must call [`super::main`] when this is its argument.
pub const ARGUMENT: &str = "job-sandbox";

/// These are the folders of a job's own snapshot, and of one that the child asks for.
pub(crate) const SNAPSHOT: &str = "snapshot";
pub(crate) const ASKED_FOR: &str = "asked-for";

/// The field of the outcome in which the child gives an extract's assessment.
pub(crate) const ASSESSMENT: &str = "assessment";

/// A request, less every URL and credential that the child does not need.
#[derive(Serialize, Deserialize)]
pub(crate) struct Task {
    pub job_id: JobId,
    accepted_at: Timestamp,
    pub work: Work,
    pub inputs: Vec<TaskInput>,
    /// For a command that reads a history.
    pub history: History,
    /// For an extract that is to be assessed, or a command that is to obey stored settings.
    pub record: Option<WorkbookRecord>,
    pub actor: Actor,
    /// Whether the child is to see no other folder than its own.
    pub is_fenced: bool,
    pub include_evaluated: bool,
    pub formats: Vec<String>,
    converter_path: Option<PathBuf>,
    convert_xlsb: bool,
    timeout: Duration,
    pub memory_bytes: u64,
}

/// An input whose content is at [`input_path`].
#[derive(Serialize, Deserialize)]
pub(crate) struct TaskInput {
    pub name: Option<String>,
    pub filename: String,
    pub password: Option<String>,
}

impl Task {
    pub fn new(job: &Job, request: &Request, settings: &Settings) -> Self {
        let inputs = request.inputs.iter().map(|input: &Input| TaskInput {
            name: input.name.clone(),
            filename: input.filename.clone(),
            password: input.password.clone(),
        });
        // The child works in another folder. A bare name is looked for on the PATH.
        let anchored = |path: &PathBuf| match path.is_file() {
            true => std::path::absolute(path).unwrap_or_else(|_| path.clone()),
            false => path.clone(),
        };
        Self {
            job_id: job.id,
            accepted_at: job.created_at,
            work: request.work.clone(),
            inputs: inputs.collect(),
            history: History::default(),
            record: None,
            actor: request.user().actor(),
            is_fenced: request.user.is_some() || settings.users.is_some(),
            include_evaluated: request.include_evaluated,
            formats: request.formats.clone(),
            converter_path: settings.converter_path.as_ref().map(anchored),
            convert_xlsb: settings.convert_xlsb,
            timeout: settings.timeout,
            memory_bytes: settings.job_memory_bytes,
        }
    }

    pub fn reader(&self) -> Reader {
        let options = ReadOptions {
            include_evaluated: self.include_evaluated,
            converter: Converter {
                path: self.converter_path.clone(),
                timeout: self.timeout,
                for_xlsb: self.convert_xlsb,
            },
            ..ReadOptions::default()
        };
        // So that each attempt at a job gives the same manifest.
        let accepted_at = Timestamp::from_second(self.accepted_at.as_second()).ok();
        let is_clock_fixed = std::env::var_os("SOURCE_DATE_EPOCH").is_some();
        Reader {
            options,
            extracted_at: accepted_at.filter(|_| !is_clock_fixed),
            ..Reader::default()
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Report {
    Stage(Stage),
    /// The child waits for a `Result<_, String>`.
    Ask(Question),
    Done(Result<Outcome, Failure>),
}

/// The child cannot reach the Snapshot Repo, so it asks for each thing that it needs of it.
#[derive(Serialize, Deserialize)]
pub(crate) enum Question {
    /// The parent writes the snapshot at this path into [`ASKED_FOR`].
    Snapshot(String),
    Records(Selection),
    HasCommit(String),
    Add(Vec<(String, NewEntry)>),
}

pub(crate) fn input_path(folder: &Path, index: usize) -> PathBuf {
    folder.join(format!("input-{index}"))
}

//! Workbooks are read in a child process: this program again, with a folder of its own, an empty
//! environment and a cap on its memory. Whatever a file does to the child fails one job.
//!
//! The parent writes a [`Task`] to the child's standard input and holds that open. The child
//! prints a [`Report`] a line, and ends when its input closes, as it does if the parent dies.

mod analyses;
mod child;
mod history;
mod results;
mod tasks;

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::Context;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout};
use xldiff_history::Version;

pub use child::main;
pub(crate) use results::Results;
pub use tasks::admit;

use crate::Settings;
use crate::job::{Failure, FailureCode, Job, JobId, Stage};
use crate::outcome::Outcome;
use crate::request::{Request, Work};

/// A program that runs jobs must call [`main`] when this is its argument.
pub const ARGUMENT: &str = "job-sandbox";

/// The folder in which the two hand each other a snapshot.
pub(crate) const SNAPSHOT: &str = "snapshot";

/// What the child inherits. Windows cannot start a program without `SystemRoot`.
const INHERITED: [&str; 3] = ["PATH", "SOURCE_DATE_EPOCH", "SystemRoot"];

/// A request, less every URL and credential that the child does not need.
#[derive(Serialize, Deserialize)]
pub(crate) struct Task {
    job_id: JobId,
    accepted_at: Timestamp,
    work: Work,
    /// The name and the password of each.
    inputs: Vec<(String, Option<String>)>,
    /// For log and blame.
    pub versions: Vec<Version>,
    include_evaluated: bool,
    converter_path: Option<PathBuf>,
    convert_xlsb: bool,
    timeout: Duration,
    memory_bytes: u64,
}

impl Task {
    pub fn new(job: &Job, request: &Request, settings: &Settings) -> Self {
        let inputs = request.inputs.iter();
        let inputs = inputs.map(|input| (input.filename.clone(), input.password.clone()));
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
            versions: Vec::new(),
            include_evaluated: request.include_evaluated,
            converter_path: settings.converter_path.as_ref().map(anchored),
            convert_xlsb: settings.convert_xlsb,
            timeout: settings.timeout,
            memory_bytes: settings.job_memory_bytes,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Report {
    Stage(Stage),
    /// The child waits until that version is in [`SNAPSHOT`].
    Need(usize),
    Done(Result<Outcome, Failure>),
}

pub(crate) fn input_path(folder: &Path, index: usize) -> PathBuf {
    folder.join(format!("input-{index}"))
}

/// A running child. Dropping it kills it.
pub(crate) struct Sandbox {
    job_id: JobId,
    child: Child,
    input: ChildStdin,
    lines: Lines<BufReader<ChildStdout>>,
    log: PathBuf,
}

impl Sandbox {
    pub async fn start(task: &Task, folder: &Path) -> Result<Self, Failure> {
        let log = folder.join("stderr");
        let mut command = tokio::process::Command::new(this_program()?);
        command
            .arg(ARGUMENT)
            .current_dir(folder)
            .env_clear()
            .envs(
                INHERITED
                    .iter()
                    .filter_map(|name| Some((name, std::env::var_os(name)?))),
            )
            .envs(["HOME", "TMPDIR", "TMP"].map(|name| (name, folder)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(std::fs::File::create(&log)?)
            .kill_on_drop(true);
        // Ctrl-C at the server's terminal asks it to drain, and must not reach the child.
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn().context("cannot start the reader")?;

        let output = child.stdout.take().context("no pipe from the reader")?;
        let mut sandbox = Self {
            job_id: task.job_id,
            input: child.stdin.take().context("no pipe to the reader")?,
            lines: BufReader::new(output).lines(),
            child,
            log,
        };
        sandbox.tell(task).await?;
        Ok(sandbox)
    }

    pub async fn tell(&mut self, what: &impl Serialize) -> Result<(), Failure> {
        let line = serde_json::to_string(what)? + "\n";
        Ok(self.input.write_all(line.as_bytes()).await?)
    }

    /// The next report, or why there will be none.
    pub async fn next(&mut self) -> Result<Report, Failure> {
        if let Some(line) = self.lines.next_line().await? {
            let report = serde_json::from_str(&line)?;
            if matches!(report, Report::Done(_)) {
                self.child.wait().await?;
            }
            return Ok(report);
        }
        let status = self.child.wait().await?;
        let said = String::from_utf8_lossy(&std::fs::read(&self.log)?).into_owned();
        if said.contains("memory allocation of")
            || said.contains("Resource temporarily unavailable")
        {
            return Err(Failure::out_of_memory());
        }
        let said = said.lines().find(|line| !line.is_empty());
        tracing::error!(job_id = %self.job_id, %status, said, "the reader died");
        Err(FailureCode::Internal.because(format!(
            "the process that read the workbook stopped ({status}); the machine may have run out \
             of memory, or the file may have met a fault in xldiff"
        )))
    }
}

/// On Linux this stays the running program even after an upgrade has replaced its file.
fn this_program() -> std::io::Result<PathBuf> {
    match cfg!(target_os = "linux") {
        true => Ok(PathBuf::from("/proc/self/exe")),
        false => std::env::current_exe(),
    }
}

/// Keeps the children, who run as the same user, from reading this process's memory and environment.
pub fn protect_parent() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
}

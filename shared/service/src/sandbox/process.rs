//! The parent's side: starts the child, and listens to it.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::Context;
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout};

use super::protocol::{ARGUMENT, Report, Task};
use crate::job::{Failure, FailureCode, JobId};

/// What the child inherits. Windows cannot start a program without `SystemRoot`.
const INHERITED: [&str; 3] = ["PATH", "SOURCE_DATE_EPOCH", "SystemRoot"];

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

//! One attempt at a job: gather its inputs, have a child process read them, store the result.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::ensure;
use tokio::sync::watch;
use xldiff_ops::Inputs;
use xldiff_repo::RepoPath;

use super::attempt::Attempt;
use super::extract::Extracted;
use super::fetch::fetch;
use super::worker::Worker;
use crate::Service;
use crate::backend::Queue;
use crate::job::{Failure, FailureCode, Job, Stage, read_stored};
use crate::outcome::{self, Outcome};
use crate::request::{self, InputLocation, Work};
use crate::sandbox::{self, Report, Sandbox, Task};

/// A job that this many workers died on is probably what kills them.
const MOST_ATTEMPTS: u32 = 5;

/// For a job that has its commit, and lacks only its result. With the usual lease, about an hour.
const MOST_ATTEMPTS_TO_STORE: u32 = 60;

/// Git stops at the deadline by itself, and its error says more than ours.
const GRACE: Duration = Duration::from_millis(1500);

pub(super) enum Ending {
    Ended(Result<(), Failure>),
    /// The snapshot is stored, and a worker of this queue is to commit it.
    HandOver(Arc<dyn Queue>),
    /// Its Snapshot Repo is down, and it is tried again later. A push may have been on its way.
    Postponed {
        is_in_doubt: bool,
    },
}

impl Service {
    /// After an error the job has not ended, and needs another attempt.
    pub(super) async fn attempt(
        &self,
        job: &Job,
        worker: &Worker,
        limit: Duration,
        progress: &watch::Sender<Stage>,
    ) -> anyhow::Result<Ending> {
        let begin = async {
            let deadline = Instant::now() + limit;
            let request = self.blobs.get(&job.id.key(request::BLOB)).await?;
            Ok(Attempt {
                service: self,
                job,
                worker,
                request: read_stored(&request.ok_or_else(input_gone)?)?,
                limit,
                deadline,
                progress,
                folder: Arc::new(tempfile::tempdir_in(self.scratch.path())?),
                has_commit: AtomicBool::new(false),
            })
        };
        let failed = |failure| Ok(Ending::Ended(Err(failure)));
        let attempt = match begin.await {
            Ok(attempt) => attempt,
            Err(failure) if job.attempts > 1 => return failed(self.with_doubt(job, failure)),
            Err(failure) => return failed(failure),
        };
        match attempt.finish().await {
            Err(failure) if attempt.has_commit.load(Relaxed) => {
                let why = format!("its commit is made, but its result is not stored: {failure}");
                ensure!(job.attempts >= MOST_ATTEMPTS_TO_STORE, why);
                failed(failure.code.because(why))
            }
            result => result.or_else(failed),
        }
    }
}

pub(super) fn input_gone() -> Failure {
    FailureCode::NotFound.because("the job waited so long that its input expired; send it again")
}

impl Attempt<'_> {
    async fn finish(&self) -> Result<Ending, Failure> {
        let outcome = match &self.request.work {
            Work::Extract(extract) => match self.extract(extract).await? {
                Extracted::Committed(outcome) => outcome,
                Extracted::LeftFor(queue) => return Ok(Ending::HandOver(queue)),
                Extracted::Postponed { is_in_doubt } => {
                    return Ok(Ending::Postponed { is_in_doubt });
                }
            },
            _ => self.run_in_time().await?,
        };
        let (key, json) = (
            self.job.id.key(outcome::BLOB),
            serde_json::to_vec(&outcome)?,
        );
        self.service.blobs.put(&key, json).await?;
        Ok(Ending::Ended(Ok(())))
    }

    /// All of the job that can be cut off at any point, which is all but a commit.
    pub async fn run_in_time(&self) -> Result<Outcome, Failure> {
        if self.job.attempts > MOST_ATTEMPTS {
            return Err(FailureCode::Internal.because(format!(
                "{MOST_ATTEMPTS} workers were stopped while they ran this job; \
                 it may need more memory or disk than they have"
            )));
        }
        let timed = tokio::time::timeout_at((self.deadline + GRACE).into(), self.run());
        timed.await.unwrap_or_else(|_| {
            Err(FailureCode::Timeout.because(format!(
                "the job did not finish in {} seconds (EXTRACTION_TIMEOUT_SECONDS)",
                self.limit.as_secs()
            )))
        })
    }

    async fn run(&self) -> Result<Outcome, Failure> {
        let mut results = self.results()?;
        match self.request.work.clone() {
            Work::Download { path } => return self.download(path).await,
            Work::Original { path } => self.original(path, &mut results).await?,
            Work::Workbooks => self.list_workbooks(&mut results).await?,
            Work::Versions { workbook } => self.list_versions(workbook, &mut results).await?,
            _ if self.job.handed_over => self.take_snapshot(&mut results).await?,
            _ => results.outcome = self.in_sandbox().await?,
        }
        self.store(results).await
    }

    async fn in_sandbox(&self) -> Result<Outcome, Failure> {
        self.gather_inputs().await?;
        let mut task = Task::new(self.job, &self.request, &self.service.settings);
        if let Some(name) = self.workbook_with_history()? {
            task.history = self.read_repo(move |repo| repo.history(&name)).await?;
        }
        task.record = match &self.request.work {
            Work::Extract(extract) => self.record_to_assess(extract).await,
            Work::Command(call) => self.record_with_settings(call).await?,
            _ => None,
        };
        self.worker.resume().await;
        let mut child = Sandbox::start(&task, self.folder.path()).await?;
        loop {
            match child.next().await? {
                Report::Stage(stage) => {
                    self.progress.send_replace(stage);
                }
                Report::Ask(question) => child.tell(&self.answer(question).await?).await?,
                Report::Done(result) => return result,
            }
        }
    }

    /// The workbook whose versions the job reads, if its command reads any.
    fn workbook_with_history(&self) -> Result<Option<RepoPath>, Failure> {
        let Work::Command(call) = &self.request.work else {
            return Ok(None);
        };
        let inputs = self.service.command(&call.name).map(|it| it.inputs);
        match (inputs, call.options.get(request::HISTORY_FIELD)) {
            (Some(Inputs::History), Some(path)) => Ok(serde_json::from_value(path.clone())?),
            _ => Ok(None),
        }
    }

    async fn gather_inputs(&self) -> Result<(), Failure> {
        for (index, input) in self.request.inputs.iter().enumerate() {
            let to = sandbox::input_path(self.folder.path(), index);
            match &input.source {
                InputLocation::Stored => {
                    let key = self.job.id.input_key(index);
                    if !self.service.blobs.get_file(&key, &to).await? {
                        return Err(input_gone());
                    }
                }
                InputLocation::Url(url) => fetch(&self.service.settings, url, &to).await?,
                InputLocation::Snapshot(path) => self.export(path.clone(), to).await?,
            }
        }
        Ok(())
    }
}

//! Answers the child's questions about the Snapshot Repo, within what the job's user may do.

use std::sync::atomic::Ordering::Relaxed;

use serde_json::{Value, json};
use xldiff_history::NewEntry;
use xldiff_repo::{Error, RepoPath};

use super::attempt::Attempt;
use super::repo::READ_PATIENCE;
use crate::job::{Failure, FailureCode};
use crate::request::Work;
use crate::sandbox::{ASKED_FOR, Question};

impl Attempt<'_> {
    /// The child hears of what is missing or refused, and decides what follows. An outage fails the job,
    /// unless that is an extract, which asks only in order to assess.
    pub async fn answer(&self, question: Question) -> Result<Result<Value, String>, Failure> {
        let is_extract = matches!(self.request.work, Work::Extract(_));
        match self.look_up(question).await {
            Err(failure)
                if is_extract
                    || matches!(
                        failure.code,
                        FailureCode::NotFound | FailureCode::InvalidInput
                    ) =>
            {
                Ok(Err(failure.message))
            }
            answer => answer.map(Ok),
        }
    }

    /// The child's memory is in use meanwhile, so the worker does not rest.
    async fn look_up(&self, question: Question) -> Result<Value, Failure> {
        let (repo, folder) = (
            self.repo(READ_PATIENCE)?,
            self.folder.path().join(ASKED_FOR),
        );
        match question {
            Question::Add(entries) => self.add(entries).await,
            Question::Records(selection) => {
                self.blocking(move || Ok(json!(repo.records(&selection)?)))
                    .await
            }
            Question::HasCommit(commit) => {
                self.blocking(move || Ok(json!(repo.has_commit(&commit)?)))
                    .await
            }
            Question::Snapshot(path) => {
                self.blocking(move || Ok(json!(repo.export(&RepoPath::parse(&path)?, &folder)?)))
                    .await
            }
        }
    }

    async fn add(&self, entries: Vec<(String, NewEntry)>) -> Result<Value, Failure> {
        if !matches!(&self.request.work, Work::Command(call) if self.service.recording(call).is_some())
        {
            return Err(
                FailureCode::Internal.because("this job may not write to the Snapshot Repo")
            );
        }
        let (repo, actor, id) = (
            self.repo(READ_PATIENCE)?,
            self.request.user().actor(),
            self.job.id.to_string(),
        );
        let records = match self
            .blocking(move || Ok(repo.add(&entries, &actor, &id)))
            .await?
        {
            Err(error @ (Error::TimedOut(_) | Error::Unreachable { .. })) => {
                return Err(self.service.with_doubt(self.job, error.into()));
            }
            added => added?,
        };
        self.has_commit.store(true, Relaxed);
        for record in &records {
            self.announce(record).await?;
        }
        Ok(json!(records))
    }
}

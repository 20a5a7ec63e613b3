//! Gets a snapshot's commit onto the remote, and finds out whether a push that got no answer arrived.

use std::time::{Duration, Instant};

use crate::pusher::{self, Pushed};
use crate::{Committed, Error, NewSnapshot, SnapshotRepo};

/// How long the remote is watched for a push that got no answer, even past the deadline.
pub const OVERTIME: Duration = Duration::from_secs(15);

impl SnapshotRepo {
    /// Commits and pushes a snapshot.
    pub fn commit(&self, new: &NewSnapshot) -> Result<Committed, Error> {
        self.outcome(new, pusher::push(self, new)())
    }

    /// Commits snapshots in their order, with few pushes.
    pub fn commit_all(&self, all: &[&NewSnapshot]) -> Vec<Result<Committed, Error>> {
        let handed_in = Vec::from_iter(all.iter().map(|new| (new, pusher::push(self, new))));
        Vec::from_iter(
            handed_in
                .into_iter()
                .map(|(new, wait)| self.outcome(new, wait())),
        )
    }

    fn outcome(
        &self,
        new: &NewSnapshot,
        Pushed { result, unanswered }: Pushed,
    ) -> Result<Committed, Error> {
        match result {
            Err(cause) if unanswered => self.await_arrival(new).ok_or_else(|| Error::Unanswered {
                cause: Box::new(cause),
                job_id: new.job_id.clone(),
            }),
            result => result,
        }
    }

    /// A remote goes on with a push that it has received, whether or not we still listen.
    fn await_arrival(&self, new: &NewSnapshot) -> Option<Committed> {
        let deadline = Instant::now() + OVERTIME;
        let repo = Self {
            deadline,
            ..self.clone()
        };
        while Instant::now() < deadline {
            match repo.commit_of(&new.workbook, &new.job_id) {
                Ok(None) | Err(Error::Unreachable { .. }) => std::thread::sleep(OVERTIME / 15),
                seen => return seen.ok().flatten(),
            }
        }
        None
    }
}

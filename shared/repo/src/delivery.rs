//! Gets a snapshot's commit onto the remote, and finds out whether a push that got no answer arrived.

use std::time::{Duration, Instant};

use crate::pusher::{self, Pushed};
use crate::{Committed, Error, NewSnapshot, SnapshotRepo};

/// How long the remote is watched for a push that got no answer, even past the deadline.
pub const OVERTIME: Duration = Duration::from_secs(15);

impl SnapshotRepo {
    /// Commits and pushes a snapshot.
    pub fn commit(&self, new: &NewSnapshot) -> Result<Committed, Error> {
        let Pushed { result, unanswered } = pusher::push(self, new);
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

//! Tries again when another push came first, or the remote was briefly out of reach.

use std::time::{Duration, Instant};

use crate::cache::Cache;
use crate::{Error, SnapshotRepo};

/// The pause doubles from the first to the longest, so that many workers soon stop colliding.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// No attempt starts this close to the deadline, so the last error is the remote's own and not our timeout.
const MARGIN: Duration = Duration::from_secs(1);

impl SnapshotRepo {
    /// Runs `attempt` on the locked cache, again and again while its failures may pass.
    pub(crate) fn retrying<T>(
        &self,
        mut attempt: impl FnMut(&mut Cache) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut pause = FIRST_PAUSE;
        let mut down_since = None;
        loop {
            let error = match Cache::with(self, &mut attempt) {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let worth_retrying = match error {
                Error::Overtaken(_) => true,
                Error::Unreachable { .. } => {
                    down_since.get_or_insert_with(Instant::now).elapsed() < self.patience
                }
                _ => false,
            };
            if !worth_retrying || Instant::now() + pause + MARGIN > self.deadline {
                return Err(error);
            }
            std::thread::sleep(pause.mul_f64(fastrand::f64()));
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }
}

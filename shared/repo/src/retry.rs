//! Tries again when another push came first, or the remote was briefly out of reach.

use std::time::{Duration, Instant};

use crate::cache::Cache;
use crate::{Error, SnapshotRepo};

/// The pause doubles from the first to the longest, so that many workers soon stop colliding.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// No attempt starts this close to the deadline, so the last error is the remote's own and not our timeout.
const MARGIN: Duration = Duration::from_secs(1);

/// The longest pause before the next attempt.
#[derive(Clone, Copy)]
pub(crate) struct Pause(Duration);

impl Pause {
    pub const FIRST: Self = Self(FIRST_PAUSE);

    pub fn take(&mut self) {
        std::thread::sleep(self.0.mul_f64(fastrand::f64()));
        self.0 = (self.0 * 2).min(LONGEST_PAUSE);
    }
}

impl SnapshotRepo {
    /// Runs `attempt` on the locked cache, again and again while its failures may pass.
    pub(crate) fn retrying<T>(
        &self,
        mut attempt: impl FnMut(&mut Cache) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (mut pause, mut down_since) = (Pause::FIRST, None);
        loop {
            match Cache::with(self, &mut attempt) {
                Err(error) if self.tries_again(&error, &mut down_since, pause) => pause.take(),
                result => return result,
            }
        }
    }

    /// `down_since` notes when the remote was first out of reach.
    pub(crate) fn tries_again(
        &self,
        error: &Error,
        down_since: &mut Option<Instant>,
        pause: Pause,
    ) -> bool {
        let is_out_of_patience = matches!(error, Error::Unreachable { .. })
            && down_since.get_or_insert_with(Instant::now).elapsed() >= self.patience;
        error.may_pass() && !is_out_of_patience && self.has_time_for(pause)
    }

    pub(crate) fn has_time_for(&self, pause: Pause) -> bool {
        Instant::now() + pause.0 + MARGIN <= self.deadline
    }
}

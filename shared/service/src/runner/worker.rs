//! Who runs a job, and what becomes of it while it only waits: for git, or for a callback's receiver.
//!
//! In one process, a waiting job gives its turn back to a [`Pool`]. A Lambda function cannot do that,
//! so it hands the job to another queue, whose functions wait for many jobs at once.

use std::sync::Arc;

use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

use crate::backend::Queue;

/// Each has a thread and a folder. One more than this keeps its turn while it waits.
pub const MOST_WAITING: usize = 256;

/// The default waits by itself, and holds nobody up.
#[derive(Default)]
pub struct Worker {
    pub(super) commit_queue: Option<Arc<dyn Queue>>,
    pub(super) callback_queue: Option<Arc<dyn Queue>>,
    pooled: Option<(Pool, Mutex<Place>)>,
}

/// So many workers, and a waiting room.
#[derive(Clone)]
pub struct Pool {
    turns: Arc<Semaphore>,
    seats: Arc<Semaphore>,
}

struct Place {
    is_waiting: bool,
    _permit: Option<OwnedSemaphorePermit>,
}

impl Pool {
    pub fn new(workers: usize) -> Self {
        Self {
            turns: Arc::new(Semaphore::new(workers)),
            seats: Arc::new(Semaphore::new(MOST_WAITING)),
        }
    }

    /// Waits until one is free.
    pub async fn worker(&self) -> Worker {
        Worker {
            pooled: Some((self.clone(), Mutex::new(self.turn().await))),
            ..Worker::default()
        }
    }

    async fn turn(&self) -> Place {
        Place {
            is_waiting: false,
            _permit: Arc::clone(&self.turns).acquire_owned().await.ok(),
        }
    }
}

impl Worker {
    pub fn handing_over(
        commit_queue: Option<Arc<dyn Queue>>,
        callback_queue: Option<Arc<dyn Queue>>,
    ) -> Self {
        Self {
            commit_queue,
            callback_queue,
            pooled: None,
        }
    }

    /// Lets another job have this turn.
    pub(super) async fn rest(&self) {
        if let Some((pool, place)) = &self.pooled
            && let Ok(seat) = Arc::clone(&pool.seats).try_acquire_owned()
        {
            *place.lock().await = Place {
                is_waiting: true,
                _permit: Some(seat),
            };
        }
    }

    /// Waits for a turn again, ahead of the jobs that have not begun.
    pub(super) async fn resume(&self) {
        if let Some((pool, place)) = &self.pooled {
            let mut place = place.lock().await;
            if place.is_waiting {
                *place = pool.turn().await;
            }
        }
    }
}

//! The service: its routes, its jobs and their runner. It knows storage only as the traits in
//! [`backend`], so `xldiff serve` and the Lambda functions run the same code.

mod accept;
pub mod backend;
mod failure;
pub mod http;
pub mod job;
mod logging;
mod net;
mod outcome;
pub mod request;
mod runner;
pub mod sandbox;
mod settings;

use std::sync::Arc;

use tokio::sync::Semaphore;

pub use accept::{Caller, NewJob};
pub use logging::start_logging;
pub use net::install_tls;
pub use settings::Settings;
pub use xldiff_snapshot::folder::Scratch;

use backend::{Blobs, JobRecords, Queue};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Service {
    pub settings: Settings,
    pub blobs: Arc<dyn Blobs>,
    pub jobs: Arc<dyn JobRecords>,
    pub queue: Arc<dyn Queue>,
    /// Where those who dropped a file find its outcome.
    pub outbox: Option<Arc<dyn Blobs>>,
    pub scratch: Scratch,
    pub lookups: Lookups,
}

/// Who reads the Snapshot Repo for a `GET` that waits for the answer.
pub enum Lookups {
    /// The process that serves the route, ahead of the queue and this many at a time.
    Here(Semaphore),
    /// A worker, because the API holds no git credential.
    Worker,
}

//! The back end of `xldiff serve`: blobs in files, jobs and the queue in SQLite, and one process
//! that serves the routes and runs the jobs.

mod blobs;
mod data_dir;
mod database;
mod extract;
mod links;
mod listener;
mod repo;
mod signer;
mod track;
mod usages;
mod workers;

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use xldiff_ops::AnyCommand;
use xldiff_service::{Lookups, Scratch, Service, Settings};

pub use data_dir::{DataDir, new_token};
pub use extract::{ExtractOptions, Extracted, Extractor};
pub use repo::{LocalRecords, open_repo};
pub use track::{TrackOptions, Tracked, Tracker};

use blobs::Files;
use database::Database;

pub struct Server {
    listener: TcpListener,
    service: Arc<Service>,
    files: Arc<Files>,
    database: Database,
    _lock: std::fs::File,
}

impl Server {
    pub async fn bind(
        address: &str,
        data: &DataDir,
        mut settings: Settings,
        commands: Vec<AnyCommand>,
    ) -> Result<Self> {
        let lock = data.lock()?;
        let listener = TcpListener::bind(address).await;
        let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
        let has_callbacks = settings.callbacks_enabled || settings.approval_callback_url.is_some();
        if has_callbacks && settings.callback_key.is_none() {
            let secret = data.secret("callback-secret")?;
            settings.callback_key = Some(BASE64_STANDARD.decode(&secret["whsec_".len()..])?);
        }
        let database = Database::open(&data.join("jobs.sqlite"))?;
        let files = Arc::new(Files::open(
            data.join("blobs"),
            data.secret("link-secret")?,
        )?);
        let scratch = Scratch::new(&settings.temp_storage);
        let service = Arc::new(Service {
            scratch: scratch.context("cannot make a folder in TEMP_STORAGE_PATH")?,
            lookups: Lookups::Here(Semaphore::new(settings.worker_concurrency)),
            blobs: files.clone(),
            jobs: Arc::new(database.clone()),
            queue: Arc::new(database.clone()),
            usages: Arc::new(usages::InMemory::default()),
            outbox: None,
            settings,
            commands,
        });
        Ok(Self {
            listener,
            service,
            files,
            database,
            _lock: lock,
        })
    }

    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves until `stop`, and then until the running jobs have ended. The rest wait in the queue
    /// for the next start.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let Self {
            listener,
            service,
            files,
            database,
            _lock,
        } = self;
        let (draining, drained) = (CancellationToken::new(), CancellationToken::new());
        let routes = xldiff_service::http::router(service.clone(), links::routes(files.clone()));
        let signal = async {
            stop.await;
            tracing::info!("stopping once the running jobs have ended");
            draining.cancel();
        };
        // Polls are answered for as long as jobs run.
        let work = async {
            workers::run(&service, &database, &draining).await;
            drained.cancel();
        };
        let sweep = draining.run_until_cancelled(workers::sweep(&service, &database, &files));
        let serve = listener::serve(listener, routes, &service.settings, &drained);
        tokio::join!(signal, work, sweep, serve);
    }
}

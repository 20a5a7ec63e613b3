//! The AWS back end: blobs in S3, job records in DynamoDB, the queue in SQS, and what each Lambda
//! function does with its events. `infra/template.yaml` sets the variables that are read here.

mod blobs;
mod config;
pub mod drop;
mod queue;
mod records;
pub mod worker;

use std::sync::Arc;

use anyhow::Result;
use xldiff_ops::sign_off::with_sign_off;
use xldiff_service::backend::Blobs;
use xldiff_service::{Lookups, Scratch, Service};

use blobs::Bucket;
use config::{optional, required};
use queue::Sqs;

/// The service as one function sees it.
pub struct Backend {
    pub service: Arc<Service>,
    blobs: Arc<Bucket>,
    /// Only the worker function knows these.
    commit_queue: Option<Arc<Sqs>>,
    callback_queue: Option<Arc<Sqs>>,
}

impl Backend {
    /// Also starts the log.
    pub async fn from_env() -> Result<Self> {
        xldiff_service::sandbox::protect_parent();
        let aws = config::sdk()?;
        let secrets = config::secrets(&aws).await?;
        let mut settings = config::settings(&secrets)?;
        xldiff_service::start_logging(settings.log_level);
        let scratch = Scratch::new(&settings.temp_storage)?;
        settings.repo_config.ssh_command = config::ssh_command(&secrets, scratch.path())?;

        let blobs = Arc::new(Bucket::new(&aws, required("BLOB_BUCKET")?));
        let outbox = optional("DROP_BUCKET").map(|name| Bucket::new(&aws, name));
        let table = Arc::new(records::Table::new(&aws, required("JOB_TABLE")?));
        let service = Arc::new(Service {
            settings,
            commands: with_sign_off(xldiff_ops::commands::all()),
            blobs: blobs.clone(),
            jobs: table.clone(),
            usages: table,
            queue: Arc::new(Sqs::new(&aws, required("JOB_QUEUE_URL")?)),
            outbox: outbox.map(|bucket| Arc::new(bucket) as Arc<dyn Blobs>),
            scratch,
            lookups: Lookups::Worker,
        });
        let queue = |name| optional(name).map(|url| Arc::new(Sqs::new(&aws, url)));
        Ok(Self {
            service,
            blobs,
            commit_queue: queue("COMMIT_QUEUE_URL"),
            callback_queue: queue("CALLBACK_QUEUE_URL"),
        })
    }
}

/// Logs why an invocation fails, and gives Lambda the same words.
pub fn logged(error: anyhow::Error) -> String {
    tracing::error!("the invocation failed: {error:#}");
    format!("{error:#}")
}

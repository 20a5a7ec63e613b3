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
use xldiff_service::backend::Blobs;
use xldiff_service::{Lookups, Scratch, Service};

use blobs::Bucket;
use config::{optional, required};

/// The service as one function sees it.
pub struct Backend {
    pub service: Arc<Service>,
    blobs: Arc<Bucket>,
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
        let service = Arc::new(Service {
            settings,
            commands: xldiff_ops::commands::all(),
            blobs: blobs.clone(),
            jobs: Arc::new(records::Table::new(&aws, required("JOB_TABLE")?)),
            queue: Arc::new(queue::Sqs::new(&aws, required("JOB_QUEUE_URL")?)),
            outbox: outbox.map(|bucket| Arc::new(bucket) as Arc<dyn Blobs>),
            scratch,
            lookups: Lookups::Worker,
        });
        Ok(Self { service, blobs })
    }
}

/// Logs why an invocation fails, and gives Lambda the same words.
pub fn logged(error: anyhow::Error) -> String {
    tracing::error!("the invocation failed: {error:#}");
    format!("{error:#}")
}

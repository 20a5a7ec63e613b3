//! The AWS back end: blobs in S3, job records in DynamoDB, the queue in SQS, and what each Lambda
//! function does with its events. `infra/template.yaml` sets the variables that are read here.
//!
//! The design rests on these limits of AWS:
//!
//! | Limit | Value | Consequence |
//! |---|---|---|
//! | Lambda's request and response | 6 MB, in base64 | About 4.5 MB of files in a request. Larger ones are uploads, and results over 1 MB are links. |
//! | An HTTP API's wait | 30 seconds | The API function never talks to git. |
//! | Lambda's time | 15 minutes | An invocation runs one job, and no job may take longer than 875 seconds. |
//! | Lambda's loop detection | About 16 invocations in a chain | It is turned off for the worker, whose delayed messages form such a chain. |
//! | DynamoDB's item | 400 KB | A record holds no result, and at most 8 KB of error. |
//! | DynamoDB's TTL and S3's lifecycle | Delete up to days late | Expiry is checked on reading. Blobs are deleted after two days, so `ResultTtlSeconds` is at most one day. |
//! | SQS's delay, and retention | 15 minutes, and 14 days | A longer wait is a chain of messages. |
//! | A presigned link | Ends with the credentials that signed it | A link lasts up to an hour, and is made afresh at each poll. |
//! | One S3 `PUT` or copy | 5 GB | `MaxUploadBytes` can be no higher. |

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

//! The Lambda function that fails the jobs in the dead-letter queue. It is not the worker, because
//! a worker that cannot start is the likeliest way for a job to get there.
//!
//! It is a function of its own, since a worker that is broken cannot fail its own jobs.

use lambda_runtime::{Error, LambdaEvent, service_fn};
use xldiff_aws::Backend;
use xldiff_aws::worker::{SqsEvent, give_up};

#[tokio::main]
async fn main() -> Result<(), Error> {
    let service = &*Backend::from_env().await?.service;
    let handle = |event: LambdaEvent<SqsEvent>| async move {
        give_up(service, event.payload)
            .await
            .map_err(xldiff_aws::logged)
    };
    lambda_runtime::run(service_fn(handle)).await
}

//! The Lambda function that runs jobs, commits their snapshots and sends their callbacks.

use lambda_runtime::{Error, LambdaEvent, service_fn};
use xldiff_aws::Backend;
use xldiff_aws::worker::{SqsEvent, work};
use xldiff_ops::sign_off::with_sign_off;
use xldiff_service::sandbox;

fn main() -> Result<(), Error> {
    match std::env::args().nth(1).as_deref() {
        Some(sandbox::ARGUMENT) => Ok(sandbox::main(&with_sign_off(xldiff_ops::commands::all()))?),
        _ => serve(),
    }
}

#[tokio::main]
async fn serve() -> Result<(), Error> {
    let backend = &Backend::from_env().await?;
    let handle = |event: LambdaEvent<SqsEvent>| async move {
        let handled = work(backend, event.payload, event.context.deadline()).await;
        handled.map_err(xldiff_aws::logged)
    };
    lambda_runtime::run(service_fn(handle)).await
}

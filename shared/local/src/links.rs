//! The routes behind signed links.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use axum::routing::get;
use futures_util::StreamExt;
use tokio::io::AsyncWriteExt;
use xldiff_service::backend::Blobs;
use xldiff_service::http::ApiError;

use crate::blobs::Files;
use crate::signer::Grant;

pub(crate) fn routes(files: Arc<Files>) -> Router {
    Router::new()
        .route("/api/v1/files/{grant}/{name}", get(download).put(upload))
        .with_state(files)
}

fn forbidden() -> ApiError {
    let message = "this link is wrong or has expired; ask for a fresh one";
    ApiError::new(StatusCode::FORBIDDEN, message)
}

async fn download(State(files): State<Arc<Files>>, link: Uri) -> Result<Response, ApiError> {
    match files.signer.verify(&link) {
        Some(Grant::Download(download)) => Ok(files.respond(&download).await?),
        _ => Err(forbidden()),
    }
}

async fn upload(State(files): State<Arc<Files>>, link: Uri, body: Body) -> Result<(), ApiError> {
    let Some(Grant::Upload { key, size }) = files.signer.verify(&link) else {
        return Err(forbidden());
    };
    let wrong_size = || {
        let message = format!("this link takes a file of exactly {size} bytes");
        ApiError::new(StatusCode::FORBIDDEN, message)
    };
    let draft = files.draft()?;
    let mut file = tokio::fs::File::create(&draft).await?;
    let (mut chunks, mut left) = (body.into_data_stream(), size);
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(ApiError::invalid)?;
        left = left
            .checked_sub(chunk.len() as u64)
            .ok_or_else(wrong_size)?;
        file.write_all(&chunk).await?;
    }
    if left > 0 {
        return Err(wrong_size());
    }
    file.flush().await?;
    drop(file);
    Ok(files.publish(&key, draft).await?)
}

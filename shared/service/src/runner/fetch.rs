//! Fetching a `file_url`.

use std::path::Path;

use tokio::io::AsyncWriteExt;
use url::Url;

use crate::Settings;
use crate::job::{Failure, FailureCode};
use crate::net::{Guard, explain};

pub(super) async fn fetch(settings: &Settings, url: &Url, to: &Path) -> Result<(), Failure> {
    // Only the host is named: a token may stand anywhere else in a URL.
    let host = url.host_str().unwrap_or_default();
    let failed = |why: String| {
        FailureCode::FetchFailed.because(format!("cannot fetch file_url from {host}: {why}"))
    };
    let broke = |error: reqwest::Error| match error.is_timeout() {
        true => failed(format!(
            "it sent nothing for {} seconds (IDLE_TIMEOUT_SECONDS)",
            settings.idle_timeout.as_secs()
        )),
        false => failed(explain(error)),
    };
    let limit = settings.max_upload_bytes;
    let within_limit = |size: u64| match size <= limit {
        true => Ok(()),
        false => Err(failed(format!("it is over MAX_UPLOAD_BYTES ({limit})"))),
    };

    let guard = Guard::new(&settings.allowed_fetch_hosts);
    guard.check(url).map_err(failed)?;
    let client = (guard.client())
        .connect_timeout(settings.idle_timeout)
        .read_timeout(settings.idle_timeout);
    let request = client.build().map_err(broke)?.get(url.clone());
    let mut response = request.send().await.map_err(broke)?;
    if !response.status().is_success() {
        return Err(failed(format!("it answered {}", response.status())));
    }
    within_limit(response.content_length().unwrap_or(0))?;
    let (mut file, mut size) = (tokio::fs::File::create(to).await?, 0);
    while let Some(chunk) = response.chunk().await.map_err(broke)? {
        size += chunk.len() as u64;
        within_limit(size)?;
        file.write_all(&chunk).await?;
    }
    Ok(file.flush().await?)
}

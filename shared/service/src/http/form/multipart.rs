//! Reads a multipart body: workbooks to disk, and no more than a little of it in memory.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use axum::body::{Body, BodyDataStream, Bytes};
use axum::extract::multipart::Field;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::header;
use futures_util::{StreamExt, stream};
use tokio::io::AsyncWriteExt;

use super::fields::{Form, MAX_FIELDS, MAX_TEXT_BYTES, SentFile, too_much_text, unreadable};
use crate::Service;
use crate::http::error::ApiError;

/// The parser holds all that comes before a part's content, however long. On Lambda a whole body of
/// up to 6 MB comes at once.
const MOST_HELD: usize = 8 << 20;

pub(super) async fn read(request: Request, service: &Service) -> Result<Form, ApiError> {
    let limit = service.settings.max_upload_bytes;
    let most = limit
        .saturating_mul(service.most_inputs() as u64)
        .saturating_add(2 * MAX_TEXT_BYTES as u64);
    let length = request.headers().get(header::CONTENT_LENGTH);
    let length = length.and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
    if length.is_some_and(|length| length > most) {
        return Err(ApiError::too_large("a file", limit));
    }
    let held = Arc::new(AtomicUsize::new(0));
    let request = request.map(|body| metered(body, Arc::clone(&held)));
    let parts = Multipart::from_request(request, &()).await;
    fields(parts.map_err(ApiError::invalid)?, &held, service).await
}

/// Counts into `held` what the parser takes in, and pauses after each chunk. Without the pause the
/// parser (multer 3.1) reads on for as long as there is something to read, and calls a body
/// incomplete if its first bytes and its end arrive between two looks at it.
fn metered(body: Body, held: Arc<AtomicUsize>) -> Body {
    let next = |(mut chunks, held, is_first): (BodyDataStream, Arc<AtomicUsize>, bool)| async move {
        if !is_first {
            tokio::task::yield_now().await;
        }
        let chunk = chunks.next().await?.and_then(|bytes| {
            match held.fetch_add(bytes.len(), Relaxed) + bytes.len() <= MOST_HELD {
                true => Ok(bytes),
                false => Err(axum::Error::new("a part's headers do not end")),
            }
        });
        Some((chunk, (chunks, held, false)))
    };
    Body::from_stream(stream::unfold((body.into_data_stream(), held, true), next))
}

async fn chunk_of(field: &mut Field<'_>, held: &AtomicUsize) -> Result<Option<Bytes>, ApiError> {
    let chunk = field.chunk().await.map_err(unreadable)?;
    held.store(0, Relaxed);
    Ok(chunk)
}

/// These are streamed to disk. Any other part is text, even if it was sent as a file.
fn file_fields(service: &Service) -> BTreeSet<String> {
    let inputs = service.commands.iter().flat_map(|it| it.inputs.workbooks());
    let suffixes = inputs.map(|input| input.suffix).chain([""]);
    suffixes.map(|suffix| format!("file{suffix}")).collect()
}

async fn fields(
    mut parts: Multipart,
    held: &AtomicUsize,
    service: &Service,
) -> Result<Form, ApiError> {
    let (mut form, mut text_bytes) = (Form::default(), 0);
    let file_fields = file_fields(service);
    for _ in 0..=MAX_FIELDS {
        let Some(mut field) = parts.next_field().await.map_err(unreadable)? else {
            return Ok(form);
        };
        let name = field.name().unwrap_or_default().to_owned();
        if file_fields.contains(&name) && field.file_name().is_some() {
            if form.files.contains_key(&name) {
                return Err(ApiError::invalid(format!("{name} is given twice")));
            }
            let file = receive(field, &name, held, service).await?;
            form.files.extend(file.map(|file| (name, file)));
            continue;
        }
        let mut count = |more: usize| {
            text_bytes += more;
            (text_bytes <= MAX_TEXT_BYTES)
                .then_some(())
                .ok_or_else(too_much_text)
        };
        count(name.len())?;
        let mut bytes = Vec::new();
        while let Some(chunk) = chunk_of(&mut field, held).await? {
            count(chunk.len())?;
            bytes.extend(chunk);
        }
        // A file, such as a contract, may be UTF-16 with a byte-order mark.
        let text = xldiff_workbook::xml::to_text(&bytes);
        if text.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(&bytes).is_err() {
            let files = Vec::from_iter(file_fields).join(", ");
            return Err(ApiError::invalid(format!(
                "{name:?} is not UTF-8 text; workbooks go in {files}"
            )));
        }
        form.add(&name, text.into_owned())?;
    }
    Err(too_much_text())
}

/// `None` for the nameless, empty part that a browser sends when no file was chosen.
async fn receive(
    mut field: Field<'_>,
    name: &str,
    held: &AtomicUsize,
    service: &Service,
) -> Result<Option<SentFile>, ApiError> {
    let limit = service.settings.max_upload_bytes;
    let filename = field.file_name().unwrap_or_default().to_owned();
    let (file, path) = tempfile::NamedTempFile::new_in(service.scratch.path())?.into_parts();
    let (mut file, mut size) = (tokio::fs::File::from_std(file), 0);
    while let Some(chunk) = chunk_of(&mut field, held).await? {
        size += chunk.len() as u64;
        if size > limit {
            return Err(ApiError::too_large(name, limit));
        }
        file.write_all(&chunk).await?;
    }
    file.flush().await?;
    Ok((size > 0 || !filename.is_empty()).then_some(SentFile {
        path,
        filename,
        size,
    }))
}

//! Uploads that go straight to the blob store, past any limit on a request to the API.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use jiff::Timestamp;
use serde_json::json;
use uuid::Uuid;
use xldiff_snapshot::sha256;

use super::access::take_share;
use super::client::{Client, Shared};
use super::error::ApiError;
use super::form::Form;
use crate::Service;
use crate::backend::LINK_LIFETIME;

/// In bytes. A name goes into manifests, headers and messages.
const LONGEST_NAME: usize = 1000;

/// A finished upload.
pub(super) struct Upload {
    /// Of the blob that holds the file.
    pub key: String,
    pub filename: String,
}

/// A named user's id leads to another key than anyone else's, so only they can use their upload.
fn content_key(id: Uuid, client: &Client) -> String {
    let owner = client
        .name()
        .map(|name| format!("-{}", sha256(name.as_bytes())));
    format!("uploads/{id}{}", owner.unwrap_or_default())
}

fn name_key(content_key: &str) -> String {
    format!("{content_key}.name")
}

pub(super) async fn create(
    State(service): Shared,
    client: Client,
    mut form: Form,
) -> Result<impl IntoResponse, ApiError> {
    let size = form.value::<u64>("size_bytes")?;
    let size = size.ok_or_else(|| ApiError::invalid("size_bytes, the file's size, is missing"))?;
    let filename = base_name(&form.text("filename")?.unwrap_or_default());
    form.finish()?;
    if size > service.settings.max_upload_bytes {
        return Err(ApiError::too_large(
            "size_bytes",
            service.settings.max_upload_bytes,
        ));
    }
    take_share(&service, client.user.as_ref(), None, size).await?;
    let id = Uuid::new_v4();
    let key = content_key(id, &client);
    service
        .blobs
        .put(&name_key(&key), filename.into_bytes())
        .await?;
    let body = json!({
        "upload_id": id,
        "upload_url": service.blobs.upload_link(&key, size, &client.base_url).await?,
        "method": "PUT",
        "expires_at": format!("{:.0}", Timestamp::now() + LINK_LIFETIME),
    });
    Ok((StatusCode::CREATED, Json(body)))
}

pub(super) async fn find(service: &Service, client: &Client, id: &str) -> Result<Upload, ApiError> {
    let unknown =
        || ApiError::invalid("this upload_id is unknown or expired, or its file was not PUT yet");
    let id = id.parse().map_err(|_| unknown())?;
    let key = content_key(id, client);
    let stat = service.fresh_blob(&key).await?.ok_or_else(unknown)?;
    if stat.size > service.settings.max_upload_bytes {
        return Err(ApiError::too_large(
            "the upload",
            service.settings.max_upload_bytes,
        ));
    }
    let filename = service
        .blobs
        .get(&name_key(&key))
        .await?
        .ok_or_else(unknown)?;
    let filename = String::from_utf8_lossy(&filename).into_owned();
    Ok(Upload { key, filename })
}

/// Some clients send a whole path as a file's name.
pub(super) fn base_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = name.replace(char::is_control, " ");
    match name.trim() {
        "" => "workbook".to_owned(),
        name => name[..name.floor_char_boundary(LONGEST_NAME)].to_owned(),
    }
}

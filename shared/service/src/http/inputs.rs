//! The ways to name a workbook in a request: a file, an upload, a URL, or a path in the repo.

use percent_encoding::percent_decode_str;
use url::Url;
use xldiff_repo::RepoPath;

use super::client::Client;
use super::error::ApiError;
use super::form::{Form, SentFile};
use super::uploads::{self, base_name};
use crate::job::JobId;
use crate::net::Guard;
use crate::request::{Input, InputLocation};
use crate::{Service, Settings};

/// In bytes. A callback's URL is kept in the job's record, which must stay small.
const LONGEST_URL: usize = 8000;

/// An input as a request gave it.
pub(super) struct GivenInput {
    /// Which of its command's inputs this is.
    pub name: Option<String>,
    location: Location,
    pub filename: String,
    password: Option<String>,
}

enum Location {
    File(SentFile),
    /// The key of the blob.
    Upload(String),
    Elsewhere(InputLocation),
}

impl GivenInput {
    /// Reads the fields that end in `suffix`.
    pub async fn take(
        form: &mut Form,
        suffix: &str,
        service: &Service,
        client: &Client,
    ) -> Result<Self, ApiError> {
        Self::take_if_any(form, suffix, service, client).await?.ok_or_else(|| {
            ApiError::invalid(format!(
                "no workbook was given: send file{suffix}, upload_id{suffix} or file_url{suffix}"
            ))
        })
    }

    pub async fn take_if_any(
        form: &mut Form,
        suffix: &str,
        service: &Service,
        client: &Client,
    ) -> Result<Option<Self>, ApiError> {
        let field = |stem: &str| format!("{stem}{suffix}");
        let file = form.file(&field("file"))?;
        let upload = form.text(&field("upload_id"))?;
        let path = form.parse(&field("snapshot_path"), RepoPath::parse)?;
        // A hook may name its URL and send the file as well.
        let url = match file.is_some() || upload.is_some() {
            true => form.text(&field("file_url")).map(|_| None)?,
            false => outside_url(form, &field("file_url"), &service.settings)?,
        };
        let (filename, location) = match (file, upload, url, path) {
            (None, None, None, None) => return Ok(None),
            (Some(file), None, None, None) => (file.filename.clone(), Location::File(file)),
            (None, Some(id), None, None) => {
                let upload = uploads::find(service, client, id.trim()).await?;
                (upload.filename, Location::Upload(upload.key))
            }
            (None, None, Some(url), None) => {
                let filename = percent_decode_str(url.path())
                    .decode_utf8_lossy()
                    .into_owned();
                (filename, Location::Elsewhere(InputLocation::Url(url)))
            }
            (None, None, None, Some(path)) => (
                path.to_string(),
                Location::Elsewhere(InputLocation::Snapshot(path)),
            ),
            _ => {
                return Err(ApiError::invalid(format!(
                    "send only one of file{suffix}, upload_id{suffix}, file_url{suffix} \
                     and snapshot_path{suffix}"
                )));
            }
        };
        Ok(Some(Self {
            name: None,
            location,
            filename: base_name(&filename),
            password: form.text(&field("password"))?,
        }))
    }

    pub fn snapshot_path(&self) -> Option<&RepoPath> {
        match &self.location {
            Location::Elsewhere(InputLocation::Snapshot(path)) => Some(path),
            _ => None,
        }
    }

    /// Gives the size of a file that came with the request itself.
    pub fn sent_bytes(&self) -> u64 {
        match &self.location {
            Location::File(file) => file.size,
            _ => 0,
        }
    }

    /// Refuses a path in the Snapshot Repo, for a job that has to read the workbook itself.
    pub fn workbook_only(self) -> Result<Self, ApiError> {
        match self.snapshot_path().is_some() {
            true => Err(ApiError::invalid(
                "this route needs the workbook itself, so it has no field \"snapshot_path\"",
            )),
            false => Ok(self),
        }
    }

    /// The end of a URL is often `raw` or `download`, so a path that is known names the file.
    pub fn name_url_after(&mut self, path: &str) {
        if matches!(self.location, Location::Elsewhere(InputLocation::Url(_))) {
            self.filename = base_name(path);
        }
    }

    pub fn or_password(&mut self, password: Option<&str>) {
        if self.password.is_none() {
            self.password = password.map(str::to_owned);
        }
    }

    /// Gives the job a copy of its own, which outlives the upload and cannot be written over.
    pub async fn store(self, service: &Service, job: JobId, index: usize) -> anyhow::Result<Input> {
        let key = job.input_key(index);
        let source = match self.location {
            Location::File(file) => service
                .blobs
                .put_file(&key, &file.path)
                .await
                .map(|()| InputLocation::Stored)?,
            Location::Upload(from) => service
                .blobs
                .copy(&from, &key)
                .await
                .map(|()| InputLocation::Stored)?,
            Location::Elsewhere(source) => source,
        };
        Ok(Input {
            name: self.name,
            source,
            filename: self.filename,
            password: self.password,
        })
    }
}

/// A URL that the service is to call.
pub(super) fn outside_url(
    form: &mut Form,
    name: &str,
    settings: &Settings,
) -> Result<Option<Url>, ApiError> {
    form.parse(name, |text| {
        if text.len() > LONGEST_URL {
            return Err(format!("a URL may have {LONGEST_URL} bytes"));
        }
        let url = Url::parse(text).map_err(|error| error.to_string())?;
        Guard::new(&settings.allowed_fetch_hosts)
            .check(&url)
            .map(|()| url)
    })
}

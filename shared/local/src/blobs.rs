//! Blobs as files. Each appears whole, and only once it is on the disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use async_trait::async_trait;
use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use tempfile::TempPath;
use tokio::task::spawn_blocking;
use tokio_util::io::ReaderStream;
use xldiff_service::backend::{Blobs, Download, Stat};
use xldiff_service::http::ApiError;
use xldiff_service::job::JobId;

use crate::signer::{Grant, Signer};

/// Files on their way in.
const DRAFTS: &str = "drafts";

pub(crate) struct Files {
    root: PathBuf,
    pub signer: Signer,
}

impl Files {
    pub fn open(root: PathBuf, link_secret: String) -> Result<Self> {
        unless_missing(fs::remove_dir_all(root.join(DRAFTS)))?;
        fs::create_dir_all(root.join(DRAFTS))?;
        let signer = Signer::new(&link_secret)?;
        Ok(Self { root, signer })
    }

    /// A free name, whose file is deleted unless it is published.
    pub fn draft(&self) -> io::Result<TempPath> {
        let mut unused = tempfile::Builder::new();
        unused.rand_bytes(20);
        Ok(unused
            .make_in(self.root.join(DRAFTS), |_| Ok(()))?
            .into_temp_path())
    }

    pub async fn publish(&self, key: &str, draft: TempPath) -> Result<()> {
        let (root, path) = (self.root.clone(), self.root.join(key));
        spawn_blocking(move || {
            File::options().write(true).open(&draft)?.sync_all()?;
            fs::create_dir_all(path.parent().unwrap_or(&root))?;
            fs::rename(&draft, &path)?;
            // A name is only as durable as the folders above it. Windows cannot open a folder.
            let folders = path.ancestors().skip(1);
            for folder in folders.take_while(|folder| cfg!(unix) && folder.starts_with(&root)) {
                File::open(folder)?.sync_all()?;
            }
            Ok(())
        })
        .await?
    }

    pub async fn delete_job(&self, id: JobId) -> io::Result<()> {
        let folder = self.root.join(id.key(""));
        unless_missing(tokio::fs::remove_dir_all(folder).await).map(drop)
    }

    /// The names in a folder that have not been written to for `age`.
    pub async fn older_than(&self, folder: &str, age: Duration) -> Result<Vec<String>> {
        let folder = self.root.join(folder);
        spawn_blocking(move || {
            let entries = unless_missing(fs::read_dir(folder))?.into_iter().flatten();
            let is_old = |entry: &fs::DirEntry| {
                let modified = entry.metadata().and_then(|about| about.modified());
                modified.is_ok_and(|modified| modified + age < SystemTime::now())
            };
            let old = entries.flatten().filter(is_old);
            Ok(old
                .filter_map(|entry| entry.file_name().into_string().ok())
                .collect())
        })
        .await?
    }
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Blobs never change, so a second name is as good as a copy where the file system allows one.
async fn duplicate(from: &Path, to: &Path) -> io::Result<()> {
    match tokio::fs::hard_link(from, to).await {
        Ok(()) => Ok(()),
        Err(_) => tokio::fs::copy(from, to).await.map(drop),
    }
}

#[async_trait]
impl Blobs for Files {
    async fn put_file(&self, key: &str, file: &Path) -> Result<()> {
        let draft = self.draft()?;
        duplicate(file, &draft).await?;
        self.publish(key, draft).await
    }

    async fn put(&self, key: &str, bytes: Vec<u8>) -> Result<()> {
        let draft = self.draft()?;
        tokio::fs::write(&draft, bytes).await?;
        self.publish(key, draft).await
    }

    async fn get_file(&self, key: &str, file: &Path) -> Result<bool> {
        Ok(unless_missing(duplicate(&self.root.join(key), file).await)?.is_some())
    }

    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        Ok(unless_missing(tokio::fs::read(self.root.join(key)).await)?)
    }

    async fn stat(&self, key: &str) -> Result<Option<Stat>> {
        let Some(about) = unless_missing(tokio::fs::metadata(self.root.join(key)).await)? else {
            return Ok(None);
        };
        let (size, modified) = (about.len(), about.modified()?.try_into()?);
        Ok(Some(Stat { size, modified }))
    }

    async fn copy(&self, from: &str, to: &str) -> Result<()> {
        self.put_file(to, &self.root.join(from)).await
    }

    async fn delete(&self, key: &str) -> Result<()> {
        unless_missing(tokio::fs::remove_file(self.root.join(key)).await)?;
        Ok(())
    }

    async fn download_link(&self, download: &Download, base_url: &str) -> Result<String> {
        let grant = Grant::Download(download.clone());
        self.signer.link(grant, base_url)
    }

    async fn upload_link(&self, key: &str, size: u64, base_url: &str) -> Result<String> {
        let key = key.to_owned();
        self.signer.link(Grant::Upload { key, size }, base_url)
    }

    async fn respond(&self, download: &Download) -> Result<Response> {
        let file = tokio::fs::File::open(self.root.join(&download.key)).await;
        let Some(file) = unless_missing(file)? else {
            return Ok(
                ApiError::new(StatusCode::NOT_FOUND, "this file has expired").into_response(),
            );
        };
        let response = Response::builder()
            .header(header::CONTENT_TYPE, download.content_type())
            .header(header::CONTENT_LENGTH, file.metadata().await?.len())
            .header(header::CONTENT_DISPOSITION, download.content_disposition())
            // A report shows a stranger's text, so it gets none of this origin's rights.
            .header(header::CONTENT_SECURITY_POLICY, "sandbox allow-scripts");
        Ok(response.body(Body::from_stream(ReaderStream::with_capacity(
            file,
            1 << 16,
        )))?)
    }
}

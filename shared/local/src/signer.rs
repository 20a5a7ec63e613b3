//! Signs links to blobs, and verifies them. They stand in for S3's presigned links.

use anyhow::Result;
use axum::http::Uri;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use xldiff_service::backend::{Download, LINK_LIFETIME};

/// What a link lets its holder do.
#[derive(Serialize, Deserialize)]
pub(crate) enum Grant {
    Download(Download),
    Upload { key: String, size: u64 },
}

pub(crate) struct Signer(Hmac<Sha256>);

impl Signer {
    pub fn new(secret: &str) -> Result<Self> {
        Ok(Self(Hmac::new_from_slice(secret.as_bytes())?))
    }

    /// The path ends in the blob's name, for `curl -O`.
    pub fn link(&self, grant: Grant, base_url: &str) -> Result<String> {
        let (Grant::Download(Download { key, .. }) | Grant::Upload { key, .. }) = &grant;
        let name = key.rsplit('/').next().unwrap_or_default();
        let until = (Timestamp::now() + LINK_LIFETIME).as_second();
        let claim = BASE64.encode(serde_json::to_vec(&(&grant, until))?);
        let signature = self.0.clone().chain_update(&claim).finalize();
        let signature = BASE64.encode(signature.into_bytes());
        Ok(format!(
            "{base_url}/api/v1/files/{claim}.{signature}/{name}"
        ))
    }

    pub fn verify(&self, link: &Uri) -> Option<Grant> {
        let (claim, signature) = link.path().rsplit('/').nth(1)?.split_once('.')?;
        let expected = self.0.clone().chain_update(claim);
        expected
            .verify_slice(&BASE64.decode(signature).ok()?)
            .ok()?;
        let (grant, until): (_, i64) = serde_json::from_slice(&BASE64.decode(claim).ok()?).ok()?;
        (Timestamp::now().as_second() <= until).then_some(grant)
    }
}

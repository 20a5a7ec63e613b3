//! The data directory: all that `xldiff serve` keeps, and what `track` remembers.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use xldiff_service::Settings;

pub struct DataDir(PathBuf);

impl DataDir {
    /// Creates it if need be, for its owner's eyes only.
    pub fn open(path: &Path) -> Result<Self> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let created = builder.recursive(true).create(path);
        created.with_context(|| format!("cannot create the data directory {}", path.display()))?;
        Ok(Self(std::path::absolute(path)?))
    }

    pub(crate) fn join(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// The settings of the environment, with places in here for those it leaves open.
    pub fn settings(&self) -> Result<Settings> {
        Settings::from_env(&|name| {
            let place = match name {
                "SNAPSHOT_REPO_URL" => "snapshots.git",
                "SNAPSHOT_REPO_LOCAL_PATH" => "repo-cache",
                "TEMP_STORAGE_PATH" => "tmp",
                _ => return None,
            };
            Some(self.join(place).to_string_lossy().into_owned())
        })
    }

    /// With one server to a directory, a lease found at the start is a dead worker's.
    pub(crate) fn lock(&self) -> Result<File> {
        let file = File::create(self.join("lock"))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => bail!(
                "another xldiff serve is using {}; give this one its own --data-dir",
                self.0.display()
            ),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// A random key in Standard Webhooks' spelling, made on first use.
    pub(crate) fn secret(&self, name: &str) -> Result<String> {
        let path = self.join(name);
        if !path.exists() {
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            writeln!(file, "whsec_{}", BASE64_STANDARD.encode(random_key()?))?;
            file.as_file().sync_all()?;
            file.persist(&path)?;
        }
        let secret = fs::read_to_string(&path)?.trim().to_owned();
        let shown = path.display();
        ensure!(
            secret.starts_with("whsec_"),
            "{shown} is damaged; delete it to get a new one"
        );
        Ok(secret)
    }
}

fn random_key() -> Result<[u8; 32]> {
    let mut key = [0; 32];
    getrandom::fill(&mut key)?;
    Ok(key)
}

/// A token this long cannot be guessed, so a plain hash of it is safe to store.
pub fn new_token() -> Result<String> {
    Ok(format!(
        "xldiff_{}",
        BASE64_URL_SAFE_NO_PAD.encode(random_key()?)
    ))
}

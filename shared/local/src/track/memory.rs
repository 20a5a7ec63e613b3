//! What `track` remembers of a folder, so that it reads only the files that have changed.
//!
//! The Snapshot Repo is the record. If this is lost, the files are read again.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xldiff_history::{FileCopy, Lineage};
use xldiff_ops::files::{Stamp, write_file};
use xldiff_ops::folder_of_this_build;
use xldiff_snapshot::sha256;

const LAST_RUN: &str = "last-run.json";

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Run {
    /// Each is under its path in the folder.
    pub files: BTreeMap<String, SeenFile>,
    pub lineage: Lineage,
    /// These workbooks have their settings from the folder's file.
    #[serde(default)]
    pub configured: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SeenFile {
    pub stamp: Stamp,
    /// This is what the file held when it could last be read.
    pub version: Option<SeenVersion>,
    pub failure: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SeenVersion {
    pub sha256: String,
    pub time: Timestamp,
    pub put_back_at: Option<Timestamp>,
    /// This is the hash of the file that it was saved over.
    pub replaced: Option<String>,
}

pub(super) struct Memory {
    home: PathBuf,
    copies: PathBuf,
}

impl Memory {
    /// `identity` tells this folder and its destination from all others.
    pub fn open(all: &Path, identity: &str) -> Result<Self> {
        let home = all.join(sha256(identity.as_bytes()));
        Ok(Self {
            copies: folder_of_this_build(&home.join("copies"))?,
            home,
        })
    }

    pub fn last_run(&self) -> Run {
        read(&self.home.join(LAST_RUN)).unwrap_or_default()
    }

    pub fn keep_run(&self, run: &Run) -> Result<()> {
        write_file(&self.home.join(LAST_RUN), &serde_json::to_vec(run)?)?;
        let in_use: HashSet<_> = run
            .files
            .iter()
            .map(|(file, seen)| self.path_of(file, seen.stamp))
            .collect();
        let all = fs::read_dir(&self.copies)?.flatten().map(|it| it.path());
        all.filter(|it| !in_use.contains(it))
            .for_each(|stale| drop(fs::remove_file(stale)));
        Ok(())
    }

    pub fn copy(&self, file: &str, stamp: Stamp) -> Option<FileCopy> {
        read(&self.path_of(file, stamp))
    }

    /// One that is not kept, or only in part, is made again.
    pub fn keep_copy(&self, copy: &FileCopy, stamp: Stamp) {
        let _ = fs::write(
            self.path_of(&copy.version.file, stamp),
            serde_json::to_vec(copy).unwrap_or_default(),
        );
    }

    fn path_of(&self, file: &str, stamp: Stamp) -> PathBuf {
        self.copies
            .join(sha256(format!("{file} {stamp:?}").as_bytes()))
    }
}

fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

//! The versions of a workbook that git hands to a driver.

use std::path::Path;

use anyhow::Result;
use xldiff_history::git::Repo;
use xldiff_ops::{Content, Reader, Source, is_null_device};
use xldiff_snapshot::Snapshot;

use crate::input;

pub fn source(repo: &Repo, file: &Path, name: &Path) -> Result<Option<Source>> {
    if is_null_device(file) {
        return Ok(None);
    }
    let content = Content::Bytes(repo.smudged(input::read_file(file)?)?);
    Ok(Some(Source::new(name.to_string_lossy(), content)))
}

pub fn open(repo: &Repo, reader: &Reader, file: &Path, name: &Path) -> Result<Option<Snapshot>> {
    Ok(source(repo, file, name)?
        .map(|it| reader.open(&it))
        .transpose()?)
}

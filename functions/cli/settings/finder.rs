//! Finds the settings file of a workbook, and reads each such file only once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, anyhow};
use xldiff_history::git::Repo;

use super::found::{FILE_NAME, Found, WorkbookSettings, relative, resolved};

/// What a folder has: no settings file, a valid one, or the reason why its file is not valid.
type Lookup = Result<Option<Arc<Found>>, String>;

/// By default it looks on disk.
#[derive(Default)]
pub struct Finder {
    /// The top of a repo, and the commit to look in.
    commit: Option<(PathBuf, String)>,
    by_folder: Mutex<HashMap<PathBuf, Lookup>>,
}

impl Finder {
    /// Its workbooks are named by their paths from `top`.
    pub fn in_commit(top: PathBuf, commit: String) -> Self {
        Self {
            commit: Some((top, commit)),
            ..Self::default()
        }
    }

    /// The file that has settings for a workbook, and those settings.
    pub fn for_workbook(&self, workbook: &Path) -> Result<Option<(Arc<Found>, WorkbookSettings)>> {
        let workbook = match &self.commit {
            Some((top, _)) => top.join(workbook),
            None => resolved(workbook)?,
        };
        let Some(found) = self.nearest(&workbook)? else {
            return Ok(None);
        };
        Ok(found.of_workbook(&workbook)?.map(|own| (found, own)))
    }

    /// Settings that cannot be read may name any cell as sensitive.
    pub fn may_have_secrets(&self, workbook: &Path) -> bool {
        match self.for_workbook(workbook) {
            Ok(found) => found.is_some_and(|(_, own)| own.settings.has_secrets()),
            Err(_) => true,
        }
    }

    /// The nearest file at or above the workbook's folder, up to the top of its repo.
    fn nearest(&self, workbook: &Path) -> Result<Option<Arc<Found>>> {
        let mut by_folder = self
            .by_folder
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        for folder in workbook.ancestors().skip(1) {
            let lookup = by_folder.entry(folder.to_owned()).or_insert_with(|| {
                let found = self.read(folder).map_err(|error| format!("{error:#}"))?;
                Ok(found.map(Arc::new))
            });
            let found = lookup.clone().map_err(|why| anyhow!(why))?;
            if found.is_some() || folder.join(".git").exists() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn read(&self, folder: &Path) -> Result<Option<Found>> {
        let Some((top, commit)) = &self.commit else {
            let is_there = folder.join(FILE_NAME).is_file();
            return is_there.then(|| Found::on_disk(folder)).transpose();
        };
        let Some(folder) = relative(folder, top) else {
            return Ok(None);
        };
        let folder = if folder.is_empty() {
            folder
        } else {
            folder + "/"
        };
        let id = Repo::at(top).resolve(&format!("{commit}:{folder}{FILE_NAME}"));
        id.ok()
            .map(|_| Found::in_commit(top, commit, &folder))
            .transpose()
    }
}

//! Finds the settings file of a workbook, and reads each such file only once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::found::{Found, WorkbookSettings, resolved};
use crate::error::Result;

type ReadFolder = dyn Fn(&Path) -> Result<Option<Found>> + Send + Sync;
type ByFolder = HashMap<PathBuf, Result<Option<Arc<Found>>>>;

#[derive(Clone)]
pub struct Finder {
    read: Arc<ReadFolder>,
    pub(super) is_in_commit: bool,
    by_folder: Arc<Mutex<ByFolder>>,
}

impl Finder {
    pub fn on_disk() -> Self {
        Self {
            read: Arc::new(Found::on_disk),
            is_in_commit: false,
            by_folder: Arc::default(),
        }
    }

    /// `top` is the top of the repo's work tree.
    pub(crate) fn in_commit(top: PathBuf, commit: String) -> Self {
        Self {
            read: Arc::new(move |folder| Found::in_commit(&top, &commit, folder)),
            is_in_commit: true,
            by_folder: Arc::default(),
        }
    }

    /// Gives, as they are written, the settings of every entry that matches one of a workbook's copies.
    /// They are from the file that has some for the earliest of `copies`. No copy need exist.
    pub fn settings_of(&self, copies: &[PathBuf]) -> Result<Option<xldiff_settings::Settings>> {
        let found = copies
            .iter()
            .find_map(|it| self.for_workbook(it).transpose());
        let Some((file, _)) = found.transpose()? else {
            return Ok(None);
        };
        let copies: Vec<_> = copies
            .iter()
            .map(|it| resolved(it))
            .collect::<Result<_>>()?;
        Ok(file.of_copies(&copies))
    }

    /// Gives the file that has settings for a workbook, and those settings.
    pub(super) fn for_workbook(
        &self,
        workbook: &Path,
    ) -> Result<Option<(Arc<Found>, WorkbookSettings)>> {
        let workbook = resolved(workbook)?;
        let Some(found) = self.nearest(&workbook)? else {
            return Ok(None);
        };
        Ok(found.of_workbook(&workbook)?.map(|own| (found, own)))
    }

    /// Says which patterns of the workbook's settings file match nothing.
    pub(super) fn warnings(&self, workbook: &Path) -> Vec<String> {
        let found = resolved(workbook)
            .and_then(|it| self.nearest(&it))
            .ok()
            .flatten();
        let warning = |it: &Found, pattern| {
            format!("in {}, the path {pattern:?} matches no workbook", it.name)
        };
        found
            .iter()
            .flat_map(|it| it.idle_patterns.iter().map(|pattern| warning(it, pattern)))
            .collect()
    }

    /// Gives the nearest file at or above the workbook's folder, up to the top of its repo.
    fn nearest(&self, workbook: &Path) -> Result<Option<Arc<Found>>> {
        let mut by_folder = self
            .by_folder
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        for folder in workbook.ancestors().skip(1) {
            let read = || Ok((self.read)(folder)?.map(Arc::new));
            let found = by_folder
                .entry(folder.to_owned())
                .or_insert_with(read)
                .clone()?;
            if found.is_some() || folder.join(".git").exists() {
                return Ok(found);
            }
        }
        Ok(None)
    }
}

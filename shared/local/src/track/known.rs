//! What the Snapshot Repo already has of a tracked folder.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use jiff::Timestamp;
use xldiff_history::FileCopy;
use xldiff_history::list::as_typed;
use xldiff_history::record::RecordedVersion;
use xldiff_history::status::WorkbookStatus;
use xldiff_ops::sign_off::Recorded;
use xldiff_repo::RepoPath;

pub(super) struct Known {
    /// Each is under its name below the folder that they are tracked into.
    pub workbooks: BTreeMap<String, WorkbookStatus>,
    pub may_configure: bool,
    /// For each hash, this has the workbooks that hold it, and the file that it came from.
    by_hash: HashMap<String, Vec<(String, String)>>,
    /// For each file, this has the last version that came from it.
    pub by_file: HashMap<String, RecordedVersion>,
}

impl Known {
    pub fn read(recorded: Recorded<'_>, into: &RepoPath) -> Result<Self> {
        let (status, prefix) = (recorded.status()?, format!("{into}/"));
        let mut known = Self {
            workbooks: BTreeMap::new(),
            may_configure: status.may_configure,
            by_hash: HashMap::new(),
            by_file: HashMap::new(),
        };
        for workbook in status.workbooks {
            let Some(name) = workbook.workbook.strip_prefix(&prefix) else {
                continue;
            };
            let name = as_typed(name).into_owned();
            for version in &workbook.versions {
                let last = known.by_file.get(&version.subject);
                if last.is_none_or(|it| it.recorded_at < version.recorded_at) {
                    known
                        .by_file
                        .insert(version.subject.clone(), version.clone());
                }
                known
                    .by_hash
                    .entry(version.sha256.clone())
                    .or_default()
                    .push((name.clone(), version.subject.clone()));
            }
            known.workbooks.insert(name, workbook);
        }
        Ok(known)
    }

    /// Gives the workbook in which `copy` is, or was, the version with this hash. Several models may each begin as
    /// the same template, so the hash alone does not tell. `is_renamed` is asked about the file that it came from.
    pub fn workbook_of(
        &self,
        sha256: &str,
        copy: &FileCopy,
        is_renamed: impl Fn(&str) -> bool,
    ) -> Option<&String> {
        let all = self.by_hash.get(sha256)?;
        let own = all.iter().find(|(_, file)| *file == copy.version.file);
        let alike = || all.iter().find(|(_, file)| copy.is_named_like(file));
        let renamed = || all.iter().find(|(_, file)| is_renamed(file));
        own.or_else(alike).or_else(renamed).map(|it| &it.0)
    }

    /// Gives a workbook's stored settings, as JSON.
    pub fn settings_of(&self, workbook: &str) -> Option<&String> {
        self.workbooks.get(workbook)?.settings.as_ref()
    }

    /// A file that was put back is a new version, although the workbook has had its content before.
    pub fn has(&self, workbook: &str, sha256: &str, put_back_at: Option<Timestamp>) -> bool {
        let mut versions = self
            .workbooks
            .get(workbook)
            .into_iter()
            .flat_map(|it| &it.versions);
        versions.any(|it| it.sha256 == sha256 && Some(it.saved_at) >= put_back_at)
    }
}

//! What the Snapshot Repo already has of a tracked folder.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use xldiff_history::status::WorkbookStatus;
use xldiff_ops::sign_off::Recorded;
use xldiff_repo::RepoPath;

pub(super) struct Known {
    /// Each is under its name below the folder that they are tracked into.
    pub workbooks: BTreeMap<String, WorkbookStatus>,
    pub may_configure: bool,
    /// For each hash, this has its workbook and the time of its newest version there.
    versions: HashMap<String, (String, Timestamp)>,
}

impl Known {
    pub fn read(recorded: Recorded<'_>, into: &RepoPath) -> Result<Self> {
        let (status, prefix) = (recorded.status()?, format!("{into}/"));
        let mut known = Self {
            workbooks: BTreeMap::new(),
            may_configure: status.may_configure,
            versions: HashMap::new(),
        };
        for workbook in status.workbooks {
            let Some(name) = workbook.workbook.strip_prefix(&prefix) else {
                continue;
            };
            let name = percent_decode_str(name).decode_utf8_lossy().into_owned();
            known.versions.extend(
                workbook
                    .versions
                    .iter()
                    .rev()
                    .map(|it| (it.sha256.clone(), (name.clone(), it.saved_at))),
            );
            known.workbooks.insert(name, workbook);
        }
        Ok(known)
    }

    pub fn workbook_of(&self, sha256: &str) -> Option<&String> {
        self.versions.get(sha256).map(|it| &it.0)
    }

    /// A file that was put back is a new version, although the repo has had its content before.
    pub fn has(&self, sha256: &str, put_back_at: Option<Timestamp>) -> bool {
        self.versions
            .get(sha256)
            .is_some_and(|it| put_back_at.is_none_or(|time| it.1 >= time))
    }
}

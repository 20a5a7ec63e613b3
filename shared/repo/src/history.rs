//! A workbook's line of history, and which commit each job made.

use std::collections::{HashMap, HashSet};

use gix::ObjectId;
use xldiff_history::Version;
use xldiff_history::list::{JobCommit, LATEST, TRAILER, folder_named};
use xldiff_history::record::StoredSettings;

use crate::cache::Cache;
use crate::{Error, RepoPath, SnapshotRepo};

/// Commits without their trees are small, and each fetch is a round trip.
pub(crate) const COMMITS_PER_FETCH: usize = 1000;

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct History {
    /// The newest is first.
    pub versions: Vec<Version>,
    /// Each version's parents are indexes into `versions`.
    pub parents: Vec<Vec<usize>>,
    pub settings: Option<StoredSettings>,
}

impl SnapshotRepo {
    /// It is never empty. `name` is a workbook's folder, or the end of just one.
    pub fn history(&self, name: &RepoPath) -> Result<History, Error> {
        let typed = name.as_str().strip_suffix(&format!("/{LATEST}"));
        let mut folder = RepoPath::parse(typed.unwrap_or(name.as_str()))?;
        let list = match self.versions(&folder) {
            Err(Error::NotFound(_)) => {
                folder = self.workbook_named(&folder)?;
                self.versions(&folder)?
            }
            found => found?,
        };
        if list.tracked().next().is_none() {
            let why = format!("{folder} has no version on the tracked ref");
            return Err(Error::NotFound(why));
        }
        let without_origin = list
            .tracked()
            .filter(|line| line.origin_commit.is_none() || line.origin_author.is_none());
        let jobs: HashSet<_> = without_origin.map(|line| line.job_id.as_str()).collect();
        let commits = self.retrying(|cache| {
            let tip = cache.tip()?.commit;
            commits_of_jobs(cache, tip, &jobs)
        })?;
        let versions = list
            .tracked()
            .map(|line| line.version(folder.as_str(), commits.get(&line.job_id)));
        Ok(History {
            versions: versions.collect(),
            parents: list.tracked_parents(),
            settings: self.record(&folder)?.settings,
        })
    }

    fn workbook_named(&self, name: &RepoPath) -> Result<RepoPath, Error> {
        let folders = self.workbooks()?;
        let found = folder_named(name.as_str(), folders.iter().map(RepoPath::as_str))?;
        let missing = || Error::NotFound(format!("the Snapshot Repo has no workbook {name}"));
        RepoPath::parse(found.ok_or_else(missing)?)
    }
}

/// Walks back from the tip, over commits alone, until it has met all these jobs. One is missing
/// only if the history was rewritten.
pub(crate) fn commits_of_jobs(
    cache: &mut Cache,
    tip: Option<ObjectId>,
    jobs: &HashSet<&str>,
) -> Result<HashMap<String, JobCommit>, Error> {
    let (mut found, mut next) = (HashMap::new(), tip);
    while let Some(id) = next.filter(|_| found.len() < jobs.len()) {
        cache.need_commits(id, COMMITS_PER_FETCH)?;
        let commit = cache.commit(id)?;
        let message = commit.message.to_string();
        let job = message.rsplit_once(&format!("\n{TRAILER}: "));
        if let Some(job) = job.and_then(|(_, job)| jobs.get(job.trim())) {
            let author = format!("{} <{}>", commit.author.name, commit.author.email);
            let id = id.to_string();
            found.insert(job.to_string(), JobCommit { id, author });
        }
        next = commit.parents.first().copied();
    }
    Ok(found)
}

//! Retention: copies the whole history to another repo, checks the copy, and only then drops old
//! versions from this one.

use std::collections::HashSet;

use gix::ObjectId;
use jiff::Timestamp;
use serde::Serialize;
use xldiff_history::list::List;
use xldiff_history::record::{State, WorkbookRecord};

use crate::cache::{Cache, Tip};
use crate::prune::{Dropped, DroppedVersions, history_without};
use crate::read::{homes, read_record, read_versions};
use crate::{Error, RepoPath, SnapshotRepo};

/// GitHub takes 2 GB in one push, and commits differ in size.
const BYTES_PER_PUSH: u64 = 500 << 20;

/// Which versions stay in the Snapshot Repo.
pub struct Retention {
    /// Each workbook's newest so many. `latest/` stays even if this is 0.
    pub newest: usize,
    /// Also all that were made at this time or later.
    pub since: Option<Timestamp>,
}

#[derive(Debug, Serialize)]
pub struct Archived {
    /// Those that lose a version.
    pub workbooks: Vec<ArchivedWorkbook>,
    /// The commit that the archive holds, and the one that takes its place in the Snapshot Repo.
    pub archived_commit: String,
    pub new_commit: String,
    /// What the branch's objects take on disk.
    pub bytes_before: u64,
    pub bytes_after: u64,
}

#[derive(Debug, Serialize)]
pub struct ArchivedWorkbook {
    pub workbook: RepoPath,
    pub kept: usize,
    /// Names of folders below `snapshots/`.
    pub dropped: Vec<String>,
    /// The newest version that has left the repo, now or earlier, was made then.
    #[serde(skip)]
    archived_until: Option<Timestamp>,
}

impl Retention {
    fn apply(
        &self,
        workbook: RepoPath,
        versions: &List,
        record: &WorkbookRecord,
    ) -> ArchivedWorkbook {
        let newest = versions.tracked().take(self.newest.max(1));
        let mut kept: HashSet<&str> = newest.map(|line| &*line.snapshot).collect();
        // Versions from other refs do not push the tracked ones out, nor the other way round.
        let untracked = versions.iter().rev().filter(|line| !line.tracked);
        kept.extend(untracked.take(self.newest).map(|line| &*line.snapshot));
        // Later versions are judged against the last approved one, and the settings name the cells of theirs.
        let recorded = record.versions();
        let last_approved = recorded.iter().rfind(|it| it.state == State::Approved);
        kept.extend(last_approved.map(|it| it.snapshot()));
        kept.extend(record.settings.iter().flat_map(|it| it.snapshots()));
        let is_recent = |time| self.since.is_some_and(|since| time >= since);
        kept.extend(
            versions
                .iter()
                .filter(|it| is_recent(it.made_at()))
                .map(|it| &*it.snapshot),
        );
        // A file that was committed twice in a row has its approvals under the first name.
        for run in record
            .lines
            .chunk_by(|one, next| one.sha256() == next.sha256())
        {
            if run.iter().any(|line| kept.contains(&*line.snapshot)) {
                let is_judged =
                    |name: &&str| record.approvals.iter().any(|it| it.snapshot == *name);
                kept.extend(run.iter().map(|line| &*line.snapshot).filter(is_judged));
            }
        }
        let (kept, dropped): (Vec<_>, Vec<_>) = versions
            .iter()
            .partition(|line| kept.contains(&*line.snapshot));
        ArchivedWorkbook {
            workbook,
            kept: kept.len(),
            archived_until: dropped
                .iter()
                .map(|line| line.made_at())
                .chain(record.archived_until)
                .max(),
            dropped: dropped.iter().map(|line| line.snapshot.clone()).collect(),
        }
    }
}

impl SnapshotRepo {
    /// With `dry_run`, or if no version is to be dropped, neither repo is changed.
    pub fn archive(
        &self,
        archive: &SnapshotRepo,
        retention: &Retention,
        dry_run: bool,
    ) -> Result<Archived, Error> {
        if archive.remote.is_same(&self.remote) {
            return Err(same_repo());
        }
        let Tip { branch, commit } = self.retrying(|cache| cache.tip())?;
        let empty = || Error::NotFound(format!("the Snapshot Repo {} is empty", self.remote));
        let tip = commit.ok_or_else(empty)?;
        let scratch = tempfile::tempdir_in(std::path::absolute(&self.config.cache_dir)?)?;
        let mut whole = Cache::whole(self, &scratch.path().join("repo"), tip)?;

        let mut workbooks = Vec::new();
        for (workbook, home) in homes(&mut whole, Some(tip))? {
            let record = read_record(&mut whole, &workbook, &home)?;
            workbooks.push(retention.apply(workbook, &read_versions(&mut whole, &home)?, &record));
        }
        workbooks.retain(|workbook| !workbook.dropped.is_empty());
        let new_tip = history_without(&mut whole, tip, &dropped(&workbooks))?;
        let archived = Archived {
            archived_commit: tip.to_string(),
            new_commit: new_tip.to_string(),
            bytes_before: size(&whole, tip)?,
            bytes_after: size(&whole, new_tip)?,
            workbooks,
        };
        if archived.workbooks.is_empty() {
            return Ok(archived);
        }
        let steps = steps_to_copy(&whole, tip, archive, archived.bytes_before)?;
        if dry_run {
            return Ok(archived);
        }

        archive.retrying(|cache| cache.create_remote())?;
        let its_branch = archive.retrying(|cache| cache.tip())?.branch;
        for step in steps {
            push(&whole, archive, &format!("{step}:{its_branch}"))?;
        }
        self.check_is_not(archive, &whole, tip)?;
        check_copy(archive, &scratch.path().join("copy"), tip)?;

        let replace = whole.git().args(["push", "--quiet", "--no-verify"]);
        let replace = replace.args([format!("--force-with-lease={branch}:{tip}")]);
        match replace
            .args(["origin", &format!("{new_tip}:{branch}")])
            .run()
        {
            Err(Error::Overtaken(_)) => Err(Error::Invalid(
                "a version was added meanwhile, so nothing was dropped; run this again".to_owned(),
            )),
            replaced => replaced.map(|_| archived),
        }
    }

    /// One repo can have many addresses, so this tags the archive and looks for that tag here.
    fn check_is_not(&self, archive: &Self, whole: &Cache, tip: ObjectId) -> Result<(), Error> {
        let tag = format!("refs/tags/xldiff-archive-{}", tip.to_hex_with_len(12));
        push(whole, archive, &format!("{tip}:{tag}"))?;
        let seen_here = whole.git().args(["ls-remote", "origin", &tag]).run()?;
        if seen_here.trim().is_empty() {
            return Ok(());
        }
        push(whole, archive, &format!(":{tag}"))?;
        Err(same_repo())
    }
}

fn same_repo() -> Error {
    Error::Invalid("the archive must be another repo than the Snapshot Repo".to_owned())
}

fn dropped(workbooks: &[ArchivedWorkbook]) -> Dropped<'_> {
    let of_each = workbooks.iter().map(|it| {
        let names = it.dropped.iter().map(String::as_str);
        (
            it.workbook.as_str(),
            DroppedVersions {
                names: names.collect(),
                until: it.archived_until.unwrap_or_default(),
            },
        )
    });
    of_each.collect()
}

fn size(whole: &Cache, commit: ObjectId) -> Result<u64, Error> {
    let count = whole.git().args(["rev-list", "--objects", "--disk-usage"]);
    let bytes = count.args([commit.to_string()]).run()?;
    bytes.trim().parse().map_err(Error::cache)
}

/// The commits to push, oldest first. The archive may hold what an interrupted run left.
fn steps_to_copy(
    whole: &Cache,
    tip: ObjectId,
    archive: &SnapshotRepo,
    bytes: u64,
) -> Result<Vec<String>, Error> {
    let list = whole.git().args(["rev-list", "--first-parent"]);
    let list = list.args([tip.to_string()]).run()?;
    let mut missing: Vec<&str> = list.lines().collect();
    let pushes = usize::try_from(bytes / BYTES_PER_PUSH + 1).map_err(Error::cache)?;
    let commits_per_push = missing.len().div_ceil(pushes);
    if let Some(has) = archive.retrying(|cache| cache.tip())?.commit {
        let has = has.to_string();
        let place = missing.iter().position(|id| *id == has);
        missing.truncate(place.ok_or_else(|| {
            Error::Invalid(format!(
                "{} holds another history; each archive needs an empty repo",
                archive.remote
            ))
        })?);
    }
    let steps = missing.into_iter().step_by(commits_per_push).rev();
    Ok(steps.map(str::to_owned).collect())
}

fn push(whole: &Cache, to: &SnapshotRepo, refspec: &str) -> Result<(), Error> {
    let git = whole.git_for(to).args(["push", "--quiet", "--no-verify"]);
    git.args(["origin", refspec]).run().map(drop)
}

/// Fetches the archive afresh. Git hashes each object that it receives and fails if one is missing, so
/// a copy with the same commit is the same in every byte.
fn check_copy(archive: &SnapshotRepo, dir: &std::path::Path, tip: ObjectId) -> Result<(), Error> {
    let checked = match archive.retrying(|cache| cache.tip())?.commit == Some(tip) {
        true => Cache::whole(archive, dir, tip).map(drop),
        false => Err(Error::Invalid("its branch has another commit".to_owned())),
    };
    checked.map_err(|why| {
        Error::Invalid(format!(
            "the archive could not be read back, so nothing was dropped: {why}"
        ))
    })
}

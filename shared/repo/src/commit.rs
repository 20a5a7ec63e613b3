//! One extract job, one commit.

use std::path::PathBuf;

use gix::ObjectId;
use gix::objs::Tree;
use gix::objs::tree::EntryKind;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use xldiff_history::list::{Assessment, FORMAT_VERSION, LATEST, Line, List, SNAPSHOTS, VERSIONS};
use xldiff_snapshot::{Provenance, compact_time};

use crate::cache::Cache;
use crate::history::commits_of_jobs;
use crate::home::{Home, NewCommit, plain};
use crate::read::{entry, read_versions};
use crate::tree::{set, set_text, write, write_folder};
use crate::{Error, Person, RepoPath, SnapshotRepo};

/// Snapshots hold their own hashes, so git must not touch their line ends. `git log -p` is about
/// `latest/`, and there about what a person changed.
const ATTRIBUTES: &str = "\
* -text -filter
versions.jsonl -diff linguist-generated
snapshots/** -diff linguist-generated
latest/results/** -diff linguist-generated
";

/// A snapshot to commit.
#[derive(Clone)]
pub struct NewSnapshot {
    /// Holds `manifest.json` and all that it lists.
    pub folder: PathBuf,
    pub workbook: RepoPath,
    pub provenance: Provenance,
    /// Committing again with the same id finds the first commit, and makes no second one.
    pub job_id: String,
    pub accepted_at: Timestamp,
    pub sequencer: Option<String>,
    /// A file from a folder belongs to no ref, and so is always part of its workbook's history.
    pub has_no_ref: bool,
    pub submitted_by: Option<String>,
    pub parents: Vec<String>,
    pub children: Vec<String>,
    pub assessment: Option<Assessment>,
}

#[derive(Debug, Serialize)]
pub struct Committed {
    pub commit_sha: String,
    pub snapshot_path: RepoPath,
    /// Whether `latest/` holds this snapshot.
    pub latest: bool,
}

impl Committed {
    fn new(commit_sha: String, workbook: &RepoPath, versions: &List, name: &str) -> Self {
        Self {
            commit_sha,
            snapshot_path: workbook.join(SNAPSHOTS).join(name),
            latest: versions.is_latest(name),
        }
    }

    /// If the history was rewritten and the job's commit is gone, the tip stands in for it.
    fn earlier(
        cache: &mut Cache,
        tip: Option<ObjectId>,
        workbook: &RepoPath,
        versions: &List,
        job_id: &str,
    ) -> Result<Option<Self>, Error> {
        let ours = versions.iter().find(|version| version.job_id == job_id);
        let (Some(ours), Some(tip)) = (ours, tip) else {
            return Ok(None);
        };
        let mut found = commits_of_jobs(cache, Some(tip), &[job_id].into())?;
        let commit = found.remove(job_id).map_or(tip.to_string(), |own| own.id);
        Ok(Some(Self::new(commit, workbook, versions, &ours.snapshot)))
    }
}

impl SnapshotRepo {
    /// The commit that a job has already made, if it has.
    pub fn commit_of(&self, workbook: &RepoPath, job_id: &str) -> Result<Option<Committed>, Error> {
        self.retrying(|cache| {
            let tip = cache.tip()?.commit;
            let home = Home::open(cache, tip, workbook)?.tree;
            let versions = read_versions(cache, &home)?;
            Committed::earlier(cache, tip, workbook, &versions, job_id)
        })
    }

    /// Makes the snapshot's commit in the cache, and moves `head` on to it.
    pub(crate) fn commit_on(
        &self,
        cache: &mut Cache,
        head: &mut Option<ObjectId>,
        new: &NewSnapshot,
    ) -> Result<Committed, Error> {
        self.allows(&new.workbook)
            .map_err(|why| Error::Invalid(why.to_string()))?;
        let mut home = Home::open(cache, *head, &new.workbook)?;
        let mut versions = read_versions(cache, &home.tree)?;

        // A lease cannot stop a worker that lost it from pushing, nor tell us of a push whose reply
        // was lost. The tip can.
        if let Some(done) = Committed::earlier(cache, *head, &new.workbook, &versions, &new.job_id)?
        {
            return Ok(done);
        }

        let mut snapshots = match entry(&home.tree, SNAPSHOTS) {
            Some(found) => cache.tree(found.oid)?,
            None => Tree::empty(),
        };
        let name = free_name(&snapshots, new);
        let message = message(new);
        versions.insert(self.line(new, &name, &message))?;

        let snapshot = write_folder(cache, &new.folder, self.config.max_file_bytes)?;
        set(&mut snapshots, &name, EntryKind::Tree, snapshot);
        let snapshots = write(cache, snapshots)?;
        set(&mut home.tree, SNAPSHOTS, EntryKind::Tree, snapshots);
        if versions.is_latest(&name) {
            set(&mut home.tree, LATEST, EntryKind::Tree, snapshot);
        }
        set_text(cache, &mut home.tree, VERSIONS, &versions.to_text())?;
        set_text(cache, &mut home.tree, ".gitattributes", ATTRIBUTES)?;

        let (origin, committer) = (&new.provenance.origin, &self.config.committer);
        let author = origin.origin_author.as_ref().or(new.submitted_by.as_ref());
        let author = author.map(|it| Person::parse(it));
        let commit = NewCommit {
            author: author.as_ref().unwrap_or(committer),
            authored_at: origin.origin_committed_at.unwrap_or(new.accepted_at),
            committer,
            message: &message,
            job_id: &new.job_id,
        };
        let commit = home.commit(cache, head, &commit)?;
        Ok(Committed::new(
            commit.to_string(),
            &new.workbook,
            &versions,
            &name,
        ))
    }

    fn line(&self, new: &NewSnapshot, name: &str, message: &str) -> Line {
        let short = |name: &str| name.strip_prefix("refs/heads/").unwrap_or(name).to_owned();
        let origin_ref = new.provenance.origin.origin_ref.as_deref();
        let tracked =
            self.config.tracked_ref.as_deref().is_none_or(|tracked| {
                new.has_no_ref || origin_ref.map(short) == Some(short(tracked))
            });
        let subject = message.lines().next().unwrap_or_default();
        Line {
            format_version: FORMAT_VERSION,
            snapshot: name.to_owned(),
            job_id: new.job_id.clone(),
            accepted_at: new.accepted_at,
            tracked,
            subject: subject.chars().take(200).collect(),
            origin_commit: new.provenance.origin.origin_commit.clone(),
            origin_author: new.provenance.origin.origin_author.clone(),
            origin_committed_at: new.provenance.origin.origin_committed_at,
            origin_ref: origin_ref.map(str::to_owned),
            sequencer: new.sequencer.as_deref().map(str::to_uppercase),
            submitted_by: new.submitted_by.clone(),
            parents: new.parents.clone(),
            children: new.children.clone(),
            assessment: new.assessment.clone(),
        }
    }
}

fn free_name(snapshots: &Tree, new: &NewSnapshot) -> String {
    let mut time = new.accepted_at;
    loop {
        let name = format!("{}-{}", compact_time(time), new.provenance.original_sha256);
        if entry(snapshots, &name).is_none() {
            return name;
        }
        time += SignedDuration::from_secs(1);
    }
}

fn message(new: &NewSnapshot) -> String {
    let given = new
        .provenance
        .origin
        .origin_commit_message
        .as_deref()
        .map(str::trim);
    let message = match given {
        Some(message) if !message.is_empty() => message.to_owned(),
        _ => format!(
            "[excel-snapshot] Snapshot for {} @ {:.0}",
            new.provenance
                .workbook_filename
                .replace(char::is_control, " "),
            new.accepted_at
        ),
    };
    plain(&message)
}

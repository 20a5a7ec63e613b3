//! One extract job, one commit.

use std::path::PathBuf;

use gix::ObjectId;
use gix::objs::Tree;
use gix::objs::tree::EntryKind;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use xldiff_history::list::{FORMAT_VERSION, LATEST, Line, List, SNAPSHOTS, TRAILER, VERSIONS};
use xldiff_snapshot::{Provenance, compact_time};

use crate::cache::Cache;
use crate::history::commits_of_jobs;
use crate::read::{entry, read_versions};
use crate::tree::{set, write, write_folder};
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
            let home = descend(cache, tip, workbook)?.home;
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
        let Folders { above, mut home } = descend(cache, *head, &new.workbook)?;
        let mut versions = read_versions(cache, &home)?;

        // A lease cannot stop a worker that lost it from pushing, nor tell us of a push whose reply
        // was lost. The tip can.
        if let Some(done) = Committed::earlier(cache, *head, &new.workbook, &versions, &new.job_id)?
        {
            return Ok(done);
        }

        let mut snapshots = match entry(&home, SNAPSHOTS) {
            Some(found) => cache.tree(found.oid)?,
            None => Tree::empty(),
        };
        let name = free_name(&snapshots, new);
        let message = message(new);
        versions.insert(self.line(new, &name, &message))?;

        let snapshot = write_folder(cache, &new.folder, self.config.max_file_bytes)?;
        set(&mut snapshots, &name, EntryKind::Tree, snapshot);
        let snapshots = write(cache, snapshots)?;
        set(&mut home, SNAPSHOTS, EntryKind::Tree, snapshots);
        if versions.is_latest(&name) {
            set(&mut home, LATEST, EntryKind::Tree, snapshot);
        }
        for (file, text) in [
            (VERSIONS, &*versions.to_text()),
            (".gitattributes", ATTRIBUTES),
        ] {
            let blob = cache.objects.write_blob(text)?.detach();
            set(&mut home, file, EntryKind::Blob, blob);
        }
        let mut tree = write(cache, home)?;
        for (mut folder, name) in above.into_iter().rev().zip(new.workbook.names().rev()) {
            set(&mut folder, name, EntryKind::Tree, tree);
            tree = write(cache, folder)?;
        }

        let committer = &self.config.committer;
        let author = new
            .provenance
            .origin
            .origin_author
            .as_deref()
            .map(Person::parse);
        let authored_at = new
            .provenance
            .origin
            .origin_committed_at
            .unwrap_or(new.accepted_at);
        let commit = gix::objs::Commit {
            tree,
            parents: head.iter().copied().collect(),
            author: author.as_ref().unwrap_or(committer).at(authored_at),
            committer: committer.at(Timestamp::now()),
            encoding: None,
            message: format!("{message}\n\n{TRAILER}: {}\n", new.job_id).into(),
            extra_headers: Vec::new(),
        };
        let commit = cache.objects.write_object(commit)?.detach();
        *head = Some(commit);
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
        // A dropped file belongs to no ref, and is its workbook's only line of history.
        let tracked = self.config.tracked_ref.as_deref().is_none_or(|tracked| {
            new.sequencer.is_some() || origin_ref.map(short) == Some(short(tracked))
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
        }
    }
}

/// The folders on the way to a workbook. Those not yet made are empty.
struct Folders {
    /// From the top.
    above: Vec<Tree>,
    /// The workbook's own.
    home: Tree,
}

fn descend(
    cache: &mut Cache,
    tip: Option<ObjectId>,
    workbook: &RepoPath,
) -> Result<Folders, Error> {
    let taken = |why: &str| Error::Invalid(format!("cannot keep a workbook at {workbook}: {why}"));
    let mut above = Vec::new();
    let mut folder = cache.root(tip)?;
    for name in workbook.names() {
        if !above.is_empty() && entry(&folder, VERSIONS).is_some() {
            return Err(taken("it is inside another workbook's folder"));
        }
        let below = match entry(&folder, name) {
            Some(found) if found.mode.is_tree() => cache.tree(found.oid)?,
            Some(_) => return Err(taken(&format!("{name} is a file"))),
            None if name == VERSIONS => return Err(taken("that name is reserved")),
            None => Tree::empty(),
        };
        above.push(std::mem::replace(&mut folder, below));
    }
    if !folder.entries.is_empty() && entry(&folder, VERSIONS).is_none() {
        return Err(taken("that folder holds other things"));
    }
    Ok(Folders {
        above,
        home: folder,
    })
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
    // Only we may say which job a commit belongs to.
    message
        .replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
        .replace(&format!("{TRAILER}:"), &format!("Quoted-{TRAILER}="))
}

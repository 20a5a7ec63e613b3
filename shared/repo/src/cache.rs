//! A bare, filtered copy of a remote that holds only the objects that were asked for.
//!
//! The tip of a Snapshot Repo holds every snapshot ever made, so even a shallow clone would grow
//! with the repo. Here each commit, tree and blob is fetched by its id, when it is first needed.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gix::ObjectId;
use gix::objs::Tree;
use sha2::{Digest, Sha256};

use crate::git::Git;
use crate::{Error, SnapshotRepo};

/// Between tries at the lock. A blocking wait could not end at the deadline.
const LOCK_PAUSE: Duration = Duration::from_millis(10);

/// A cache past either bound is thrown away, which costs a few small fetches.
const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 2000;

pub(crate) struct Cache<'a> {
    repo: &'a SnapshotRepo,
    dir: PathBuf,
    pub objects: gix::Repository,
}

/// The branch that holds the snapshots, as the remote has it now.
pub(crate) struct Tip {
    pub branch: String,
    /// `None` before the first commit.
    pub commit: Option<ObjectId>,
}

impl<'a> Cache<'a> {
    /// Gives `work` the cache to itself, among all threads and processes.
    pub fn with<T>(
        repo: &'a SnapshotRepo,
        work: impl FnOnce(&mut Cache) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let name = hex::encode(&Sha256::digest(repo.remote.to_string())[..8]);
        let home = std::path::absolute(&repo.config.cache_dir)?.join(name);
        fs::create_dir_all(&home)?;
        let _lock = lock(repo, &home.with_extension("lock"))?;

        // Only a cache that was put away in good order is called `idle`. One that a killed process
        // was using may hold git's lock files, or have a git still writing to it.
        let (idle, dir) = (home.join("idle"), home.join(fastrand::u64(..).to_string()));
        if fs::rename(&idle, &dir).is_err() {
            let _ = fs::remove_dir_all(&home);
            init_bare(repo, &dir)?;
        }
        borrow_objects(repo, &dir)?;
        let objects = open(&dir)?;
        let result = work(&mut Cache {
            repo,
            dir: dir.clone(),
            objects,
        });
        let suspect = matches!(result, Err(Error::Cache(_) | Error::TimedOut(_)));
        if suspect || is_oversized(&dir) || fs::rename(&dir, &idle).is_err() {
            let _ = fs::remove_dir_all(&home);
        }
        result
    }

    /// A cache of its own in `dir`, which holds `commit` and all that came before it.
    pub fn whole(repo: &'a SnapshotRepo, dir: &Path, commit: ObjectId) -> Result<Self, Error> {
        init_bare(repo, dir)?;
        Git::new(repo, Some(dir))
            .args(["fetch", "--quiet", "--no-tags", "--recurse-submodules=no"])
            .args(["origin", &format!("{commit}:refs/heads/whole")])
            .run()?;
        Ok(Self {
            repo,
            dir: dir.to_owned(),
            objects: open(dir)?,
        })
    }

    /// Git in this cache, with another repo as its remote.
    pub fn git_for<'b>(&self, other: &'b SnapshotRepo) -> Git<'b> {
        Git::new(other, Some(&self.dir))
    }

    pub fn git(&self) -> Git<'a> {
        Git::new(self.repo, Some(&self.dir))
    }

    /// Makes the remote, if it is a folder of this machine that is missing or empty.
    pub fn create_remote(&self) -> Result<(), Error> {
        match self.repo.remote.folder() {
            Some(folder) if is_vacant(folder) => init_bare(self.repo, folder),
            _ => Ok(()),
        }
    }

    pub fn tip(&mut self) -> Result<Tip, Error> {
        let chosen = self.repo.config.branch.as_deref();
        let wanted = format!("refs/heads/{}", chosen.unwrap_or("main"));
        if self.repo.remote.folder().is_some_and(is_vacant) {
            let (branch, commit) = (wanted, None);
            return Ok(Tip { branch, commit });
        }
        let mut hurried = self.repo.clone();
        let soon = hurried
            .config
            .first_answer_within
            .map(|time| Instant::now() + time);
        hurried.deadline = soon.map_or(hurried.deadline, |it| it.min(hurried.deadline));
        let listing = self
            .git_for(&hurried)
            .args(["ls-remote", "--symref", "origin"]);
        let listing = listing
            .args(["HEAD", &wanted])
            .run()
            .map_err(|error| match error {
                Error::TimedOut(url) if soon.is_some() => Error::Unreachable {
                    url,
                    said: "it did not answer".to_owned(),
                },
                other => other,
            })?;
        let refs = || listing.lines().filter_map(|line| line.split_once('\t'));
        let commit_of = |name: &str| {
            let mut named = refs().filter(|(_, listed)| *listed == name);
            named.find_map(|(id, _)| ObjectId::from_hex(id.as_bytes()).ok())
        };
        let head = refs().find_map(|(target, _)| target.strip_prefix("ref: "));
        let (branch, commit) = match (chosen, head, commit_of(&wanted)) {
            (None, Some(head), _) => (head.to_owned(), commit_of("HEAD")),
            (None, None, None) => (self.unborn_branch()?, None),
            (_, _, commit) => (wanted, commit),
        };
        if let Some(commit) = commit {
            self.need_commits(commit, 1)?;
        }
        Ok(Tip { branch, commit })
    }

    /// The branch that a clone of an empty remote would look for. Only `clone` is told its name.
    fn unborn_branch(&self) -> Result<String, Error> {
        let probe = tempfile::tempdir_in(&self.dir)?;
        Git::new(self.repo, None)
            .args(["clone", "--quiet", "--bare", "--no-local", "--template="])
            .args(["--depth=1", "--filter=tree:0", "--"])
            .args([self.repo.remote.to_string()])
            .args([probe.path()])
            .run()?;
        let head = Git::new(self.repo, Some(probe.path())).args(["symbolic-ref", "HEAD"]);
        Ok(head.run()?.trim().to_owned())
    }

    /// Unless `commit` is here, fetches `depth` commits from it back, without their trees.
    pub fn need_commits(&mut self, commit: ObjectId, depth: usize) -> Result<(), Error> {
        self.fetch([commit], Some(format!("--depth={depth}")))
    }

    /// Fetches those of these trees and blobs that are missing, and nothing below them.
    pub fn need(&mut self, ids: impl IntoIterator<Item = ObjectId>) -> Result<(), Error> {
        self.fetch(ids, None)
    }

    fn fetch(
        &mut self,
        ids: impl IntoIterator<Item = ObjectId>,
        depth: Option<String>,
    ) -> Result<(), Error> {
        let missing = ids.into_iter().filter(|id| !self.objects.has_object(id));
        let wanted: String = missing.map(|id| format!("{id}\n")).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        // The remote is a promisor for this command alone, so that a push never fetches. Git must
        // not name what it has: having a commit here does not mean having its trees.
        self.git()
            .config("remote.origin.promisor", "true")
            .config("remote.origin.partialclonefilter", "tree:0")
            .config("fetch.negotiationAlgorithm", "noop")
            .args(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head"])
            .args(["--recurse-submodules=no", "--filter=tree:0", "--stdin"])
            .args(depth)
            .args(["origin"])
            .input(wanted)
            .run()?;
        // gix sizes its table of packs when it opens a repo.
        self.objects = open(&self.dir)?;
        Ok(())
    }

    pub fn push(&self, commit: ObjectId, branch: &str) -> Result<(), Error> {
        // A thin pack would need the blobs of the version before.
        self.git()
            .config("core.bigFileThreshold", "16m")
            .args(["push", "--quiet", "--no-thin", "--no-verify", "origin"])
            .args([format!("{commit}:{branch}")])
            .run()
            .map(drop)
    }

    /// The top folder of a commit. With no commit it is empty.
    pub fn root(&mut self, commit: Option<ObjectId>) -> Result<Tree, Error> {
        let Some(commit) = commit else {
            return Ok(Tree::empty());
        };
        let id = self.commit(commit)?.tree;
        self.tree(id)
    }

    pub fn commit(&self, id: ObjectId) -> Result<gix::objs::Commit, Error> {
        let commit = self.objects.find_commit(id)?;
        let decoded = commit.decode().map_err(Error::cache)?;
        decoded.into_owned().map_err(Error::cache)
    }

    pub fn tree(&mut self, id: ObjectId) -> Result<Tree, Error> {
        self.need([id])?;
        let tree = self.objects.find_tree(id)?;
        Ok(tree.decode().map_err(Error::cache)?.into())
    }

    pub fn blob(&mut self, id: ObjectId) -> Result<Vec<u8>, Error> {
        self.need([id])?;
        Ok(self.objects.find_blob(id)?.take_data())
    }
}

/// A remote that is a folder lends its objects, so that reading it needs no fetch.
fn borrow_objects(repo: &SnapshotRepo, dir: &Path) -> std::io::Result<()> {
    let places = repo
        .remote
        .folder()
        .into_iter()
        .flat_map(|it| [it.join("objects"), it.join(".git/objects")]);
    let lent = places
        .filter(|it| it.join("pack").is_dir())
        .find_map(|it| std::path::absolute(it).ok());
    fs::create_dir_all(dir.join("objects/info"))?;
    fs::write(
        dir.join("objects/info/alternates"),
        lent.map_or(String::new(), |it| format!("{}\n", it.display())),
    )
}

fn open(dir: &Path) -> Result<gix::Repository, Error> {
    gix::open_opts(dir, gix::open::Options::isolated()).map_err(Error::cache)
}

fn init_bare(repo: &SnapshotRepo, dir: &Path) -> Result<(), Error> {
    let branch = repo.config.branch.as_deref().unwrap_or("main");
    let git = Git::new(repo, None)
        .args([
            "init",
            "--quiet",
            "--bare",
            "--template=",
            "--object-format=sha1",
        ])
        .args([format!("--initial-branch={branch}")]);
    git.args([dir]).run().map(drop)
}

fn is_vacant(folder: &Path) -> bool {
    match fs::read_dir(folder) {
        Ok(mut entries) => entries.next().is_none(),
        Err(error) => error.kind() == std::io::ErrorKind::NotFound,
    }
}

fn lock(repo: &SnapshotRepo, path: &Path) -> Result<File, Error> {
    let file = File::create(path)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(TryLockError::WouldBlock) if Instant::now() >= repo.deadline => {
                return Err(Error::TimedOut(repo.remote.to_string()));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
        }
    }
}

fn is_oversized(dir: &Path) -> bool {
    let sizes: Vec<u64> = file_sizes(dir).collect();
    sizes.len() > MAX_FILES || sizes.iter().sum::<u64>() > MAX_BYTES
}

pub(crate) fn file_sizes(dir: &Path) -> impl Iterator<Item = u64> {
    let entries = walkdir::WalkDir::new(dir).into_iter().flatten();
    entries.filter_map(|entry| Some(entry.metadata().ok()?.len()))
}

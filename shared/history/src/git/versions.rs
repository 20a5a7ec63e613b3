//! Finds a workbook's versions, in a Snapshot Repo or in an ordinary repo that holds workbooks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::commits::commits_with_file;
use super::repo::Repo;
use super::simplify::versions_of_file;
use crate::list::{
    JobCommit, LATEST, Line, List, SNAPSHOTS, TRAILER, VERSIONS, folder_named, parse_stored,
};
use crate::record::{SETTINGS, StoredSettings};
use crate::store::Version;

pub struct Versions {
    /// Newest first, and never empty.
    pub list: Vec<Version>,
    pub settings: Option<StoredSettings>,
    /// One for each of `list`.
    places: Vec<PlaceInRepo>,
    repo: Repo,
    clone: Option<TempDir>,
}

struct PlaceInRepo {
    /// The id of the version's workbook, or of its snapshot's folder. Its name, if that is missing.
    object: String,
    parents: Vec<usize>,
}

struct Found {
    version: Version,
    place: PlaceInRepo,
}

impl Versions {
    /// `place` is a folder in the repo, or its URL. The history starts at the commit `rev`.
    pub fn find(place: &str, rev: &str, workbook: &Path) -> Result<Self> {
        let is_remote = !Path::new(place).is_dir();
        let clone = is_remote.then(|| clone(place)).transpose()?;
        let here = Repo::at(clone.as_ref().map_or(Path::new(place), TempDir::path));
        let typed = here.relative(workbook);
        let typed = typed.with_context(|| workbook.display().to_string())?;
        let path = typed.strip_suffix(&format!("/{LATEST}")).unwrap_or(&typed);
        let repo = here.root()?;
        let tip = repo.resolve(&format!("{rev}^{{commit}}"));
        let tip = tip.with_context(|| format!("there is no commit {rev}"))?;

        let found = match repo.resolve(&format!("{tip}:{path}/{VERSIONS}")) {
            Ok(_) => extracted(&repo, &tip, path)?,
            Err(_) => match committed(&repo, &tip, path)? {
                none if none.is_empty() => extracted(&repo, &tip, &by_name(&repo, &tip, path)?)?,
                found => found,
            },
        };
        ensure!(
            !found.is_empty(),
            "{path} has no version on the tracked ref"
        );
        let (list, places): (Vec<_>, _) =
            found.into_iter().map(|it| (it.version, it.place)).unzip();
        let folder = list[0]
            .path
            .rsplit_once(&format!("/{SNAPSHOTS}/"))
            .map(|it| it.0);
        let stored =
            folder.and_then(|folder| repo.resolve(&format!("{tip}:{folder}/{SETTINGS}")).ok());
        let parse = |id: String| {
            anyhow::Ok(parse_stored(
                SETTINGS,
                &String::from_utf8_lossy(&repo.content(&id)?),
            )?)
        };
        Ok(Self {
            list,
            settings: stored.map(parse).transpose()?,
            places,
            repo,
            clone,
        })
    }

    /// A version's workbook, or a zip of its snapshot.
    pub fn content(&self, index: usize) -> Result<Vec<u8>> {
        self.repo.content(&self.places[index].object)
    }

    /// `None` if they cannot be had together.
    pub fn contents(&self, indexes: &[usize]) -> Option<Vec<Result<Vec<u8>>>> {
        let ids = Vec::from_iter(indexes.iter().map(|&index| self.object(index)));
        self.repo.contents(&ids).ok()
    }

    /// The same only for the same content.
    pub fn object(&self, index: usize) -> &str {
        &self.places[index].object
    }

    /// Git's own folder, unless this is a clone that ends with the run.
    pub fn lasting_git_dir(&self) -> Option<PathBuf> {
        let words = ["rev-parse", "--path-format=absolute", "--git-common-dir"];
        let folder = self.repo.text(&words).ok();
        folder.filter(|_| self.clone.is_none()).map(PathBuf::from)
    }

    /// As [`crate::Store::parents`].
    pub fn parents(&self, index: usize) -> &[usize] {
        &self.places[index].parents
    }
}

fn clone(url: &str) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    let words = ["clone", "--quiet", "--bare", "--filter=blob:none"];
    let cloned = Repo::at(folder.path()).bytes(&[&words[..], &["--", url, "."]].concat());
    // git's own words could hold a credential that is in the URL.
    let cloned = cloned.ok().map(|_| folder);
    cloned.context("--repo is neither a folder nor a repo that git can clone")
}

fn by_name(repo: &Repo, tip: &str, name: &str) -> Result<String> {
    let files = repo.text(&["ls-tree", "-r", "-z", "--name-only", tip])?;
    let folders = files
        .split('\0')
        .filter_map(|file| file.strip_suffix(VERSIONS)?.strip_suffix('/'));
    let folder = folder_named(name, folders)?.map(str::to_owned);
    folder.with_context(|| format!("no commit of this repo has {name}"))
}

/// The commits that changed a file, through its renames.
fn committed(repo: &Repo, tip: &str, path: &str) -> Result<Vec<Found>> {
    let commits = commits_with_file(repo, tip, path)?;
    let versions = versions_of_file(&commits);
    if versions.is_empty() {
        return Ok(Vec::new());
    }
    let ids: String = versions.iter().map(|it| format!("{}\n", it.id)).collect();
    let format = "--format=%an <%ae>%x00%at%x00%s";
    let words = [
        "log",
        "--stdin",
        "--no-walk=unsorted",
        "--no-show-signature",
        "-z",
        format,
        "--",
    ];
    let details = repo.with_input(&words, ids.as_bytes())?;
    let details = String::from_utf8_lossy(&details);
    let mut fields = details.split('\0');
    let mut next_field = || fields.next().context("git log left out a commit");
    let mut found = Vec::new();
    for commit in versions {
        let (author, time, subject) = (next_field()?, next_field()?, next_field()?);
        // A commit can have no date, or an impossible one, and still be a version.
        let date = time
            .parse()
            .ok()
            .and_then(|it| jiff::Timestamp::from_second(it).ok());
        let version = Version {
            commit: Some(commit.id.to_owned()),
            author: Some(author.to_owned()),
            date: date.unwrap_or_default(),
            subject: subject.to_owned(),
            path: commit.file.path.clone(),
        };
        let place = PlaceInRepo {
            object: commit.file.blob.clone(),
            parents: commit.parents,
        };
        found.push(Found { version, place });
    }
    Ok(found)
}

/// The tracked lines of a Snapshot Repo's list.
fn extracted(repo: &Repo, tip: &str, folder: &str) -> Result<Vec<Found>> {
    let file = format!("{folder}/{VERSIONS}");
    let list = List::parse(&repo.content(&format!("{tip}:{file}"))?).context(folder.to_owned())?;
    let format =
        format!("--format=%H%x1f%an <%ae>%x1f%(trailers:key={TRAILER},valueonly,separator=%x20)");
    let log = repo.text(&["log", "--no-show-signature", &format, tip, "--", &file])?;
    let commits: HashMap<&str, JobCommit> = log
        .lines()
        .filter_map(|line| {
            let mut fields = line.splitn(3, '\x1f');
            let (id, author) = (fields.next()?.to_owned(), fields.next()?.to_owned());
            Some((fields.next()?, JobCommit { id, author }))
        })
        .collect();
    let count = list.tracked().count();
    let name = |line: &Line| format!("{tip}:{}\n", line.snapshot_path(folder));
    let names: String = list.tracked().map(name).collect();
    let ids = ["cat-file", "--batch-check=%(objectname)"];
    let ids = String::from_utf8(repo.with_input(&ids, names.as_bytes())?)?;
    ensure!(
        ids.lines().count() == count,
        "a snapshot's name holds a line end"
    );
    let versions = list
        .tracked()
        .zip(ids.lines())
        .zip(list.tracked_parents())
        .map(|((line, id), parents)| {
            let version = line.version(folder, commits.get(&*line.job_id));
            let place = PlaceInRepo {
                object: id.trim_end_matches(" missing").to_owned(),
                parents,
            };
            Found { version, place }
        });
    Ok(versions.collect())
}

//! Finds a workbook's versions, in a Snapshot Repo or in an ordinary repo that holds workbooks.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::Repo;
use crate::Version;
use crate::list::{JobCommit, LATEST, List, TRAILER, VERSIONS, folder_named};

pub struct Versions {
    /// Newest first, and never empty.
    pub list: Vec<Version>,
    /// For each, the git name of its workbook or its snapshot's folder.
    objects: Vec<String>,
    repo: Repo,
    _clone: Option<TempDir>,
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
        let (list, objects) = found.into_iter().unzip();
        Ok(Self {
            list,
            objects,
            repo,
            _clone: clone,
        })
    }

    /// A version's workbook, or a zip of its snapshot.
    pub fn content(&self, index: usize) -> Result<Vec<u8>> {
        self.repo.content(&self.objects[index])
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
fn committed(repo: &Repo, tip: &str, path: &str) -> Result<Vec<(Version, String)>> {
    let format = "--format=%x1e%H%x1f%an <%ae>%x1f%at%x1f%s";
    let args = [
        "log",
        "--follow",
        "--no-show-signature",
        "--diff-filter=d",
        "--name-only",
        "-z",
        format,
        tip,
        "--",
        path,
    ];
    let version = |record: &str| {
        let (head, file) = record.split_once('\0')?;
        let [commit, author, time, subject] = head.splitn(4, '\x1f').collect::<Vec<_>>()[..] else {
            return None;
        };
        let path = file
            .trim_start_matches('\n')
            .split('\0')
            .next()
            .filter(|path| !path.is_empty())?;
        let version = Version {
            commit: Some(commit.to_owned()),
            author: Some(author.to_owned()),
            date: jiff::Timestamp::from_second(time.parse().ok()?).ok()?,
            subject: subject.to_owned(),
            path: path.to_owned(),
        };
        Some((version, format!("{commit}:{path}")))
    };
    Ok(repo
        .text(&args)?
        .split('\x1e')
        .filter_map(version)
        .collect())
}

/// The tracked lines of a Snapshot Repo's list.
fn extracted(repo: &Repo, tip: &str, folder: &str) -> Result<Vec<(Version, String)>> {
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
    let versions = list.tracked().map(|line| {
        let version = line.version(folder, commits.get(&*line.job_id));
        let object = format!("{tip}:{}", version.path);
        (version, object)
    });
    Ok(versions.collect())
}

//! Reading the Snapshot Repo: its workbooks, their versions, and one snapshot's files.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use gix::ObjectId;
use gix::objs::Tree;
use gix::objs::tree::Entry;
use xldiff_history::approval::APPROVALS;
use xldiff_history::is_within;
use xldiff_history::list::{List, VERSIONS, parse_stored};
use xldiff_history::record::{ARCHIVED, SETTINGS, WorkbookRecord};
use xldiff_snapshot::{Manifest, parts};

use crate::cache::Cache;
use crate::path::check_name;
use crate::{Error, RepoPath, SnapshotRepo};

impl SnapshotRepo {
    /// What lies outside the configuration's folders is as if it were not there.
    pub(crate) fn allows(&self, path: &RepoPath) -> Result<(), Error> {
        match is_within(path.as_str(), &self.config.folders) {
            true => Ok(()),
            false => Err(Error::NotFound(format!(
                "your folders of the Snapshot Repo do not hold {path}"
            ))),
        }
    }

    /// The folder of every workbook, in order.
    pub fn workbooks(&self) -> Result<Vec<RepoPath>, Error> {
        self.retrying(|cache| {
            let tip = cache.tip()?.commit;
            Ok(homes(cache, tip)?
                .into_keys()
                .filter(|it| self.allows(it).is_ok())
                .collect())
        })
    }

    pub fn versions(&self, workbook: &RepoPath) -> Result<List, Error> {
        self.allows(workbook)?;
        self.retrying(|cache| {
            let home = find(cache, workbook, VERSIONS, "workbook")?;
            read_versions(cache, &home)
        })
    }

    /// The bytes of a snapshot's manifest, without fetching the rest.
    pub fn manifest(&self, path: &RepoPath) -> Result<Vec<u8>, Error> {
        self.allows(path)?;
        self.retrying(|cache| {
            let snapshot = find(cache, path, Manifest::PATH, "snapshot")?;
            let file = entry(&snapshot, Manifest::PATH);
            file.map_or(Ok(Vec::new()), |file| cache.blob(file.oid))
        })
    }

    /// Writes the files of the snapshot at `path` into the folder `to`.
    pub fn export(&self, path: &RepoPath, to: &Path) -> Result<(), Error> {
        self.allows(path)?;
        self.retrying(|cache| {
            let snapshot = find(cache, path, Manifest::PATH, "snapshot")?;
            let mut files = Vec::new();
            walk(cache, snapshot, |below, folder| {
                fs::create_dir_all(to.join(below))?;
                for file in folder.entries.iter().filter(|entry| entry.mode.is_blob()) {
                    let name = file.filename.to_string();
                    check_name(&name).map_err(Error::Damaged)?;
                    files.push((format!("{below}{name}"), file.oid));
                }
                Ok(true)
            })?;
            cache.need(files.iter().map(|(_, id)| *id))?;
            let files = parts::gather(files).map_err(|why| Error::Damaged(why.to_string()))?;
            for (path, parts) in files {
                let mut file = fs::File::create(to.join(path))?;
                for part in parts {
                    file.write_all(&cache.blob(part)?)?;
                }
            }
            Ok(())
        })
    }
}

/// The folder of each workbook in a commit.
pub(crate) fn homes(
    cache: &mut Cache,
    commit: Option<ObjectId>,
) -> Result<BTreeMap<RepoPath, Tree>, Error> {
    let mut found = BTreeMap::new();
    let root = cache.root(commit)?;
    walk(cache, root, |path, folder| {
        let is_workbook = !path.is_empty() && entry(folder, VERSIONS).is_some();
        if is_workbook {
            found.extend(RepoPath::parse(path).map(|path| (path, folder.clone())));
        }
        Ok(!is_workbook)
    })?;
    Ok(found)
}

pub(crate) fn entry<'a>(tree: &'a Tree, name: &str) -> Option<&'a Entry> {
    tree.entries.iter().find(|entry| entry.filename == name)
}

pub(crate) fn read_versions(cache: &mut Cache, home: &Tree) -> Result<List, Error> {
    match entry(home, VERSIONS) {
        Some(file) => Ok(List::parse(&cache.blob(file.oid)?)?),
        None => Ok(List::default()),
    }
}

pub(crate) fn read_text(
    cache: &mut Cache,
    folder: &Tree,
    name: &str,
) -> Result<Option<String>, Error> {
    let bytes = entry(folder, name)
        .map(|file| cache.blob(file.oid))
        .transpose()?;
    Ok(bytes.map(|it| String::from_utf8_lossy(&it).into_owned()))
}

pub(crate) fn read_record(
    cache: &mut Cache,
    path: &RepoPath,
    home: &Tree,
) -> Result<WorkbookRecord, Error> {
    let approvals = read_text(cache, home, APPROVALS)?.unwrap_or_default();
    let approvals = approvals.lines().filter(|line| !line.trim().is_empty());
    let settings = read_text(cache, home, SETTINGS)?;
    Ok(WorkbookRecord {
        folder: path.to_string(),
        lines: read_versions(cache, home)?
            .iter()
            .filter(|line| line.tracked)
            .cloned()
            .collect(),
        approvals: approvals
            .map(|line| parse_stored(APPROVALS, line))
            .collect::<Result<_, _>>()?,
        settings: settings
            .map(|json| parse_stored(SETTINGS, &json))
            .transpose()?,
        archived_until: read_text(cache, home, ARCHIVED)?.and_then(|it| it.trim().parse().ok()),
    })
}

/// The folder at `path` on the tip, which is a `what` if it holds `marker`.
fn find(cache: &mut Cache, path: &RepoPath, marker: &str, what: &str) -> Result<Tree, Error> {
    let missing = || Error::NotFound(format!("the Snapshot Repo has no {what} at {path}"));
    let tip = cache.tip()?.commit;
    let mut folder = cache.root(tip)?;
    for name in path.names() {
        let below = entry(&folder, name).filter(|found| found.mode.is_tree());
        folder = cache.tree(below.ok_or_else(missing)?.oid)?;
    }
    entry(&folder, marker).ok_or_else(missing)?;
    Ok(folder)
}

/// Visits folders level by level, with one fetch a level. `visit` says whether to go below.
fn walk(
    cache: &mut Cache,
    top: Tree,
    mut visit: impl FnMut(&str, &Tree) -> Result<bool, Error>,
) -> Result<(), Error> {
    let mut level = vec![(String::new(), top)];
    while !level.is_empty() {
        let mut below = Vec::new();
        for (path, folder) in &level {
            if !visit(path, folder)? {
                continue;
            }
            for entry in folder.entries.iter().filter(|entry| entry.mode.is_tree()) {
                let name = entry.filename.to_string();
                if check_name(&name).is_ok() {
                    below.push((format!("{path}{name}/"), entry.oid));
                }
            }
        }
        cache.need(below.iter().map(|(_, id)| *id))?;
        let trees = below
            .into_iter()
            .map(|(path, id)| Ok((path, cache.tree(id)?)));
        level = trees.collect::<Result<_, Error>>()?;
    }
    Ok(())
}

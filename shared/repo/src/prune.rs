//! Rewrites a history as if some versions had never been committed. A new commit that only deleted
//! them would free nothing.

use std::collections::{HashMap, HashSet};

use gix::ObjectId;
use gix::objs::Tree;
use gix::objs::tree::EntryKind;
use xldiff_history::approval::{APPROVALS, Approval};
use xldiff_history::list::{LATEST, SNAPSHOTS, VERSIONS, parse_stored};
use xldiff_history::record::ARCHIVED;

use crate::Error;
use crate::cache::Cache;
use crate::read::{entry, read_text, read_versions};
use crate::tree::{remove, set, set_text, write};

/// The versions to drop, by their workbook's folder.
pub(crate) type Dropped<'a> = HashMap<&'a str, DroppedVersions<'a>>;

pub(crate) struct DroppedVersions<'a> {
    pub names: HashSet<&'a str>,
    /// The newest was made then.
    pub until: jiff::Timestamp,
}

/// The new tip. Commits keep their authors, dates and messages, and one that no longer changes anything
/// is left out.
pub(crate) fn history_without(
    cache: &mut Cache,
    tip: ObjectId,
    dropped: &Dropped,
) -> Result<ObjectId, Error> {
    if dropped.is_empty() {
        return Ok(tip);
    }
    let list = cache.git().args(["rev-list", "--topo-order", "--reverse"]);
    let list = list.args([tip.to_string()]).run()?;
    let mut pruner = Pruner::new(dropped);
    let mut rewritten: HashMap<ObjectId, ObjectId> = HashMap::new();
    for id in list.lines() {
        let id = ObjectId::from_hex(id.as_bytes()).map_err(Error::cache)?;
        let mut commit = cache.commit(id)?;
        commit.tree = pruner.folder(cache, "", commit.tree)?;
        let parents = commit.parents.iter().filter_map(|it| rewritten.get(it));
        commit.parents = parents.copied().collect();
        // A signature would no longer hold.
        commit.extra_headers.clear();
        match commit.parents[..] {
            [] if commit.tree.is_empty_tree() => None,
            [only] if cache.commit(only)?.tree == commit.tree => rewritten.insert(id, only),
            _ => rewritten.insert(id, cache.objects.write_object(commit)?.detach()),
        };
    }
    let nothing_left = || Error::Invalid("that would leave no version at all".to_owned());
    rewritten.get(&tip).copied().ok_or_else(nothing_left)
}

struct Pruner<'a> {
    dropped: &'a Dropped<'a>,
    /// The folders above those workbooks.
    on_the_way: HashSet<&'a str>,
    /// A commit shares nearly all of its folders with the one before.
    done: HashMap<(String, ObjectId), ObjectId>,
}

impl<'a> Pruner<'a> {
    fn new(dropped: &'a Dropped<'a>) -> Self {
        let above = |path: &'a str| path.match_indices('/').map(move |(at, _)| &path[..at]);
        let on_the_way = dropped.keys().flat_map(|path| above(path)).chain([""]);
        Self {
            dropped,
            on_the_way: on_the_way.collect(),
            done: HashMap::new(),
        }
    }

    fn folder(&mut self, cache: &mut Cache, path: &str, id: ObjectId) -> Result<ObjectId, Error> {
        let snapshots = self.dropped.get(path);
        if snapshots.is_none() && !self.on_the_way.contains(path) {
            return Ok(id);
        }
        if let Some(done) = self.done.get(&(path.to_owned(), id)) {
            return Ok(*done);
        }
        let mut tree = cache.tree(id)?;
        if let Some(snapshots) = snapshots {
            tree = home_without(cache, tree, snapshots)?;
        } else {
            for below in tree.entries.iter_mut().filter(|it| it.mode.is_tree()) {
                let path = format!("{path}/{}", below.filename);
                below.oid = self.folder(cache, path.trim_start_matches('/'), below.oid)?;
            }
            tree.entries.retain(|below| !below.oid.is_empty_tree());
        }
        let pruned = write(cache, tree)?;
        self.done.insert((path.to_owned(), id), pruned);
        Ok(pruned)
    }
}

fn home_without(
    cache: &mut Cache,
    mut home: Tree,
    versions: &DroppedVersions<'_>,
) -> Result<Tree, Error> {
    let DroppedVersions {
        names: dropped,
        until,
    } = versions;
    let Some(snapshots) = entry(&home, SNAPSHOTS) else {
        return Ok(home);
    };
    let mut snapshots = cache.tree(snapshots.oid)?;
    (snapshots.entries).retain(|it| !dropped.contains(&*it.filename.to_string()));
    if snapshots.entries.is_empty() {
        return Ok(Tree::empty());
    }
    let mut versions = read_versions(cache, &home)?;
    versions.retain(|line| !dropped.contains(&*line.snapshot));
    let latest = versions.tracked().next();
    match latest.and_then(|line| entry(&snapshots, &line.snapshot)) {
        Some(latest) => set(&mut home, LATEST, EntryKind::Tree, latest.oid),
        None => remove(&mut home, LATEST),
    }
    set_text(cache, &mut home, VERSIONS, &versions.to_text())?;
    set_text(cache, &mut home, ARCHIVED, &format!("{until}\n"))?;
    let approvals = read_text(cache, &home, APPROVALS)?.unwrap_or_default();
    let stays = |line: &&str| {
        !parse_stored::<Approval>(APPROVALS, line).is_ok_and(|it| dropped.contains(&*it.snapshot))
    };
    match String::from_iter(
        approvals
            .lines()
            .filter(stays)
            .flat_map(|line| [line, "\n"]),
    ) {
        none if none.is_empty() => remove(&mut home, APPROVALS),
        kept => set_text(cache, &mut home, APPROVALS, &kept)?,
    }
    set(
        &mut home,
        SNAPSHOTS,
        EntryKind::Tree,
        write(cache, snapshots)?,
    );
    Ok(home)
}

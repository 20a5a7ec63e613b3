//! Walks a repo's commits, and finds what one file was in each, through its renames.

use std::collections::HashMap;

use anyhow::Result;

use super::repo::Repo;

pub(super) struct Commit {
    pub id: String,
    /// Their indices in the same list, all higher than this commit's.
    pub parents: Vec<usize>,
    /// `None` if the commit does not have the file.
    pub file: Option<FileVersion>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct FileVersion {
    pub path: String,
    pub blob: String,
}

/// Every ancestor of `tip`: the newest first, but never a parent before its child.
pub(super) fn commits_with_file(repo: &Repo, tip: &str, path: &str) -> Result<Vec<Commit>> {
    let mut commits = ancestors(repo, tip)?;
    // For each name that the file has had, the blob of that name in each commit.
    let mut blobs = HashMap::from([(path.to_owned(), blobs_at(repo, &commits, path)?)]);
    // What the file is called in each commit. A child tells its parents.
    let mut names: Vec<Option<String>> = vec![None; commits.len()];
    for index in 0..commits.len() {
        let name = names[index].take().unwrap_or_else(|| path.to_owned());
        let blob = blobs[&name][index].clone();
        for &parent in &commits[index].parents {
            let is_new_here = blob.is_some() && blobs[&name][parent].is_none();
            let former_name = match is_new_here {
                true => former_name(repo, &commits[index], &commits[parent], &name)?,
                false => None,
            };
            let name_there = former_name.unwrap_or_else(|| name.clone());
            if !blobs.contains_key(&name_there) {
                blobs.insert(name_there.clone(), blobs_at(repo, &commits, &name_there)?);
            }
            // Children may disagree. One that knows where the file is in the parent is right.
            let is_settled = names[parent]
                .as_ref()
                .is_some_and(|it| blobs[it][parent].is_some());
            if !is_settled {
                names[parent] = Some(name_there);
            }
        }
        commits[index].file = blob.map(|blob| FileVersion { path: name, blob });
    }
    Ok(commits)
}

fn ancestors(repo: &Repo, tip: &str) -> Result<Vec<Commit>> {
    let listing = repo.text(&["rev-list", "--date-order", "--parents", tip, "--"])?;
    let lines: Vec<Vec<&str>> = listing.lines().map(|it| it.split(' ').collect()).collect();
    let indices: HashMap<&str, usize> = lines.iter().map(|ids| ids[0]).zip(0..).collect();
    let commit = |ids: &Vec<&str>| Commit {
        id: ids[0].to_owned(),
        parents: ids[1..]
            .iter()
            .filter_map(|id| indices.get(id))
            .copied()
            .collect(),
        file: None,
    };
    Ok(lines.iter().map(commit).collect())
}

/// The id of the blob at `path` in each commit. It compares trees only, so a partial clone fetches nothing.
fn blobs_at(repo: &Repo, commits: &[Commit], path: &str) -> Result<Vec<Option<String>>> {
    let with_first_parent = |commit: &Commit| match commit.parents.first() {
        Some(&parent) => format!("{} {}\n", commit.id, commits[parent].id),
        None => format!("{}\n", commit.id),
    };
    let pairs: String = commits.iter().map(with_first_parent).collect();
    let words = [
        "diff-tree",
        "--stdin",
        "--root",
        "-r",
        "-z",
        "--no-renames",
        "--",
        path,
    ];
    let listing = repo.with_input(&words, pairs.as_bytes())?;
    let listing = String::from_utf8_lossy(&listing);

    // A commit's id is followed by its changes, each as `:MODE MODE OLD NEW STATUS` and a path.
    let mut changed: HashMap<&str, Option<&str>> = HashMap::new();
    let mut fields = listing.split('\0');
    let mut commit = "";
    while let Some(field) = fields.next() {
        let [_, _, _, blob, status] = field.split(' ').collect::<Vec<_>>()[..] else {
            commit = field;
            continue;
        };
        if fields.next() == Some(path) {
            changed.insert(commit, (status != "D").then_some(blob));
        }
    }
    let mut blobs = vec![None; commits.len()];
    for (index, commit) in commits.iter().enumerate().rev() {
        blobs[index] = match changed.get(&*commit.id) {
            Some(blob) => blob.map(str::to_owned),
            None => commit
                .parents
                .first()
                .and_then(|&parent| blobs[parent].clone()),
        };
    }
    Ok(blobs)
}

/// The file in `parent` that `path` was renamed or copied from, as `git log --follow` finds it.
fn former_name(
    repo: &Repo,
    commit: &Commit,
    parent: &Commit,
    path: &str,
) -> Result<Option<String>> {
    let options = ["diff-tree", "-r", "-z", "--follow", "--name-status"];
    let listing = repo.text(&[&options[..], &[&parent.id, &commit.id, "--", path]].concat())?;
    let [status, from, ..] = listing.split('\0').collect::<Vec<_>>()[..] else {
        return Ok(None);
    };
    // In a merge, the file came from the other side, however much it looks like one of this side's.
    let is_copy = status.starts_with('C') && commit.parents.len() == 1;
    Ok((status.starts_with('R') || is_copy).then(|| from.to_owned()))
}

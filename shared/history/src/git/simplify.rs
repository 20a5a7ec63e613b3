//! Reduces a repo's commits to those that are versions of one file.
//!
//! A commit is a version if it changed the file, or if it is a merge that had to choose between
//! versions. A merge that only took over one side's work is none, as in `git log -- FILE`. Unlike
//! there, a merge that threw a side's work away is one, and that side's versions stay in the history.

use super::commits::{Commit, FileVersion};
use crate::ancestry::common_ancestor;

pub(super) struct FileCommit<'a> {
    pub id: &'a str,
    pub file: &'a FileVersion,
    /// Their indices in the same list.
    pub parents: Vec<usize>,
}

/// In the order of `commits`.
pub(super) fn versions_of_file(commits: &[Commit]) -> Vec<FileCommit<'_>> {
    // Both are by the index of a commit. The first is `None` for a commit that is no version.
    let mut parents_of_version: Vec<Option<Vec<usize>>> = vec![None; commits.len()];
    let mut latest_versions: Vec<Vec<usize>> = vec![Vec::new(); commits.len()];
    for (index, commit) in commits.iter().enumerate().rev() {
        let mut inherited = Vec::new();
        for &version in commit.parents.iter().flat_map(|&it| &latest_versions[it]) {
            if !inherited.contains(&version) {
                inherited.push(version);
            }
        }
        let parents = |version: usize| parents_of_version[version].clone().unwrap_or_default();
        let is_superseded = |version: usize| {
            let descends =
                |&other: &usize| common_ancestor(version, other, parents) == Some(version);
            inherited
                .iter()
                .filter(|&&other| other != version)
                .any(descends)
        };
        let latest: Vec<usize> = inherited
            .iter()
            .copied()
            .filter(|&it| !is_superseded(it))
            .collect();
        let is_unchanged = match latest[..] {
            [only] => commits[only].file == commit.file,
            _ => false,
        };
        if commit.file.is_none() || is_unchanged {
            latest_versions[index] = latest;
        } else {
            parents_of_version[index] = Some(inherited);
            latest_versions[index] = vec![index];
        }
    }

    let kept: Vec<usize> = (0..commits.len())
        .filter(|&it| parents_of_version[it].is_some())
        .collect();
    let version = |&index: &usize| {
        let parents = parents_of_version[index].iter().flatten();
        Some(FileCommit {
            id: &commits[index].id,
            file: commits[index].file.as_ref()?,
            parents: parents
                .filter_map(|it| kept.binary_search(it).ok())
                .collect(),
        })
    };
    kept.iter().filter_map(version).collect()
}

//! The files that a range of commits changed.

use anyhow::{Context, Result};

use super::Repo;

/// A file on one side of a range.
pub struct Blob {
    /// From the repo's root.
    pub path: String,
    /// May be all zeros for the file in the work tree.
    id: String,
}

impl Blob {
    fn name(&self) -> Option<&str> {
        self.path.rsplit('/').next()
    }
}

impl Repo {
    /// Each wanted file before and after. One that was added or deleted lacks a side.
    pub fn changed(
        &self,
        range: &str,
        paths: &[String],
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<[Option<Blob>; 2]>> {
        let mut words = vec!["diff", "--raw", "-z", "--no-abbrev", "--no-relative"];
        words.extend(["--find-renames", "--end-of-options", range, "--"]);
        words.extend(paths.iter().map(String::as_str));
        let listing = self.text(&words)?;
        let (mut fields, mut pairs) = (listing.split('\0'), Vec::new());
        while let Some(head) = fields.next()
            && let [_, _, old, new, status] = head.split(' ').collect::<Vec<_>>()[..]
        {
            let from = fields.next().unwrap_or_default();
            let to = match status.starts_with(['R', 'C']) {
                true => fields.next().unwrap_or_default(),
                false => from,
            };
            let side = |path: &str, id: &str, absent| {
                (status != absent && is_wanted(path)).then(|| Blob {
                    path: path.to_owned(),
                    id: id.to_owned(),
                })
            };
            let pair = [side(from, old, "A"), side(to, new, "D")];
            if pair.iter().any(Option::is_some) {
                pairs.push(pair);
            }
        }
        join_moves(&mut pairs);
        Ok(pairs)
    }

    pub fn read(&self, blob: &Blob) -> Result<Vec<u8>> {
        if blob.id.bytes().all(|digit| digit == b'0') {
            return self.work_tree_file(&blob.path);
        }
        // In looking for renames, git gives a work tree's file an id without storing it.
        self.content(&blob.id).or_else(|error| {
            let id = self.root()?.text(&["hash-object", "--", &blob.path]);
            match id.is_ok_and(|id| id == blob.id) {
                true => self.work_tree_file(&blob.path),
                false => Err(error),
            }
        })
    }

    fn work_tree_file(&self, path: &str) -> Result<Vec<u8>> {
        let file = self.root()?.0.join(path);
        std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))
    }
}

/// git cannot see that a zip was moved and edited, but its name tells.
fn join_moves(pairs: &mut Vec<[Option<Blob>; 2]>) {
    for index in 0..pairs.len() {
        let [Some(deleted), None] = &pairs[index] else {
            continue;
        };
        let is_it = |pair: &[Option<Blob>; 2]| match pair {
            [None, Some(added)] => added.name() == deleted.name(),
            _ => false,
        };
        if let Some(target) = pairs.iter().position(is_it) {
            pairs[target][0] = pairs[index][0].take();
        }
    }
    pairs.retain(|pair| pair.iter().any(Option::is_some));
}

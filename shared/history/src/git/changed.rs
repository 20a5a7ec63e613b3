//! The files that a range of commits changed.

use anyhow::{Context, Result};

use super::repo::Repo;

/// A file on one side of a range.
pub struct Blob {
    /// From the repo's root.
    pub path: String,
    /// May be all zeros for the file in the work tree.
    id: String,
}

/// A file before and after. One that was added or deleted lacks a side.
pub struct ChangedFile {
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

impl ChangedFile {
    fn has_a_side(&self) -> bool {
        self.old.is_some() || self.new.is_some()
    }
}

impl Blob {
    fn name(&self) -> Option<&str> {
        self.path.rsplit('/').next()
    }
}

impl Repo {
    /// `is_wanted` is asked about each path.
    pub fn changed(
        &self,
        range: &str,
        paths: &[String],
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<ChangedFile>> {
        let mut words = vec!["diff", "--raw", "-z", "--no-abbrev", "--no-relative"];
        words.extend(["--find-renames", "--end-of-options", range, "--"]);
        words.extend(paths.iter().map(String::as_str));
        let listing = self.text(&words)?;
        let (mut fields, mut files) = (listing.split('\0'), Vec::new());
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
            files.push(ChangedFile {
                old: side(from, old, "A"),
                new: side(to, new, "D"),
            });
        }
        join_moves(&mut files);
        files.retain(ChangedFile::has_a_side);
        Ok(files)
    }

    /// Gives a range from the last commit, or from nothing before the first, to the tree that is staged.
    pub fn staged_range(&self) -> Result<String> {
        let base = self.resolve("HEAD").or_else(|_| self.text(&["mktree"]))?;
        Ok(format!("{base}..{}", self.text(&["write-tree"])?))
    }

    /// Gives the commit that a range starts from, and the one that it ends at unless that is the work
    /// tree. The start of `A...B` is `A`, which may be newer than where `B` left it.
    pub fn ends_of(&self, range: &str) -> Result<(String, Option<String>)> {
        // git lists `A...B` as B, A and their base, and marks the start of any other range with `^`.
        let listing = self.text(&["rev-parse", "--revs-only", "--end-of-options", range])?;
        let ends = Vec::from_iter(listing.lines());
        let start = match range.contains("...") {
            true => ends.get(1).copied(),
            false => ends.iter().find_map(|end| end.strip_prefix('^')),
        };
        let base = start.or(ends.first().copied());
        let base = base.with_context(|| format!("{range} names no commit"))?;
        let head = ends.first().filter(|_| start.is_some());
        Ok((base.to_owned(), head.map(ToString::to_string)))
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
        let file = self.root()?.folder.join(path);
        std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))
    }
}

/// git cannot see that a zip was moved and edited, but its name tells.
fn join_moves(files: &mut [ChangedFile]) {
    for index in 0..files.len() {
        let (Some(deleted), None) = (&files[index].old, &files[index].new) else {
            continue;
        };
        let is_it = |file: &ChangedFile| match (&file.old, &file.new) {
            (None, Some(added)) => added.name() == deleted.name(),
            _ => false,
        };
        if let Some(target) = files.iter().position(is_it) {
            files[target].old = files[index].old.take();
        }
    }
}

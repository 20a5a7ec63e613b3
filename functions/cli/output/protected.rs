//! The files that a command reads, and that its output must therefore not replace.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

#[derive(Default)]
pub struct Protected {
    inputs: Vec<PathBuf>,
}

impl Protected {
    pub fn extend(&mut self, inputs: impl IntoIterator<Item = impl Into<PathBuf>>) {
        self.inputs.extend(inputs.into_iter().map(Into::into));
    }

    /// Refuses an output that is an input under any name, is inside one, or holds one.
    pub fn check(&self, output: &Path) -> Result<()> {
        for input in &self.inputs {
            let relation = if is_same(output, input) {
                "is"
            } else if is_inside(output, input) || is_linked_from(input, output) {
                "is inside"
            } else if is_inside(input, output) {
                "holds"
            } else {
                continue;
            };
            bail!(
                "the output {} {relation} the input {}, so nothing was written; \
                 choose another name after -o",
                output.display(),
                input.display()
            );
        }
        Ok(())
    }
}

/// Only files and folders are asked, since asking opens them, and opening a pipe may wait for ever.
fn is_same(one: &Path, other: &Path) -> bool {
    let is_stored = |path: &Path| path.is_file() || path.is_dir();
    is_stored(one) && is_stored(other) && same_file::is_same_file(one, other).unwrap_or(false)
}

/// `path` need not exist.
fn is_inside(path: &Path, folder: &Path) -> bool {
    let Ok(path) = std::path::absolute(path) else {
        return false;
    };
    let nearest_that_exists = path.ancestors().find_map(|it| it.canonicalize().ok());
    nearest_that_exists.is_some_and(|real| real.ancestors().any(|it| is_same(it, folder)))
}

/// Whether `file` is a hard link to a file in `folder`.
fn is_linked_from(folder: &Path, file: &Path) -> bool {
    let entries = || WalkDir::new(folder).into_iter().flatten();
    folder.is_dir() && file.is_file() && entries().any(|entry| is_same(entry.path(), file))
}

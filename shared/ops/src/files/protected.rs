//! The files that a command reads, and that its output must therefore not replace.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::reading::has_workbook_name;
use crate::error::{Error, ErrorKind, Result};

/// A zip and a compound file start with these, and every workbook is one or the other.
const WORKBOOK_SIGNATURES: [[u8; 4]; 2] = [*b"PK\x03\x04", [0xd0, 0xcf, 0x11, 0xe0]];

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
            return Err(Error::refused(format!(
                "the output {} {relation} the input {}, so nothing was written; \
                 choose another name after -o",
                output.display(),
                input.display()
            )));
        }
        Ok(())
    }

    /// A report may not take the place of any workbook either.
    pub fn check_report(&self, output: &Path) -> Result<()> {
        self.check(output)?;
        let why = format!(
            "{} is a workbook, and the report would replace it; choose another name after -o",
            output.display()
        );
        ErrorKind::Refused.unless(!is_workbook(output), why)
    }
}

fn is_workbook(path: &Path) -> bool {
    let Ok(path) = path.canonicalize() else {
        return false;
    };
    let mut start = [0; 4];
    let mut read_start = || File::open(&path)?.read_exact(&mut start);
    path.is_file()
        && has_workbook_name(&path.to_string_lossy())
        && read_start().is_ok()
        && WORKBOOK_SIGNATURES.contains(&start)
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

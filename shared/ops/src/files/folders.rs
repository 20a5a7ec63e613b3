//! The workbooks that some files and folders stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use xldiff_snapshot::Manifest;

use super::reading::is_workbook_path;
use crate::error::{ErrorKind, Result};

#[derive(Clone)]
pub struct Workbook {
    pub path: PathBuf,
    /// This is the way from the folder that it was found in, or the name of a file that was given itself.
    pub relative: String,
}

/// Gives the way from a folder to a path, with `/` between the names whatever the system has.
pub fn relative(path: &Path, folder: &Path) -> Option<String> {
    Some(
        Vec::from_iter(
            path.strip_prefix(folder)
                .ok()?
                .iter()
                .map(|name| name.to_string_lossy()),
        )
        .join("/"),
    )
}

/// The workbooks at and below a folder, in the order of their paths. Hidden folders are passed over.
pub(crate) fn workbooks_in(
    folder: &Path,
) -> impl Iterator<Item = walkdir::Result<PathBuf>> + use<> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown);
    entries
        .map(|entry| entry.map(walkdir::DirEntry::into_path))
        .filter(|path| {
            path.as_ref().map_or(true, |path| {
                is_workbook_path(&path.file_name().unwrap_or_default().to_string_lossy())
                    && path.is_file()
            })
        })
}

/// A snapshot's folder is one workbook, and no folder of them.
pub fn is_folder(path: &Path) -> bool {
    path.is_dir() && !path.join(Manifest::PATH).is_file()
}

/// A folder that cannot be listed stands in the list itself, so that it is reported and stops nothing else.
pub fn in_folder(folder: &Path) -> Vec<Workbook> {
    let workbook = |found: walkdir::Result<PathBuf>| {
        let path = found.unwrap_or_else(|error| error.path().unwrap_or(folder).to_owned());
        Workbook {
            relative: relative(&path, folder).unwrap_or_default(),
            path: path.strip_prefix(".").map_or(path.clone(), Path::to_owned),
        }
    };
    workbooks_in(folder).map(workbook).collect()
}

/// Gives each workbook once, in the order given. A shell's `*.xlsx` takes in Excel's lock files, so those are left out too.
pub fn workbooks(paths: &[PathBuf]) -> Result<Vec<Workbook>> {
    let mut all = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if is_folder(path) {
            let found = in_folder(path);
            ErrorKind::Options.unless(!found.is_empty(), no_workbook(path))?;
            all.extend(found);
        } else if !name.starts_with("~$") {
            all.push(Workbook {
                path: path.to_owned(),
                relative: name.into_owned(),
            });
        }
    }
    ErrorKind::Options.unless(
        !all.is_empty(),
        "these are only Excel's lock files, and no workbooks",
    )?;
    let mut seen = HashSet::new();
    all.retain(|it| seen.insert(it.path.canonicalize().unwrap_or(it.path.clone())));
    Ok(all)
}

pub(crate) fn no_workbook(folder: &Path) -> String {
    format!(
        "{} holds no workbook, and is no snapshot: it has no {}",
        folder.display(),
        Manifest::PATH
    )
}

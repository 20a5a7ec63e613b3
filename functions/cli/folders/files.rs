//! The workbooks that some files and folders stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xldiff_snapshot::Manifest;

use crate::input;
use crate::settings::relative;

#[derive(Clone)]
pub struct Workbook {
    pub path: PathBuf,
    /// From the folder that it was found in. For a file that was named itself, its name.
    pub relative: String,
}

/// A snapshot's folder is one workbook, and no folder of them.
pub fn is_folder(path: &Path) -> bool {
    path.is_dir() && !path.join(Manifest::PATH).is_file()
}

/// A folder that cannot be listed stands in the list itself, so that it is reported and stops nothing else.
pub(super) fn in_folder(folder: &Path) -> Vec<Workbook> {
    let workbook = |found: walkdir::Result<PathBuf>| {
        let path = found.unwrap_or_else(|error| error.path().unwrap_or(folder).to_owned());
        Workbook {
            relative: relative(&path, folder).unwrap_or_default(),
            path: path.strip_prefix(".").map_or(path.clone(), Path::to_owned),
        }
    };
    input::workbooks_in(folder).map(workbook).collect()
}

/// Each once, in the order given. A shell's `*.xlsx` takes in Excel's lock files, so those are left out too.
pub fn workbooks(paths: &[&Path]) -> Result<Vec<Workbook>> {
    let mut all = Vec::new();
    for &path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if is_folder(path) {
            let found = in_folder(path);
            ensure!(!found.is_empty(), no_workbook(path));
            all.extend(found);
        } else if !name.starts_with("~$") {
            all.push(Workbook {
                path: path.to_owned(),
                relative: name.into_owned(),
            });
        }
    }
    ensure!(
        !all.is_empty(),
        "these are only Excel's lock files, and no workbooks"
    );
    let mut seen = HashSet::new();
    all.retain(|it| seen.insert(it.path.canonicalize().unwrap_or(it.path.clone())));
    Ok(all)
}

pub(super) fn no_workbook(folder: &Path) -> String {
    format!(
        "{} holds no workbook, and is no snapshot: it has no {}",
        folder.display(),
        Manifest::PATH
    )
}

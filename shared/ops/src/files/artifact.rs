//! Writes what a command made: a workbook, a folder or a snapshot.

use std::fs;
use std::io;
use std::path::{Component, Path};

use xldiff_snapshot::Snapshot;
use xldiff_snapshot::archive::{self, ArchiveFormat};
use xldiff_snapshot::folder::{self, Scratch};

use super::protected::Protected;
use super::reading::has_workbook_name;
use super::whole::{cannot_write, folder_of, write_file, write_whole};
use crate::artifact::{Artifact, ArtifactKind, Folder};
use crate::error::{Error, ErrorKind, Result};

/// Says before the work is done whether its result may go to `path`.
pub fn check_artifact(kind: ArtifactKind, path: &Path, protected: &Protected) -> Result<()> {
    protected.check(path)?;
    let is_free = match kind {
        ArtifactKind::Workbook { may_replace } => may_replace || !path.exists(),
        ArtifactKind::Folder => {
            !path.exists() || fs::read_dir(path).is_ok_and(|mut it| it.next().is_none())
        }
        // The snapshot's writer decides: it replaces an earlier snapshot, and no other folder.
        ArtifactKind::Snapshot => true,
    };
    let why = format!(
        "{} is in use, so nothing was written; remove it, or choose another name after -o",
        path.display()
    );
    ErrorKind::Refused.unless(is_free, why)
}

pub fn write_artifact(artifact: &Artifact, path: &Path) -> Result<()> {
    let written = match artifact {
        Artifact::Workbook { bytes, .. } => return write_workbook(path, bytes),
        Artifact::Folder(folder) => write_folder(folder, path),
        Artifact::Snapshot { snapshot, .. } => {
            match ArchiveFormat::of_name(&path.to_string_lossy()) {
                Some(format) => write_archive(snapshot, format, path),
                None => {
                    return folder::write(snapshot, path)
                        .map(drop)
                        .map_err(Error::refused);
                }
            }
        }
    };
    written.map_err(|cause| cannot_write(path, cause))
}

/// Excel does not open a workbook whose extension is that of another kind. A name that claims no kind,
/// such as `/dev/stdout` or `draft.tmp`, is free.
pub fn write_workbook(path: &Path, bytes: &[u8]) -> Result<()> {
    let given = path.extension().unwrap_or_default();
    let claims_kind =
        has_workbook_name(&path.to_string_lossy()) || given.eq_ignore_ascii_case("csv");
    match xldiff_writer::extension_for(bytes) {
        Some(own) if claims_kind && !given.eq_ignore_ascii_case(own) => {
            Err(Error::refused(format!(
                "the result is an .{own} workbook, which Excel would not open as {}, so nothing was written; name it {}",
                path.display(),
                path.with_extension(own).display()
            )))
        }
        _ => write_file(path, bytes),
    }
}

fn write_archive(snapshot: &Snapshot, format: ArchiveFormat, path: &Path) -> Result<()> {
    let scratch = Scratch::new(folder_of(path))?;
    let draft = scratch.path().join("archive");
    archive::write(snapshot, format, &draft).map_err(io::Error::other)?;
    let copy = |out: &mut dyn io::Write| io::copy(&mut fs::File::open(&draft)?, out).map(drop);
    // Copying keeps the link and the permissions of a file that is there. A new one needs no copy.
    Ok(match path.symlink_metadata() {
        Ok(_) => write_whole(path, copy),
        Err(_) => fs::rename(&draft, path),
    }?)
}

/// The folder appears with all its files, or not at all.
fn write_folder(folder: &Folder, path: &Path) -> Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let draft = Scratch::new(folder_of(&path))?;
    for (name, content) in &folder.files {
        // The names may come from a service.
        let mut parts = Path::new(name).components();
        if !parts.all(|part| matches!(part, Component::Normal(_))) {
            return Err(Error::refused(format!("{name:?} leaves the folder")));
        }
        let file = draft.path().join(name);
        fs::create_dir_all(folder_of(&file))?;
        fs::write(file, content)?;
    }
    folder.inspect(|| {
        let read = |name: &String| Ok((name.clone(), fs::read(draft.path().join(name))?));
        folder.files.keys().map(read).collect()
    })?;
    if path.exists() {
        // This fails unless the folder is still empty.
        fs::remove_dir(&path)?;
    }
    Ok(fs::rename(draft.path(), path)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_fails_its_inspection_on_disk_leaves_nothing() {
        let home = tempfile::tempdir().unwrap();
        let folder = Folder {
            files: [("a/b.txt".to_owned(), b"secret".to_vec())].into(),
            inspection: Some(Box::new(|written| {
                Err(format!("it has {} bytes", written["a/b.txt"].len()))
            })),
        };
        let error =
            write_artifact(&Artifact::Folder(folder), &home.path().join("out")).unwrap_err();
        assert!(format!("{error:#}").ends_with("because it has 6 bytes"));
        assert_eq!(error.kind, ErrorKind::Inspection);
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
    }
}

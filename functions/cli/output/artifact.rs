//! Writes what an operation made: a workbook, a folder or a snapshot.

use std::fs;
use std::io;
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use xldiff_ops::{Artifact, ArtifactKind, Folder};
use xldiff_snapshot::Snapshot;
use xldiff_snapshot::archive::{self, ArchiveFormat};
use xldiff_snapshot::folder::{self, Scratch};

use super::file::{folder_of, write_whole};
use super::protected::Protected;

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
    ensure!(
        is_free,
        "{} is in use, so nothing was written; remove it, or choose another name after -o",
        path.display()
    );
    Ok(())
}

pub fn write_artifact(artifact: &Artifact, path: &Path) -> Result<()> {
    let written = match artifact {
        Artifact::Workbook { bytes, .. } => write_whole(path, |out| out.write_all(bytes)),
        Artifact::Folder(folder) => write_folder(folder, path),
        Artifact::Snapshot { snapshot, .. } => {
            match ArchiveFormat::of_name(&path.to_string_lossy()) {
                Some(format) => write_archive(snapshot, format, path)?,
                None => drop(folder::write(snapshot, path)?),
            }
            Ok(())
        }
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn write_archive(snapshot: &Snapshot, format: ArchiveFormat, path: &Path) -> Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    let scratch = Scratch::new(folder_of(path)).with_context(cannot_write)?;
    let draft = scratch.path().join("archive");
    archive::write(snapshot, format, &draft).with_context(cannot_write)?;
    let copy = |out: &mut dyn io::Write| io::copy(&mut fs::File::open(&draft)?, out).map(drop);
    // Copying keeps the link and the permissions of a file that is there. A new one needs no copy.
    let written = match path.symlink_metadata() {
        Ok(_) => write_whole(path, copy),
        Err(_) => fs::rename(&draft, path),
    };
    written.with_context(cannot_write)
}

/// The folder appears with all its files, or not at all.
fn write_folder(folder: &Folder, path: &Path) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let draft = Scratch::new(folder_of(&path))?;
    for (name, content) in &folder.files {
        // The names may come from a service.
        let mut parts = Path::new(name).components();
        if !parts.all(|part| matches!(part, Component::Normal(_))) {
            return Err(io::Error::other(format!("{name:?} leaves the folder")));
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
    fs::rename(draft.path(), path)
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
        assert_eq!(crate::exit_status(&error), xldiff_ops::FAILED_INSPECTION);
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
    }
}

//! Writes a file so that it is either the old one or the whole new one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::Error;

/// Linux gives up on a chain of symbolic links at this length.
const MOST_LINKS: usize = 40;

/// Windows' `ERROR_SHARING_VIOLATION`.
const SHARING_VIOLATION: i32 = 32;

/// Writes a draft beside `path`, and renames it. A symbolic link stays, and its target is replaced.
/// A file keeps its permissions. What cannot be replaced, such as a pipe, a device or `/dev/stdout`, is
/// written to directly.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let Some(target) = replaceable_file(path)? else {
        return write(&mut File::options().append(true).open(path)?);
    };
    // A rename would also replace a file that the user may not write to, so ask for that right first.
    let old_permissions = match File::options().write(true).open(&target) {
        Ok(old) => Some(old.metadata()?.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) if cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION) => {
            let why = "another program, such as Excel, has it open; close it there and try again";
            return Err(io::Error::other(why));
        }
        Err(error) => return Err(error),
    };
    let mut draft = tempfile::Builder::new()
        .prefix(".xldiff-draft-")
        .make_in(folder_of(&target), |name| File::create_new(name))?;
    if let Some(permissions) = &old_permissions {
        // Some file systems have no permissions to set, and then there are none to lose.
        let _ = draft.as_file().set_permissions(permissions.clone());
    }
    write(draft.as_file_mut())?;
    if old_permissions.is_some() {
        // Otherwise a power cut could keep the rename and lose the content.
        draft.as_file().sync_all()?;
    }
    draft.persist(target)?;
    Ok(())
}

/// As [`write_whole`], for content that is at hand.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    write_whole(path, |out| out.write_all(content.as_ref()))
        .map_err(|cause| cannot_write(path, cause))
}

pub(super) fn cannot_write(path: &Path, cause: impl Into<Error>) -> Error {
    cause
        .into()
        .within(format_args!("cannot write {}", path.display()))
}

/// Where the links from `path` end, if that is a regular file or nothing yet.
fn replaceable_file(path: &Path) -> io::Result<Option<PathBuf>> {
    if crate::reader::is_null_device(path) {
        return Ok(None);
    }
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let folder = folder_of(&path).canonicalize()?;
        // `/dev/stdout` leads through one of these. The shell has that file open, so it has to stay.
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        match fs::symlink_metadata(&path) {
            Ok(about) if about.is_symlink() => path = folder.join(fs::read_link(&path)?),
            Ok(about) if !about.is_file() => return Ok(None),
            _ => return Ok(Some(path)),
        }
    }
    Err(io::Error::other("its symbolic links go round in a circle"))
}

pub(super) fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|it| !it.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_half_way_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("report.txt");
        fs::write(&path, "old").unwrap();
        let written = write_whole(&path, |out| {
            out.write_all(b"half of the new")?;
            assert_eq!(fs::read(&path).unwrap(), b"old");
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(written.unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

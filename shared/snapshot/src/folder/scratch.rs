//! A temporary folder that a killed process cannot leave for ever: the next one made beside it
//! clears it away.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

const PREFIX: &str = ".xldiff-scratch-";
const LOCK: &str = ".xldiff-lock";
/// Any other folder beside this one was set aside by [`Scratch::replace`].
const WORK: &str = ".xldiff-work";

/// A live process is without its lock for an instant only.
const LONGEST_UNLOCKED: Duration = Duration::from_secs(3600);

pub struct Scratch {
    home: PathBuf,
    work: PathBuf,
    /// The system releases it however the process ends.
    _lock: File,
}

impl Scratch {
    pub fn new(parent: &Path) -> io::Result<Self> {
        let parent = &std::path::absolute(parent)?;
        fs::create_dir_all(parent)?;
        for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_abandoned(&entry) {
                let _ = clear(&entry.path());
            }
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let home = builder.prefix(PREFIX).tempdir_in(parent)?;
        // Locked before it has its name, so that no one finds it free. Where the file system has
        // no locks, no one can find it free either.
        let draft = home.path().join("draft");
        let lock = File::create(&draft)?;
        let _ = lock.lock();
        fs::rename(draft, home.path().join(LOCK))?;
        fs::write(home.path().join(".gitignore"), "*\n")?;
        let work = home.path().join(WORK);
        fs::create_dir(&work)?;
        Ok(Self {
            home: home.keep(),
            work,
            _lock: lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.work
    }

    /// Moves [`Self::path`] to `folder`, which must be in the same parent. If that fails or is
    /// cut off, what was there comes back when this folder is cleared.
    pub(super) fn replace(self, folder: &Path) -> io::Result<()> {
        if let Some(name) = folder.file_name().filter(|_| folder.exists()) {
            fs::rename(folder, self.home.join(name))?;
        }
        fs::rename(&self.work, folder)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = clear(&self.home);
    }
}

fn is_abandoned(home: &fs::DirEntry) -> bool {
    let Some(about) = home.metadata().ok().filter(fs::Metadata::is_dir) else {
        return false;
    };
    match File::options().write(true).open(home.path().join(LOCK)) {
        Ok(lock) => lock.try_lock().is_ok(),
        Err(error) => {
            let age = about.modified().ok().and_then(|at| at.elapsed().ok());
            error.kind() == io::ErrorKind::NotFound && age > Some(LONGEST_UNLOCKED)
        }
    }
}

/// Deletes nothing if a folder that was set aside, and never replaced, cannot be put back.
fn clear(home: &Path) -> io::Result<()> {
    if home.join(WORK).exists() {
        for entry in fs::read_dir(home)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() && entry.file_name() != WORK {
                fs::rename(entry.path(), home.with_file_name(entry.file_name()))?;
            }
        }
        // This may take long, and the lock must be there if it is cut off.
        fs::remove_dir_all(home.join(WORK))?;
    }
    fs::remove_dir_all(home)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As a process leaves it that is killed between the two renames of `replace`.
    fn killed_while_replacing(folder: &Path) -> PathBuf {
        let home = folder.with_file_name(format!("{PREFIX}dead"));
        fs::create_dir_all(home.join(WORK)).unwrap();
        fs::write(home.join(LOCK), "").unwrap();
        fs::create_dir(home.join("out")).unwrap();
        fs::write(home.join("out/earlier"), "").unwrap();
        home
    }

    #[test]
    fn a_folder_that_was_set_aside_comes_back() {
        let parent = tempfile::tempdir().unwrap();
        let home = killed_while_replacing(&parent.path().join("out"));
        Scratch::new(parent.path()).unwrap();
        assert!(parent.path().join("out/earlier").exists() && !home.exists());
    }

    #[test]
    fn it_is_kept_while_its_place_is_taken() {
        let parent = tempfile::tempdir().unwrap();
        let home = killed_while_replacing(&parent.path().join("out"));
        fs::create_dir_all(parent.path().join("out/mine")).unwrap();
        Scratch::new(parent.path()).unwrap();
        assert!(parent.path().join("out/mine").exists() && home.join("out/earlier").exists());
    }

    #[test]
    fn a_folder_in_use_is_left_alone() {
        let parent = tempfile::tempdir().unwrap();
        let first = Scratch::new(parent.path()).unwrap();
        Scratch::new(parent.path()).unwrap();
        assert!(first.path().exists());
        drop(first);
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 0);
    }
}

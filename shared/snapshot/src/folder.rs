//! A snapshot as a folder, with `manifest.json` directly in it.

mod scratch;

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

pub use scratch::Scratch;

use crate::{File, FileEntry, Manifest, ParseError, Snapshot, StoredFiles, WriteError};

pub fn read(folder: &Path) -> Result<Snapshot, ParseError> {
    if !folder.join(Manifest::PATH).is_file() {
        return Err(ParseError::NoManifest);
    }
    Snapshot::parse(&Folder(folder))
}

pub(crate) struct Folder<'a>(pub &'a Path);

impl StoredFiles for Folder<'_> {
    /// A snapshot is three levels deep, and links in it are not followed.
    fn paths(&self) -> io::Result<Vec<String>> {
        let mut paths = Vec::new();
        for entry in WalkDir::new(self.0).max_depth(3).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                paths.push(relative(self.0, entry.path()));
            }
        }
        Ok(paths)
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        fs::read(self.0.join(path))
    }
}

fn relative(folder: &Path, path: &Path) -> String {
    let names = path.strip_prefix(folder).unwrap_or(path).iter();
    names
        .map(|name| name.to_string_lossy())
        .collect::<Vec<_>>()
        .join("/")
}

/// Writes beside `folder` and then renames, so that the folder never holds half a snapshot.
/// It may be new, empty, or hold an earlier snapshot and nothing else.
pub fn write(snapshot: &Snapshot, folder: &Path) -> Result<Manifest, WriteError> {
    let real = folder
        .canonicalize()
        .or_else(|_| std::path::absolute(folder));
    let real = &real.map_err(WriteError::at(folder))?;
    let scratch = Scratch::new(real.parent().unwrap_or(real)).map_err(WriteError::at(folder))?;
    if real.exists() {
        check_replaceable(folder)?;
    }
    let manifest = write_new(snapshot, scratch.path())?;
    scratch.replace(real).map_err(WriteError::at(folder))?;
    Ok(manifest)
}

fn check_replaceable(folder: &Path) -> Result<(), WriteError> {
    let refuse = || WriteError::NotASnapshot(folder.to_owned());
    if fs::read_dir(folder).map_err(|_| refuse())?.next().is_none() {
        return Ok(());
    }
    let json = fs::read(folder.join(Manifest::PATH)).map_err(|_| refuse())?;
    let manifest = Manifest::parse(&json).map_err(|_| refuse())?;
    let mut own: BTreeSet<&str> = manifest.files.iter().map(|file| &*file.path).collect();
    own.insert(Manifest::PATH);
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.map_err(WriteError::at(folder))?;
        let path = relative(folder, entry.path());
        let is_litter = [".DS_Store", "Thumbs.db"]
            .iter()
            .any(|name| entry.file_name() == *name);
        if !entry.file_type().is_dir() && !own.contains(&*path) && !is_litter {
            return Err(WriteError::Foreign {
                folder: folder.to_owned(),
                entry: path,
            });
        }
    }
    Ok(())
}

pub(crate) fn write_new(snapshot: &Snapshot, folder: &Path) -> Result<Manifest, WriteError> {
    let files = snapshot.files();
    let parents = files
        .iter()
        .filter_map(|file| Path::new(&file.path).parent());
    for parent in parents.collect::<BTreeSet<_>>() {
        fs::create_dir_all(folder.join(parent)).map_err(WriteError::at(folder))?;
    }
    let entries = files
        .par_iter()
        .map(|file| write_file(file, folder.join(&file.path)));
    let manifest = Manifest::new(snapshot, entries.collect::<Result<_, _>>()?);
    let path = folder.join(Manifest::PATH);
    let json = serde_json::to_string_pretty(&manifest).map_err(WriteError::at(&path))?;
    fs::write(&path, json + "\n").map_err(WriteError::at(&path))?;
    Ok(manifest)
}

fn write_file(file: &File<'_>, path: PathBuf) -> Result<FileEntry, WriteError> {
    let mut out = Hashing(
        fs::File::create(&path).map_err(WriteError::at(&path))?,
        Sha256::new(),
    );
    file.write_to(&mut out).map_err(WriteError::at(path))?;
    Ok(FileEntry {
        path: file.path.clone(),
        sha256: hex::encode(out.1.finalize()),
    })
}

struct Hashing(fs::File, Sha256);

impl Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

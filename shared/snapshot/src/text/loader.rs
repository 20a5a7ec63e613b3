//! The files of a stored snapshot, wherever they are kept.

use std::collections::BTreeMap;
use std::io;

use crate::{ParseError, parts};

/// The files of one snapshot: a folder, an archive, a git tree.
pub trait StoredFiles: Sync {
    /// Every file, from the snapshot's root and with `/`.
    fn paths(&self) -> io::Result<Vec<String>>;

    /// Called only with what [`StoredFiles::paths`] gave.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
}

impl StoredFiles for BTreeMap<String, Vec<u8>> {
    fn paths(&self) -> io::Result<Vec<String>> {
        Ok(self.keys().cloned().collect())
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.get(path)
            .cloned()
            .ok_or(io::ErrorKind::NotFound.into())
    }
}

/// Reads only what the source lists, so no name inside a snapshot can lead out of it.
pub(super) struct Loader<'a> {
    source: &'a dyn StoredFiles,
    /// Each file, and what the source calls its parts. Most are in one part.
    files: BTreeMap<String, Vec<String>>,
}

impl<'a> Loader<'a> {
    pub fn new(source: &'a dyn StoredFiles) -> Result<Self, ParseError> {
        let paths = source
            .paths()
            .map_err(ParseError::at("the list of files"))?;
        let files = parts::gather(paths.into_iter().map(|path| (path.clone(), path)));
        let files = files.map_err(|error| ParseError::damaged("the list of files", error))?;
        Ok(Self { source, files })
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ParseError> {
        let Some([first, rest @ ..]) = self.files.get(path).map(Vec::as_slice) else {
            return Ok(None);
        };
        let read = |part| self.source.read(part).map_err(ParseError::at(part));
        let mut bytes = read(first.as_str())?;
        for part in rest {
            bytes.append(&mut read(part)?);
        }
        Ok(Some(bytes))
    }

    pub fn optional(&self, path: &str) -> Result<String, ParseError> {
        let bytes = self.bytes(path)?.unwrap_or_default();
        String::from_utf8(bytes).map_err(|error| ParseError::damaged(path, error))
    }

    pub fn required(&self, path: &str) -> Result<String, ParseError> {
        if !self.has(path) {
            return Err(ParseError::damaged(path, "it is missing"));
        }
        self.optional(path)
    }
}

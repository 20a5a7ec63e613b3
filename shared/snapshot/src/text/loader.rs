//! The files of a stored snapshot, wherever they are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use crate::ParseError;

/// The files of one snapshot: a folder, an archive, a git tree.
pub trait Source: Sync {
    /// Every file, from the snapshot's root and with `/`.
    fn paths(&self) -> io::Result<Vec<String>>;

    /// Called only with what [`Source::paths`] gave.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
}

impl Source for BTreeMap<String, Vec<u8>> {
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
    source: &'a dyn Source,
    paths: BTreeSet<String>,
}

impl<'a> Loader<'a> {
    pub fn new(source: &'a dyn Source) -> Result<Self, ParseError> {
        let paths = source
            .paths()
            .map_err(ParseError::at("the list of files"))?;
        Ok(Self {
            source,
            paths: paths.into_iter().collect(),
        })
    }

    pub fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(String::as_str)
    }

    pub fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ParseError> {
        let read = self.paths.contains(path).then(|| self.source.read(path));
        read.transpose().map_err(ParseError::at(path))
    }

    pub fn optional(&self, path: &str) -> Result<String, ParseError> {
        let bytes = self.bytes(path)?.unwrap_or_default();
        String::from_utf8(bytes).map_err(|error| ParseError::damaged(path, error))
    }

    pub fn required(&self, path: &str) -> Result<String, ParseError> {
        if !self.paths.contains(path) {
            return Err(ParseError::damaged(path, "it is missing"));
        }
        self.optional(path)
    }
}

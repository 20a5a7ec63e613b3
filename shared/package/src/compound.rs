//! Compound files (MS-CFB): the container of `.xls`, of encrypted workbooks and of VBA projects.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use cfb::CompoundFile;
use web_time::SystemTime;

use crate::limits::{COMPOUND_DEPTH, COMPOUND_ENTRIES};
use crate::{ReadError, fingerprint};

pub const SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

/// The streams of a compound file, by upper-cased path such as `VBA/DIR`.
#[derive(Debug, Clone, Default)]
pub struct Streams(BTreeMap<String, Stream>);

#[derive(Debug, Clone)]
struct Stream {
    path: String,
    content: Vec<u8>,
}

impl Streams {
    /// Reads every stream that can be read.
    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        let mut file = CompoundFile::open(Cursor::new(bytes))?;
        let mut paths = Vec::new();
        for (count, entry) in file.walk().enumerate() {
            COMPOUND_ENTRIES.check(count as u64)?;
            COMPOUND_DEPTH.check(entry.path().components().count() as u64)?;
            if entry.is_stream() {
                paths.push(entry.path().to_owned());
            }
        }
        let mut streams = Self::default();
        // Streams that share sectors could otherwise hold the file many times over.
        let mut budget = bytes.len() as u64;
        for path in paths {
            let mut content = Vec::new();
            let read = file
                .open_stream(&path)
                .and_then(|stream| stream.take(budget).read_to_end(&mut content));
            budget -= content.len() as u64;
            if read.is_ok() {
                let path = path.to_string_lossy().replace('\\', "/");
                streams.insert(path.trim_start_matches('/'), content);
            }
        }
        Ok(streams)
    }

    pub fn get(&self, path: &str) -> Option<&[u8]> {
        Some(&self.0.get(&path.to_uppercase())?.content)
    }

    pub fn insert(&mut self, path: &str, content: Vec<u8>) {
        let path = path.to_owned();
        self.0.insert(path.to_uppercase(), Stream { path, content });
    }

    /// Follows the streams' names and contents, but not the file's layout and times, which are new at
    /// each save. So are the preview and summary of an embedded object, and what OLE keeps about it.
    pub fn fingerprint(&self) -> String {
        let is_content = |path: &str| {
            !path.contains(['\u{2}', '\u{3}', '\u{5}'])
                && !path.ends_with("\u{1}OLE")
                && !path.ends_with("COMPOBJ")
        };
        let streams = self.0.iter().filter(|(path, _)| is_content(path));
        let listing =
            streams.map(|(path, stream)| format!("{path} {}\n", fingerprint(&stream.content)));
        fingerprint(String::from_iter(listing).as_bytes())
    }

    /// The streams at any depth in a storage, with their paths from there.
    pub fn under(&self, storage: &str) -> impl Iterator<Item = (&str, &[u8])> {
        let prefix = format!("{}/", storage.to_uppercase());
        let depth = prefix.matches('/').count();
        self.0
            .range(prefix.clone()..)
            .take_while(move |(key, _)| key.starts_with(&prefix))
            .filter_map(move |(_, stream)| {
                let path = stream.path.splitn(depth + 1, '/').last()?;
                Some((path, stream.content.as_slice()))
            })
    }

    /// Writes a compound file. The same streams always give the same bytes.
    pub fn write(&self) -> io::Result<Vec<u8>> {
        let mut file = CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(vec![]))?;
        for stream in self.0.values() {
            let path = Path::new("/").join(&stream.path);
            if let Some(storage) = path.parent() {
                file.create_storage_all(storage)?;
            }
            let mut target = file.create_stream(path)?;
            target.write_all(&stream.content)?;
            target.flush()?;
        }
        let storages: Vec<_> = file.walk().filter(|entry| entry.is_storage()).collect();
        for storage in storages.iter().filter(|storage| !storage.is_root()) {
            file.set_created_time(storage.path(), SystemTime::UNIX_EPOCH)?;
            file.set_modified_time(storage.path(), SystemTime::UNIX_EPOCH)?;
        }
        file.flush()?;
        Ok(file.into_inner().into_inner())
    }
}

//! Writes a zip from another, copying the parts that stay without inflating them.

use std::io::{self, Cursor, Write};

use zip::write::{PreparedZipFile, SimpleFileOptions, ZipFileBuilder};
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::package::key;

/// Takes a third of the time of zlib's usual level, for a sheet that is about a tenth larger.
const QUICK_LEVEL: i64 = 2;
const USUAL_LEVEL: i64 = 6;

/// What counts in compressing a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    Quick,
    Small,
}

/// Compresses a part as it is written. It has no time stamp, so the same content gives the same bytes.
pub struct PartWriter {
    name: String,
    builder: ZipFileBuilder,
}

pub struct PackedPart {
    name: String,
    file: PreparedZipFile,
}

impl PartWriter {
    pub fn new(name: &str, effort: Effort) -> io::Result<Self> {
        let level = match effort {
            Effort::Quick => QUICK_LEVEL,
            Effort::Small => USUAL_LEVEL,
        };
        let options = SimpleFileOptions::DEFAULT
            .compression_method(CompressionMethod::DEFLATE)
            .compression_level(Some(level));
        Ok(Self {
            name: name.to_owned(),
            builder: ZipFileBuilder::new(name, options)?,
        })
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.builder.write_all(bytes)
    }

    pub fn finish(self) -> io::Result<PackedPart> {
        Ok(PackedPart {
            name: self.name,
            file: self.builder.finish()?,
        })
    }
}

/// The zip `original` with the parts that it `keeps`. A part of `new` takes the place of the one
/// with its name, or else comes last.
pub fn repack(
    original: &[u8],
    keeps: impl Fn(&str) -> bool,
    new: Vec<PackedPart>,
) -> io::Result<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(original))?;
    let mut writer = ZipWriter::new(Cursor::new(Vec::new())).set_auto_large_file();
    let mut new: std::collections::BTreeMap<String, PreparedZipFile> = new
        .into_iter()
        .map(|part| (key(&part.name), part.file))
        .collect();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        let name = entry.name()?.replace('\\', "/");
        match new.remove(&key(&name)) {
            Some(file) => writer.add_prepared_file(file)?,
            None if keeps(name.trim_start_matches('/')) => writer.raw_copy_file(entry)?,
            None => {}
        }
    }
    for file in new.into_values() {
        writer.add_prepared_file(file)?;
    }
    Ok(writer.finish()?.into_inner())
}

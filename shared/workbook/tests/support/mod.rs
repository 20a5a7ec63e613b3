//! Builds workbooks for the tests, the examples and the fuzz targets, each of which uses only some of it.
#![allow(dead_code)]

pub mod forms;
pub mod fuzzing;
pub mod rich_data;
pub mod sample;
pub mod vba;
pub mod xlsb;

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use xldiff_snapshot::Snapshot;
use xldiff_workbook::{ReadError, ReadOptions};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// The parts of a package, by name.
#[derive(Clone, Default)]
pub struct Parts(pub BTreeMap<String, Vec<u8>>);

impl Parts {
    pub fn unzip(bytes: &[u8]) -> Self {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
        let mut parts = Self::default();
        for index in 0..archive.len() {
            let (mut file, mut content) = (archive.by_index(index).unwrap(), Vec::new());
            file.read_to_end(&mut content).unwrap();
            parts.0.insert(file.name().unwrap().into_owned(), content);
        }
        parts
    }

    pub fn with(mut self, name: &str, content: impl Into<Vec<u8>>) -> Self {
        self.0.insert(name.to_owned(), content.into());
        self
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.0[name].clone()).unwrap()
    }

    /// Replaces the first `old` in a part, where it must occur.
    #[track_caller]
    pub fn edit(self, name: &str, old: &str, new: &str) -> Self {
        let text = self.text(name);
        assert!(text.contains(old), "{old} is not in {name}: {text}");
        self.with(name, text.replacen(old, new, 1))
    }

    /// Adds a relationship from a part, or from the package for `""`. Its id is its kind.
    pub fn link(self, from: &str, kind: &str, target: &str) -> Self {
        self.link_as(from, kind, kind, target)
    }

    pub fn link_as(mut self, from: &str, id: &str, kind: &str, target: &str) -> Self {
        let (folder, file) = from.rsplit_once('/').unwrap_or_default();
        let listing = format!("{folder}/_rels/{file}.rels")
            .trim_start_matches('/')
            .to_owned();
        let empty = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"></Relationships>"#;
        self.0.entry(listing.clone()).or_insert(empty.into());
        let mode = if target.contains(':') {
            r#" TargetMode="External""#
        } else {
            ""
        };
        let link = format!(
            r#"<Relationship Id="{id}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"{mode}/></Relationships>"#
        );
        self.edit(&listing, "</Relationships>", &link)
    }

    pub fn zip(&self) -> Vec<u8> {
        self.zip_with(CompressionMethod::DEFLATE)
    }

    pub fn zip_with(&self, method: CompressionMethod) -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in &self.0 {
            zip.start_file(name, SimpleFileOptions::DEFAULT.compression_method(method))
                .unwrap();
            zip.write_all(content).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    #[track_caller]
    pub fn snapshot(&self) -> Snapshot {
        read(self.zip()).unwrap()
    }
}

pub fn read(bytes: impl Into<Vec<u8>>) -> Result<Snapshot, ReadError> {
    xldiff_workbook::read(bytes.into(), &ReadOptions::default())
}

#[track_caller]
pub fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    read(bytes).map(drop).unwrap_err().to_string()
}

/// The text of each file in which a difference is a change.
pub fn texts(snapshot: &Snapshot) -> BTreeMap<String, String> {
    let files = snapshot.files().into_iter().filter(|file| file.is_compared);
    files
        .map(|file| {
            (
                file.path.clone(),
                String::from_utf8_lossy(&file.to_bytes()).into(),
            )
        })
        .collect()
}

/// The text of the first file whose path ends so.
#[track_caller]
pub fn text(snapshot: &Snapshot, end: &str) -> String {
    let mut files = snapshot.files().into_iter();
    let file = files.find(|file| file.path.ends_with(end));
    String::from_utf8_lossy(&file.unwrap_or_else(|| panic!("no {end}")).to_bytes()).into()
}

pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn compound_file(streams: &[(&str, &[u8])]) -> Vec<u8> {
    let empty = Cursor::new(Vec::new());
    let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, empty).unwrap();
    for (path, content) in streams {
        if let Some((storage, _)) = path.rsplit_once('/') {
            file.create_storage_all(storage).unwrap();
        }
        file.create_stream(path)
            .unwrap()
            .write_all(content)
            .unwrap();
    }
    file.flush().unwrap();
    file.into_inner().into_inner()
}

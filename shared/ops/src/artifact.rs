//! What an operation makes besides its report: a workbook, a folder or a snapshot.
//!
//! On the command line `-o` then names the artifact, and the report goes to standard output. A job
//! links to both.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Seek, Write};

use xldiff_snapshot::Snapshot;
use xldiff_snapshot::archive::ArchiveFormat;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArtifactKind {
    Workbook {
        /// Whether `-o` may name a file that exists. It may never name an input.
        may_replace: bool,
    },
    /// `-o` must name a folder that is new or empty. A job gives a zip.
    Folder,
    Snapshot,
}

impl ArtifactKind {
    /// The field of a job's result that links to the artifact.
    pub fn link(self) -> &'static str {
        match self {
            Self::Workbook { .. } => "workbook_url",
            Self::Folder | Self::Snapshot => "archive_url",
        }
    }
}

pub enum Artifact {
    Workbook {
        /// The name under which a job's client saves it.
        filename: String,
        bytes: Vec<u8>,
    },
    Folder(Folder),
    Snapshot {
        snapshot: Box<Snapshot>,
        /// How a job packs it. The command line goes by the name after `-o`.
        archive: ArchiveFormat,
    },
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Folder {
    /// Each file's content, by its path inside the folder, with `/` between the names.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Folder {
    pub fn write_zip(&self, out: impl Write + Seek) -> io::Result<()> {
        let mut zip = ZipWriter::new(out);
        for (path, content) in &self.files {
            zip.start_file(path, SimpleFileOptions::DEFAULT)?;
            zip.write_all(content)?;
        }
        zip.finish()?.flush()
    }

    pub fn from_zip(bytes: &[u8]) -> io::Result<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes))?;
        let mut files = BTreeMap::new();
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index)?;
            let mut content = Vec::new();
            entry.read_to_end(&mut content)?;
            files.insert(String::from_utf8_lossy(entry.name_raw()).into(), content);
        }
        Ok(Self { files })
    }
}

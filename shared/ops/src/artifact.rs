//! What a command makes besides its report: a workbook, a folder or a snapshot.
//!
//! On the command line `-o` then names the artifact, and the report goes to standard output. A job
//! links to both.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Seek, Write};

use xldiff_snapshot::Snapshot;
use xldiff_snapshot::archive::ArchiveFormat;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::error::{Error, ErrorKind};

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

/// Each file's content, by its path inside the folder, with `/` between the names.
type Files = BTreeMap<String, Vec<u8>>;
type Inspection = Box<dyn Fn(&Files) -> Result<(), String> + Send + Sync>;

/// The exit status when what a command made fails its own check.
pub const FAILED_INSPECTION: u8 = 4;

#[derive(Default)]
pub struct Folder {
    pub files: Files,
    /// A check of the files as they are read back from disk, before anyone can see them.
    pub inspection: Option<Inspection>,
}

impl Folder {
    /// Whoever writes the folder calls this on the draft, and throws the draft away if it fails.
    pub fn inspect(&self, read_back: impl FnOnce() -> io::Result<Files>) -> Result<(), Error> {
        match &self.inspection {
            Some(inspect) => inspect(&read_back()?).map_err(|why| {
                ErrorKind::Inspection.because(format!("nothing was written, because {why}"))
            }),
            None => Ok(()),
        }
    }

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
        Ok(Self {
            files,
            inspection: None,
        })
    }
}

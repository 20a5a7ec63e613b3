//! Turns what a user gave into a snapshot: a workbook, a snapshot's folder, or an archive of one.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use xldiff_graph::OpenWorkbook;
use xldiff_snapshot::archive::{self, ArchiveFormat};
use xldiff_snapshot::{Snapshot, folder};
use xldiff_workbook::{ReadError, ReadOptions};

use crate::error::{Error, ErrorKind};

/// One input, as it was given.
#[derive(Clone)]
pub struct Source {
    /// For messages: the path as it was typed, or an upload's file name.
    pub name: String,
    pub content: Content,
    /// Where the workbook is on disk, or would be if it were checked out. Its settings are found from there.
    pub home: Option<PathBuf>,
    /// Takes the place of the reader's password, for this input alone.
    pub password: Option<String>,
    /// False if an archived snapshot is to be refused, as any other file that is no workbook.
    pub may_be_snapshot: bool,
}

#[derive(Clone)]
pub enum Content {
    /// A file, or a snapshot's folder.
    Path(PathBuf),
    Bytes(Vec<u8>),
    /// It has been read already.
    Open(Arc<OpenWorkbook>),
    /// The workbook does not exist in this version, since it was added or deleted.
    Missing,
}

/// What git gives for the side of a file that was added or deleted.
pub fn is_null_device(path: &Path) -> bool {
    path == Path::new("/dev/null")
        || (cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("nul"))
}

impl Source {
    pub fn new(name: impl Into<String>, content: Content) -> Self {
        Self {
            name: name.into(),
            content,
            home: None,
            password: None,
            may_be_snapshot: true,
        }
    }

    /// A file or a snapshot's folder on disk.
    pub fn at(path: &Path) -> Self {
        Self::new(path.to_string_lossy(), Content::Path(path.to_owned())).living_at(path)
    }

    pub fn living_at(self, home: impl Into<PathBuf>) -> Self {
        Self {
            home: Some(home.into()),
            ..self
        }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.content, Content::Missing)
    }

    /// The name without its folders.
    pub fn file_name(&self) -> String {
        let name = Path::new(&self.name).file_name().unwrap_or_default();
        name.to_string_lossy().into_owned()
    }

    pub fn bytes(&self) -> Result<Vec<u8>, Error> {
        match &self.content {
            Content::Bytes(bytes) => Ok(bytes.clone()),
            Content::Path(path) => std::fs::read(path).map_err(|cause| {
                Error::from(cause).within(format_args!("cannot read {}", self.name))
            }),
            Content::Open(open) => Ok(open.snapshot().original.clone().unwrap_or_default()),
            Content::Missing => Ok(Vec::new()),
        }
    }

    /// git gives an empty file for a version that does not exist.
    pub fn is_empty(&self) -> bool {
        match &self.content {
            Content::Bytes(bytes) => bytes.is_empty(),
            Content::Open(_) => false,
            Content::Missing => true,
            Content::Path(path) => {
                is_null_device(path)
                    || path
                        .metadata()
                        .is_ok_and(|it| it.is_file() && it.len() == 0)
            }
        }
    }

    fn invalid(&self, why: impl Display) -> Error {
        ErrorKind::Workbook.because(why).within(&self.name)
    }
}

#[derive(Clone, Default)]
pub struct Reader {
    pub options: ReadOptions,
    /// Follows the message that a password is needed, and says how to give one.
    pub password_hint: &'static str,
    /// The time for manifests, in place of the clock's.
    pub extracted_at: Option<Timestamp>,
}

impl Reader {
    pub fn open(&self, source: &Source) -> Result<Snapshot, Error> {
        if let Content::Open(open) = &source.content {
            return Ok(open.snapshot().clone());
        }
        if let Content::Path(path) = &source.content
            && path.is_dir()
        {
            return folder::read(path).map_err(|why| source.invalid(why));
        }
        let bytes = source.bytes()?;
        match ArchiveFormat::of_content(&bytes).filter(|_| source.may_be_snapshot) {
            Some(format) => archive::read(&bytes, format).map_err(|why| source.invalid(why)),
            None => self
                .read(bytes, &source.file_name(), source.password.as_deref())
                .map_err(|error| error.within(&source.name)),
        }
    }

    /// Reads the bytes of a workbook. `password` takes the place of the reader's own.
    pub fn read(
        &self,
        bytes: Vec<u8>,
        filename: &str,
        password: Option<&str>,
    ) -> Result<Snapshot, Error> {
        let mut options = self.options.clone();
        options.filename = filename.to_owned();
        options.password = password.map(str::to_owned).or(options.password);
        let mut snapshot = xldiff_workbook::read(bytes, &options).map_err(|error| match error {
            ReadError::PasswordNeeded => {
                ErrorKind::Password.because(format!("{error}{}", self.password_hint))
            }
            ReadError::WrongPassword => ErrorKind::Password.because(error),
            _ => ErrorKind::Workbook.because(error),
        })?;
        if let Some(time) = self.extracted_at {
            snapshot.provenance.extracted_at = time;
        }
        Ok(snapshot)
    }
}

//! Opens what a user names: a workbook, a snapshot folder or an archive, on disk or in git.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use xldiff_history::git::Repo;
use xldiff_snapshot::Snapshot;
use xldiff_snapshot::archive::{self, ArchiveFormat};
use xldiff_workbook::{Converter, ReadError, ReadOptions};

/// How workbooks are told from other files in a repo. A file's format is told from its content.
pub const EXTENSIONS: [&str; 8] = ["xlsx", "xlsm", "xlsb", "xltx", "xltm", "xlam", "xls", "ods"];

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    /// A file whose first line is the password of an encrypted workbook
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// LibreOffice, for .xls and .ods [default: found on the PATH]
    #[arg(long, env = "CONVERTER_PATH", value_name = "PATH")]
    converter_path: Option<PathBuf>,
    /// Seconds that LibreOffice may take
    #[arg(
        long,
        env = "EXTRACTION_TIMEOUT_SECONDS",
        default_value_t = 900,
        value_name = "N"
    )]
    converter_timeout: u64,
    /// What reads .xlsb
    #[arg(
        long,
        env = "XLSB_READER",
        default_value = "native",
        ignore_case = true
    )]
    xlsb_reader: XlsbReader,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum XlsbReader {
    Native,
    Converter,
}

impl ReadArgs {
    pub fn reader(&self) -> Result<Reader> {
        Ok(Reader(ReadOptions {
            password: self.password()?,
            converter: Converter {
                path: self.converter_path.clone(),
                timeout: Duration::from_secs(self.converter_timeout),
                for_xlsb: self.xlsb_reader == XlsbReader::Converter,
            },
            ..ReadOptions::default()
        }))
    }

    fn password(&self) -> Result<Option<String>> {
        let Some(path) = &self.password_file else {
            return Ok(None);
        };
        let bytes = read_file(path)?;
        let text = xldiff_workbook::xml::to_text(&bytes);
        Ok(Some(text.lines().next().unwrap_or_default().to_owned()))
    }
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub enum Input {
    File(PathBuf),
    Folder(PathBuf),
    /// From git. `name` is for messages.
    Bytes {
        name: String,
        bytes: Vec<u8>,
    },
}

impl Input {
    /// A path or, if there is no such file, what git means by `HEAD~1:model.xlsx`.
    pub fn find(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy();
        // One letter before a colon is a drive.
        match name
            .split_once(':')
            .filter(|(revision, _)| revision.len() != 1 && !path.exists())
        {
            Some((revision, file)) => {
                let repo = Repo::at(".");
                let from_here = format!("{revision}:./{file}");
                let found = [&*name, &from_here]
                    .into_iter()
                    .find(|name| repo.resolve(name).is_ok());
                let bytes = repo.content(found.with_context(|| {
                    format!("{name} is neither a file, nor one in this git repo")
                })?);
                Ok(Input::Bytes {
                    bytes: bytes.with_context(|| name.to_string())?,
                    name: name.into_owned(),
                })
            }
            None if path.is_dir() => Ok(Input::Folder(path.to_owned())),
            None => Ok(Input::File(path.to_owned())),
        }
    }
}

pub struct Reader(ReadOptions);

impl Reader {
    pub fn password(&self) -> Option<&str> {
        self.0.password.as_deref()
    }

    /// A workbook, a snapshot's folder, or an archive of one.
    pub fn open(&self, input: Input) -> Result<Snapshot> {
        let (name, bytes) = match input {
            Input::Folder(path) => {
                return xldiff_snapshot::folder::read(&path)
                    .with_context(|| path.display().to_string());
            }
            Input::File(path) => (path.display().to_string(), read_file(&path)?),
            Input::Bytes { name, bytes } => (name, bytes),
        };
        let snapshot = match ArchiveFormat::of_content(&bytes) {
            Some(format) => archive::read(&bytes, format).map_err(Into::into),
            None => self.read(
                bytes,
                &Path::new(&name)
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy(),
            ),
        };
        snapshot.context(name)
    }

    pub fn read(&self, bytes: Vec<u8>, filename: &str) -> Result<Snapshot> {
        let options = ReadOptions {
            filename: filename.to_owned(),
            ..self.0.clone()
        };
        xldiff_workbook::read(bytes, &options).map_err(|error| match error {
            ReadError::PasswordNeeded => anyhow::anyhow!("{error} (see --password-file)"),
            error => error.into(),
        })
    }
}

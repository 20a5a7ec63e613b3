//! Finds what a user names, on disk or in git, and holds the options for reading it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use xldiff_history::git::Repo;
use xldiff_ops::{Content, Reader, Source};
use xldiff_workbook::{Converter, ReadOptions};

/// How workbooks are told from other files in a repo. A file's format is told from its content.
pub const EXTENSIONS: [&str; 8] = ["xlsx", "xlsm", "xlsb", "xltx", "xltm", "xlam", "xls", "ods"];

pub fn has_workbook_name(path: &str) -> bool {
    let extension = Path::new(path).extension().unwrap_or_default();
    EXTENSIONS
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it))
}

/// Excel keeps a lock file, whose name starts with `~$`, beside each open workbook.
pub fn is_workbook_path(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    has_workbook_name(name) && !name.starts_with("~$")
}

/// The workbooks at and below a folder, in the order of their paths. Hidden folders are passed over.
pub fn workbooks_in(folder: &Path) -> impl Iterator<Item = walkdir::Result<PathBuf>> + use<> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown);
    entries
        .map(|entry| entry.map(walkdir::DirEntry::into_path))
        .filter(|path| {
            path.as_ref().map_or(true, |path| {
                is_workbook_path(&path.file_name().unwrap_or_default().to_string_lossy())
                    && path.is_file()
            })
        })
}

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
        let options = ReadOptions {
            password: self.password()?,
            converter: Converter {
                path: self.converter_path.clone(),
                timeout: Duration::from_secs(self.converter_timeout),
                for_xlsb: self.xlsb_reader == XlsbReader::Converter,
            },
            ..ReadOptions::default()
        };
        Ok(Reader {
            options,
            password_hint: " (see --password-file)",
            extracted_at: None,
        })
    }

    pub fn password_file(&self) -> Option<&Path> {
        self.password_file.as_deref()
    }

    pub fn password(&self) -> Result<Option<String>> {
        let text = self.password_file().map(read_text).transpose()?;
        Ok(text.map(|text| text.lines().next().unwrap_or_default().to_owned()))
    }
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(xldiff_workbook::xml::to_text(&read_file(path)?).into_owned())
}

/// A path or, if there is no such file, what git means by `HEAD~1:model.xlsx`.
pub fn find(path: &Path) -> Result<Source> {
    let name = path.to_string_lossy();
    // One letter before a colon is a drive.
    let in_git = name
        .split_once(':')
        .filter(|(revision, _)| revision.len() != 1 && !path.exists());
    let Some((revision, file)) = in_git else {
        return Ok(Source::new(name, Content::Path(path.to_owned())));
    };
    let repo = Repo::at(".");
    let from_here = format!("{revision}:./{file}");
    let object = [&*name, &from_here]
        .into_iter()
        .find(|object| repo.resolve(object).is_ok())
        .with_context(|| format!("{name} is neither a file, nor one in this git repo"))?;
    let bytes = repo.content(object).with_context(|| name.to_string())?;
    Ok(Source::new(name, Content::Bytes(bytes)))
}

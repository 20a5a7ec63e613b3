//! A settings file, and the folder or commit that it stands in.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xldiff_history::git::Repo;
use xldiff_settings::{Settings, SettingsFile};
use xldiff_workbook::xml::to_text;

use crate::input::{self, is_workbook_path};

pub const FILE_NAME: &str = ".xldiff.yaml";

pub struct Found {
    /// It holds the file, and the file's paths start from it.
    pub(super) folder: PathBuf,
    /// `None` for the file on disk.
    pub(super) commit: Option<String>,
    pub(super) text: String,
    file: SettingsFile,
}

pub struct WorkbookSettings {
    pub settings: Settings,
    /// The text of its contract.
    pub contract: Option<String>,
    /// From the settings file's folder.
    pub(super) path: String,
}

/// With `/` between the names, whatever the system has.
pub fn relative(path: &Path, folder: &Path) -> Option<String> {
    Some(
        Vec::from_iter(
            path.strip_prefix(folder)
                .ok()?
                .iter()
                .map(|name| name.to_string_lossy()),
        )
        .join("/"),
    )
}

/// The workbook need not exist, and nor need its folder.
pub(super) fn resolved(workbook: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(workbook)?;
    let real = |folder: &Path| {
        Some(
            folder
                .canonicalize()
                .ok()?
                .join(path.strip_prefix(folder).ok()?),
        )
    };
    Ok(path
        .ancestors()
        .skip(1)
        .find_map(real)
        .unwrap_or(path.clone()))
}

impl Found {
    pub(super) fn on_disk(folder: &Path) -> Result<Self> {
        let paths = input::workbooks_in(folder).filter_map(|path| relative(&path.ok()?, folder));
        let text = input::read_text(&folder.join(FILE_NAME))?;
        Self::new(folder, None, text, paths)
    }

    /// `folder` is a path from the top of the repo: empty, or with a `/` at its end.
    pub(super) fn in_commit(top: &Path, commit: &str, folder: &str) -> Result<Self> {
        let repo = Repo::at(top);
        let text = to_text(&repo.content(&format!("{commit}:{folder}{FILE_NAME}"))?).into_owned();
        let tree = format!("{commit}:{folder}");
        let listing = repo.text(&["ls-tree", "-r", "-z", "--name-only", &tree])?;
        let paths = listing
            .split('\0')
            .filter(|path| is_workbook_path(path))
            .map(String::from);
        Self::new(&top.join(folder), Some(commit.to_owned()), text, paths)
    }

    fn new(
        folder: &Path,
        commit: Option<String>,
        text: String,
        workbooks: impl Iterator<Item = String>,
    ) -> Result<Self> {
        let file = SettingsFile::parse(&text)
            .and_then(|file| file.check_patterns(workbooks).map(|()| file));
        let place = if commit.is_some() {
            FILE_NAME.into()
        } else {
            folder.join(FILE_NAME)
        };
        let file = file.with_context(|| format!("{} is not valid", place.display()))?;
        Ok(Self {
            folder: folder.to_owned(),
            commit,
            text,
            file,
        })
    }

    /// `None` if no entry matches it.
    pub fn of_workbook(&self, workbook: &Path) -> Result<Option<WorkbookSettings>> {
        let path = relative(&resolved(workbook)?, &self.folder).unwrap_or_default();
        let Some(settings) = self.file.of_workbook(&path) else {
            return Ok(None);
        };
        let read = |name: &String| match &self.commit {
            None => input::read_text(&self.folder.join(name.replace('\\', "/"))),
            Some(commit) => {
                Ok(to_text(&self.committed(commit, &name.replace('\\', "/"))?).into_owned())
            }
        };
        let contract = settings
            .contract
            .as_ref()
            .map(read)
            .transpose()
            .with_context(|| format!("cannot read the contract that {FILE_NAME} names"))?;
        Ok(Some(WorkbookSettings {
            settings,
            contract,
            path,
        }))
    }

    /// A file in a commit, by its path from the settings file's folder.
    pub(super) fn committed(&self, commit: &str, path: &str) -> Result<Vec<u8>> {
        let (repo, prefix) = self.repo()?;
        repo.content(&format!("{commit}:./{prefix}{path}"))
    }

    /// The repo, and the way from there to the settings file's folder. A commit may have a folder that
    /// the disk lacks.
    pub(super) fn repo(&self) -> Result<(Repo, String)> {
        let folder = self
            .folder
            .ancestors()
            .find(|it| it.is_dir())
            .context("its folder is gone")?;
        let prefix = relative(&self.folder, folder).filter(|it| !it.is_empty());
        Ok((
            Repo::at(folder),
            prefix.map(|it| it + "/").unwrap_or_default(),
        ))
    }
}

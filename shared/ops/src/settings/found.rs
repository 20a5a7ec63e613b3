//! A settings file, and the folder or commit that it stands in.

use std::path::{Path, PathBuf};

use xldiff_history::git::Repo;
use xldiff_settings::{Settings, SettingsFile, is_meant_for};
use xldiff_workbook::xml::to_text;

use crate::error::{Error, ErrorKind, Result};
use crate::files::{is_workbook_path, read_text, relative, workbooks_in};

/// `init` writes the first.
pub const FILE_NAMES: [&str; 2] = [".xldiff.yaml", ".xldiff.yml"];

pub(super) struct Found {
    /// It holds the file, and the file's paths start from it.
    pub folder: PathBuf,
    pub name: &'static str,
    /// This is `None` for the file on disk.
    pub commit: Option<String>,
    pub text: String,
    file: SettingsFile,
    /// These patterns match no workbook.
    pub idle_patterns: Vec<String>,
}

pub(crate) struct WorkbookSettings {
    pub settings: Settings,
    /// The text of its contract.
    pub contract: Option<String>,
    /// The way to the workbook from the settings file's folder.
    pub(super) path: String,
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

/// Gives the name of a folder's settings file. Of two, one would be passed over without a word.
pub(super) fn name_in(
    folder: &Path,
    exists: impl Fn(&str) -> bool,
) -> Result<Option<&'static str>> {
    let names = Vec::from_iter(FILE_NAMES.into_iter().filter(|name| exists(name)));
    let why = format!(
        "{} has both {}; keep one",
        folder.display(),
        names.join(" and ")
    );
    ErrorKind::Settings.unless(names.len() < 2, why)?;
    Ok(names.first().copied())
}

impl Found {
    pub fn on_disk(folder: &Path) -> Result<Option<Self>> {
        let Some(name) = name_in(folder, |name| folder.join(name).is_file())? else {
            return Ok(None);
        };
        let paths = workbooks_in(folder).filter_map(|path| relative(&path.ok()?, folder));
        let text = read_text(&folder.join(name))?;
        Self::new(folder, name, None, text, paths).map(Some)
    }

    pub fn in_commit(top: &Path, commit: &str, folder: &Path) -> Result<Option<Self>> {
        let Some(way) = relative(folder, top) else {
            return Ok(None);
        };
        let slash = if way.is_empty() { "" } else { "/" };
        let (repo, tree) = (Repo::at(top), format!("{commit}:{way}{slash}"));
        let Some(name) = name_in(folder, |name| {
            repo.resolve(&format!("{tree}{name}")).is_ok()
        })?
        else {
            return Ok(None);
        };
        let bytes = repo.content(&format!("{tree}{name}")).map_err(Error::git)?;
        let listing = repo
            .text(&["ls-tree", "-r", "-z", "--name-only", &tree])
            .map_err(Error::git)?;
        let paths = listing.split('\0').filter(|path| is_workbook_path(path));
        let (commit, text) = (Some(commit.to_owned()), to_text(&bytes).into_owned());
        Self::new(folder, name, commit, text, paths.map(String::from)).map(Some)
    }

    fn new(
        folder: &Path,
        name: &'static str,
        commit: Option<String>,
        text: String,
        workbooks: impl Iterator<Item = String>,
    ) -> Result<Self> {
        let file = SettingsFile::parse(&text);
        let place = if commit.is_some() {
            name.into()
        } else {
            folder.join(name)
        };
        let file = file.map_err(|why| {
            Error::from(why).within(format_args!("{} is not valid", place.display()))
        })?;
        Ok(Self {
            folder: folder.to_owned(),
            name,
            commit,
            text,
            idle_patterns: file.idle_patterns(workbooks),
            file,
        })
    }

    pub fn of_copies(&self, copies: &[PathBuf]) -> Option<Settings> {
        self.file.of_paths(&Vec::from_iter(
            copies.iter().filter_map(|it| relative(it, &self.folder)),
        ))
    }

    /// This is `None` if no entry matches the workbook.
    pub fn of_workbook(&self, workbook: &Path) -> Result<Option<WorkbookSettings>> {
        let path = relative(workbook, &self.folder).unwrap_or_default();
        if let Some(pattern) = self.idle_patterns.iter().find(|it| is_meant_for(it, &path)) {
            let why = format!(
                "{} is not valid: the path {pattern:?} matches no workbook; is it meant for {path}?",
                self.name
            );
            return Err(ErrorKind::Settings.because(why));
        }
        let Some(settings) = self.file.of_workbook(&path) else {
            return Ok(None);
        };
        let read = |name: String| match &self.commit {
            None => read_text(&self.folder.join(name)),
            Some(commit) => Ok(to_text(&self.committed(commit, &name)?).into_owned()),
        };
        let contract = settings
            .contract
            .as_ref()
            .map(|name| read(name.replace('\\', "/")));
        let contract = contract.transpose().map_err(|error| {
            error.within(format_args!(
                "cannot read the contract that {} names",
                self.name
            ))
        })?;
        Ok(Some(WorkbookSettings {
            settings,
            contract,
            path,
        }))
    }

    /// Reads a file in a commit, by its path from the settings file's folder.
    pub fn committed(&self, commit: &str, path: &str) -> Result<Vec<u8>> {
        let (repo, prefix) = self.repo();
        repo.content(&format!("{commit}:./{prefix}{path}"))
            .map_err(Error::git)
    }

    /// Gives the repo, and the way from there to the settings file's folder. A commit may have a folder
    /// that the disk lacks.
    pub fn repo(&self) -> (Repo, String) {
        let folder = self
            .folder
            .ancestors()
            .find(|it| it.is_dir())
            .unwrap_or(&self.folder);
        let prefix = relative(&self.folder, folder).filter(|it| !it.is_empty());
        (
            Repo::at(folder),
            prefix.map(|it| it + "/").unwrap_or_default(),
        )
    }
}

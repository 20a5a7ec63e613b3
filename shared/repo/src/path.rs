//! Paths inside the Snapshot Repo. None can leave it or reach git's own files.

use std::fmt;

use gix::validate::path::component;
use serde::{Deserialize, Serialize};
use xldiff_history::list::{LATEST, SNAPSHOTS};

use crate::remote::split_scp;
use crate::{Error, Remote};

/// Far more than any real path has. Each folder costs a fetch.
const MAX_DEPTH: usize = 64;
/// The common file systems hold no longer name, so a clone would fail.
const MAX_NAME_BYTES: usize = 255;

/// A checked, relative path with `/` between its names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RepoPath(String);

impl RepoPath {
    /// Reads a path that names something already in the repo, such as a job's `snapshot_path`.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::checked(names_of(text)?, text)
    }

    /// The folder of the workbook at `path` in an Origin Repo.
    pub fn of_workbook(origin_repo: Option<&str>, path: &str) -> Result<Self, Error> {
        let repo = match origin_repo.map(str::trim) {
            None => vec!["default".to_owned()],
            Some(url) if split_scp(url).is_some() || url.starts_with('/') => {
                Remote::parse(&crate::without_credentials(url))?.id()
            }
            // A plain label, such as `finance` or `org/repo`.
            Some(label) => names_of(label.strip_suffix(".git").unwrap_or(label))?,
        };
        let mut names = repo;
        names.extend(names_of(path)?);
        for name in &names {
            check_name(name).map_err(|why| refusal(&names.join("/"), &why))?;
        }
        let names = names.iter().map(|name| portable(name)).collect();
        Self::checked(names, path)
    }

    /// A folder that may be new. Its names may be written as they are typed, or as they are stored.
    pub fn of_folder(text: &str) -> Result<Self, Error> {
        let typed = percent_encoding::percent_decode_str(text).decode_utf8();
        let typed = typed.unwrap_or(text.into());
        Self::parse(&typed)?;
        Self::checked(
            names_of(&typed)?
                .iter()
                .map(|name| portable(name))
                .collect(),
            text,
        )
    }

    /// Gives a typed name as it stands, and as a workbook of that name would be stored.
    pub(crate) fn spellings(text: &str) -> Result<[Self; 2], Error> {
        let stored = Vec::from_iter(names_of(text)?.iter().map(|name| portable(name)));
        Ok([Self::parse(text)?, Self::checked(stored, text)?])
    }

    fn checked(names: Vec<String>, typed: &str) -> Result<Self, Error> {
        if names.len() > MAX_DEPTH {
            let why = format!("it is more than {MAX_DEPTH} folders deep");
            return Err(refusal(typed, &why));
        }
        for name in &names {
            check_name(name).map_err(|why| refusal(typed, &why))?;
        }
        Ok(Self(names.join("/")))
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/')
    }

    /// The folder of the workbook at `path` in this one.
    pub fn below(&self, path: &str) -> Result<Self, Error> {
        Self::parse(path)?;
        Self::checked(
            self.names()
                .map(String::from)
                .chain(names_of(path)?.iter().map(|name| portable(name)))
                .collect(),
            path,
        )
    }

    pub(crate) fn join(&self, below: &str) -> Self {
        Self(format!("{}/{below}", self.0))
    }

    /// Whether this names one version, whose content never changes, and not `latest`.
    pub fn is_fixed(&self) -> bool {
        self.names().nth_back(1) == Some(SNAPSHOTS) && self.names().next_back() != Some(LATEST)
    }

    /// Gives the workbook's folder, if this is the path of one of its snapshots.
    pub fn workbook(&self) -> Option<Self> {
        let (above, name) = self.0.rsplit_once('/')?;
        let folder = if name == LATEST {
            above
        } else {
            above.strip_suffix(SNAPSHOTS)?.strip_suffix('/')?
        };
        Some(Self(folder.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn refusal(path: &str, why: &str) -> Error {
    Error::Invalid(format!("the path {path:?} cannot be used: {why}"))
}

/// Takes Windows' separators and macOS' decomposed accents as well.
fn names_of(text: &str) -> Result<Vec<String>, Error> {
    let text = gix::utils::str::precompose(text.trim().into());
    let has_drive = matches!(text.as_bytes(), [_, b':', b'/' | b'\\', ..]);
    if text.starts_with(['/', '\\']) || has_drive {
        return Err(refusal(&text, "it must be relative"));
    }
    let names: Vec<String> = text
        .split(['/', '\\'])
        .filter(|name| !name.is_empty() && *name != ".")
        .map(str::to_owned)
        .collect();
    if names.is_empty() {
        return Err(refusal(&text, "it is empty"));
    }
    Ok(names)
}

pub(crate) fn check_name(name: &str) -> Result<(), String> {
    if name.len() > MAX_NAME_BYTES {
        return Err(format!("a name is longer than {MAX_NAME_BYTES} bytes"));
    }
    if name.contains(char::is_control) || name.contains('\\') {
        return Err("it holds a control character or a backslash".to_owned());
    }
    let options = component::Options {
        protect_windows: false,
        ..Default::default()
    };
    // Asking about a symlink makes gix look for `.gitmodules` in all its disguises too.
    let checked = component(name.into(), Some(component::Mode::Symlink), options);
    let special = [".gitattributes", ".gitignore", ".mailmap"];
    if checked.is_err() || special.iter().any(|own| own.eq_ignore_ascii_case(name)) {
        return Err(format!("{name:?} leaves the folder or belongs to git"));
    }
    Ok(())
}

/// Percent-encodes what would stop a clone on Windows.
fn portable(name: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in name.char_indices() {
        let last = at + c.len_utf8() == name.len();
        if "<>:\"|?*%".contains(c) || (last && ". ".contains(c)) {
            escaped.push_str(&format!("%{:02X}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    match component(escaped.as_str().into(), None, Default::default()) {
        Err(component::Error::WindowsReservedName) => {
            format!("%{:02X}{}", escaped.as_bytes()[0], &escaped[1..])
        }
        _ => escaped,
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl TryFrom<String> for RepoPath {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        Self::parse(&text)
    }
}

impl From<RepoPath> for String {
    fn from(path: RepoPath) -> Self {
        path.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(repo: Option<&str>, path: &str) -> String {
        RepoPath::of_workbook(repo, path).unwrap().to_string()
    }

    #[test]
    fn a_workbook_lives_below_its_repos_id() {
        let repo = Some("git@github.com:org/repoA.git");
        assert_eq!(folder(repo, "a/b.xlsx"), "github.com/org/repoA/a/b.xlsx");
        assert_eq!(folder(Some("org/repo"), "b.xlsx"), "org/repo/b.xlsx");
        assert_eq!(folder(None, "b.xlsx"), "default/b.xlsx");
    }

    #[test]
    fn a_path_is_the_same_however_a_system_spells_it() {
        for typed in [".\\Re\u{301}el\\b.xlsx", " ./Réel//b.xlsx\n"] {
            assert_eq!(folder(None, typed), "default/Réel/b.xlsx");
        }
    }

    #[test]
    fn names_that_windows_forbids_are_escaped() {
        assert_eq!(
            folder(None, "aux/etc./Q3: 5%?.xlsx"),
            "default/%61ux/etc%2E/Q3%3A 5%25%3F.xlsx"
        );
    }

    #[test]
    fn no_path_leaves_its_folder_or_reaches_git() {
        for path in [
            "../a.xlsx",
            "a\\..\\..\\b",
            "/etc/a",
            "C:\\a.xlsx",
            ".git/config",
            "a/.GIT/b",
            "a/git~1/b",
            "a/.g\u{200c}it/b",
            "a/.git ./b",
            ".gitmodules/a",
            ".gitattributes",
            "a\0b",
            "./",
        ] {
            assert!(RepoPath::of_workbook(None, path).is_err(), "{path}");
            assert!(RepoPath::parse(path).is_err(), "{path}");
        }
        assert!(RepoPath::of_workbook(Some("git@host:../../x"), "a").is_err());
    }
}

//! What `git diff`, `git show` and `git log -p` run.

use std::path::{Path, PathBuf};

use xldiff_diff::Diff;
use xldiff_history::git::Repo;
use xldiff_snapshot::Snapshot;

use crate::app::App;
use crate::command::SettingsUse;
use crate::commands::compare::Compare;
use crate::error::{Error, ErrorKind, Result};
use crate::files::read_file;
use crate::given::Given;
use crate::input::Input;
use crate::reader::{Content, Source, is_null_device};
use crate::settings::{self, may_have_secrets};

/// One side of a change: the workbook's path, and the file in which git has put that version.
pub struct ChangedInGit<'a> {
    pub path: &'a Path,
    pub file: &'a Path,
}

pub struct GitDiff {
    pub diff: Diff,
    /// git also shows versions from before the settings were written, which they need not fit.
    pub why_no_settings: Option<Error>,
}

impl ChangedInGit<'_> {
    pub(super) fn source(&self) -> Result<Source> {
        let content = match is_null_device(self.file) {
            true => Content::Missing,
            false => Content::Bytes(
                Repo::at(".")
                    .smudged(read_file(self.file)?)
                    .map_err(Error::git)?,
            ),
        };
        Ok(Source::new(self.path.to_string_lossy(), content).living_at(self.path))
    }
}

impl App {
    pub fn git_diff(&self, [old, new]: [&ChangedInGit<'_>; 2]) -> Result<GitDiff> {
        let given = || {
            Ok::<_, Error>(Given::from([
                (Input::OLD, old.source()?),
                (Input::NEW, new.source()?),
            ]))
        };
        let why = match self.answer(Compare::default(), given()?) {
            Ok(answer) => {
                return Ok(GitDiff {
                    diff: answer.report.diff,
                    why_no_settings: None,
                });
            }
            Err(error) if matches!(error.kind, ErrorKind::Workbook | ErrorKind::Password) => {
                return Err(error);
            }
            Err(error) => error,
        };
        let redact = [old, new]
            .iter()
            .any(|it| may_have_secrets(&self.settings, it.path));
        let given = Given {
            settings: Some(Default::default()),
            ..given()?
        };
        let answer = self.answer(
            Compare {
                redact,
                ..Compare::default()
            },
            given,
        )?;
        Ok(GitDiff {
            diff: answer.report.diff,
            why_no_settings: Some(why),
        })
    }

    /// Gives one version as `git show` may print it. git tells only the file's name, so what is sensitive
    /// in any workbook of that name is hidden.
    pub fn git_text(&self, file: &Path) -> Result<Snapshot> {
        let source = ChangedInGit {
            path: Path::new("workbook"),
            file,
        }
        .source()?;
        let mut snapshot = self.reader.open(&source)?;
        for home in namesakes(file)
            .iter()
            .filter(|it| may_have_secrets(&self.settings, it))
        {
            let given = Given::from([(Input::FILE, source.clone().living_at(home))]);
            let found = settings::find(
                &self.settings,
                &given,
                Input::FILE,
                SettingsUse::SecretsAndKeys,
                &self.reader,
            );
            let secrets = found
                .ok()
                .flatten()
                .and_then(|it| it.settings.secrets(&snapshot, &[]).ok()?.pop());
            snapshot = secrets.map_or_else(|| xldiff_diff::outline(&snapshot), |it| it.shown);
        }
        Ok(snapshot)
    }
}

/// Gives the tracked files with the same name or, if there is none, that name at the top of the repo.
fn namesakes(file: &Path) -> Vec<PathBuf> {
    let (name, listing) = (
        file.file_name().unwrap_or_default(),
        Repo::at(".").text(&["ls-files", "-z"]),
    );
    // Before git 2.36, the name comes after six random letters and an underscore.
    let typed = name.to_string_lossy();
    let names = [Some(&*typed), typed.split_once('_').map(|it| it.1)];
    let is_namesake = |path: &&str| names.contains(&path.rsplit('/').next());
    let listing = listing.unwrap_or_default();
    let paths = Vec::from_iter(listing.split('\0').filter(is_namesake).map(PathBuf::from));
    if paths.is_empty() {
        vec![name.into()]
    } else {
        paths
    }
}

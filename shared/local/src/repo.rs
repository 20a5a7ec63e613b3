//! How the command line reaches a Snapshot Repo.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use xldiff_history::approval::Actor;
use xldiff_history::git::Repo;
use xldiff_history::record::WorkbookRecord;
use xldiff_history::{NewEntry, Records, RepoRecords, Selection};
use xldiff_repo::{Remote, RepoPath, SnapshotRepo};
use xldiff_service::job::JobId;
use xldiff_service::{Scratch, Settings};
use xldiff_snapshot::{Snapshot, folder};

/// A person would rather hear of a mistyped host than wait for it.
const PATIENCE: Duration = Duration::from_secs(5);

/// Gives the repo at `url`, or else the one of the settings, whose login also serves others on its host.
pub fn open_repo(settings: &Settings, url: Option<&str>, time: Duration) -> Result<SnapshotRepo> {
    let own = settings.remote(None)?;
    let mut remote = url.map_or(Ok(own.clone()), Remote::parse)?;
    if remote.login.is_none() && remote.shares_server_with(&own) {
        remote.login = own.login;
    }
    let mut config = settings.repo_config.clone();
    config.interactive = io::stdin().is_terminal();
    Ok(SnapshotRepo {
        remote,
        config,
        deadline: Instant::now() + time,
        patience: PATIENCE,
    })
}

/// A Snapshot Repo that this program reads and writes itself, under the name that git is set up with.
pub struct LocalRecords {
    repo: SnapshotRepo,
    actor: OnceLock<Actor>,
    pub(crate) settings: Settings,
    pub(crate) scratch: Scratch,
}

impl LocalRecords {
    pub fn open(settings: Settings, url: Option<&str>) -> Result<Self> {
        Ok(Self {
            repo: open_repo(&settings, url, settings.timeout)?,
            actor: OnceLock::new(),
            scratch: Scratch::new(&settings.temp_storage)?,
            settings,
        })
    }

    /// Each operation has the whole timeout.
    pub fn repo(&self) -> SnapshotRepo {
        SnapshotRepo {
            deadline: Instant::now() + self.settings.timeout,
            ..self.repo.clone()
        }
    }
}

impl Records for LocalRecords {
    fn actor(&self) -> &Actor {
        let setting = |name| {
            Repo::at(".")
                .text(&["config", name])
                .ok()
                .filter(|it| !it.trim().is_empty())
        };
        self.actor.get_or_init(|| Actor {
            name: setting("user.name"),
            email: setting("user.email"),
            full_name: None,
            is_checked: false,
            may_comment: true,
            may_approve: true,
            may_configure: true,
            folders: Vec::new(),
        })
    }

    fn read(&self, selection: &Selection) -> Result<RepoRecords, String> {
        self.repo()
            .records(selection)
            .map_err(|why| why.to_string())
    }

    fn has_commit(&self, commit: &str) -> Result<bool, String> {
        self.repo()
            .has_commit(commit)
            .map_err(|why| why.to_string())
    }

    fn load(&self, snapshot_path: &str) -> Result<Snapshot, String> {
        let load = || {
            let to = tempfile::tempdir_in(self.scratch.path())?;
            self.repo()
                .export(&RepoPath::parse(snapshot_path)?, to.path())?;
            anyhow::Ok(folder::read(to.path())?)
        };
        load().map_err(|why| why.to_string())
    }

    fn add(&self, entries: Vec<(String, NewEntry)>) -> Result<Vec<WorkbookRecord>, String> {
        self.repo()
            .add(&entries, self.actor(), &JobId::random().to_string())
            .map_err(|why| why.to_string())
    }
}

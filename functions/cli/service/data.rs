//! `--data-dir`, and `--repo` for a Snapshot Repo.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xldiff_local::{DataDir, LocalRecords};
use xldiff_ops::sign_off::Recorded;
use xldiff_ops::{App, WorkbookInRepo};

use crate::app::from_arguments;

#[derive(clap::Args)]
pub struct DataArgs {
    /// Where jobs, caches and the default Snapshot Repo are kept [default: xldiff in your data folder]
    #[arg(long, env = "XLDIFF_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

impl DataArgs {
    fn path(&self) -> Option<PathBuf> {
        self.data_dir
            .clone()
            .or_else(|| Some(dirs::data_local_dir()?.join("xldiff")))
    }

    pub fn open(&self) -> Result<DataDir> {
        DataDir::open(
            &self
                .path()
                .context("you have no home folder, so give --data-dir")?,
        )
    }

    /// Whether there can be a Snapshot Repo that nobody has named.
    pub fn may_have_repo(&self) -> bool {
        std::env::var_os("SNAPSHOT_REPO_URL").is_some() || self.path().is_some_and(|it| it.is_dir())
    }

    /// Outside a git repo, a workbook's history is in the Snapshot Repo.
    pub fn with_repo(&self, mut workbook: WorkbookInRepo) -> Result<WorkbookInRepo> {
        if self.may_have_repo() && workbook.lacks_repo() {
            workbook.repo = Some(self.open()?.settings()?.remote(None)?.to_string());
        }
        Ok(workbook)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = None::<&str>)]
pub struct RepoArgs {
    /// The Snapshot Repo: a URL or a folder [default: SNAPSHOT_REPO_URL, or one in the data directory]
    #[arg(long, value_name = "URL")]
    pub repo: Option<String>,
    #[command(flatten)]
    pub data: DataArgs,
}

impl RepoArgs {
    /// For a front end that has no arguments.
    pub fn from_environment(repo: Option<String>) -> Result<Self> {
        Ok(Self {
            repo,
            data: from_arguments(None)?,
        })
    }

    /// Gives `None` if the application leaves the repo to a service.
    pub fn open(&self, app: &App) -> Result<Option<LocalRecords>> {
        let open = || LocalRecords::open(self.data.open()?.settings()?, self.repo.as_deref());
        app.service.is_none().then(open).transpose()
    }

    pub fn recorded<'a>(&'a self, app: &'a App, local: Option<&'a LocalRecords>) -> Recorded<'a> {
        Recorded {
            app,
            records: local.map(|it| it as _),
            repo_url: self.repo.as_deref(),
        }
    }
}

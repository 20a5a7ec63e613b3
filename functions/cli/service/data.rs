//! `--data-dir`

use std::path::PathBuf;

use anyhow::{Context, Result};
use xldiff_local::DataDir;

#[derive(clap::Args)]
pub struct DataArgs {
    /// Where jobs, caches and the default Snapshot Repo are kept [default: xldiff in your data folder]
    #[arg(long, env = "XLDIFF_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

impl DataArgs {
    pub fn open(&self) -> Result<DataDir> {
        let usual = || Some(dirs::data_local_dir()?.join("xldiff"));
        let path = self.data_dir.clone().or_else(usual);
        DataDir::open(&path.context("you have no home folder, so give --data-dir")?)
    }
}

//! What `track` is asked to do.

use std::path::PathBuf;

#[derive(clap::Args)]
pub struct TrackOptions {
    /// The folder of copies. It is never changed
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// The folder of the Snapshot Repo that is to hold its workbooks
    #[arg(long, default_value = "default", value_name = "FOLDER")]
    pub into: String,
    /// Say which workbook a file is a version of: 'Plan B.xlsx=Budget.xlsx'. Repeatable
    #[arg(long = "as", value_name = "FILE=WORKBOOK")]
    pub assignments: Vec<String>,
    /// Show the histories, and commit nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Keep running, and commit each new save
    #[arg(long, conflicts_with = "dry_run")]
    pub watch: bool,
    /// Commit an encrypted workbook's content as plain text
    #[arg(long)]
    pub allow_plaintext: bool,
}

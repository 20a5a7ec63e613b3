//! Finds `.xldiff.yaml`, on disk or in a commit, and what it says of a workbook.

mod addresses;
mod fields;
mod finder;
mod found;
pub mod init;

pub use finder::Finder;
pub use found::{Found, WorkbookSettings, relative};

#[derive(clap::Args)]
pub struct SettingsArgs {
    /// Do not read .xldiff.yaml
    #[arg(long)]
    pub no_settings: bool,
}

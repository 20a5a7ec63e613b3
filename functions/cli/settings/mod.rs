//! Finds `.xldiff.yaml`, on disk or in a commit, and what it says of a workbook.

mod addresses;
mod fields;
mod found;
pub mod init;

pub use fields::add_to_fields;
pub use found::{Found, WorkbookSettings};

#[derive(clap::Args)]
pub struct SettingsArgs {
    /// Do not read .xldiff.yaml
    #[arg(long)]
    pub no_settings: bool,
}

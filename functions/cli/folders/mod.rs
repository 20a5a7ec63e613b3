//! Runs a command on many workbooks: `check`, `audit` and `calc` on files and folders, and `compare` on
//! two folders or against a template.

mod arguments;
mod files;
mod links;
mod pairs;
mod parallel;
mod run;

pub use arguments::add_to;
pub use files::workbooks;
#[cfg(feature = "server")]
pub use files::{Workbook, is_folder};
pub use parallel::each;
#[cfg(feature = "server")]
pub use run::write;
pub use run::{run, task};

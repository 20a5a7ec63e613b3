//! A workbook's history: what each version changed, and which versions changed a cell.
//!
//! [`log`] and [`blame`] do not know where versions are kept. A [`Store`] lists them with their
//! parents, and loads each when asked. [`git`] finds them in a user's repo.

mod ancestry;
mod blame;
mod copy_name;
pub mod git;
mod likeness;
mod lineage;
pub mod list;
mod loader;
mod log;
mod lost;
mod step;
mod store;
mod target;

pub use blame::{Blame, BlameError, CellChange, blame};
pub use likeness::{Sketch, renames};
pub use lineage::{FileCopy, Lineage, lineage};
pub use log::{Log, LogEntry, LostEdits, log};
pub use store::{Store, Version};

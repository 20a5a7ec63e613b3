//! A workbook's history: what each version changed, and which versions changed a cell.
//!
//! [`log`] and [`blame`] do not know where versions are kept. A [`Store`] lists them with their
//! parents, and loads each when asked. [`git`] finds them in a user's repo.

mod ancestry;
pub mod approval;
mod blame;
mod copy_name;
pub mod git;
mod likeness;
mod lineage;
pub mod list;
mod loader;
mod log;
mod lost;
mod period;
pub mod record;
mod records;
pub mod status;
mod step;
mod store;
mod target;

pub use blame::{Blame, BlameError, CellChange, blame};
pub use copy_name::is_mark_of_copy;
pub use likeness::{Sketch, renames};
pub use lineage::{FileCopy, FileVersion, Lineage, TrackedWorkbook, last_save, lineage};
pub use log::{Log, LogEntry, LogOptions, LostEdits, log};
pub use period::{Moment, Period};
pub use records::{NewEntry, Records, RepoRecords, Selection, is_within};
pub use store::{Store, Version};

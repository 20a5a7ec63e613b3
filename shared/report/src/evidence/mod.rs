//! The evidence pack: a period's versions with their edits and approvals, for an auditor.
//!
//! `pack` holds it, `tables` lays it out once, and `html` and the Excel form show those tables.

mod html;
mod pack;
mod tables;

pub use html::{write_pack, write_verification};
pub use pack::{Pack, PackedVersion, Seal, Verification};
pub use tables::{Table, write_summary};

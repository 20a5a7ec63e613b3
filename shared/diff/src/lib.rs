//! Compares two snapshots, and says what a person changed.
//!
//! [`compare`] is a pipeline of four stages, each a folder:
//!
//! 1. `align` finds which sheets, rows and columns are the same, from their content.
//! 2. `refine` tries other readings of what content cannot settle, and keeps the shortest.
//! 3. `compare` lists an [`Operation`] for everything that differs through that alignment.
//! 4. `explain` tells edits from their consequences, and adds groups, flags and labels.
//!
//! `refine` weighs a reading by running stages 3 and 4 on it; otherwise a stage uses only those
//! before it. All of them use `model`, the types of a diff, and `mapping`, which says where an old
//! cell or reference is now. `resave` knows the habits of programs other than Excel.
//! [`apply`] does the reverse of [`compare`].

mod align;
mod apply;
mod compare;
mod diff;
mod explain;
mod hunks;
mod limits;
mod mapping;
mod model;
mod options;
mod patch;
mod pipeline;
mod redaction;
mod refine;
mod resave;
mod revision;
mod sequence;
mod used_styles;

pub use align::keys::check_keys;
pub use apply::{Rewriter, apply, format_run};
pub use compare::{is_same_drawing, is_same_size, state_from};
pub use diff::Diff;
pub use mapping::{Alignment, Block, LineMap, Segment, SheetPair, broken_references};
pub use model::*;
pub use options::{Options, OptionsError};
pub use redaction::{HIDDEN, hidden_warnings, outline};
pub use revision::{readers_differ, with_same_reader};

use xldiff_snapshot::Snapshot;

/// What differs between two snapshots.
pub fn compare(old: &Snapshot, new: &Snapshot, options: &Options) -> Diff {
    pipeline::run(old, new, options)
}

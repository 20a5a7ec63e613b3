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
//!
//! Some searches stop without a warning, since they only choose between readings that are nearly as short:
//!
//! - Where among equal lines an insert sits: 5,000 lines each way, and 6 million looks at cells for all trials.
//! - Where a block went: the 48 likeliest offsets. Of a block of over 100,000 cells, only those with content carry their formats.
//! - Within a sorted list, edited rows are paired by likeness up to 10,000 pairs, and then in their order.
//! - Rules that only repeat others are set aside up to 4 million pairs of ranges. Whether reordered rules overlap is tried for
//!   50 million pairs, and then assumed.
//! - An object's list of values is matched through renames up to 250,000 pairs.
//! - In a patch, a stretch of 5,000 lines against 5,000 with no unique line is replaced whole.
//!
//!
//! The aligner is our own, since rows need pairing by likeness in two axes, with moves and sorts, and with
//! work bounded by counts. `similar` diffs code, text and tokens.
//!
//! Operations are applied together, not one after another. So each names its place as a person sees it in the
//! old or the new file, and none depends on the order.
//!
//! An entry's `details` and a step's amount are worded here and not in `report`, since they are fields of the
//! JSON, and a merge quotes them in conflicts.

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

//! Compares two snapshots, and says what a person changed.
//!
//! The stages, each in its file: pair the `sheets`; `align` rows and columns by `fingerprint`; find
//! `lists` that were sorted on their own and `blocks` that were cut and pasted; `refine` where inserts
//! and deletes sit among equal lines; then compare `cells`, `formats`, `objects` and `scripts` through
//! that alignment, with `references` mapped as Excel would; last, turn what differs into `entries`
//! with `flags` and `groups`.

mod align;
mod alignment;
mod blocks;
mod cells;
mod change;
mod entries;
mod fingerprint;
mod flags;
mod formats;
mod groups;
mod hunks;
mod ignore;
mod impact;
mod keys;
mod line_states;
mod lists;
mod objects;
mod options;
mod patch;
mod references;
mod refine;
mod refresh;
mod revision;
mod scripts;
mod sheets;
mod spans;
mod structure;
mod summary;

use rayon::prelude::*;
use serde::Serialize;
use xldiff_snapshot::Snapshot;

pub use align::{LineMap, Segment};
pub use alignment::{Alignment, Block, Place, SheetPair};
pub use change::{About, Action, Category, Change, Content, Data, FieldChange, Flag, Labels};
pub use change::{PartOf, SheetDetails};
pub use impact::{Impact, Output};
pub use options::{Options, OptionsError};
pub use revision::with_same_reader;
pub use summary::{Edit, Summary};

use references::{Mapper, Vocabulary};

pub const SCHEMA_VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Diff {
    pub schema_version: u32,
    /// In order of sheet, row, column and category.
    #[serde(rename = "diff_json")]
    pub changes: Vec<Change>,
    pub summary: Summary,
    pub warnings: Vec<String>,
    /// Where each old cell is now.
    #[serde(skip)]
    pub alignment: Alignment,
}

impl Diff {
    /// What a person did, in the order of the entries.
    pub fn edits(&self) -> Vec<Edit<'_>> {
        Edit::all(&self.changes)
    }
}

pub fn compare(old: &Snapshot, new: &Snapshot, options: &Options) -> Diff {
    let mut warnings = revision::warnings(old, new);
    let (mut alignment, outlines) = Alignment::find(old, new, options, &mut warnings);
    let mut vocabulary = Vocabulary::new(old, new);
    if options.align {
        vocabulary.learn_renames(old, new, &alignment);
    }
    if let Some(narrowed) =
        lists::without_partial_sorts(&Mapper::new(old, new, &alignment, &vocabulary, options))
    {
        alignment = narrowed;
    }
    let differences = |alignment: &Alignment| -> Vec<cells::Differences> {
        let mapper = Mapper::new(old, new, alignment, &vocabulary, options);
        alignment
            .pairs()
            .par_iter()
            .map(|pair| cells::compare(&mapper, pair))
            .collect()
    };
    let mut found = differences(&alignment);
    if options.align {
        if blocks::find(old, new, &found, &mut alignment) {
            found = differences(&alignment);
        }
        let base = Mapper::new(old, new, &alignment, &vocabulary, options);
        if let Some(better) = refine::improve(&base, &found, &outlines) {
            alignment = better;
            found = differences(&alignment);
        }
    }

    let sorts = found.iter().flat_map(|found| &found.sorts);
    alignment.lists = sorts.map(|sort| sort.list.clone()).collect();

    let mapper = Mapper::new(old, new, &alignment, &vocabulary, options);
    let mut changes = entries::all(&mapper, &found, &mut warnings);
    let ignored = ignore::apply(&mut changes, old, new, options, &mut warnings);
    entries::sort(&mut changes, old, new);
    groups::renumber(&mut changes);
    let summary = Summary::new(&changes, &found, ignored);
    Diff {
        schema_version: SCHEMA_VERSION,
        changes,
        summary,
        warnings,
        alignment,
    }
}

//! Runs the stages in their order.

use xldiff_snapshot::Snapshot;

use crate::diff::{Diff, SCHEMA_VERSION};
use crate::mapping::{Mapper, SheetRefs, Vocabulary};
use crate::model::{Results, Summary};
use crate::options::Options;
use crate::refine::Reading;
use crate::resave::Resave;
use crate::{align, compare, explain, refine, revision};

pub fn run(old: &Snapshot, new: &Snapshot, options: &Options) -> Diff {
    let mut warnings = revision::warnings(old, new);

    let (alignment, outlines) = align::find(old, new, options, &mut warnings);
    let sheets = &SheetRefs::new(old, new, &alignment);
    let mut vocabulary = Vocabulary::new(old, new);
    if options.align {
        align::learn_renames(&mut vocabulary, old, new, &alignment, sheets);
    }
    let resave = Resave::between(old, new);
    let mapper = Mapper {
        resave: resave.as_ref(),
        old,
        new,
        alignment: &alignment,
        vocabulary: &vocabulary,
        sheets,
        options,
    };

    let Reading {
        alignment,
        differences,
    } = refine::best_reading(&mapper, &outlines);
    let mapper = mapper.with_alignment(&alignment);

    let operations = compare::operations(&mapper, &differences, &mut warnings);

    let mut changes = explain::changes(&mapper, operations, &differences);
    let ignored = explain::drop_ignored(&mut changes, &mapper, &mut warnings);
    explain::put_in_order(&mut changes, new);

    let shifted = differences.iter().map(|sheet| sheet.shifted).sum();
    let tolerated: usize = differences.iter().map(|sheet| sheet.tolerated).sum();
    let summary = Summary::new(&changes, shifted, ignored + tolerated);
    Diff {
        redacted: false,
        schema_version: SCHEMA_VERSION,
        changes,
        summary,
        warnings,
        saved_by: resave.map(|resave| resave.saved_by),
        results: Results::default(),
        alignment,
    }
}

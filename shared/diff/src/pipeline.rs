//! Runs the stages in their order.

use xldiff_snapshot::Snapshot;

use crate::diff::Diff;
use crate::limits::Limits;
use crate::mapping::{Mapper, SheetRefs, Vocabulary};
use crate::model::{Results, Summary};
use crate::options::Options;
use crate::refine::Reading;
use crate::resave::Resave;
use crate::{align, compare, explain, refine, revision};

pub fn run(old: &Snapshot, new: &Snapshot, options: &Options) -> Diff {
    let mut warnings = revision::warnings(old, new);

    let limits = &Limits::default();

    let (alignment, outlines) = align::find(old, new, options, limits, &mut warnings);
    let sheets = &SheetRefs::new(old, new, &alignment);
    let mut vocabulary = Vocabulary::new(old, new);
    if options.align {
        align::learn_renames(&mut vocabulary, old, new, &alignment, sheets, limits);
    }
    let resave = Resave::between(old, new);
    let mapper = Mapper {
        used_styles: &Default::default(),
        resave: resave.as_ref(),
        old,
        new,
        alignment: &alignment,
        vocabulary: &vocabulary,
        sheets,
        options,
        limits,
    };

    let Reading {
        alignment,
        mut differences,
    } = refine::best_reading(&mapper, &outlines);
    drop(outlines);
    let mapper = mapper.with_alignment(&alignment);

    let operations = compare::operations(&mapper, &differences, &mut warnings);
    // The operations say it all now, and a long list would double the memory.
    differences.iter_mut().for_each(|it| it.list = Vec::new());

    let mut changes = explain::changes(&mapper, operations, &differences);
    let ignored = explain::drop_ignored(&mut changes, &mapper, &mut warnings);
    explain::put_in_order(&mut changes, new);
    warnings.extend(limits.warnings());

    let shifted = differences.iter().map(|sheet| sheet.shifted).sum();
    let tolerated: usize = differences.iter().map(|sheet| sheet.tolerated).sum();
    let summary = Summary::new(&changes, shifted, ignored + tolerated);
    Diff {
        findings: Vec::new(),
        redacted: false,
        schema_version: xldiff_snapshot::SCHEMA_VERSION,
        changes,
        summary,
        warnings,
        saved_by: resave.map(|resave| resave.saved_by),
        results: Results::default(),
        alignment,
    }
}

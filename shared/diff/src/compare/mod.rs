//! Stage 3: lists an operation for everything that differs through the alignment.

mod cell_edits;
mod cells;
mod differences;
mod evaluated;
mod formats;
mod in_place;
mod line_states;
mod objects;
mod scripts;
mod sheet_fingerprints;
mod sheets;
mod sorted_lists;
mod structure;

use rayon::prelude::*;
use xldiff_snapshot::{Cell, Snapshot};

pub(crate) use cells::{compare_all_cells, compare_cells};
pub(crate) use differences::{Differences, content};
pub(crate) use formats::{compare_formats, format_from};
pub(crate) use line_states::compare_line_states;
pub use line_states::{is_same_size, state_from};
pub(crate) use objects::compare_objects;
pub use objects::drawings::is_same_drawing;
pub(crate) use objects::drawings::{CROP, is_same_crop};
pub(crate) use sheet_fingerprints::SheetFingerprints;
pub(crate) use structure::Structure;

use crate::mapping::{Mapper, SheetPair};
use crate::model::Operation;

/// All that differs, before anything is known of why.
pub(crate) struct Operations {
    /// Sheets that were added, removed, renamed, moved or given other properties.
    pub tabs: Vec<Operation>,
    /// One for each pair of the alignment.
    pub pairs: Vec<PairOperations>,
    /// The cells and objects of added and removed sheets.
    pub with_sheets: Vec<Operation>,
    pub workbook: Vec<Operation>,
}

/// What differs on a sheet that is in both workbooks.
pub(crate) struct PairOperations {
    pub structure: Structure,
    pub operations: Vec<Operation>,
}

/// `differences` are those of the cells, for each pair of sheets.
pub(crate) fn operations(
    mapper: &Mapper<'_>,
    differences: &[Differences],
    warnings: &mut Vec<String>,
) -> Operations {
    let Mapper {
        old,
        new,
        alignment,
        ..
    } = *mapper;
    let (pairs, more_warnings): (Vec<_>, Vec<_>) = (alignment.pairs().par_iter().zip(differences))
        .map(|(pair, differences)| {
            let mut warnings = Vec::new();
            (of_pair(mapper, pair, differences, &mut warnings), warnings)
        })
        .unzip();
    warnings.extend(more_warnings.concat());

    let mut with_sheets = Vec::new();
    for sheet in (0..old.sheets.len()).filter(|&sheet| alignment.of_old(sheet).is_none()) {
        with_sheets.extend(cell_edits::of_removed_sheet(mapper, sheet));
        with_sheets.extend(compare_objects(mapper, Some(sheet), None));
    }
    for sheet in (0..new.sheets.len()).filter(|&sheet| alignment.of_new(sheet).is_none()) {
        with_sheets.extend(cell_edits::of_added_sheet(mapper, sheet));
        with_sheets.extend(compare_objects(mapper, None, Some(sheet)));
    }

    let mut workbook = compare_objects(mapper, None, None);
    workbook.extend(formats::of_workbook(mapper));
    workbook.extend(scripts::compare(old, new, mapper.limits));
    workbook.extend(dropped_results(old, new));
    Operations {
        tabs: sheets::compare(mapper),
        pairs,
        with_sheets,
        workbook,
    }
}

/// If the old formulas had results, and no new one has. Those of the converter are never kept.
fn dropped_results(old: &Snapshot, new: &Snapshot) -> Option<Operation> {
    fn formulas(snapshot: &Snapshot) -> impl Iterator<Item = Cell<'_>> {
        let sheets = snapshot
            .sheets
            .iter()
            .filter(|sheet| !sheet.cells.formulas().is_empty());
        sheets
            .flat_map(|sheet| sheet.cells.iter())
            .filter(|cell| cell.formula.is_some())
    }
    let is_dropped = new.provenance.converter.is_none() && !new.has_results() && old.has_results();
    let count = is_dropped
        .then(|| formulas(new).count())
        .filter(|&count| count > 0)?;
    Some(Operation::DropResults { count })
}

fn of_pair(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    differences: &Differences,
    warnings: &mut Vec<String>,
) -> PairOperations {
    let structure = Structure::new(mapper, pair, &differences.list);
    let mut operations = cell_edits::of_pair(mapper, pair, differences, &structure);
    operations.extend(
        differences
            .sorts
            .iter()
            .map(|sort| sorted_lists::operation(mapper, &sort.list)),
    );
    operations.extend(structure.operations(mapper, pair));
    let in_place = compare_formats(mapper, pair, warnings);
    let restyled = formats::with_moves(mapper, pair, in_place).into_iter();
    operations.extend(
        restyled
            .chain(formats::within_text(mapper, pair))
            .map(Operation::SetFormats),
    );
    operations.extend(compare_objects(mapper, Some(pair.old), Some(pair.new)));
    operations.extend(compare_line_states(mapper, pair));
    if mapper.old.provenance.include_evaluated && mapper.new.provenance.include_evaluated {
        operations.extend(evaluated::compare(mapper, pair));
    }
    PairOperations {
        structure,
        operations,
    }
}

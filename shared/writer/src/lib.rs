//! Package × operations → package, for xlsx, xlsm and their templates.
//!
//! [`write`] first works out the snapshot that is intended, with [`xldiff_diff::apply`]. Then
//! `book`, `objects` and `grid` bring the package to it, changing only the parts that differ, and
//! `import` copies from the source what a snapshot does not hold. `damage` holds that snapshot to what Excel opens. Last,
//! `verify` reads the output
//! back and compares it with what was intended.

mod book;
pub mod compact;
mod damage;
mod error;
mod formulas;
mod grid;
mod import;
mod input;
mod objects;
mod plan;
mod refusal;
mod report;
mod results;
mod step;
mod stored;
mod strings;
mod styles;
mod vba;
mod verify;

use xldiff_diff::{Rewriter, apply};
use xldiff_snapshot::Snapshot;
use xldiff_workbook::ReadOptions;

pub use damage::damage;
pub use error::WriteError;
use input::InputPackage;
use plan::Plan;
pub use refusal::{extension_for, refusal, unwritable};
pub use report::{as_report, write_keeping_results};
pub use results::{Results, calculated};
pub use step::{SourceWorkbook, WriteStep};
pub use stored::StoredSheet;

pub struct Written {
    pub bytes: Vec<u8>,
    /// As read back from `bytes`.
    pub snapshot: Snapshot,
}

/// The target's package with the steps applied.
///
/// `results` is shown the intended workbook without its stale results, and may supply fresh ones:
/// pass [`calculated`]. If the output does not read back as intended, nothing is written.
pub fn write(
    target: &Snapshot,
    steps: &[WriteStep],
    source: Option<&SourceWorkbook>,
    results: &dyn Fn(&Snapshot) -> Results,
) -> error::Result<Written> {
    write_with(target, steps, source, Some(results))
}

/// Without `results`, the caller knows that the steps change none.
fn write_with(
    target: &Snapshot,
    steps: &[WriteStep],
    source: Option<&SourceWorkbook>,
    results: Option<&dyn Fn(&Snapshot) -> Results>,
) -> error::Result<Written> {
    if let Some(reason) = unwritable(target) {
        return Err(WriteError::Unwritable(reason));
    }
    let operations = || steps.iter().map(|step| &step.operation);
    let rewriter = Rewriter::new(target, operations());
    let mut intended = apply(target, operations());
    if let Some(source) = source {
        book::settle_project(&mut intended, target, source.snapshot);
    }
    let target_side = InputPackage::new(target, &rewriter)?;
    // XML is copied only from a package in the same namespaces.
    let source_side = source.and_then(|it| InputPackage::new(it.snapshot, it.to_output).ok());
    let source_side =
        source_side.filter(|it| it.workbook.is_strict() == target_side.workbook.is_strict());
    let code_names =
        book::CodeNames::settle(&target_side, source_side.as_ref(), steps, &mut intended)?;
    let is_stale = results
        .is_some_and(|it| results::refresh(target, &mut intended, steps, rewriter.alignment(), it));
    let blame = |faults| refusal::blame(faults, steps, &intended, rewriter.alignment());

    let inputs = [Some(target), source.map(|it| it.snapshot)]
        .into_iter()
        .flatten();
    let faults = damage::new_faults(&intended, inputs);
    if !faults.is_empty() {
        return Err(blame(faults));
    }

    let plan = Plan::new(target_side, source_side, &intended, steps, code_names);
    let bytes = book::write(&plan, is_stale)?;
    let snapshot = read_back(&bytes, target)?;
    match verify::difference(&intended, &snapshot, &Default::default()) {
        Some(fault) => Err(blame(vec![fault])),
        None => Ok(Written { bytes, snapshot }),
    }
}

fn read_back(bytes: &[u8], input: &Snapshot) -> error::Result<Snapshot> {
    let options = ReadOptions {
        filename: input.provenance.workbook_filename.clone(),
        ..ReadOptions::default()
    };
    Ok(xldiff_workbook::read(bytes.to_vec(), &options)?)
}

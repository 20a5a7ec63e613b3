//! What the writer is given.

use xldiff_diff::{Operation, Rewriter};
use xldiff_snapshot::Snapshot;

/// One thing to do to the target.
#[derive(Clone, Debug)]
pub struct Step {
    /// It means what it means to [`xldiff_diff::apply`] on the target.
    pub operation: Operation,
    /// The same operation as it stands in the diff that led to the source. Its new sheets, cells
    /// and objects are the source's, and say where to find their XML.
    pub original: Option<Operation>,
}

/// A step that comes from no other workbook.
impl From<Operation> for Step {
    fn from(operation: Operation) -> Self {
        Self {
            operation,
            original: None,
        }
    }
}

/// The workbook that the steps came from. What a snapshot does not hold is copied from its package.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub snapshot: &'a Snapshot,
    /// Maps the source's cells and formulas to the output's.
    pub to_output: &'a Rewriter<'a>,
}

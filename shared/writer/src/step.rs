//! What the writer is given.

use xldiff_diff::{Alignment, Operation, Rewriter};
use xldiff_snapshot::{Object, Snapshot};

/// One thing to do to the target.
#[derive(Clone, Debug)]
pub struct WriteStep {
    /// It means what it means to [`xldiff_diff::apply`] on the target.
    pub operation: Operation,
    /// The same operation as it stands in the diff that led to the source. Its new sheets, cells
    /// and objects are the source's, and say where to find their XML.
    pub original: Option<Operation>,
}

/// A step that comes from no other workbook.
impl From<Operation> for WriteStep {
    fn from(operation: Operation) -> Self {
        Self {
            operation,
            original: None,
        }
    }
}

/// The workbook that the steps came from. What a snapshot does not hold is copied from its package.
#[derive(Clone, Copy)]
pub struct SourceWorkbook<'a> {
    pub snapshot: &'a Snapshot,
    /// Maps the source's cells and formulas to the output's.
    pub to_output: &'a Rewriter<'a>,
}

impl WriteStep {
    /// The sheet of the output that it is on. `None` for the workbook, and for a sheet that goes.
    pub(crate) fn sheet_in(&self, intended: &Snapshot, alignment: &Alignment) -> Option<usize> {
        let sheet = self.operation.sheet()?;
        match sheet.old {
            Some(old) => Some(alignment.of_old(old)?.new),
            None => {
                let is_it = |&index: &usize| {
                    alignment.of_new(index).is_none() && intended.sheets[index].name == sheet.name
                };
                (0..intended.sheets.len()).find(is_it)
            }
        }
    }

    /// The place in the source of the sheet that it is on.
    pub(crate) fn source_sheet(&self) -> Option<usize> {
        self.original.as_ref()?.sheet()?.new
    }

    /// The object that it brings, as the source has it.
    pub(crate) fn source_object(&self) -> Option<&Object> {
        self.original.as_ref()?.object_edit()?.new.as_ref()
    }
}

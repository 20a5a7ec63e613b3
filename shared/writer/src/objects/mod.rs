//! All that a sheet has besides cells.
//!
//! Each object of the intended sheet is traced to the element that holds it, in the target or in
//! the source. That element is then given the object's ranges and formulas.

mod anchors;
mod comments;
mod controls;
mod drawings;
mod filter;
mod job;
mod page;
mod pivots;
mod repointing;
mod rules;
mod tables;
mod vml;

use xldiff_package::editing::{RowReader, RowWriter};

use crate::error::Result;
use crate::grid::{Touched, write_sheet};
use crate::plan::{Output, Plan, Tab};
use job::SheetJob;
pub(crate) use job::{has_other_columns, is_repointed};
pub(crate) use page::take_settings;

/// Brings a sheet's part, and those that hang on it, to what is intended.
pub(crate) fn write<'a>(
    plan: &'a Plan<'a>,
    tab: &'a Tab<'a>,
    part: &str,
    output: &mut Output,
) -> Result<()> {
    let keeps_cells = Touched::new(plan, tab, output.renumbers_links).spares_all();
    let code_name = plan.code_names.of(tab.index);
    let keeps_objects = tab.old.is_some_and(|old| {
        let [before, after] = [
            &plan.target.snapshot.sheets[old],
            &plan.intended.sheets[tab.index],
        ];
        before.objects == after.objects && before.name == after.name
    });
    if keeps_cells
        && keeps_objects
        && tab.steps.is_empty()
        && !output.renumbers_links
        && code_name.is_none()
    {
        return Ok(());
    }
    let mut job = SheetJob::new(plan, tab, part)?;
    let before = job.root.clone();
    job.adopt_copy(output)?;
    if let Some(name) = code_name {
        job.root.ensure("sheetPr").set("codeName", name);
    }
    job.rules(output)?;
    job.filter(output)?;
    job.page(output)?;
    let controls = job.take_out_controls(output)?;
    job.legacy_drawing(output)?;
    job.comments(output)?;
    job.tables(output)?;
    job.pivots(output)?;
    job.drawings(output)?;
    job.put_in_controls(controls, output)?;
    if !keeps_cells {
        return write_sheet(plan, tab, part, job.root, output);
    }
    if job.root != before {
        let rows = RowReader::new(&plan.target.parts.package, part)?;
        let content = RowWriter::with_rows_of(rows, part, job.root)?;
        output.parts.put_streamed(part, content);
    }
    Ok(())
}

//! Writes a copy of a workbook that is only to be read: a report. No result is calculated again.

use xldiff_package::editing::{Parts, RowReader, RowWriter};
use xldiff_package::xml::Element;
use xldiff_package::{ContentTypes, Effort, ReadError};
use xldiff_snapshot::Snapshot;

use crate::error::Result;
use crate::{SourceWorkbook, WriteStep, Written};

const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml";

/// As [`crate::write`], for steps that change no formula's result.
pub fn write_keeping_results(
    target: &Snapshot,
    steps: &[WriteStep],
    source: Option<&SourceWorkbook>,
) -> Result<Written> {
    crate::write_with(target, steps, source, None)
}

/// The package as an `.xlsx` that opens on its first sheet. Excel opens no file of that name which
/// calls itself a template or has macros, so those go.
pub fn as_report(package: &[u8]) -> Result<Vec<u8>> {
    let mut parts = Parts::new(package)?;
    let main = parts.package.main_part()?;
    let main = main.ok_or_else(|| ReadError::damaged("the workbook part is missing"))?;
    parts.remove_links(&main, |link| link.kind() == "vbaProject")?;
    // The buttons of a custom ribbon call macros.
    parts.remove_links("", |link| link.kind() == "extensibility")?;
    if parts.content_types.of(&main) != Some(XLSX) {
        let mut types = parts.xml(ContentTypes::PART)?;
        let name = format!("/{main}");
        types
            .children
            .retain(|it| it.attr("PartName") != Some(&name));
        let entry = Element::new("Override").with_attr("PartName", name);
        types.children.push(entry.with_attr("ContentType", XLSX));
        parts.put_xml(ContentTypes::PART, &types);
    }
    let mut workbook = parts.xml(&main)?;
    for view in workbook
        .child_mut("bookViews")
        .into_iter()
        .flat_map(|it| &mut it.children)
    {
        view.unset("activeTab");
    }
    for sheet in workbook.list("sheets").iter().skip(1) {
        if let Some(link) = parts.link(&main, sheet.attr("r:id"))? {
            set_selected(&mut parts, &link.target, false)?;
        }
    }
    if let Some(link) = parts.link(&main, workbook.list("sheets")[0].attr("r:id"))? {
        set_selected(&mut parts, &link.target, true)?;
    }
    parts.update_xml(&main, &workbook)?;
    Ok(parts.finish(Effort::Small)?)
}

/// Selected sheets are a group, and what is typed into one goes into all.
fn set_selected(parts: &mut Parts<'_>, part: &str, is_selected: bool) -> Result<()> {
    let mut frame = RowReader::new(&parts.package, part)?.into_frame()?;
    let before = frame.clone();
    for view in frame
        .child_mut("sheetViews")
        .into_iter()
        .flat_map(|it| &mut it.children)
    {
        if view.name == "sheetView"
            && matches!(view.attr("tabSelected"), Some("1" | "true")) != is_selected
        {
            view.set_or_unset("tabSelected", is_selected.then_some(1));
        }
    }
    if frame != before {
        let rows = RowReader::new(&parts.package, part)?;
        parts.put_streamed(part, RowWriter::with_rows_of(rows, part, frame)?);
    }
    Ok(())
}

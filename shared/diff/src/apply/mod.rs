//! Applies operations to a snapshot. A diff is complete if its operations turn the old snapshot
//! into the new.

mod appearance;
mod canvas;
mod cells;
mod layout;
mod objects;
mod painting;
mod repeating;
mod rewrite;

use xldiff_snapshot::{Sheet, Snapshot};

use crate::model::{Operation, SheetProperties};
use appearance::FormatTable;
use layout::Layout;
pub use painting::format_run;
pub use rewrite::Rewriter;

/// The snapshot that `operations` make of `old`, with references rewritten as Excel would.
///
/// Formulas keep their stored results, which may now be stale, and new ones have none. Since
/// operations name their places by new addresses, any of them may be left out, except that those
/// which add or move sheets, lines or blocks need all that shift them.
pub fn apply<'a>(old: &Snapshot, operations: impl IntoIterator<Item = &'a Operation>) -> Snapshot {
    let operations: Vec<&Operation> = operations.into_iter().collect();
    let layout = Layout::new(old, &operations);
    let rewriter = Rewriter::with_layout(old, &layout, &operations);
    let mut formats = FormatTable::new(old, &operations);
    let mut new = Snapshot {
        calendar: old.calendar,
        objects: objects::of_workbook(old, &operations, &rewriter),
        scripts: objects::scripts(old, &operations),
        vba_project: old.vba_project.clone(),
        metadata: old.metadata.clone(),
        linked: old.linked.clone(),
        ..Snapshot::new(old.provenance.clone())
    };
    let cells = cells::of_all_sheets(old, &layout, &rewriter);
    for ((index, tab), cells) in layout.tabs.iter().enumerate().zip(cells) {
        let before = tab.old.map(|old_index| &old.sheets[old_index]);
        let mut sheet = Sheet {
            name: tab.name.clone(),
            id: before.map_or(0, |sheet| sheet.id),
            cells: cells.cells,
            rich_text: cells.rich_text,
            objects: objects::of_sheet(old, tab, &rewriter),
            ..Sheet::default()
        };
        let given = tab.operations.iter().find_map(|operation| match operation {
            Operation::AddSheet { properties, .. }
            | Operation::SetSheetProperties { properties, .. } => Some(properties.clone()),
            _ => None,
        });
        if let Some(properties) = given.or(before.map(SheetProperties::of)) {
            SheetProperties {
                visibility: sheet.visibility,
                protection: sheet.protection,
                tab_color: sheet.tab_color,
                kind: sheet.kind,
            } = properties;
        }
        appearance::give(
            &mut sheet,
            before.zip(layout.alignment.of_new(index)),
            tab,
            &mut formats,
        );
        new.sheets.push(sheet);
    }
    new.formats = formats.finish();
    for operation in operations {
        match operation {
            Operation::SetCalendar { calendar, .. } => new.calendar = *calendar,
            Operation::DropResults { .. } => new
                .sheets
                .iter_mut()
                .for_each(|sheet| sheet.cells = sheet.cells.without_results()),
            _ => {}
        }
    }
    new.put_in_order();
    new
}

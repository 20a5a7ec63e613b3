//! Proposes a settings file from the workbooks themselves.

use xldiff_graph::{Graph, Place};
use xldiff_snapshot::Snapshot;

use xldiff_layout::check_cells;
use xldiff_layout::key_outputs;
use xldiff_layout::locate;
use xldiff_layout::{Captions, Spot};

const OUTPUTS: usize = 3;
const CHECKS: usize = 10;

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// One entry of `workbooks`, as YAML. `None` if nothing in the workbook looks like an output or a check.
pub fn propose(path: &str, snapshot: &Snapshot) -> Option<String> {
    let captions = Captions::new(snapshot);
    // A label reads better than an address, if it leads back to this cell alone.
    let name = |(sheet, at): Place| {
        let label = captions
            .label(sheet, at.into())
            .filter(|label| !label.contains(char::is_control));
        let label = label
            .filter(|label| locate(snapshot, label).is_ok_and(|found| found == (sheet, at.into())));
        quoted(&label.unwrap_or_else(|| Spot::new(snapshot, sheet, at).to_string()))
    };
    let outputs = key_outputs(&Graph::new(snapshot), OUTPUTS).into_iter();
    let outputs = String::from_iter(
        outputs.map(|it| format!("      - cell: {}\n", name((it.sheet, it.cell)))),
    );
    let checks = String::from_iter(
        check_cells(snapshot, &captions)
            .take(CHECKS)
            .map(|place| format!("      - {}\n", name(place))),
    );
    let lists = [("outputs", outputs), ("checks", checks)]
        .into_iter()
        .filter(|(_, list)| !list.is_empty());
    let lists = String::from_iter(lists.map(|(key, list)| format!("    {key}:\n{list}")));
    (!lists.is_empty()).then(|| {
        format!(
            "  - path: {}\n{lists}",
            quoted(&format!("/{}", globset::escape(path)))
        )
    })
}

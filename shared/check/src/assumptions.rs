//! The single typed numbers with a label, such as a tax rate.

use xldiff_graph::Place;
use xldiff_layout::is_marked_input;
use xldiff_snapshot::Value;

use crate::audit::Audit;

/// Rows beyond these are records.
const MOST_ROWS: usize = 1000;

pub(crate) struct Assumption {
    pub place: Place,
    pub label: String,
    pub value: f64,
    pub is_read: bool,
    /// A heading, a name or its look says that it is an input.
    pub is_marked: bool,
}

pub(crate) fn assumptions(audit: &Audit<'_>) -> Vec<Assumption> {
    let mut found = Vec::new();
    for (index, sheet) in audit.graph.snapshot.sheets.iter().enumerate() {
        for cell in sheet
            .cells
            .rows()
            .take(MOST_ROWS)
            .flat_map(|row| row.cells())
            .filter(|it| it.is_hardcoded())
        {
            let Value::Number(value) = cell.value else {
                continue;
            };
            let has_number = |cols| {
                cell.at
                    .offset(0, cols)
                    .and_then(|at| sheet.cells.get(at))
                    .is_some_and(|it| it.value.text().is_none())
            };
            let place = (index, cell.at);
            if !has_number(-1)
                && !has_number(1)
                && let Some(label) = audit.row_label(place)
            {
                let (is_read, is_marked) = (
                    !audit.graph.is_final(index, cell.at),
                    is_marked_input(&audit.captions, place),
                );
                found.push(Assumption {
                    place,
                    label,
                    value: value.to_f64(),
                    is_read,
                    is_marked,
                });
            }
        }
    }
    found
}

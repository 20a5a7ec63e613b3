//! A diff for people who may not see the workbook. It keeps the names of sheets, addresses, kinds,
//! flags and counts.

mod changes;

use xldiff_snapshot::{CellsBuilder, Provenance, Sheet, Snapshot, Value};

use crate::diff::Diff;
use crate::model::{Change, Content, Results};
pub use changes::HIDDEN;
use changes::{change, result_list};

impl Change {
    pub fn redacted(self) -> Self {
        change(self)
    }
}

impl Diff {
    pub fn redacted(self) -> Self {
        let Diff {
            schema_version,
            changes,
            summary,
            warnings,
            saved_by: _,
            results,
            mut findings,
            alignment,
            redacted: _,
        } = self;
        findings.iter_mut().for_each(crate::Finding::redact);
        let Results {
            outputs: _,
            breaches,
            doubt,
            new_errors,
            failed_checks,
            unexplained,
            volatile,
        } = results;
        let [breaches, new_errors, failed_checks, unexplained] =
            [breaches, new_errors, failed_checks, unexplained].map(result_list);
        Diff {
            schema_version,
            changes: changes.into_iter().map(change).collect(),
            summary,
            warnings: hidden_warnings(&warnings),
            saved_by: None,
            findings,
            results: Results {
                outputs: Vec::new(),
                breaches,
                doubt,
                new_errors,
                failed_checks,
                unexplained,
                volatile,
            },
            alignment,
            redacted: true,
        }
    }
}

/// A warning may quote what could not be read, so only their number is told.
pub fn hidden_warnings(warnings: &[String]) -> Vec<String> {
    let count = Some(warnings.len()).filter(|&count| count > 0);
    Vec::from_iter(count.map(|count| format!("warnings that a redacted report cannot show: {count}. Someone who may see the workbook should read them")))
}

/// The sheets of a workbook, with only the type of each cell: what the grid of a redacted report shows.
pub fn outline(snapshot: &Snapshot) -> Snapshot {
    let sheet = |sheet: &Sheet| {
        let mut cells = CellsBuilder::default();
        for (at, kind) in sheet
            .cells
            .iter()
            .filter_map(|cell| Some((cell.at, cell.value_type()?)))
        {
            let text = cells.text(Content::hidden(kind, "").text());
            cells.push(at, Value::Text(text), None);
        }
        Sheet {
            name: sheet.name.clone(),
            visibility: sheet.visibility,
            cells: cells.finish(),
            ..Sheet::default()
        }
    };
    let workbook_filename = snapshot.provenance.workbook_filename.clone();
    Snapshot {
        sheets: snapshot.sheets.iter().map(sheet).collect(),
        ..Snapshot::new(Provenance {
            workbook_filename,
            ..Provenance::default()
        })
    }
}

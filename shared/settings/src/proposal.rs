//! Proposes a settings file from the workbooks themselves.

use xldiff_graph::{Graph, Place};
use xldiff_snapshot::Snapshot;

use xldiff_layout::check_cells;
use xldiff_layout::key_outputs;
use xldiff_layout::locate;
use xldiff_layout::{Captions, Spot};

use crate::file::matcher;

const OUTPUTS: usize = 3;
const CHECKS: usize = 10;

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// What is proposed for one workbook.
pub struct Proposal {
    path: String,
    /// The lists of its entry, as YAML. It is empty if nothing looks like an output or a check.
    lists: String,
}

/// Gives `Budget*.xlsx` for `Budget v7 FINAL (2).xlsx`, so that the next copy has the settings too.
fn pattern_for_copies(path: &str) -> Option<String> {
    let (stem, extension) = path.rsplit_once('.')?;
    let mut kept = stem;
    while let Some((rest, last)) = kept
        .trim_end_matches([')', ' '])
        .rsplit_once([' ', '_', '-', '(', '.'])
    {
        let letters = last
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .to_lowercase();
        if !(letters.is_empty() || xldiff_history::is_mark_of_copy(&letters))
            || rest.is_empty()
            || rest.ends_with('/')
        {
            break;
        }
        kept = rest;
    }
    Some(format!("/{}*.{extension}", globset::escape(kept)))
}

impl Proposal {
    /// Gives the entries of `workbooks`. A pattern takes in copies only where it fits all that it matches.
    pub fn entries(all: &[Self]) -> String {
        let mut entries = Vec::new();
        for own in all.iter().filter(|it| !it.lists.is_empty()) {
            let fits_all = |pattern: &String| {
                let matches =
                    |it: &&Self| matcher(pattern).is_ok_and(|pattern| pattern.is_match(&it.path));
                all.iter().filter(matches).all(|it| it.lists == own.lists)
            };
            let pattern = pattern_for_copies(&own.path).filter(fits_all);
            let pattern = pattern.unwrap_or_else(|| format!("/{}", globset::escape(&own.path)));
            let entry = format!("  - path: {}\n{}", quoted(&pattern), own.lists);
            entries.extend((!entries.contains(&entry)).then_some(entry));
        }
        entries.concat()
    }
}

pub fn propose(path: &str, snapshot: &Snapshot) -> Proposal {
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
    Proposal {
        path: path.to_owned(),
        lists,
    }
}

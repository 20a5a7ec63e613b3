//! The visual report: one file that works offline. The workbook's text reaches the page only as
//! JSON, which the scripts of `web/` set as text, and the page's policy lets nothing else run or load.

mod assets;
mod contents;
mod drawings;
mod grid;
mod item;
mod outputs;
mod version;

use std::io::{self, Write};

use serde::Serialize;
use xldiff_diff::Diff;
use xldiff_snapshot::Snapshot;

pub use self::assets::{REPORT_FILES, WebFile};
use self::contents::ContentWriter;
use self::drawings::Drawings;
pub use self::grid::single::Grids;
pub use self::grid::tried::Recalculated;
use self::grid::{Grid, Look, Painter, compared};
use self::item::{Item, item};
use self::outputs::KeyOutputs;
pub use self::version::VersionFacts;
use crate::wording;

/// More edits than this are counted, and left to the JSON.
const MAX_EDITS: usize = 50_000;
const MAX_CELLS: usize = 600_000;

/// What `web/report/model.js` reads.
#[derive(Serialize)]
struct Report<'a> {
    old: VersionFacts,
    new: VersionFacts,
    /// Of xldiff.
    release: &'static str,
    conclusion: String,
    /// Each with whether it is an alarm.
    notices: Vec<(String, bool)>,
    warnings: Vec<String>,
    #[serde(flatten)]
    outputs: KeyOutputs,
    edits: Vec<Item<'a>>,
    /// There are more edits than are listed.
    is_cut: bool,
    sheets: Vec<Grid>,
    styles: Vec<Look>,
}

/// `old` and `new` are the snapshots that were compared.
pub fn write_html(
    diff: &Diff,
    old: &Snapshot,
    new: &Snapshot,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut edits = diff.edits();
    let (notices, outputs) = (
        wording::notices(diff, &edits),
        KeyOutputs::new(diff, &edits),
    );
    let conclusion = wording::conclusion(diff, wording::flagged_count(&edits), false);
    edits.sort_by_cached_key(wording::rank);
    let mut warnings = diff.warnings.clone();
    let is_cut = edits.len() > MAX_EDITS;
    if is_cut {
        edits.truncate(MAX_EDITS);
        edits.shrink_to_fit();
        warnings.push(format!(
            "only the first {} are listed here; the JSON has them all",
            wording::counted(MAX_EDITS, "edit")
        ));
    }
    let mut painter = Painter::new(&[old, new]);
    let sheets = compared::all(
        diff,
        &edits,
        [old, new],
        &mut painter,
        &mut warnings,
        MAX_CELLS,
    );
    let (mut contents, mut drawings) = (ContentWriter::new([old, new]), Drawings::new([old, new]));
    let item = |edit| item(edit, &sheets, &diff.results, &mut contents, &mut drawings);
    let edits = edits.iter().map(item).collect();
    let report = Report {
        old: VersionFacts::of(old),
        new: VersionFacts::of(new),
        release: env!("CARGO_PKG_VERSION"),
        conclusion,
        notices: (notices.iter().map(|it| (it.paragraph(), it.is_alarm))).collect(),
        warnings,
        outputs,
        edits,
        is_cut,
        sheets,
        styles: painter.looks(),
    };
    assets::write_report(&report, out)
}

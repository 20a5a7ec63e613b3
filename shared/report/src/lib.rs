//! Changes and findings, rendered for people.
//!
//! `wording` puts an edit into words once; `text`, `markdown` and `html` lay those out.

mod approvals;
mod audit;
mod batch;
mod calculation;
mod chart_page;
mod check;
mod compact;
mod describe;
mod digest;
mod digits;
pub mod evidence;
mod excerpt;
mod flat;
mod history;
mod html;
mod lineage;
mod links;
mod map;
mod markdown;
mod marks;
mod mask;
mod merge;
mod printable;
mod reconcile;
mod review;
mod row_height;
mod sensitivity;
mod text;
mod tokens;
mod trace;
mod wording;
mod worklist;

use std::io::{self, Write};

pub use approvals::{write_standing, write_status};
pub use audit::write_audit;
pub use batch::{Batch, Entry, Outcome, Task};
pub use calculation::write_calculation;
pub use check::{write_check, write_sarif};
pub use compact::{Compaction, write_compaction};
pub use describe::{add_passages, fit_description, write_description};
pub use digest::Length;
pub use excerpt::Excerpt;
pub use flat::write_flat;
pub use history::{write_blame, write_log};
pub use html::{Grids, REPORT_FILES, Recalculated, VersionFacts, WebFile, write_html};
pub use lineage::write_lineage;
pub use links::write_links;
pub use map::write_map;
pub use markdown::{escape_markdown, write_markdown};
pub use mask::write_mask;
pub use merge::{write_conflict, write_merge};
pub use printable::printable;
pub use reconcile::{write_bridges, write_waterfall};
pub use review::ReviewReport;
pub use row_height::row_height;
pub use sensitivity::{write_sensitivity, write_tornado};
pub use text::write_text;
pub use trace::{write_mermaid, write_trace};
pub use wording::counted;
pub use worklist::{Line, Mark, Tone, Worklist};

/// Indented, with a last line end.
pub fn write_json(value: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

/// Gathers a report's many small writes. It is compiled here, so it is quick whichever crate asks for the report.
pub fn buffered(
    out: &mut dyn std::io::Write,
    write: &dyn Fn(&mut dyn std::io::Write) -> std::io::Result<()>,
) -> std::io::Result<()> {
    let mut buffer = std::io::BufWriter::with_capacity(64 << 10, out);
    write(&mut buffer)?;
    buffer.into_inner().map(drop).map_err(|it| it.into_error())
}

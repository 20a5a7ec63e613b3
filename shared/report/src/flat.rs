//! A snapshot as one text, for `git show`.

use std::io::{self, Write};

use xldiff_snapshot::Snapshot;

use crate::printable;

/// Writes the snapshot's files that can be changes, one after the other. A title starts at the margin and
/// its lines do not, so git names the file in each hunk's header.
pub fn write_flat(snapshot: &Snapshot, out: &mut dyn Write) -> io::Result<()> {
    for file in snapshot
        .files()
        .iter()
        .filter(|file| file.is_compared && !file.path.ends_with(".csv"))
    {
        let text: String = file.pieces().collect();
        if !text.is_empty() {
            writeln!(out, "{}", printable(&file.path))?;
        }
        for line in text.lines() {
            writeln!(
                out,
                "  {}",
                line.split('\t')
                    .map(printable)
                    .collect::<Vec<_>>()
                    .join("\t")
            )?;
        }
    }
    Ok(())
}

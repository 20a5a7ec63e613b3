//! What `compact` removed, and what it kept.

use std::io::{self, Write};

use serde::Serialize;
use xldiff_writer::compact::Cleanup;

/// What was done. It holds no cell's value and no path.
#[derive(Serialize)]
pub struct Compaction {
    pub schema_version: u32,
    pub written: bool,
    pub input_sha256: String,
    pub input_bytes: u64,
    /// The copy was made and checked even if it is not written.
    pub output_sha256: String,
    pub output_bytes: u64,
    pub operations: Vec<Cleanup>,
    pub kept: Vec<String>,
}

pub fn write_compaction(done: &Compaction, out: &mut dyn Write) -> io::Result<()> {
    let (before, after) = (done.input_bytes, done.output_bytes);
    let verb = if done.written {
        "Removed"
    } else {
        "Could remove"
    };
    let removed = done.operations.iter().map(|it| format!("{verb} {it}"));
    for line in removed.chain(done.kept.iter().map(|it| format!("Kept {it}"))) {
        writeln!(out, "{}", line.replace(char::is_control, " "))?;
    }
    let percent = before.saturating_sub(after) * 100 / before.max(1);
    writeln!(out, "{before} bytes → {after} bytes, {percent}% smaller")?;
    match done.written {
        true => writeln!(
            out,
            "SHA-256 {} → {}",
            done.input_sha256, done.output_sha256
        ),
        false => writeln!(
            out,
            "That saves under 10% and under 5 MB, so nothing was written. Add --force to write it."
        ),
    }
}

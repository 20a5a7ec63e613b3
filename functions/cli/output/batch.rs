//! Writes the report on many workbooks.

use anyhow::Result;
use xldiff_report::{Batch, Entry, Outcome};

use super::destination::Destination;
use super::terminal::say;

/// Gives the exit status.
pub fn write_batch(batch: &Batch, format: &str, destination: &Destination) -> Result<u8> {
    for Entry { path, warnings, .. } in &batch.entries {
        warnings
            .iter()
            .for_each(|warning| say("warning", &format!("{path}: {warning}")));
    }
    // Where the report goes to a file or a program, the person at the terminal must still hear of these.
    if format != "text" || matches!(destination, Destination::File(_)) {
        let failed = batch
            .entries
            .iter()
            .filter(|it| it.status == Outcome::Error);
        for Entry { path, error, .. } in failed {
            let error = error.as_deref().unwrap_or_default();
            match error.contains(path) {
                true => say("error", error),
                false => say("error", &format!("{path}: {error}")),
            }
        }
    }
    match format {
        "json" => destination.write(|out| batch.write_json(out))?,
        "markdown" => destination.write(|out| batch.write_markdown(out))?,
        "sarif" => destination.write(|out| batch.write_sarif(out))?,
        _ => destination.write_listing(|color, out| batch.write_text(color, out))?,
    }
    Ok(batch.exit_status())
}

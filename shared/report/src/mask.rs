//! What `mask` made, and what of it may be shared.

use std::io::{self, Write};

use xldiff_mask::{KEPT_LABELS, MAP, Manifest, SHARED, WORKBOOK};

pub fn write_mask(manifest: &Manifest, out: &mut dyn Write) -> io::Result<()> {
    if manifest.raw_value_occurrences > 0 {
        return write!(out, "{}", manifest.refusal());
    }
    writeln!(
        out,
        "Share only {SHARED}, which holds {WORKBOOK} and its description. Keep {MAP}, the way back.\n\
         Words and numbers of the workbook that were searched for in the package: {}. Found: 0.",
        manifest.raw_values_searched
    )?;
    match manifest.labels_kept {
        0 => Ok(()),
        count => writeln!(
            out,
            "Names and labels kept as they are: {count}. Read {KEPT_LABELS} before you share."
        ),
    }
}

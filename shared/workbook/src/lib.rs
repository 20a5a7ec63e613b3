//! Reads a workbook file, in any of its formats, into a snapshot.
//!
//! The `package` crate tells the format and decrypts, `converter` turns what we do not read into OOXML, and
//! `assemble` drives the rest: `cells` and `styles` for the grid, and `parts` for all else. `xlsb` gives
//! binary parts the shape of their XML twins, so that the readers of parts serve both. `text` reads CSV
//! and HTML tables.

mod assemble;
mod cells;
mod converter;
mod data_model;
mod inventory;
pub mod limits;
mod macros;
mod mashup;
mod origin;
mod parts;
mod source;
mod styles;
mod text;
mod vba;
mod xlsb;

use xldiff_package::{Container, Format};
use xldiff_snapshot::{Provenance, Snapshot};

pub use converter::Converter;
pub use inventory::{Inventory, StoredStyles, link_names};
pub use parts::printing::{BREAKS, MARGINS};
pub use parts::table::query_key;
pub use styles::Styles;
pub use vba::expand as expand_vba;
pub use xldiff_package::{ReadError, xml};

/// Raise it with every change that can give the same workbook a different snapshot.
pub const READER_REVISION: &str = "3";

/// It is not `Debug`, so that the password cannot end up in a log.
#[derive(Clone, Default)]
pub struct ReadOptions {
    /// For the manifest. The format is told from the content, but text needs a name such as `.csv`.
    pub filename: String,
    pub password: Option<String>,
    pub include_evaluated: bool,
    pub converter: Converter,
}

/// Reads a workbook. What costs only a part of it is among the snapshot's warnings.
pub fn read(bytes: Vec<u8>, options: &ReadOptions) -> Result<Snapshot, ReadError> {
    let (snapshot, provenance) = rayon::join(
        || content(&bytes, options),
        || Provenance::new(&options.filename, &bytes, READER_REVISION),
    );
    let mut snapshot = snapshot?;
    snapshot.provenance = Provenance {
        converter: snapshot.provenance.converter,
        encrypted: snapshot.provenance.encrypted,
        include_evaluated: options.include_evaluated,
        ..provenance
    };
    snapshot.check_size(bytes.len())?;
    snapshot.original = Some(bytes);
    Ok(snapshot)
}

fn content(bytes: &[u8], options: &ReadOptions) -> Result<Snapshot, ReadError> {
    let container = Container::open(bytes, &options.filename, options.password.as_deref())?;
    let mut snapshot = match container.format {
        Format::Xls => converted(&container, "xls", &options.converter)?,
        Format::Ods => converted(&container, "ods", &options.converter)?,
        Format::Xml2003 => {
            // Its entities could name other files, and LibreOffice is not ours to trust with them.
            if xml::to_text(bytes).contains("<!DOCTYPE") {
                return Err(xml::doctype_refused());
            }
            converted(&container, "xml", &options.converter)?
        }
        Format::Html => text::from_html(bytes)?,
        Format::Delimited => text::from_delimited(bytes)?,
        Format::Xlsb if options.converter.for_xlsb => {
            converted(&container, "xlsb", &options.converter)?
        }
        Format::Xml | Format::Xlsb => assemble::snapshot(&container.bytes, None)?,
    };
    snapshot.provenance.encrypted = container.needed_password;
    Ok(snapshot)
}

/// LibreOffice rewrites macros, computes results of its own and stamps the file, so all that is undone.
fn converted(
    original: &Container,
    extension: &str,
    converter: &Converter,
) -> Result<Snapshot, ReadError> {
    let macros = match original.format {
        Format::Xml2003 => None,
        _ => macros::Macros::of(original)?,
    };
    let package = converter.convert(&original.bytes, extension)?;
    let mut snapshot = assemble::snapshot(&package, macros)?;
    for sheet in &mut snapshot.sheets {
        sheet.cells = sheet.cells.without_results();
    }
    let application = snapshot
        .metadata
        .get("application")
        .unwrap_or("LibreOffice");
    let version = application.split('$').next().unwrap_or(application);
    snapshot.provenance.converter = Some(version.replace('/', " "));
    let fields = &mut snapshot.metadata.0;
    fields.retain(|field| matches!(field.key.as_str(), "author" | "company"));
    Ok(snapshot)
}

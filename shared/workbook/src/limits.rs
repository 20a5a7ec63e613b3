//! What a file may ask of the reader. The package has limits of its own. Each is above what real workbooks need.

pub use xldiff_package::Limit;
pub use xldiff_package::limits::*;

/// For all parts together, beyond [`DENSITY_GRACE`]. A node costs far more memory than the text it came from.
pub const XML_DENSITY: Limit = Limit::new(
    "XML density",
    10,
    "tags and attributes for each byte of the file",
);
pub const DENSITY_GRACE: u64 = 500_000;
/// Excel allows about 65,000.
pub const STYLES: Limit = Limit::new("styles", 250_000, "formats of one kind");
/// For all the modules and forms of a project together.
pub const VBA_BYTES: Limit = Limit::new("VBA size", 64 * MIB, "bytes");
pub const RECORD_BYTES: Limit = Limit::new("xlsb record size", 32 * MIB, "bytes");
/// A token of five bytes can stand for a long name. A sheet may go over by [`FORMULA_GRACE_BYTES`].
pub const FORMULA_EXPANSION: Limit =
    Limit::new("xlsb formula expansion", 16, "times the size of the tokens");
pub const FORMULA_GRACE_BYTES: u64 = 32 * MIB;
pub const SHEETS: Limit = Limit::new("sheets", 10_000, "sheets");
/// A small package could otherwise name one large part from many places.
pub const REREADING: Limit = Limit::new("rereading of parts", 4, "times the inflated size");
/// For the charts, rules, comments and all else outside cells together.
pub const OBJECT_BYTES: Limit = Limit::new("content outside cells", 128 * MIB, "bytes");
/// Of CSV and HTML. These are the size of an Excel sheet.
pub const TEXT_ROWS: Limit = Limit::new("rows", xldiff_formula::MAX_ROWS as u64, "rows");
pub const TEXT_COLUMNS: Limit =
    Limit::new("columns", xldiff_formula::MAX_COLUMNS as u64, "columns");
/// A few bytes of HTML can ask for a cell that spans thousands of rows and columns.
pub const SPANNED_CELLS: Limit = Limit::new("merged cells in HTML", 50_000_000, "cells");
/// For the files that define a data model, once they are inflated. Its data is not inflated.
pub const MODEL_BYTES: Limit = Limit::new("data model definitions", 64 * MIB, "bytes");

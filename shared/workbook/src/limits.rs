//! What a file may ask of the reader. Each limit is above what real workbooks need.

use crate::ReadError;

const MIB: u64 = 1 << 20;

/// A named bound on something that a file controls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limit {
    pub name: &'static str,
    pub max: u64,
    pub unit: &'static str,
}

impl Limit {
    const fn new(name: &'static str, max: u64, unit: &'static str) -> Self {
        Self { name, max, unit }
    }

    /// Refuses an `amount` over the limit.
    pub fn check(self, amount: u64) -> Result<(), ReadError> {
        if amount > self.max {
            return Err(ReadError::Limit(self));
        }
        Ok(())
    }
}

pub const ZIP_ENTRIES: Limit = Limit::new("zip entries", 50_000, "entries");
pub const INFLATED_BYTES: Limit = Limit::new("inflated size", 8192 * MIB, "bytes");
pub const INFLATION_RATIO: Limit = Limit::new("inflation ratio", 200, "times the file's size");
/// A package that inflates to less than this may do so at any ratio.
pub const RATIO_GRACE_BYTES: u64 = 64 * MIB;
/// For parts that are held in memory whole. Sheets and shared strings are streamed.
pub const PART_BYTES: Limit = Limit::new("part size", 256 * MIB, "bytes");
pub const XML_DEPTH: Limit = Limit::new("XML depth", 128, "levels");
/// For one part, cells and shared strings aside.
pub const XML_NODES: Limit = Limit::new("XML size", 2_000_000, "elements and attributes");
/// For all parts together, beyond [`DENSITY_GRACE`]. A node costs far more memory than the text it came from.
pub const XML_DENSITY: Limit = Limit::new(
    "XML density",
    10,
    "tags and attributes for each byte of the file",
);
pub const DENSITY_GRACE: u64 = 500_000;
/// Excel allows about 65,000.
pub const STYLES: Limit = Limit::new("styles", 250_000, "formats of one kind");
/// Also bounds the modules and references of a VBA project.
pub const COMPOUND_ENTRIES: Limit = Limit::new("compound file entries", 10_000, "entries");
pub const COMPOUND_DEPTH: Limit = Limit::new("compound file depth", 32, "levels");
/// For all the modules and forms of a project together.
pub const VBA_BYTES: Limit = Limit::new("VBA size", 64 * MIB, "bytes");
/// Excel writes 100,000.
pub const PASSWORD_ROUNDS: Limit = Limit::new("password hashing", 1_000_000, "rounds");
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

//! What a package may ask of its reader. Each limit is above what real workbooks need.

use crate::Limit;

pub const MIB: u64 = 1 << 20;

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
/// Also bounds the modules and references of a VBA project.
pub const COMPOUND_ENTRIES: Limit = Limit::new("compound file entries", 10_000, "entries");
pub const COMPOUND_DEPTH: Limit = Limit::new("compound file depth", 32, "levels");
/// Excel writes 100,000.
pub const PASSWORD_ROUNDS: Limit = Limit::new("password hashing", 1_000_000, "rounds");

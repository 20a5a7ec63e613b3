//! How the old workbook corresponds to the new: where each cell is now, and what becomes of each
//! reference. Every stage uses it.

mod alignment;
mod following;
mod google;
mod judge;
mod line_map;
mod mapper;
mod renames;
mod sheet_refs;
mod spans;
mod table_growth;
mod units;
mod vocabulary;

pub use alignment::{Alignment, Block, SheetPair};
pub(crate) use alignment::{SortedList, carried};
pub(crate) use following::{Host, followed, followed_through};
pub(crate) use google::google_formula;
pub use line_map::{LineMap, Segment};
pub(crate) use mapper::{Mapper, Verdict};
pub(crate) use renames::Renames;
pub(crate) use sheet_refs::SheetRefs;
pub(crate) use spans::span_from;
pub use units::broken_references;
pub(crate) use vocabulary::{Target, Vocabulary};

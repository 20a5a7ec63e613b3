//! The model of a workbook, and its text form.
//!
//! Readers produce a [`Snapshot`]; everything after them reads only that. [`Snapshot::files`]
//! renders it, [`Snapshot::parse`] reads it back, and [`folder`] and [`archive`] store it.

pub mod archive;
mod cells;
mod date;
mod display;
mod error;
pub mod folder;
mod formats;
mod labels;
mod manifest;
mod model;
mod names;
mod number;
mod object;
mod rich_text;
mod size;
mod text;
mod typed;
mod value;

pub use cells::{Cell, Cells, CellsBuilder, Fill, FillKind, FormulaId, Row, TextId, Texts};
pub use date::{Calendar, DateStyle};
pub use display::Formatter;
pub use error::{ParseError, TooLarge, WriteError};
pub use formats::{Band, Format, FormatId, Formats, FormatsBuilder, Run};
pub use labels::Labels;
pub use manifest::{FORMAT_VERSION, FileEntry, Manifest, Origin, Provenance, SheetEntry};
pub use manifest::{compact_time, now, sha256};
pub use model::{LineState, Script, ScriptKind, Sheet, SheetKind, Snapshot, Visibility};
pub use names::escape_name;
pub use number::Number;
pub use object::{Field, FieldValue, Fields, Kind, Object};
pub use rich_text::{RichText, TextRun, TextRuns};
pub use text::{File, Source};
pub use typed::folded;
pub use value::{Value, ValueType};

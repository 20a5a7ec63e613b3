//! The model of a workbook, and its text form.
//!
//! Readers produce a [`Snapshot`]; everything after them reads only that. [`Snapshot::files`]
//! renders it, [`Snapshot::parse`] reads it back, and [`folder`] and [`archive`] store it.

pub mod archive;
mod category;
mod cells;
mod date;
mod display;
mod entry;
mod error;
pub mod folder;
mod formats;
mod kind;
mod locale;
mod manifest;
mod model;
mod named_enum;
mod names;
mod number;
mod object;
pub mod parts;
mod provenance;
mod reading;
mod rich_text;
mod size;
mod text;
mod total;
mod typed;
mod typed_objects;
mod value;

pub use category::Category;
pub use cells::builder::CellsBuilder;
pub use cells::{Cell, Cells, Fill, FillKind, FormulaId, Row, TextId, Texts};
pub use date::{Calendar, DateStyle, Day};
pub use display::{FormatCode, Formatter};
pub use entry::{Entry, EntryCell};
pub use error::{ParseError, TooLarge, WriteError};
pub use formats::builder::FormatsBuilder;
pub use formats::color::{BaseColor, Color, THEME_ROLES, Theme};
pub use formats::facets::{
    Background, Border, BorderLine, Edge, Facet, Font, Placement, Protection,
};
pub use formats::format::Format;
pub use formats::{Band, FormatId, Formats, Run};
pub use kind::{Anchor, Identity, IfEmpty, Kind, KindInfo, Storage};
pub use locale::{Language, Locale};
pub use manifest::{FORMAT_VERSION, FileEntry, Manifest, SheetEntry};
pub use model::{
    LineState, LinkedBook, LinkedName, Script, ScriptKind, Sheet, SheetKind, Snapshot, Visibility,
};
pub use names::escape_name;
pub use number::Number;
pub use object::{Field, FieldValue, Fields, Object};
pub use provenance::{Origin, Provenance, compact_time, now, sha256};
pub use reading::{Reading, TextReader, Unit};
pub use rich_text::{RichText, TextRun, TextRuns};
pub use text::{File, StoredFiles};
pub use total::Total;
pub use typed::folded;
pub use typed_objects::{CalculationSettings, DefinedName, ExternalLink, Note, Table};
pub use value::{Value, ValueType};

/// The version of the JSON that every command prints. It is raised only when a field goes or changes
/// its meaning.
pub const SCHEMA_VERSION: u32 = 1;

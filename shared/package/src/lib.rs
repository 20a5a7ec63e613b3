//! The file around a workbook: its format, its encryption, and the zip with its parts, their
//! relationships and their content types. It knows how cells are stored, and not what they mean.
//!
//! [`Container::open`] tells the format and decrypts. [`Package`] then reads the parts of the zip,
//! and [`editing`] changes them.
//!
//! Parts are inflated from raw slices of the zip, so that threads share one package and declared sizes are enforced.
//! Ordinary cells are scanned from the bytes, which is several times faster than quick-xml; anything unusual goes to
//! quick-xml, and a test shows that the two agree.

mod biff_encryption;
pub mod bytes;
pub mod compound;
mod container;
mod content_types;
pub mod editing;
mod error;
mod hash;
mod identify;
pub mod limits;
mod package;
mod package_encryption;
mod repack;
pub mod xml;

pub use container::Container;
pub use content_types::ContentTypes;
pub use error::{Limit, ReadError};
pub use hash::fingerprint;
pub use identify::Format;
pub use package::{Package, Part, Relationship, Relationships, key as part_key};
pub use repack::{Effort, PackedPart, PartWriter, repack};

//! The cells, rows and columns of a sheet. They are streamed, since a sheet may be gigabytes of XML.

mod cell;
mod columns;
mod layers;
mod metadata;
mod origins;
mod rows;
mod touched;

pub(crate) use layers::looks_in;
pub(crate) use rows::write_sheet;
pub(crate) use touched::Touched;

//! The text form. Each submodule writes one kind of file and parses it back.

mod cells;
mod file;
mod formats;
mod lines;
mod linked;
mod loader;
mod objects;
mod parse;
mod rich_text;
mod scripts;
mod sheets;
mod table_csv;
mod write;

pub use file::File;
pub use loader::StoredFiles;

//! The `dir` stream of a VBA project (MS-OVBA 2.3.4.2), read record by record in whatever order.
//!
//! ovba keeps a project's references private, and gives up on a project that lacks an optional record.

use std::borrow::Cow;

use encoding_rs::{Encoding, WINDOWS_1252};

use xldiff_package::ReadError;
use xldiff_package::bytes::{Bytes, utf16};

use crate::limits::COMPOUND_ENTRIES;

#[derive(Debug, Default)]
pub struct Directory {
    pub code_page: u16,
    pub name: String,
    pub constants: String,
    pub references: Vec<Reference>,
    pub modules: Vec<Entry>,
    /// Whether the stream names one code page, which we know, and ends at its terminator.
    pub regular: bool,
}

#[derive(Debug, Default)]
pub struct Reference {
    pub name: String,
    /// A type library's GUID, or the file name of another project.
    pub target: String,
    pub is_project: bool,
}

#[derive(Debug, Default)]
pub struct Entry {
    pub name: String,
    pub stream: String,
    pub offset: usize,
    pub procedural: bool,
}

impl Directory {
    pub fn parse(stream: &[u8]) -> Result<Self, ReadError> {
        let mut directory = Self::default();
        let mut input = Bytes(stream);
        let mut in_control = false;
        let mut code_pages = 0;
        while let Ok(id) = input.u16() {
            let content = input.sized()?;
            COMPOUND_ENTRIES
                .check((directory.modules.len() + directory.references.len()) as u64)?;
            match id {
                0x03 => {
                    directory.code_page = Bytes(content).u16()?;
                    code_pages += 1;
                }
                // PROJECTVERSION is two bytes longer than it says.
                0x09 => drop(input.take(2)?),
                0x10 => {
                    directory.regular =
                        code_pages == 1 && directory.encoding().is_some() && input.is_empty();
                    break;
                }
                // A control's reference repeats its name between these two.
                0x2F | 0x30 => {
                    in_control = id == 0x2F;
                    directory.record(id, content)?;
                }
                0x16 if in_control => {}
                _ => directory.record(id, content)?,
            }
        }
        Ok(directory)
    }

    fn record(&mut self, id: u16, content: &[u8]) -> Result<(), ReadError> {
        let text = self.decode(content).into_owned();
        match (id, self.modules.last_mut()) {
            (0x04, _) => self.name = text,
            (0x0C, _) => self.constants = text,
            (0x16, _) => self.references.push(Reference {
                name: text,
                ..Reference::default()
            }),
            (0x0D | 0x0E | 0x30, _) => {
                let library = self.decode(Bytes(content).sized()?);
                if let Some(reference) = self.references.last_mut() {
                    reference.is_project = id == 0x0E;
                    reference.target = identity(&library, id).to_owned();
                }
            }
            (0x19, _) => self.modules.push(Entry {
                name: text,
                ..Entry::default()
            }),
            (0x47, Some(module)) if !content.is_empty() => module.name = utf16(content),
            (0x1A, Some(module)) => module.stream = text,
            (0x32, Some(module)) if !content.is_empty() => module.stream = utf16(content),
            (0x31, Some(module)) => module.offset = Bytes(content).u32()? as usize,
            (0x21, Some(module)) => module.procedural = true,
            _ => {}
        }
        Ok(())
    }

    pub fn encoding(&self) -> Option<&'static Encoding> {
        codepage::to_encoding(self.code_page)
    }

    /// Text in the project's code page or, if we do not know that, in Windows-1252, which loses no byte.
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        let encoding = self.encoding().unwrap_or(WINDOWS_1252);
        encoding.decode_without_bom_handling(bytes).0
    }
}

/// What names a library. Its version and path follow the Office that last saved the file, and a
/// control's GUID is made up anew on each machine.
fn identity(library: &str, record: u16) -> &str {
    match record {
        0x0D => library.trim_start_matches(|c| c != '{').split('#').next(),
        0x0E => library.get(3..).unwrap_or("").rsplit(['\\', '/']).next(),
        _ => library.rsplit('#').next(),
    }
    .unwrap_or_default()
}

//! The part that holds a data model: an Analysis Services backup, which is a folder of files in one
//! stream (MS-XLDM 2.1).

mod script;
mod xpress;

use std::collections::{BTreeMap, HashMap};

use xldiff_package::ReadError;
use xldiff_package::bytes::{Bytes, utf16};
use xldiff_package::xml::Element;

pub use script::{Measure, measure, statements};

const SIGNATURE: &str = "\u{feff}STREAM_STORAGE_SIGNATURE_)!@#$%^&*(";
const HEADER_BYTES: usize = 4096;
const CHECKSUM_BYTES: usize = 4;

pub struct Backup<'a> {
    /// As they are stored, by their names without folders.
    pub files: BTreeMap<String, &'a [u8]>,
    is_compressed: bool,
}

/// The text of a child element, or nothing.
pub fn field<'a>(element: &'a Element, name: &str) -> &'a str {
    element.child(name).map_or("", |it| &it.text)
}

fn parse_utf16(bytes: &[u8]) -> Result<Element, ReadError> {
    Element::parse(utf16(bytes).trim_start_matches(SIGNATURE).as_bytes())
}

impl<'a> Backup<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, ReadError> {
        let header = parse_utf16(Bytes(bytes).take(HEADER_BYTES)?)?;
        let slice = |entry: &Element, size: &str, checksum: usize| {
            let number = |name| {
                field(entry, name)
                    .parse::<usize>()
                    .map_err(ReadError::damaged)
            };
            Bytes(bytes)
                .skip(number("m_cbOffsetHeader")?)?
                .take(number(size)?.saturating_sub(checksum))
        };
        let checksum = CHECKSUM_BYTES * usize::from(field(&header, "ErrorCode") == "true");
        // The directory says where each file is, and its last file, the log, what each is called.
        let directory = parse_utf16(slice(&header, "DataSize", 0)?)?;
        let log = directory.children("BackupFile").last();
        let log = log.ok_or_else(|| ReadError::damaged("the data model has no files"))?;
        let log = parse_utf16(slice(log, "Size", checksum)?)?;
        let entries: HashMap<&str, &Element> = directory
            .children
            .iter()
            .map(|it| (field(it, "Path"), it))
            .collect();
        let (mut files, mut total) = (BTreeMap::new(), 0);
        for file in log.descendants().filter(|it| it.name == "BackupFile") {
            let name = field(file, "Path").rsplit('\\').next().unwrap_or_default();
            let Some(entry) = entries.get(field(file, "StoragePath")) else {
                continue;
            };
            let stored = slice(entry, "Size", checksum)?;
            total += stored.len();
            if total > bytes.len() {
                return Err(ReadError::damaged("the files of the data model overlap"));
            }
            files.insert(name.to_owned(), stored);
        }
        Ok(Self {
            files,
            is_compressed: field(&header, "ApplyCompression") == "true",
        })
    }

    /// The content of a file. `room` is how many bytes may still be inflated.
    pub fn inflate(&self, stored: &[u8], room: &mut u64) -> Result<Vec<u8>, ReadError> {
        if !self.is_compressed {
            return Ok(stored.to_vec());
        }
        let (mut chunks, mut content) = (Bytes(stored), Vec::new());
        while !chunks.is_empty() {
            let (size, stored_size) = (chunks.u16()?, chunks.u16()?);
            let too_large = ReadError::Limit(crate::limits::MODEL_BYTES);
            *room = room.checked_sub(size.into()).ok_or(too_large)?;
            let chunk = chunks.take(stored_size.into())?;
            match size == stored_size {
                true => content.extend(chunk),
                false => content.extend(xpress::inflate(chunk, size.into())?),
            }
        }
        Ok(content)
    }
}

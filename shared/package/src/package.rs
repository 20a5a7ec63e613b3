//! The zip package that holds a workbook's parts, and the relationships between them (ECMA-376 part 2).

use std::collections::HashMap;
use std::io::{self, Cursor, Read};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use crate::ReadError;
use crate::limits::{INFLATED_BYTES, INFLATION_RATIO, PART_BYTES, RATIO_GRACE_BYTES, ZIP_ENTRIES};
use crate::xml::Element;

/// A zip file in memory. Any number of threads can read its parts at once.
pub struct Package<'a> {
    parts: Vec<Part<'a>>,
    by_name: HashMap<String, usize>,
}

pub struct Part<'a> {
    /// The name as the zip spells it, with forward slashes and no leading one.
    pub name: String,
    /// The inflated size. Reading fails if the content turns out to have another.
    pub size: u64,
    stored: &'a [u8],
    method: CompressionMethod,
    crc: u32,
}

impl Part<'_> {
    pub fn compressed_size(&self) -> u64 {
        self.stored.len() as u64
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Relationship {
    pub id: String,
    /// The last segment of the type's URI, which strict and transitional OOXML share.
    pub kind: String,
    /// A part's full name or, if `external`, the address as written.
    pub target: String,
    pub external: bool,
}

/// The relationships of one part, in the order written.
#[derive(Debug, Clone, Default)]
pub struct Relationships {
    all: Vec<Relationship>,
    by_id: HashMap<String, usize>,
}

impl Relationships {
    pub fn iter(&self) -> impl Iterator<Item = &Relationship> {
        self.all.iter()
    }

    pub fn by_id(&self, id: &str) -> Option<&Relationship> {
        self.by_id.get(id).map(|&index| &self.all[index])
    }

    pub fn of_kind<'a>(&'a self, kind: &str) -> impl Iterator<Item = &'a Relationship> {
        self.iter().filter(move |link| link.kind == kind)
    }

    /// The target of the first relationship of this kind.
    pub fn target(&self, kind: &str) -> Option<&str> {
        self.of_kind(kind).next().map(|link| link.target.as_str())
    }
}

impl<'a> Package<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, ReadError> {
        let unreadable = |error| {
            ReadError::damaged(format_args!(
                "it is a zip file that is cut off or corrupt ({error})"
            ))
        };
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        ZIP_ENTRIES.check(archive.len() as u64)?;
        let duplicate = || ReadError::Refused("its zip has duplicate entries".into());
        if archive.has_duplicate_names() {
            return Err(duplicate());
        }
        let mut parts = Vec::new();
        let mut by_name = HashMap::new();
        let mut inflated = 0u64;
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).map_err(unreadable)?;
            let name = entry.name().map_err(unreadable)?.replace('\\', "/");
            let name = name.trim_start_matches('/').to_owned();
            if name.is_empty() || name.ends_with('/') {
                continue;
            }
            if entry.encrypted() {
                return Err(ReadError::UnsupportedEncryption("a zip password".into()));
            }
            let stored = entry
                .data_start()
                .and_then(|start| bytes.get(usize::try_from(start).ok()?..))
                .and_then(|rest| rest.get(..usize::try_from(entry.compressed_size()).ok()?))
                .ok_or_else(|| ReadError::damaged("the zip is cut off").at(&name))?;
            if by_name.insert(key(&name), parts.len()).is_some() {
                return Err(duplicate().at(name));
            }
            inflated = inflated.saturating_add(entry.size());
            parts.push(Part {
                name,
                size: entry.size(),
                stored,
                method: entry.compression(),
                crc: entry.crc32(),
            });
        }
        INFLATED_BYTES.check(inflated)?;
        if inflated > RATIO_GRACE_BYTES {
            INFLATION_RATIO.check(inflated.div_ceil(bytes.len() as u64))?;
        }
        Ok(Self { parts, by_name })
    }

    /// Every part, in the zip's order.
    pub fn parts(&self) -> &[Part<'a>] {
        &self.parts
    }

    /// Finds a part whatever the letter case or percent-encoding of its name.
    pub fn part(&self, name: &str) -> Option<&Part<'a>> {
        self.by_name.get(&key(name)).map(|&at| &self.parts[at])
    }

    pub fn size(&self, name: &str) -> Option<u64> {
        self.part(name).map(|part| part.size)
    }

    /// Streams a part. The reader is not buffered, and checks size and checksum at the end.
    pub fn open(&self, name: &str) -> Result<impl Read + Send + use<'a>, ReadError> {
        let part = self
            .part(name)
            .ok_or_else(|| ReadError::damaged(format_args!("the part {name} is missing")))?;
        let content: Box<dyn Read + Send> = match part.method {
            CompressionMethod::STORE => Box::new(part.stored),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(part.stored)),
            other => {
                let what = format!("its zip uses the compression method {other}");
                return Err(ReadError::Refused(what).at(name));
            }
        };
        Ok(Checked {
            content: CrcReader::new(content),
            remaining: part.size,
            crc: part.crc,
        })
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, ReadError> {
        let mut reader = self.open(name)?;
        let mut bytes = Vec::new();
        PART_BYTES
            .check(self.size(name).unwrap_or(0))
            .and_then(|()| Ok(reader.read_to_end(&mut bytes)?))
            .map_err(|error| error.at(name))?;
        Ok(bytes)
    }

    pub fn xml(&self, name: &str) -> Result<Element, ReadError> {
        Element::parse(&self.read(name)?).map_err(|error| error.at(name))
    }

    /// The name of the part that the package is about, such as `xl/workbook.xml`.
    pub fn main_part(&self) -> Result<Option<String>, ReadError> {
        let links = self.relationships("")?;
        let named = links.target("officeDocument").into_iter();
        let mut candidates = named.chain(["xl/workbook.xml", "xl/workbook.bin"]);
        let part = candidates.find_map(|name| self.part(name));
        Ok(part.map(|part| part.name.clone()))
    }

    /// The name of the part that lists a part's relationships.
    pub fn relationships_part(name: &str) -> String {
        let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
        format!("{folder}/_rels/{file}.rels")
    }

    /// The relationships of a part or, for `""`, of the package.
    pub fn relationships(&self, name: &str) -> Result<Relationships, ReadError> {
        let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
        let listing = Self::relationships_part(name);
        let mut found = Relationships::default();
        if self.size(&listing).unwrap_or(0) == 0 {
            return Ok(found);
        }
        for link in self.xml(&listing)?.children("Relationship") {
            let text = |name| link.attr(name).unwrap_or_default();
            let external = text("TargetMode") == "External";
            found.by_id.insert(text("Id").to_owned(), found.all.len());
            found.all.push(Relationship {
                id: text("Id").to_owned(),
                kind: text("Type").rsplit('/').next().unwrap_or("").to_owned(),
                target: if external || text("Target").starts_with('#') {
                    text("Target").to_owned()
                } else {
                    self.resolve(folder, text("Target"))
                },
                external,
            });
        }
        Ok(found)
    }

    /// The full name of the part that a relationship of a part in `folder` points to.
    pub fn resolve(&self, folder: &str, target: &str) -> String {
        let target = target.replace('\\', "/");
        let base = if target.starts_with('/') { "" } else { folder };
        let mut segments = Vec::new();
        for segment in base.split('/').chain(target.split('/')) {
            match segment {
                "" | "." => {}
                ".." => drop(segments.pop()),
                name => segments.push(name),
            }
        }
        let name = segments.join("/");
        self.part(&name).map_or(name, |part| part.name.clone())
    }
}

/// A part's name without what writers vary: a leading slash, percent-encoding and letter case.
pub fn key(name: &str) -> String {
    percent_encoding::percent_decode_str(name.trim_start_matches('/'))
        .decode_utf8_lossy()
        .to_lowercase()
}

/// Holds a part to the size and checksum in the zip's directory, on which the limits rest.
struct Checked<R> {
    content: CrcReader<R>,
    remaining: u64,
    crc: u32,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.content.read(buffer)?;
        self.remaining = self.remaining.checked_sub(count as u64).ok_or_else(|| {
            io::Error::other("a part is larger than the inflated size that the zip gives for it")
        })?;
        let ended = count == 0 && !buffer.is_empty();
        if ended && (self.remaining > 0 || self.content.crc().sum() != self.crc) {
            return Err(io::Error::other("a part does not match its checksum"));
        }
        Ok(count)
    }
}

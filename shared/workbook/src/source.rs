//! Hands out a package's parts in either encoding, and remembers which were read.

use std::collections::HashMap;
use std::io::Read;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use sha2::{Digest, Sha256};
use xldiff_package::ReadError;
use xldiff_package::xml::Element;
use xldiff_package::{Package, Part, Relationship, Relationships};

use crate::limits::{DENSITY_GRACE, RATIO_GRACE_BYTES, REREADING, XML_DENSITY};
use crate::xlsb::{self, Scope, Transcoded};

pub struct PartReader<'a> {
    pub package: Package<'a>,
    /// What the formulas of a binary workbook refer to.
    pub scope: Scope,
    parts: HashMap<String, PartState>,
    allowance: u64,
    spent: AtomicU64,
    file_size: u64,
    nodes: AtomicU64,
}

#[derive(Default)]
struct PartState {
    is_read: AtomicBool,
    hash: OnceLock<String>,
}

pub fn is_binary(part: &str) -> bool {
    part.to_lowercase().ends_with(".bin")
}

impl<'a> PartReader<'a> {
    pub fn new(package: Package<'a>) -> Self {
        let parts = package.parts().iter();
        let inflated: u64 = parts.clone().map(|part| part.size).sum();
        let file_size = parts.clone().map(Part::compressed_size).sum();
        Self {
            parts: parts
                .map(|part| (part.name.clone(), PartState::default()))
                .collect(),
            allowance: inflated.max(RATIO_GRACE_BYTES / REREADING.max),
            spent: AtomicU64::new(0),
            file_size,
            nodes: AtomicU64::new(0),
            scope: Scope::default(),
            package,
        }
    }

    fn charge(&self, part: &str) -> Result<(), ReadError> {
        const OPENING: u64 = 1024;
        let size = self.package.size(part).unwrap_or(0) + OPENING;
        let spent = self.spent.fetch_add(size, Relaxed) + size;
        REREADING.check(spent.div_ceil(self.allowance))
    }

    fn charge_nodes(&self, count: usize) -> Result<(), ReadError> {
        let nodes = self.nodes.fetch_add(count as u64, Relaxed) + count as u64;
        XML_DENSITY.check(
            nodes
                .saturating_sub(DENSITY_GRACE)
                .div_ceil(self.file_size.max(1)),
        )
    }

    /// For a tree that [`PartReader::parse`] did not make.
    pub fn charge_tree(&self, root: &Element) -> Result<(), ReadError> {
        self.charge_nodes(root.descendants().map(|it| 1 + it.attributes.len()).sum())
    }

    pub fn parse(&self, xml: &[u8]) -> Result<Element, ReadError> {
        self.charge_nodes(memchr::memchr2_iter(b'<', b'=', xml).count())?;
        Element::parse(xml)
    }

    pub fn mark_read(&self, part: &str) {
        if let Some(state) = self.parts.get(part) {
            state.is_read.store(true, Relaxed);
        }
    }

    /// The parts that nothing has read, in the zip's order.
    pub fn unread(&self) -> impl Iterator<Item = &str> {
        let names = self.package.parts().iter().map(|part| part.name.as_str());
        names.filter(|name| !self.parts[*name].is_read.load(Relaxed))
    }

    pub fn open(&self, part: &str) -> Result<impl Read + Send + use<'a>, ReadError> {
        self.mark_read(part);
        self.charge(part)?;
        self.package.open(part)
    }

    pub fn read(&self, part: &str) -> Result<Vec<u8>, ReadError> {
        self.mark_read(part);
        self.peek(part)
    }

    /// Reads a part without taking it on.
    pub fn peek(&self, part: &str) -> Result<Vec<u8>, ReadError> {
        self.charge(part)?;
        self.package.read(part)
    }

    pub fn links(&self, part: &str) -> Result<Relationships, ReadError> {
        self.charge(&Package::relationships_part(part))?;
        self.package.relationships(part)
    }

    pub fn tree(&self, link: &Relationship) -> Result<Transcoded, ReadError> {
        if is_binary(&link.target) {
            let tree = xlsb::part(&link.kind, self.open(&link.target)?, &self.scope)?;
            return self.charge_tree(&tree.root).map(|()| tree);
        }
        let root = self.parse(&self.read(&link.target)?)?;
        Ok(Transcoded {
            root,
            problems: Vec::new(),
        })
    }

    /// The SHA-256 of as much of a part as can be read.
    pub fn hash(&self, part: &str) -> &str {
        let Some(state) = self.parts.get(part) else {
            return "missing";
        };
        state.hash.get_or_init(|| {
            self.mark_read(part);
            let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
            if let Ok(mut content) = self.package.open(part) {
                while let Ok(count @ 1..) = content.read(&mut buffer) {
                    hasher.update(&buffer[..count]);
                }
            }
            hex::encode(hasher.finalize())
        })
    }
}

impl xlsb::OtherParts for PartReader<'_> {
    fn links(&self, part: &str) -> Result<Relationships, ReadError> {
        PartReader::links(self, part)
    }

    fn tree(&self, link: &Relationship) -> Result<Transcoded, ReadError> {
        PartReader::tree(self, link)
    }
}

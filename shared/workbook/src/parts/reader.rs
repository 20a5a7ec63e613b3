//! What every reader of a part shares: the workbook so far, and the handling of damaged parts.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use xldiff_formula::Spelling;
use xldiff_package::ReadError;
use xldiff_package::xml::{Element, decode_escapes, to_text};
use xldiff_package::{Relationship, Relationships};
use xldiff_snapshot::{Fields, Kind, Object};

use super::describe;
use super::pivot_fields::Caches;
use crate::cells::RichValue;
use crate::limits::{OBJECT_BYTES, PART_BYTES, XML_NODES};
use crate::source::{PartReader, is_binary};
use crate::styles::Styles;
use crate::xlsb::UNDECODED;

/// What the parts of a workbook refer to. It is filled in before the sheets are read.
pub struct Book<'a> {
    pub source: &'a PartReader<'a>,
    pub styles: Styles,
    pub spelling: Spelling,
    pub connections: HashMap<u32, String>,
    pub people: BTreeMap<String, String>,
    pub caches: Caches,
    pub rich_values: Vec<Option<RichValue>>,
    object_bytes: AtomicU64,
}

impl<'a> Book<'a> {
    pub fn new(source: &'a PartReader<'a>) -> Self {
        Self {
            source,
            styles: Styles::read(None, None),
            spelling: Spelling::default(),
            connections: HashMap::new(),
            people: BTreeMap::new(),
            caches: Caches::new(),
            rich_values: Vec::new(),
            object_bytes: AtomicU64::new(0),
        }
    }

    /// Runs some readers, and adds what they find to `found`.
    pub fn read<T>(
        &self,
        found: &mut Found,
        read: impl FnOnce(&mut Reader) -> T,
    ) -> Result<T, ReadError> {
        let mut reader = Reader {
            book: self,
            found,
            refusal: None,
        };
        let result = read(&mut reader);
        OBJECT_BYTES.check(self.object_bytes.load(Relaxed))?;
        reader.refusal.map_or(Ok(result), Err)
    }
}

#[derive(Default)]
pub struct Found {
    pub objects: Vec<Object>,
    pub warnings: Vec<String>,
    pub linked: Vec<xldiff_snapshot::LinkedBook>,
    /// Each of these queries has a defined name that only follows its output.
    pub(super) query_names: Vec<String>,
}

/// Reads parts. A damaged one costs only itself and a warning; one over a limit refuses the workbook.
pub struct Reader<'a> {
    pub(super) book: &'a Book<'a>,
    pub(super) found: &'a mut Found,
    refusal: Option<ReadError>,
}

impl Reader<'_> {
    pub fn add(&mut self, object: Object) {
        const OVERHEAD: usize = 128;
        let fields = object.fields.iter();
        let fields: usize = fields
            .map(|it| OVERHEAD + it.key.len() + it.value.as_str().len())
            .sum();
        let raw = object.raw_xml.as_ref().map_or(0, String::len);
        let size = OVERHEAD + object.name.len() + size_of_val(&object.ranges[..]) + fields + raw;
        self.book.object_bytes.fetch_add(size as u64, Relaxed);
        let is_lost = object.kind.is_known_by_place() && object.ranges.is_empty();
        if !self.is_full() && !is_lost {
            self.found.objects.push(object);
        }
    }

    /// Adds an object, unless it would say nothing.
    pub(super) fn add_fields(&mut self, kind: Kind, name: &str, fields: Fields) {
        if !fields.is_empty() {
            self.add(Object {
                fields,
                ..Object::named(kind, name)
            });
        }
    }

    /// Whether the workbook is going to be refused, so that there is no use in going on.
    pub(super) fn is_full(&self) -> bool {
        self.refusal.is_some() || self.book.object_bytes.load(Relaxed) > OBJECT_BYTES.max
    }

    pub fn warn(&mut self, part: &str, problem: impl Display) {
        self.found.warnings.push(format!("{part}: {problem}"));
    }

    pub(super) fn complain(&mut self, part: &str, error: ReadError) {
        match error.cause() {
            // A pivot over a million distinct values is real, and we can do without them.
            ReadError::Limit(XML_NODES | PART_BYTES) if part.contains("pivotCache") => {
                self.warn(
                    part,
                    "too large to read, so it is compared only by fingerprint",
                );
            }
            ReadError::Limit(_) | ReadError::Refused(_) => {
                self.refusal.get_or_insert(match error {
                    ReadError::At { .. } => error,
                    _ => error.at(part),
                });
            }
            ReadError::Damaged(what) => self.warn(part, format_args!("could not be read ({what})")),
            other => self.warn(part, other),
        }
    }

    pub(super) fn try_part<T>(
        &mut self,
        part: &str,
        read: impl FnOnce(&PartReader) -> Result<T, ReadError>,
    ) -> Option<T> {
        if self.is_full() {
            return None;
        }
        read(self.book.source)
            .map_err(|error| self.complain(part, error))
            .ok()
    }

    /// Reads a part, or else fingerprints it.
    pub fn attempt<T>(
        &mut self,
        part: &str,
        read: impl FnOnce(&PartReader) -> Result<T, ReadError>,
    ) -> Option<T> {
        let result = self.try_part(part, read);
        if result.is_none() && self.book.source.package.part(part).is_some() {
            let mut object = Object::named(Kind::Other, part);
            object.fields.text("sha256", self.hash(part));
            self.add(object);
        }
        result
    }

    pub(super) fn links(&mut self, part: &str) -> Relationships {
        self.try_part(part, |source| source.links(part))
            .unwrap_or_default()
    }

    pub(super) fn tree(&mut self, link: &Relationship) -> Option<Element> {
        let tree = self.attempt(&link.target, |source| source.tree(link))?;
        tree.problems
            .iter()
            .for_each(|problem| self.warn(&link.target, problem));
        let mut undecoded = Fields::default();
        for record in tree.root.children(UNDECODED) {
            describe::add_tree(record, &mut undecoded);
        }
        self.add_fields(Kind::Other, &describe::words(&link.kind), undecoded);
        Some(tree.root)
    }

    /// The parts of one kind that could be read.
    pub fn trees(&mut self, links: &Relationships, kind: &str) -> Vec<Element> {
        links
            .of_kind(kind)
            .filter_map(|link| self.tree(link))
            .collect()
    }

    /// As [`Reader::tree`], but a damaged part is still an object of its kind, with its XML beside it.
    pub(super) fn tree_or_raw(
        &mut self,
        link: &Relationship,
        kind: Kind,
        name: Option<&str>,
    ) -> Option<Element> {
        let part = &link.target;
        if let Some(tree) = self.try_part(part, |source| source.tree(link)) {
            tree.problems
                .iter()
                .for_each(|problem| self.warn(part, problem));
            return Some(tree.root);
        }
        let file = part
            .rsplit('/')
            .next()
            .and_then(|file| file.split('.').next());
        let mut object = Object::named(kind, name.or(file).unwrap_or_default());
        object.fields.text("sha256", self.hash(part));
        let xml = self
            .book
            .source
            .read(part)
            .ok()
            .filter(|_| !is_binary(part));
        object.raw_xml = xml.map(|xml| to_text(&xml).into_owned());
        self.add(object);
        None
    }

    pub(super) fn hash(&self, part: &str) -> String {
        self.book.source.hash(part).to_owned()
    }

    pub(super) fn formula(&self, stored: &str) -> String {
        self.book.spelling.show(&decode_escapes(stored))
    }

    pub(super) fn color(&self, color: &Element) -> Option<String> {
        Some(self.book.styles.color(color)?.to_string())
    }

    /// What the differential format that an element points at looks like.
    pub(super) fn dxf(&self, user: &Element) -> Option<String> {
        self.book
            .styles
            .differential(user.number("dxfId")?)
            .map(str::to_owned)
    }
}

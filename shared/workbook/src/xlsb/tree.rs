//! Builds, from a binary part's records, the element tree that its XML twin would have.

use std::collections::BTreeSet;
use std::io::Read;

use xldiff_formula::Range;
use xldiff_package::xml::{Element, decode_escapes};
use xldiff_package::{ReadError, fingerprint};

use super::record::{Record, Records};
use crate::limits::{XML_DEPTH, XML_NODES};

/// The name of the children of a root that stand for the records which we could not decode.
pub const UNDECODED: &str = "undecodedRecord";

/// Begins records that only some versions of Excel understand: a `BrtACBegin`.
const ALTERNATE_CONTENT: u16 = 37;
/// The brackets around newer records, and the revision ids that Excel makes up at each save.
const MEANINGLESS: [u16; 6] = [35, 36, ALTERNATE_CONTENT, 38, 3072, 3073];
/// Number formats and differential formats. As alternate content each comes twice (MS-XLSB 2.1.7.50):
/// for the newest versions, and then for all.
const WRITTEN_TWICE: [u16; 2] = [44, 507];

/// What a record adds to the tree.
pub enum TreeAddition {
    /// An element that holds what follows, up to a record of this type.
    Open(Element, u16),
    Leaf(Element),
    /// Nothing: the record is a cache, a count, or the state of a window.
    Skip,
    /// Nothing, nor does what follows up to a record of this type.
    SkipTo(u16),
}

#[derive(Default)]
pub struct Tree {
    root: Element,
    open: Vec<(Element, u16)>,
    skipping_to: Option<u16>,
    previous: u16,
    awaits_second_copy: bool,
    nodes: u64,
    /// Kept apart, since the items of a list are known by their place in it.
    undecoded: Vec<Element>,
}

/// A part as an element tree, and what could not be decoded.
#[derive(Debug, Default)]
pub struct Transcoded {
    pub root: Element,
    pub problems: Vec<String>,
}

impl Tree {
    pub fn new(root: &str) -> Self {
        Self {
            root: Element::new(root),
            ..Self::default()
        }
    }

    /// Transcodes a whole part. `decode` gives `None` for a record that it does not know.
    pub fn read(
        root: &str,
        source: impl Read,
        mut decode: impl FnMut(&mut Record) -> Option<TreeAddition>,
    ) -> Result<Transcoded, ReadError> {
        let mut tree = Self::new(root);
        let mut records = Records::new(source);
        while let Some(record) = records.next()? {
            tree.add(record, &mut decode)?;
        }
        Ok(tree.finish())
    }

    pub fn add<'a>(
        &mut self,
        mut record: Record<'a>,
        decode: impl FnOnce(&mut Record<'a>) -> Option<TreeAddition>,
    ) -> Result<(), ReadError> {
        let (kind, content) = (record.kind, record.rest());
        let previous = std::mem::replace(&mut self.previous, kind);
        if previous == ALTERNATE_CONTENT && WRITTEN_TWICE.contains(&kind) {
            self.awaits_second_copy ^= true;
            if self.awaits_second_copy {
                return Ok(());
            }
        }
        if let Some(end) = self.skipping_to {
            self.skipping_to = Some(end).filter(|_| kind != end);
            return Ok(());
        }
        if MEANINGLESS.contains(&kind) {
            return Ok(());
        }
        if let Some(depth) = self.open.iter().rposition(|(_, end)| *end == kind) {
            self.close_to(depth);
            return Ok(());
        }
        let Some(step) = decode(&mut record).filter(|_| record.sound().is_some()) else {
            let element = Element::new(UNDECODED).with_attr("type", kind);
            let mut element = element.with_attr("content", fingerprint(content));
            self.admit(&mut element)?;
            self.undecoded.push(element);
            return Ok(());
        };
        match step {
            TreeAddition::Open(mut element, end) => {
                self.admit(&mut element)?;
                self.open.push((element, end));
                XML_DEPTH.check(self.open.len() as u64)?;
            }
            TreeAddition::Leaf(mut element) => {
                self.admit(&mut element)?;
                self.attach(element);
            }
            TreeAddition::Skip => {}
            TreeAddition::SkipTo(end) => self.skipping_to = Some(end),
        }
        Ok(())
    }

    /// Counts an element against the limit, and escapes text that would be taken for an escape.
    fn admit(&mut self, element: &mut Element) -> Result<(), ReadError> {
        let values = element.attributes.iter_mut().map(|(_, value)| value);
        for text in values.chain([&mut element.text]) {
            self.nodes += 1 + text.len() as u64 / 128;
            if decode_escapes(text) != *text {
                *text = text.replace("_x", "_x005F_x");
            }
        }
        XML_NODES.check(self.nodes)?;
        element
            .children
            .iter_mut()
            .try_for_each(|child| self.admit(child))
    }

    fn attach(&mut self, element: Element) {
        let parent = self.open.last_mut().map(|(parent, _)| parent);
        parent.unwrap_or(&mut self.root).children.push(element);
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some((element, _)) = self.open.pop()
        {
            self.attach(element);
        }
    }

    pub fn finish(mut self) -> Transcoded {
        self.close_to(0);
        // Most parts have a record of their own for the root.
        let mut root = match self.root.children.as_slice() {
            [only] if only.name == self.root.name => self.root.children.remove(0),
            _ => self.root,
        };
        let mut problems = Vec::new();
        if !self.undecoded.is_empty() {
            let kinds = self.undecoded.iter().filter_map(|it| it.number("type"));
            let kinds = BTreeSet::<u16>::from_iter(kinds);
            let kinds = Vec::from_iter(kinds.iter().map(u16::to_string)).join(", ");
            problems.push(format!(
                "records of type {kinds} are compared only by fingerprint"
            ));
        }
        if let Some(end) = self.skipping_to {
            problems.push(format!(
                "a record of type {end} is missing, so the last records were not read"
            ));
        }
        root.children.append(&mut self.undecoded);
        Transcoded { root, problems }
    }
}

/// An element that holds what follows, up to the record type after `record`'s own.
pub fn open(record: &Record, name: &str) -> TreeAddition {
    TreeAddition::Open(Element::new(name), record.kind + 1)
}

/// Passes over a record and all that follows, up to the record type after its own.
pub fn skip_block(record: &Record) -> TreeAddition {
    TreeAddition::SkipTo(record.kind + 1)
}

/// The word at `index` in a list separated by spaces, where `-` holds a place that has none.
pub fn word(words: &'static str, index: impl Into<u32>) -> Option<&'static str> {
    let mut words = words.split_ascii_whitespace();
    words.nth(index.into() as usize).filter(|word| *word != "-")
}

pub fn sqref(ranges: &[Range]) -> String {
    let ranges: Vec<String> = ranges.iter().map(Range::to_string).collect();
    ranges.join(" ")
}

/// Ways to turn a record's fields into attributes.
pub trait Attributes: Sized {
    fn with_optional(self, name: &str, value: Option<impl ToString>) -> Self;

    /// One text for each name, unless it is absent or empty.
    fn with_texts(self, record: &mut Record, names: &str) -> Self;

    /// One boolean for each name, from the lowest bit up. `-` passes over a bit, and `!` inverts it.
    fn with_bits(self, flags: impl Into<u32>, names: &str) -> Self;

    /// The same for the bits that are set, where XML leaves out the others.
    fn with_set_bits(self, flags: impl Into<u32>, names: &str) -> Self;
}

impl Attributes for Element {
    fn with_optional(self, name: &str, value: Option<impl ToString>) -> Self {
        match value {
            Some(value) => self.with_attr(name, value),
            None => self,
        }
    }

    fn with_texts(self, record: &mut Record, names: &str) -> Self {
        names.split_ascii_whitespace().fold(self, |element, name| {
            element.with_optional(name, Some(record.text()).filter(|it| !it.is_empty()))
        })
    }

    fn with_bits(mut self, flags: impl Into<u32>, names: &str) -> Self {
        let flags = flags.into();
        for (bit, name) in names.split_ascii_whitespace().enumerate() {
            let set = flags >> bit & 1;
            match name.strip_prefix('!') {
                Some(name) => self.set(name, 1 - set),
                None if name != "-" => self.set(name, set),
                None => {}
            }
        }
        self
    }

    fn with_set_bits(self, flags: impl Into<u32>, names: &str) -> Self {
        let (flags, names) = (flags.into(), names.split_ascii_whitespace().zip(0..));
        let set = names.filter(|(_, bit)| flags >> bit & 1 != 0);
        set.fold(self, |element, (name, _)| element.with_bits(1u8, name))
    }
}

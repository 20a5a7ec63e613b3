//! An element tree for the parts that are small enough to hold whole.
//!
//! Names are local, since writers choose their own prefixes and strict OOXML has its own namespaces.
//! The one prefix that stays is `r:`, on attributes that hold a relationship's id.

use std::borrow::Cow;
use std::collections::HashSet;
use std::str::FromStr;

use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::ReadError;
use crate::limits::{XML_DEPTH, XML_NODES};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    /// The element's own text. White space that only indents its children is dropped.
    pub text: String,
}

impl Element {
    /// Parses a document. Each `mc:AlternateContent` is replaced by the content of its first branch.
    pub fn parse(bytes: &[u8]) -> Result<Self, ReadError> {
        let text = to_text(bytes);
        let mut reader = Reader::from_str(&text);
        let mut tree = Tree::default();
        loop {
            match reader.read_event()? {
                Event::Start(start) => {
                    tree.open(&start)?;
                    continue;
                }
                Event::Empty(start) => tree.open(&start)?,
                Event::End(_) => {}
                Event::Eof => return Err(ReadError::damaged("the XML ends too early")),
                other => {
                    tree.content(&other)?;
                    continue;
                }
            }
            if let Some(root) = tree.close() {
                return Ok(root);
            }
        }
    }

    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::default()
        }
    }

    pub fn with_attr(mut self, name: &str, value: impl ToString) -> Self {
        self.set(name, value);
        self
    }

    pub fn with_child(mut self, child: Element) -> Self {
        self.children.push(child);
        self
    }

    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.text = text.into();
        self
    }

    /// Sets or replaces an attribute.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        match self.attributes.iter_mut().find(|(key, _)| key == name) {
            Some((_, old)) => *old = value.to_string(),
            None => self.attributes.push((name.to_owned(), value.to_string())),
        }
    }

    pub fn attr(&self, name: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(key, _)| key == name)?;
        Some(value)
    }

    /// An `xsd:boolean` attribute.
    pub fn flag(&self, name: &str) -> Option<bool> {
        match self.attr(name)?.trim() {
            "1" | "true" | "on" => Some(true),
            "0" | "false" | "off" => Some(false),
            _ => None,
        }
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.attr(name)?.trim().parse().ok()
    }

    pub fn child(&self, name: &str) -> Option<&Element> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn children<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The element reached by taking the first child of each name in turn.
    pub fn path(&self, names: &[&str]) -> Option<&Element> {
        names.iter().try_fold(self, |at, name| at.child(name))
    }

    /// The children of the child called `list`, such as the `sheet`s of `sheets`.
    pub fn list(&self, list: &str) -> &[Element] {
        self.child(list).map_or(&[], |list| &list.children)
    }

    /// This element and all below it, in document order.
    pub fn descendants(&self) -> impl Iterator<Item = &Element> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children.iter().rev());
            Some(next)
        })
    }

    /// The first element with this name, here or at any depth below.
    pub fn find(&self, name: &str) -> Option<&Element> {
        self.descendants().find(|element| element.name == name)
    }
}

/// XML as text. OPC allows UTF-8 and UTF-16, which a byte-order mark tells apart.
pub fn to_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Undoes the `_x000D_` escapes of `ST_Xstring` (ECMA-376 part 1, 22.9.2.19).
pub fn decode_escapes(text: &str) -> Cow<'_, str> {
    if !text.contains("_x") {
        return Cow::Borrowed(text);
    }
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find("_x") {
        decoded.push_str(&rest[..start]);
        rest = &rest[start..];
        // Neighbouring escapes are decoded together: two of them may be one surrogate pair.
        let mut units = Vec::new();
        while let Some(unit) = escaped_unit(rest) {
            units.push(unit);
            rest = &rest["_x0000_".len()..];
        }
        if units.is_empty() {
            decoded.push('_');
            rest = &rest[1..];
        }
        decoded.push_str(&String::from_utf16_lossy(&units));
    }
    decoded.push_str(rest);
    Cow::Owned(decoded)
}

fn escaped_unit(text: &str) -> Option<u16> {
    let digits = text.get(..7)?.strip_prefix("_x")?.strip_suffix('_')?;
    let is_hex = digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    u16::from_str_radix(digits, 16).ok().filter(|_| is_hex)
}

/// The character that `&amp;` or `&#10;` stands for.
pub fn resolve_reference(reference: &BytesRef) -> Result<char, ReadError> {
    if let Some(character) = reference.resolve_char_ref()? {
        return Ok(character);
    }
    quick_xml::escape::resolve_xml_entity(reference)
        .and_then(|text| text.chars().next())
        .ok_or_else(|| ReadError::damaged("invalid XML: an unknown entity"))
}

/// The error for a DOCTYPE, whose entities could expand without bound or name other files.
pub fn doctype_refused() -> ReadError {
    ReadError::Refused("its XML has a DOCTYPE, which workbooks may not have".into())
}

#[derive(Default)]
struct Tree {
    open: Vec<Element>,
    /// Prefixes other than `r` that the document binds to the namespace of relationships.
    relationship_prefixes: HashSet<String>,
    nodes: u64,
}

impl Tree {
    fn open(&mut self, start: &BytesStart) -> Result<(), ReadError> {
        XML_DEPTH.check(self.open.len() as u64 + 1)?;
        self.count_node()?;
        let mut element = Element::new(start.local_name().as_ref());
        for attribute in start.attributes().with_checks(false) {
            self.count_node()?;
            let attribute = attribute.map_err(quick_xml::Error::from)?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            match attribute.key.0.split_once(':') {
                Some(("xmlns", prefix)) if prefix != "r" && value.ends_with("/relationships") => {
                    self.relationship_prefixes.insert(prefix.to_owned());
                }
                Some(("xmlns", _)) => {}
                None if attribute.key.0 == "xmlns" => {}
                _ => element
                    .attributes
                    .push((attribute.key.0.to_owned(), value.into_owned())),
            }
        }
        for (key, _) in &mut element.attributes {
            match key.split_once(':') {
                None | Some(("r", _)) => {}
                Some((prefix, local)) if self.relationship_prefixes.contains(prefix) => {
                    *key = format!("r:{local}");
                }
                Some((_, local)) => *key = local.to_owned(),
            }
        }
        element.attributes.shrink_to_fit();
        self.open.push(element);
        Ok(())
    }

    fn count_node(&mut self) -> Result<(), ReadError> {
        self.nodes += 1;
        XML_NODES.check(self.nodes)
    }

    fn content(&mut self, event: &Event) -> Result<(), ReadError> {
        match (event, self.open.last_mut()) {
            (Event::DocType(_), _) => return Err(doctype_refused()),
            (Event::Text(text), Some(open)) => open.text.push_str(&text.xml10_content()),
            (Event::CData(text), Some(open)) => open.text.push_str(&text.xml10_content()),
            (Event::GeneralRef(name), Some(open)) => open.text.push(resolve_reference(name)?),
            _ => {}
        }
        Ok(())
    }

    /// Closes the innermost element, and returns it if it is the root.
    fn close(&mut self) -> Option<Element> {
        let mut element = self.open.pop()?;
        if !element.children.is_empty() && element.text.trim().is_empty() {
            element.text = String::new();
        }
        element.children.shrink_to_fit();
        let Some(parent) = self.open.last_mut() else {
            return Some(element);
        };
        if element.name != "AlternateContent" {
            parent.children.push(element);
        } else if let Some(branch) = element.children.into_iter().next() {
            parent.children.extend(branch.children);
        }
        None
    }
}

//! Parses XML into a tree.

use std::sync::Arc;

use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::element::{Element, Namespace, Spelling};
use super::text::to_text;
use crate::ReadError;
use crate::limits::{XML_DEPTH, XML_NODES};

impl Element {
    /// Parses a document that is only to be read. Namespaces, prefixes and indentation are dropped,
    /// and each `mc:AlternateContent` is replaced by the content of its first branch.
    pub fn parse(bytes: &[u8]) -> Result<Self, ReadError> {
        Tree::default().read(&to_text(bytes))
    }

    /// Parses a document that is to be written back, and so drops none of those.
    pub fn parse_verbatim(xml: &str) -> Result<Self, ReadError> {
        let tree = Tree {
            is_verbatim: true,
            ..Tree::default()
        };
        tree.read(xml)
    }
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

/// In one scope. Excel declares under twenty, and each element that adds one copies the list.
const NAMESPACES: crate::Limit = crate::Limit::new("XML namespaces", 1000, "declarations");

#[derive(Default)]
struct Tree {
    is_verbatim: bool,
    /// The elements whose end tags are still to come, each with the namespaces in its scope.
    open: Vec<(Element, Arc<[Namespace]>)>,
    nodes: u64,
}

impl Tree {
    fn read(mut self, xml: &str) -> Result<Element, ReadError> {
        let mut reader = Reader::from_str(xml);
        loop {
            let event = reader.read_event()?;
            match &event {
                Event::Start(start) | Event::Empty(start) => self.open(start)?,
                Event::Text(text) => self.push_text(&text.xml10_content()),
                Event::CData(text) => self.push_text(&text.xml10_content()),
                Event::GeneralRef(name) => {
                    self.push_text(resolve_reference(name)?.encode_utf8(&mut [0; 4]));
                }
                Event::DocType(_) => return Err(doctype_refused()),
                Event::Eof => return Err(ReadError::damaged("the XML ends too early")),
                _ => {}
            }
            if matches!(event, Event::Empty(_) | Event::End(_))
                && let Some(root) = self.close()
            {
                return Ok(root);
            }
        }
    }

    fn open(&mut self, start: &BytesStart) -> Result<(), ReadError> {
        XML_DEPTH.check(self.open.len() as u64 + 1)?;
        self.count_node()?;
        let (prefix, name) = start
            .name()
            .0
            .split_once(':')
            .unwrap_or(("", start.name().0));
        let mut element = Element {
            name: name.to_owned(),
            ..Element::default()
        };
        let mut declared = Vec::new();
        for attribute in start.attributes().with_checks(false) {
            self.count_node()?;
            let attribute = attribute.map_err(quick_xml::Error::from)?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            let namespace = Namespace::declared_by(attribute.key.0, &value);
            if self.is_verbatim || namespace.is_none() {
                element
                    .attributes
                    .push((attribute.key.0.to_owned(), value.into_owned()));
            }
            declared.extend(namespace);
        }
        let mut scope = self
            .open
            .last()
            .map(|it| Arc::clone(&it.1))
            .unwrap_or_default();
        if !declared.is_empty() {
            scope = scope.iter().cloned().chain(declared).collect();
            NAMESPACES.check(scope.len() as u64)?;
        }
        for (key, _) in &mut element.attributes {
            let is_link = |prefix| {
                Namespace::find(&scope, prefix).is_some_and(|it| it.ends_with("/relationships"))
            };
            match key.split_once(':') {
                None | Some(("r", _)) => {}
                Some((prefix, local)) if is_link(prefix) => *key = format!("r:{local}"),
                Some((_, local)) if !self.is_verbatim => *key = local.to_owned(),
                Some(_) => {}
            }
        }
        element.attributes.shrink_to_fit();
        element.spelling = self.is_verbatim.then(|| {
            Box::new(Spelling {
                prefix: prefix.to_owned(),
                tail: String::new(),
                scope: Arc::clone(&scope),
            })
        });
        self.open.push((element, scope));
        Ok(())
    }

    /// What is written back has been read before, or is VML, which is wordy. So it may be larger.
    fn count_node(&mut self) -> Result<(), ReadError> {
        self.nodes += 1;
        XML_NODES.check(if self.is_verbatim {
            self.nodes / 4
        } else {
            self.nodes
        })
    }

    fn push_text(&mut self, text: &str) {
        if let Some((open, _)) = self.open.last_mut() {
            match open.children.last_mut().and_then(|it| it.spelling.as_mut()) {
                Some(before) => before.tail += text,
                None => open.text += text,
            }
        }
    }

    /// Closes the innermost element, and returns it if it is the root.
    fn close(&mut self) -> Option<Element> {
        let (mut element, _) = self.open.pop()?;
        if !self.is_verbatim && !element.children.is_empty() && element.text.trim().is_empty() {
            element.text = String::new();
        }
        element.children.shrink_to_fit();
        let Some((parent, _)) = self.open.last_mut() else {
            return Some(element);
        };
        if self.is_verbatim || element.name != "AlternateContent" {
            parent.children.push(element);
        } else if let Some(branch) = element.children.into_iter().next() {
            parent.children.extend(branch.children);
        }
        None
    }
}

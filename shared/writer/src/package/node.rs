//! An element tree that can be written back. Unlike the reader's, it keeps prefixes, namespaces and
//! both branches of `mc:AlternateContent`. Each node knows the namespaces that were in scope where
//! it was read, so it can be copied into another document.

use std::rc::Rc;
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use xldiff_formula::Range;
use xldiff_package::ReadError;
use xldiff_package::limits::{XML_DEPTH, XML_NODES};
use xldiff_package::xml::{Element, decode_escapes, doctype_refused, resolve_reference};

use crate::error::Result;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Namespace {
    pub prefix: String,
    pub uri: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Node {
    /// Without its prefix.
    pub name: String,
    /// `None` takes the parent's.
    pub(super) prefix: Option<String>,
    /// With their prefixes. That of relationships is always `r`.
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Node>,
    /// The text before its first child.
    pub text: String,
    /// The text after its end tag.
    pub(super) tail: String,
    pub(super) scope: Rc<[Namespace]>,
}

impl Node {
    /// A name without a prefix takes that of the element it is put into.
    pub fn new(name: &str) -> Self {
        let (prefix, name) = match name.split_once(':') {
            Some((prefix, name)) => (Some(prefix.to_owned()), name),
            None => (None, name),
        };
        Self {
            name: name.to_owned(),
            prefix,
            ..Self::default()
        }
    }

    pub fn parse(xml: &str) -> Result<Self> {
        let mut reader = Reader::from_str(xml);
        let mut open: Vec<Node> = Vec::new();
        for count in 0.. {
            XML_NODES.check(count / 2)?;
            let event = reader.read_event()?;
            if let Event::Start(start) | Event::Empty(start) = &event {
                XML_DEPTH.check(open.len() as u64)?;
                let scope = open.last().map(|parent| Rc::clone(&parent.scope));
                open.push(Self::opened(start, scope.unwrap_or_default())?);
            }
            match (&event, open.last_mut()) {
                (Event::Empty(_) | Event::End(_), _) => match (open.pop(), open.last_mut()) {
                    (Some(node), Some(parent)) => parent.children.push(node),
                    (Some(root), None) => return Ok(root),
                    (None, _) => break,
                },
                (Event::Text(text), Some(node)) => *node.last_text() += &text.xml10_content(),
                (Event::CData(text), Some(node)) => *node.last_text() += &text.xml10_content(),
                (Event::GeneralRef(name), Some(node)) => {
                    node.last_text().push(resolve_reference(name)?);
                }
                (Event::DocType(_), _) => return Err(doctype_refused().into()),
                (Event::Eof, _) => break,
                _ => {}
            }
        }
        Err(ReadError::damaged("the XML ends too early").into())
    }

    fn opened(start: &BytesStart, scope: Rc<[Namespace]>) -> Result<Self> {
        let mut node = Self::new(start.name().0);
        node.prefix.get_or_insert_default();
        let mut declared = Vec::new();
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(quick_xml::Error::from)?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            declared.extend(Namespace::declared_by(attribute.key.0, &value));
            node.attributes
                .push((attribute.key.0.to_owned(), value.into_owned()));
        }
        node.scope = match declared.is_empty() {
            true => scope,
            false => scope.iter().cloned().chain(declared).collect(),
        };
        for (key, _) in &mut node.attributes {
            if let Some((prefix, local)) = key.split_once(':')
                && Namespace::find(&node.scope, prefix)
                    .is_some_and(|it| it.ends_with("/relationships"))
            {
                *key = format!("r:{local}");
            }
        }
        Ok(node)
    }

    fn last_text(&mut self) -> &mut String {
        match self.children.last_mut() {
            Some(child) => &mut child.tail,
            None => &mut self.text,
        }
    }

    /// `x:`, or nothing.
    pub fn prefix(&self) -> String {
        let prefix = self.prefix.as_deref().filter(|it| !it.is_empty());
        prefix.map(|it| format!("{it}:")).unwrap_or_default()
    }

    /// Whether it is in the namespaces of strict OOXML.
    pub fn is_strict(&self) -> bool {
        let uri = Namespace::find(&self.scope, self.prefix.as_deref().unwrap_or_default());
        uri.is_some_and(|uri| uri.contains("purl.oclc.org"))
    }

    /// As the reader sees it.
    pub fn to_element(&self) -> Element {
        if self.name == "AlternateContent"
            && let Some(chosen) = self.descendants().nth(2)
        {
            return chosen.to_element();
        }
        Element {
            name: self.name.clone(),
            attributes: self.attributes.clone(),
            children: self.children.iter().map(Node::to_element).collect(),
            text: self.text.clone(),
        }
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.set(name, value);
        self
    }

    pub fn with_child(mut self, child: Node) -> Self {
        self.children.push(child);
        self
    }

    pub fn with_text(mut self, text: impl ToString) -> Self {
        self.text = text.to_string();
        self
    }

    pub fn attr(&self, name: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(key, _)| key == name)?;
        Some(value)
    }

    /// An attribute as the snapshot spells it: free of `_x000D_` escapes, and empty if missing.
    pub fn label(&self, name: &str) -> String {
        let text = decode_escapes(self.attr(name).unwrap_or_default());
        text.replace("\r\n", "\n").replace('\r', "\n")
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.attr(name)?.trim().parse().ok()
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        match self.attributes.iter_mut().find(|(key, _)| key == name) {
            Some((_, old)) => *old = value.to_string(),
            None => self.attributes.push((name.to_owned(), value.to_string())),
        }
    }

    pub fn unset(&mut self, name: &str) {
        self.attributes.retain(|(key, _)| key != name);
    }

    pub fn set_or_unset(&mut self, name: &str, value: Option<impl ToString>) {
        match value {
            Some(value) => self.set(name, value),
            None => self.unset(name),
        }
    }

    /// Its cells in order, from `sqref` or `ref` or, in an extension, the child `sqref`.
    pub fn ranges(&self) -> Vec<Range> {
        let child = self.child("sqref").map(|child| child.text.as_str());
        let text = self.attr("sqref").or(self.attr("ref")).or(child);
        let mut ranges = Range::list(text.unwrap_or_default());
        ranges.sort_unstable();
        ranges
    }

    pub fn set_ranges(&mut self, ranges: &[Range]) {
        if self.ranges() == ranges {
            return;
        }
        let text = Vec::from_iter(ranges.iter().map(|&range| corners(range))).join(" ");
        if let Some(child) = self.child_mut("sqref") {
            child.text = text;
        } else if self.attr("sqref").is_some() {
            self.set("sqref", text);
        } else {
            self.set("ref", text);
        }
    }

    pub fn child(&self, name: &str) -> Option<&Node> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn child_mut(&mut self, name: &str) -> Option<&mut Node> {
        self.children.iter_mut().find(|child| child.name == name)
    }

    /// The children of the child called `list`.
    pub fn list(&self, list: &str) -> &[Node] {
        self.child(list).map_or(&[], |list| &list.children)
    }

    /// Takes out the children with this name.
    pub fn take(&mut self, name: &str) -> Vec<Node> {
        let taken = self.children.extract_if(.., |child| child.name == name);
        taken.collect()
    }

    /// This element and all below it, in document order.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children.iter().rev());
            Some(next)
        })
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Node> {
        self.descendants().filter(move |node| node.name == name)
    }

    pub fn find(&self, name: &str) -> Option<&Node> {
        self.all(name).next()
    }

    /// Visits this element and all below it.
    pub fn walk(&mut self, visit: &mut dyn FnMut(&mut Node)) {
        visit(self);
        self.children.iter_mut().for_each(|child| child.walk(visit));
    }

    pub fn try_walk(&mut self, visit: &mut dyn FnMut(&mut Node) -> Result<()>) -> Result<()> {
        visit(self)?;
        let mut children = self.children.iter_mut();
        children.try_for_each(|child| child.try_walk(visit))
    }

    /// Drops the ids by which Excel tells elements apart while people work together. A copy must
    /// not repeat them, and its new document may not list their namespaces as ignorable.
    pub fn forget_identity(&mut self) {
        self.walk(&mut |node| {
            node.attributes
                .retain(|(key, _)| !key.ends_with(":uid") && !key.starts_with("x14ac:"));
        });
    }
}

/// `A1:XFD2`, where a snapshot says `1:2`. Attributes take only cells.
pub(crate) fn corners(range: Range) -> String {
    match range.cell_count() {
        1 => range.first.to_string(),
        _ => format!("{}:{}", range.first, range.last),
    }
}

impl Namespace {
    pub fn declared_by(attribute: &str, uri: &str) -> Option<Self> {
        let prefix = attribute.strip_prefix("xmlns")?.trim_start_matches(':');
        Some(Self {
            prefix: prefix.to_owned(),
            uri: uri.to_owned(),
        })
    }

    pub fn find<'a>(scope: &'a [Namespace], prefix: &str) -> Option<&'a str> {
        let found = scope.iter().rfind(|it| it.prefix == prefix)?;
        Some(&found.uri)
    }
}

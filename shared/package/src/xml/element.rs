//! An element tree, for reading and for editing.
//!
//! Names are local, since writers choose their own prefixes and strict OOXML has its own namespaces.
//! An attribute that holds a relationship's id always has the prefix `r:`.

use std::str::FromStr;
use std::sync::Arc;

use xldiff_formula::Range;

use super::text::decode_escapes;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub text: String,
    /// An element without one takes the prefix of its parent.
    pub(super) spelling: Option<Box<Spelling>>,
}

/// What it takes to write an element back as it was read, even into another document.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Spelling {
    pub prefix: String,
    /// The text after the end tag.
    pub tail: String,
    /// The namespaces that were in scope where it was read.
    pub scope: Arc<[Namespace]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Namespace {
    pub prefix: String,
    pub uri: String,
}

impl Element {
    /// The name may have a prefix, such as `x14:`.
    pub fn new(name: &str) -> Self {
        let (prefix, name) = name
            .split_once(':')
            .map_or((None, name), |it| (Some(it.0), it.1));
        let spelling = |prefix: &str| Spelling {
            prefix: prefix.to_owned(),
            ..Spelling::default()
        };
        Self {
            name: name.to_owned(),
            spelling: prefix.map(|prefix| Box::new(spelling(prefix))),
            ..Self::default()
        }
    }

    /// Its prefix with the colon, such as `x:`, or else nothing.
    pub fn prefix(&self) -> String {
        let spelling = self.spelling.as_ref().filter(|it| !it.prefix.is_empty());
        spelling
            .map(|it| format!("{}:", it.prefix))
            .unwrap_or_default()
    }

    /// Whether it is in the namespaces of strict OOXML.
    pub fn is_strict(&self) -> bool {
        let spelling = self.spelling.as_ref();
        let uri = spelling.and_then(|it| Namespace::find(&it.scope, &it.prefix));
        uri.is_some_and(|uri| uri.contains("purl.oclc.org"))
    }

    /// A copy without its spelling, and with each `mc:AlternateContent` replaced by what it holds first.
    pub fn plain(&self) -> Element {
        if self.name == "AlternateContent"
            && let Some(chosen) = self.descendants().nth(2)
        {
            return chosen.plain();
        }
        Element {
            name: self.name.clone(),
            attributes: self.attributes.clone(),
            children: self.children.iter().map(Element::plain).collect(),
            text: self.text.clone(),
            spelling: None,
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

    pub fn with_children(mut self, children: impl IntoIterator<Item = Element>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn with_text(mut self, text: impl ToString) -> Self {
        self.text = text.to_string();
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

    /// An attribute as the snapshot spells it: free of `_x000D_` escapes, and empty if missing.
    pub fn label(&self, name: &str) -> String {
        let text = decode_escapes(self.attr(name).unwrap_or_default());
        text.replace("\r\n", "\n").replace('\r', "\n")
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

    pub fn child_mut(&mut self, name: &str) -> Option<&mut Element> {
        self.children.iter_mut().find(|child| child.name == name)
    }

    /// Takes out the children with this name.
    pub fn take(&mut self, name: &str) -> Vec<Element> {
        let taken = self.children.extract_if(.., |child| child.name == name);
        taken.collect()
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Element> {
        self.descendants().filter(move |node| node.name == name)
    }

    pub fn find(&self, name: &str) -> Option<&Element> {
        self.all(name).next()
    }

    /// Visits this element and all below it.
    pub fn walk(&mut self, visit: &mut dyn FnMut(&mut Element)) {
        visit(self);
        self.children.iter_mut().for_each(|child| child.walk(visit));
    }

    pub fn try_walk<E>(
        &mut self,
        visit: &mut dyn FnMut(&mut Element) -> Result<(), E>,
    ) -> Result<(), E> {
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
pub fn corners(range: Range) -> String {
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

//! Writes a tree as XML, declaring the namespaces that copied and new elements need.

use std::fmt::Write;

use super::node::{Namespace, Node};

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\r\n";

/// The prefixes of the elements and attributes that the writer makes itself.
fn usual_namespace(prefix: &str, is_strict: bool) -> Option<&'static str> {
    Some(match prefix {
        "r" if is_strict => "http://purl.oclc.org/ooxml/officeDocument/relationships",
        "r" => "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
        "x14" => "http://schemas.microsoft.com/office/spreadsheetml/2009/9/main",
        "xm" => "http://schemas.microsoft.com/office/excel/2006/main",
        "xda" => "http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray",
        "v" => "urn:schemas-microsoft-com:vml",
        "o" => "urn:schemas-microsoft-com:office:office",
        "x" => "urn:schemas-microsoft-com:office:excel",
        _ => return None,
    })
}

/// Appends the content of an element.
pub(crate) fn push_escaped(text: &str, out: &mut String) {
    for character in text.chars() {
        match character {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '\r' => out.push_str("&#13;"),
            other => out.push(other),
        }
    }
}

fn push_attribute(key: &str, value: &str, out: &mut String) {
    out.extend([" ", key, "=\""]);
    for character in value.chars() {
        match character {
            '"' => out.push_str("&quot;"),
            '\n' => out.push_str("&#10;"),
            '\t' => out.push_str("&#9;"),
            other => push_escaped(other.encode_utf8(&mut [0; 4]), out),
        }
    }
    out.push('"');
}

/// Text as an `ST_Xstring` (ECMA-376 part 1, 22.9.2.19): what XML cannot hold becomes `_x0007_`,
/// and text that already looks so gets its underscore escaped.
pub(crate) fn escaped_text(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_illegal = match character {
            '\t' | '\n' => false,
            '_' => matches!(text.as_bytes()[at..], [_, b'x', a, b, c, d, b'_', ..]
                if [a, b, c, d].iter().all(u8::is_ascii_hexdigit)),
            other => other < ' ' || matches!(other, '\u{FFFE}' | '\u{FFFF}'),
        };
        if is_illegal {
            let _ = write!(out, "_x{:04X}_", u32::from(character));
        } else {
            out.push(character);
        }
    }
    out
}

struct Serializer {
    out: String,
    scope: Vec<Namespace>,
    is_strict: bool,
}

impl Node {
    pub fn to_document(&self) -> String {
        format!("{DECLARATION}{}", self.to_xml(""))
    }

    /// For a place where the parent has the prefix `inherited`, such as `x`.
    pub fn to_xml(&self, inherited: &str) -> String {
        let mut serializer = Serializer {
            out: String::new(),
            scope: Vec::new(),
            is_strict: self.is_strict(),
        };
        serializer.element(self, inherited);
        serializer.out
    }
}

impl Serializer {
    fn element(&mut self, node: &Node, inherited: &str) {
        let prefix = node.prefix.as_deref().unwrap_or(inherited);
        let colon = if prefix.is_empty() { "" } else { ":" };
        let outer = self.scope.len();
        self.out.extend(["<", prefix, colon, &node.name]);
        for (key, value) in &node.attributes {
            self.scope.extend(Namespace::declared_by(key, value));
            push_attribute(key, value, &mut self.out);
        }
        let of_attributes = node.attributes.iter();
        let of_attributes = of_attributes.filter_map(|(key, _)| Some(key.split_once(':')?.0));
        let required = node.attr("Requires").unwrap_or_default().split_whitespace();
        let own = node.prefix.as_deref().into_iter();
        for used in own.chain(of_attributes).chain(required) {
            self.declare(used, node);
        }
        if node.children.is_empty() && node.text.is_empty() {
            self.out.push_str("/>");
        } else {
            self.out.push('>');
            push_escaped(&node.text, &mut self.out);
            for child in &node.children {
                self.element(child, prefix);
                push_escaped(&child.tail, &mut self.out);
            }
            self.out.extend(["</", prefix, colon, &node.name, ">"]);
        }
        self.scope.truncate(outer);
    }

    fn declare(&mut self, prefix: &str, node: &Node) {
        let wanted = Namespace::find(&node.scope, prefix);
        let Some(uri) = wanted.or_else(|| usual_namespace(prefix, self.is_strict)) else {
            return;
        };
        if Namespace::find(&self.scope, prefix) != Some(uri) {
            let key = format!("xmlns:{prefix}");
            let key = key.trim_end_matches(':');
            push_attribute(key, uri, &mut self.out);
            self.scope.extend(Namespace::declared_by(key, uri));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copied_element_brings_its_namespaces() {
        let from = Node::parse(r#"<x:a xmlns:x="main" xmlns:n="newer"><x:b n:c="1"/></x:a>"#);
        let mut into = Node::parse(r#"<a xmlns="main">1 &lt; 2</a>"#).unwrap();
        into.children = from.unwrap().children;
        assert_eq!(
            into.to_xml(""),
            r#"<a xmlns="main">1 &lt; 2<x:b n:c="1" xmlns:x="main" xmlns:n="newer"/></a>"#
        );
    }

    #[test]
    fn text_that_looks_like_an_escape_stays_text() {
        assert_eq!(escaped_text("a_x0041_\u{7}_x"), "a_x005F_x0041__x0007__x");
    }
}

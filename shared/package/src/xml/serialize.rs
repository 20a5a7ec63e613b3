//! Writes a tree as XML, declaring the namespaces that copied and new elements need.

use super::element::{Element, Namespace};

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
pub fn push_escaped(text: &str, out: &mut String) {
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

struct Serializer {
    out: String,
    scope: Vec<Namespace>,
    is_strict: bool,
}

impl Element {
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
    fn element(&mut self, node: &Element, inherited: &str) {
        let own = node.spelling.as_ref().map(|it| it.prefix.as_str());
        let prefix = own.unwrap_or(inherited);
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
        for used in own.into_iter().chain(of_attributes).chain(required) {
            self.declare(used, node);
        }
        if node.children.is_empty() && node.text.is_empty() {
            self.out.push_str("/>");
        } else {
            self.out.push('>');
            push_escaped(&node.text, &mut self.out);
            for child in &node.children {
                self.element(child, prefix);
                let tail = child.spelling.as_ref().map_or("", |it| &it.tail);
                push_escaped(tail, &mut self.out);
            }
            self.out.extend(["</", prefix, colon, &node.name, ">"]);
        }
        self.scope.truncate(outer);
    }

    fn declare(&mut self, prefix: &str, node: &Element) {
        let wanted = node
            .spelling
            .as_ref()
            .and_then(|it| Namespace::find(&it.scope, prefix));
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
        let from =
            Element::parse_verbatim(r#"<x:a xmlns:x="main" xmlns:n="newer"><x:b n:c="1"/></x:a>"#);
        let mut into = Element::parse_verbatim(r#"<a xmlns="main">1 &lt; 2</a>"#).unwrap();
        into.children = from.unwrap().children;
        assert_eq!(
            into.to_xml(""),
            r#"<a xmlns="main">1 &lt; 2<x:b n:c="1" xmlns:x="main" xmlns:n="newer"/></a>"#
        );
    }
}

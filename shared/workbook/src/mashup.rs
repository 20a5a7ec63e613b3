//! Power Query: the DataMashup container (MS-QDEFF) and the section of M code inside it.

use base64::prelude::{BASE64_STANDARD, Engine};

use xldiff_package::Package;
use xldiff_package::bytes::Bytes;
use xldiff_package::{ReadError, xml};

#[derive(Debug, PartialEq, Eq)]
pub struct Query {
    pub name: String,
    pub code: String,
}

/// The queries in the text of a `DataMashup` element. All else in it is about the last refresh.
pub fn queries(encoded: &str) -> Result<Vec<Query>, ReadError> {
    let encoded: String = encoded.split_ascii_whitespace().collect();
    let stream = BASE64_STANDARD.decode(encoded);
    let stream = stream.map_err(ReadError::damaged)?;
    let package = Package::new(Bytes(&stream).skip(4)?.sized()?)?;
    let section = package.read("Formulas/Section1.m")?;
    let section = xml::to_text(&section);
    Ok(statements(&section)
        .into_iter()
        .filter_map(member)
        .collect())
}

/// The length of the string, quoted name or comment that `code` starts with, or of its first character.
fn lexeme(code: &str) -> usize {
    let through = |from: usize, end: &str| {
        let found = code[from..].find(end);
        found.map_or(code.len(), |at| from + at + end.len())
    };
    match code.as_bytes() {
        // A doubled quote reads as the end of one string and the start of the next.
        [b'"', ..] => through(1, "\""),
        [b'/', b'/', ..] => through(2, "\n"),
        [b'/', b'*', ..] => through(2, "*/"),
        _ => code.chars().next().map_or(0, char::len_utf8),
    }
}

/// The offset of each lexeme.
fn offsets(code: &str) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), |&at| Some(at + lexeme(&code[at..])))
        .take_while(|&at| at < code.len())
}

/// M has semicolons only after the section's name and after each member.
fn statements(section: &str) -> Vec<&str> {
    let mut statements = Vec::new();
    let mut start = 0;
    for end in offsets(section).filter(|&at| section[at..].starts_with(';')) {
        statements.push(section[start..end].trim());
        start = end + 1;
    }
    statements.push(section[start..].trim());
    statements
}

/// Reads `[attributes] shared name = code`. What comes before the name, such as a description, stays.
fn member(statement: &str) -> Option<Query> {
    let mut depth = 0usize;
    let mut name_start = None;
    for at in offsets(statement) {
        let rest = &statement[at..];
        match rest.as_bytes()[0] {
            b'[' => depth += 1,
            b']' => depth = depth.saturating_sub(1),
            b'=' if depth == 0 => {
                let start = name_start.unwrap_or(at);
                let name = statement[start..at].trim();
                let name = name.strip_prefix("shared ").unwrap_or(name).trim();
                let quoted = name.strip_prefix("#\"").and_then(|n| n.strip_suffix('"'));
                let code = format!("{}\n{}", statement[..start].trim(), rest[1..].trim());
                return Some(Query {
                    name: quoted.map_or(name.to_owned(), |name| name.replace("\"\"", "\"")),
                    code: format!("{}\n", code.trim()),
                });
            }
            byte if depth == 0 && byte != b'/' && !byte.is_ascii_whitespace() => {
                name_start.get_or_insert(at);
            }
            _ => {}
        }
    }
    None
}

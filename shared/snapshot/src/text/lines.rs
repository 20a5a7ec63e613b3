//! Lines of tab-separated columns, in which a backslash escapes.

use std::borrow::Cow;

use crate::ParseError;

#[inline]
pub(super) fn escape(text: &str, out: &mut String) {
    let mut rest = text;
    while let Some(at) = memchr::memchr3(b'\\', b'\t', b'\n', rest.as_bytes()) {
        let escape = match rest.as_bytes()[at] {
            b'\t' => "\\t",
            b'\n' => "\\n",
            _ => "\\\\",
        };
        out.extend([&rest[..at], escape]);
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
}

pub(super) fn escaped(text: &str) -> String {
    let mut out = String::new();
    escape(text, &mut out);
    out
}

/// A backslash before any other character stands for that character.
pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut chars = text.chars();
    let unescaped = std::iter::from_fn(|| match chars.next()? {
        '\\' => chars.next().map(|next| match next {
            't' => '\t',
            'n' => '\n',
            other => other,
        }),
        other => Some(other),
    });
    unescaped.collect::<String>().into()
}

/// Splits at the first `separator` that is not escaped.
pub(super) fn split_once(text: &str, separator: u8) -> Option<(&str, &str)> {
    let mut escaping = false;
    let at = text.bytes().position(|byte| {
        let found = byte == separator && !escaping;
        escaping = byte == b'\\' && !escaping;
        found
    })?;
    Some((&text[..at], &text[at + 1..]))
}

/// Gives each line that is not empty to `parse`, whose `None` means that the line is damaged.
pub(super) fn each<'a>(
    path: &str,
    text: &'a str,
    mut parse: impl FnMut(&'a str) -> Option<()>,
) -> Result<(), ParseError> {
    for (number, line) in (1u64..).zip(text.lines()) {
        if !line.is_empty() && parse(line).is_none() {
            let start: String = line.chars().take(60).collect();
            return Err(ParseError::damaged(
                path,
                format!("line {number} reads {start:?}"),
            ));
        }
    }
    Ok(())
}

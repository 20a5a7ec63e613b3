//! The encodings and the escapes of text in a package.

use std::borrow::Cow;
use std::fmt::Write;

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

/// Text as an `ST_Xstring` (ECMA-376 part 1, 22.9.2.19): what XML cannot hold becomes `_x0007_`,
/// and text that already looks so gets its underscore escaped.
pub fn escaped_text(text: &str) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_looks_like_an_escape_stays_text() {
        assert_eq!(escaped_text("a_x0041_\u{7}_x"), "a_x005F_x0041__x0007__x");
    }
}

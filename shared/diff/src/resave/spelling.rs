//! Two spellings of one number format, or of one formula.

use xldiff_formula::{TokenKind, tokenize};

/// A character of a number format, and whether it is shown as it stands.
fn characters(code: &str) -> Vec<(char, bool)> {
    /// These are shown as they stand even without quotes (ECMA-376 part 1, 18.8.31).
    const ALWAYS_LITERAL: &str = "$-+():!^&'~{}<>= €£";
    let (mut found, mut chars, mut is_quoted) = (Vec::new(), code.chars(), false);
    while let Some(c) = chars.next() {
        match c {
            '"' => is_quoted = !is_quoted,
            '\\' if !is_quoted => found.extend(chars.next().map(|c| (c, true))),
            _ if is_quoted || ALWAYS_LITERAL.contains(c) => found.push((c, true)),
            _ => found.push((c.to_ascii_lowercase(), false)),
        }
    }
    found
}

pub(super) fn same_number_format(old: &str, new: &str) -> bool {
    characters(old) == characters(new)
}

/// Whether two formulas differ only in letter case outside their strings, or in `TRUE()` for `TRUE`.
pub(crate) fn same_formula(old: &str, new: &str) -> bool {
    let plain = |formula: &str| {
        let mut plain = String::new();
        for token in tokenize(formula) {
            match token.kind {
                TokenKind::Text => plain += token.text,
                TokenKind::Close if plain.ends_with("TRUE(") || plain.ends_with("FALSE(") => {
                    plain.truncate(plain.len() - 1)
                }
                _ => plain += &token.text.to_uppercase(),
            }
        }
        plain
    };
    old != new && plain(old) == plain(new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_backslashes_are_two_ways_to_write_text() {
        assert!(same_number_format(
            r#""$"0.0\ "yrs";\(0\)"#,
            r#"\$0.0" yrs";"("0)"#
        ));
        assert!(!same_number_format("0.0%", r#"0.0"%""#));
    }

    #[test]
    fn only_a_string_keeps_its_letter_case() {
        assert!(same_formula(
            "IF(FALSE,'Plan'!#REF!)",
            "IF(FALSE(),'plan'!#ref!)"
        ));
        assert!(!same_formula(r#"A1&"North""#, r#"A1&"north""#));
    }
}

//! Shows the characters that cannot be seen, so that two texts which differ never look the same.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_width::UnicodeWidthChar;

/// `None` for a character that can be seen, or is an ordinary space or a control.
fn name(c: char) -> Option<Cow<'static, str>> {
    Some(match c {
        _ if c.is_ascii() || c.is_control() => return None,
        '\u{a0}' => "no-break space".into(),
        '\u{202f}' => "narrow no-break space".into(),
        '\u{ad}' => "soft hyphen".into(),
        '\u{200b}' | '\u{feff}' => "zero-width space".into(),
        '\u{200c}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{180e}' => code_point(c).into(),
        _ if c.is_whitespace() => code_point(c).into(),
        _ => return None,
    })
}

fn code_point(c: char) -> String {
    format!("U+{:04X}", u32::from(c))
}

fn spelled(text: &str, name: impl Fn(char) -> Option<Cow<'static, str>>) -> String {
    let spell = |c: char| name(c).map_or_else(|| c.to_string(), |name| format!("⟨{name}⟩"));
    text.chars().map(spell).collect()
}

/// `North⟨no-break space⟩East`
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    match text.chars().any(|c| name(c).is_some()) {
        true => spelled(text, name).into(),
        false => text.into(),
    }
}

/// Two versions of a text. If they would still look alike, as an accent does that is composed in one
/// and a character of its own in the other, each character of no width is spelled out too.
pub(crate) fn told_apart(old: &str, new: &str) -> [String; 2] {
    let has_no_width = |c: char| !c.is_control() && c.width() == Some(0);
    let looks = |text: &str| String::from_iter(text.nfc().filter(|&c| !has_no_width(c)));
    let look_alike = old != new && !(old.is_ascii() && new.is_ascii()) && looks(old) == looks(new);
    [old, new].map(|text| {
        spelled(text, |c| {
            name(c).or_else(|| (look_alike && has_no_width(c)).then(|| code_point(c).into()))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_look_alike_are_told_apart() {
        assert_eq!(
            told_apart("North East", "North\u{a0}East")[1],
            "North⟨no-break space⟩East"
        );
        assert_eq!(told_apart("Café", "Cafe\u{301}"), ["Café", "Cafe⟨U+0301⟩"]);
        assert_eq!(told_apart("Tea", "Cafe\u{301}")[1], "Cafe\u{301}");
    }
}

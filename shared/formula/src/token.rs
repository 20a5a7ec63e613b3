//! Splits a formula into tokens. Any text has tokens, and together they spell it again.

use crate::address::is_name_byte;
use crate::{Area, CellRef};

/// The error values of a cell or a formula.
pub const ERRORS: [&str; 18] = [
    "#NULL!",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NAME?",
    "#NUM!",
    "#N/A",
    "#GETTING_DATA",
    "#SPILL!",
    "#CALC!",
    "#FIELD!",
    "#BLOCKED!",
    "#CONNECT!",
    "#BUSY!",
    "#UNKNOWN!",
    "#EXTERNAL!",
    "#PYTHON!",
    "#TIMEOUT!",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Space,
    Number,
    /// A string with its quotes.
    Text,
    Error,
    /// `Sheet1!`, `'[1]Q1 plan'!`, `Jan:Dec!`. It qualifies the token after it.
    Prefix,
    Area(Area),
    /// A name before `(`, without the bracket.
    Function,
    /// A defined name, a parameter, `TRUE`, `FALSE`, or the table before a specifier.
    Name,
    /// The brackets of a structured reference: `[Qty]`, `[[#Totals],[Qty]]`.
    Specifier,
    /// `(` or `{`
    Open,
    /// `)` or `}`
    Close,
    /// `,` or `;`
    Separator,
    /// Anything else, such as `+`, `<=`, `:`, `%`, `@` and `#`.
    Operator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
}

pub fn tokenize(formula: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = formula;
    std::iter::from_fn(move || {
        let (kind, length) = next_token(rest.as_bytes())?;
        let (text, after) = rest.split_at(length);
        rest = after;
        Some(Token { kind, text })
    })
}

fn run(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| belongs(byte)).count()
}

/// Every token ends before or after an ASCII byte, so never inside a character.
fn next_token(text: &[u8]) -> Option<(TokenKind, usize)> {
    Some(match *text.first()? {
        b' ' | b'\t' | b'\n' | b'\r' => (
            TokenKind::Space,
            run(text, |byte| byte.is_ascii_whitespace()),
        ),
        b'"' => (TokenKind::Text, quoted(text)),
        b'\'' => match quoted(text) {
            length if text.get(length) == Some(&b'!') => (TokenKind::Prefix, length + 1),
            length => (TokenKind::Name, length),
        },
        b'[' => {
            let length = bracketed(text);
            match sheets(&text[length..]) {
                Some(more) => (TokenKind::Prefix, length + more),
                None => (TokenKind::Specifier, length),
            }
        }
        b'#' => error(text),
        b'(' | b'{' => (TokenKind::Open, 1),
        b')' | b'}' => (TokenKind::Close, 1),
        b',' | b';' => (TokenKind::Separator, 1),
        b'<' | b'>' if matches!(&text[..text.len().min(2)], b"<=" | b">=" | b"<>") => {
            (TokenKind::Operator, 2)
        }
        byte if byte == b'$' || is_name_byte(byte) => word(text),
        _ => (TokenKind::Operator, 1),
    })
}

/// The length of a string or sheet name, in which the quote is doubled.
fn quoted(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.get(at) {
        at += 1;
        if byte == text[0] {
            if text.get(at) != Some(&byte) {
                break;
            }
            at += 1;
        }
    }
    at
}

/// The length of nested brackets, in which `'` takes the meaning from the next character.
fn bracketed(text: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0usize);
    while let Some(&byte) = text.get(at) {
        at += 1;
        match byte {
            b'\'' if text.get(at).is_some_and(|next| b"[]#'@".contains(next)) => at += 1,
            b'[' => depth += 1,
            b']' if depth == 1 => break,
            b']' => depth -= 1,
            _ => {}
        }
    }
    at
}

/// The length of `Sheet!`, `First:Last!` or a lone `!`.
fn sheets(text: &[u8]) -> Option<usize> {
    let mut length = run(text, is_name_byte);
    if text.get(length) == Some(&b':') && length > 0 && CellRef::parse(&text[..length]).is_none() {
        length += 1 + run(&text[length + 1..], is_name_byte);
    }
    (text.get(length) == Some(&b'!')).then_some(length + 1)
}

fn error(text: &[u8]) -> (TokenKind, usize) {
    let starts = |error: &&str| {
        text.get(..error.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(error.as_bytes()))
    };
    let Some(error) = ERRORS.into_iter().find(starts) else {
        return (TokenKind::Operator, 1);
    };
    // `#REF!A1` is what remains of a reference to a deleted sheet.
    let qualifies = |&byte: &u8| is_name_byte(byte) || byte == b'$' || byte == b'#';
    if error == "#REF!" && text.get(error.len()).is_some_and(qualifies) {
        (TokenKind::Prefix, error.len())
    } else {
        (TokenKind::Error, error.len())
    }
}

fn word(text: &[u8]) -> (TokenKind, usize) {
    if let Some((area, length)) = Area::take(text) {
        return (TokenKind::Area(area), length);
    }
    if let Some(length) = sheets(text) {
        return (TokenKind::Prefix, length);
    }
    match text[0] {
        b'$' => (TokenKind::Operator, 1),
        b'0'..=b'9' | b'.' => (TokenKind::Number, number(text)),
        _ => match run(text, is_name_byte) {
            length if text.get(length) == Some(&b'(') => (TokenKind::Function, length),
            length => (TokenKind::Name, length),
        },
    }
}

fn number(text: &[u8]) -> usize {
    let length = run(text, |byte| byte.is_ascii_digit() || byte == b'.');
    let exponent = match &text[length..] {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 2,
        [b'e' | b'E', b'0'..=b'9', ..] => 1,
        _ => return length,
    };
    length + exponent + run(&text[length + exponent..], |byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(formula: &str) -> String {
        let show = |token: Token<'_>| match token.kind {
            TokenKind::Area(_) => format!("area<{}>", token.text),
            TokenKind::Prefix => format!("prefix<{}>", token.text),
            TokenKind::Function => format!("fn<{}>", token.text),
            TokenKind::Name => format!("name<{}>", token.text),
            TokenKind::Specifier => format!("spec<{}>", token.text),
            _ => token.text.to_owned(),
        };
        tokenize(formula).map(show).collect()
    }

    #[test]
    fn lookalikes_are_not_references() {
        assert_eq!(
            kinds("LOG10(B1)+'Q1 B2'!$C1&\"B1\"\"\"+Tbl1[Q1]+1E5+A1B"),
            "fn<LOG10>(area<B1>)+prefix<'Q1 B2'!>area<$C1>&\"B1\"\"\"+name<Tbl1>spec<[Q1]>+1E5+name<A1B>"
        );
    }

    #[test]
    fn whole_lines_differ_from_spans_of_sheets() {
        assert_eq!(
            kinds("Jan:Dec!A:B,Jan:Dec,$5:7,A1:Plan!B2"),
            "prefix<Jan:Dec!>area<A:B>,area<Jan:Dec>,area<$5:7>,area<A1>:prefix<Plan!>area<B2>"
        );
    }

    #[test]
    fn links_differ_from_table_columns() {
        assert_eq!(
            kinds("[1]Plan!A1+[2]!Rate+[@Qty]+T[[#All],[a']b]]"),
            "prefix<[1]Plan!>area<A1>+prefix<[2]!>name<Rate>+spec<[@Qty]>+name<T>spec<[[#All],[a']b]]>"
        );
    }

    #[test]
    fn spills_errors_and_arrays_keep_their_marks() {
        assert_eq!(
            kinds("@A1#+#REF!B2+S!#REF!+{1,2;#N/A,4}"),
            "@area<A1>#+prefix<#REF!>area<B2>+prefix<S!>#REF!+{1,2;#N/A,4}"
        );
    }

    #[test]
    fn unfinished_text_still_spells_itself() {
        for text in ["\"é", "'é''", "[é'", "é!é", "1e", "$", "T[[", "\u{c}", "<"] {
            assert_eq!(tokenize(text).map(|t| t.text).collect::<String>(), text);
        }
    }
}

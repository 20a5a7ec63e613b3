//! What stands before the `!` of a reference: a sheet, a span of sheets, another workbook.

use std::fmt;

use crate::CellRef;
use crate::address::is_name_byte;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Prefix {
    /// The other workbook: a link's number as stored, its file name as shown.
    pub book: Option<String>,
    /// Empty before a name that belongs to the whole of another workbook.
    pub sheet: String,
    /// The far end of a 3-D reference.
    pub last_sheet: Option<String>,
}

impl Prefix {
    pub fn sheet(name: &str) -> Self {
        Self {
            sheet: name.to_owned(),
            ..Self::default()
        }
    }

    /// Reads the text of a [`crate::TokenKind::Prefix`] token.
    pub fn parse(text: &str) -> Self {
        let text = text.strip_suffix('!').unwrap_or(text);
        let unquoted = match text.strip_prefix('\'').and_then(|t| t.strip_suffix('\'')) {
            Some(quoted) => quoted.replace("''", "'"),
            None => text.to_owned(),
        };
        // A sheet's name can hold neither brackets nor colons; a file's name can.
        let (book, sheets) = match unquoted.rsplit_once(']') {
            Some((book, sheets)) => (Some(book.replacen('[', "", 1)), sheets),
            None => (None, unquoted.as_str()),
        };
        let (sheet, last_sheet) = match sheets.split_once(':') {
            Some((first, last)) => (first, Some(last.to_owned())),
            None => (sheets, None),
        };
        Self {
            book,
            sheet: sheet.to_owned(),
            last_sheet,
        }
    }
}

fn is_word(name: &str) -> bool {
    let plain = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    name.chars().all(plain) && name.bytes().all(is_name_byte)
}

fn needs_quotes(sheet: &str) -> bool {
    let rest = sheet.strip_prefix(['R', 'r']).unwrap_or(sheet);
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = rest.strip_prefix(['C', 'c']).unwrap_or(rest);
    let like_r1c1 = !sheet.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit());
    !is_word(sheet)
        || sheet.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        || like_r1c1
        || CellRef::parse(sheet.as_bytes()).is_some()
}

/// With its `!`, and quoted where Excel quotes.
impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = match &self.book {
            Some(book) if self.sheet.is_empty() => book.clone(),
            Some(book) => format!("[{book}]{}", self.sheet),
            None => self.sheet.clone(),
        };
        if let Some(last) = &self.last_sheet {
            text = format!("{text}:{last}");
        }
        if needs_quotes(&self.sheet)
            || self.last_sheet.as_deref().is_some_and(needs_quotes)
            || self.book.as_deref().is_some_and(|book| !is_word(book))
        {
            write!(f, "'{}'!", text.replace('\'', "''"))
        } else {
            write!(f, "{text}!")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_are_quoted_where_excel_quotes() {
        for text in [
            "Inputs!",
            "'Bob''s inputs'!",
            "'Q1'!",
            "'2025'!",
            "'R'!",
            "Jan:Dec!",
            "'Jan 25:Dec 25'!",
            "[Budget.xlsx]Plan!",
            "'[My budget.xlsx]Plan'!",
        ] {
            assert_eq!(Prefix::parse(text).to_string(), text);
        }
    }
}

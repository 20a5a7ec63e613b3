//! What a formula's tokens refer to by number: sheets, other workbooks, names and tables.

use std::collections::HashMap;

use xldiff_formula::Prefix;

#[derive(Debug, Default)]
pub struct Scope {
    pub sheets: Vec<String>,
    pub books: Vec<Book>,
    pub spans: Vec<Span>,
    pub names: Vec<Name>,
    pub tables: HashMap<u32, Table>,
}

/// A supporting link (MS-XLSB 2.2.7.2).
#[derive(Debug)]
pub enum Book {
    Own,
    /// The sheet that the formula is used on, written as a bare `!`.
    SameSheet,
    AddIn {
        functions: Vec<String>,
    },
    External {
        /// As an XML formula numbers it, from 1.
        number: usize,
        sheets: Vec<String>,
        names: Vec<Name>,
    },
}

/// Some neighbouring sheets of one book: an `Xti`.
#[derive(Debug)]
pub struct Span {
    pub book: usize,
    pub first: i32,
    pub last: i32,
}

#[derive(Debug)]
pub struct Name {
    pub text: String,
    pub sheet: Option<usize>,
}

#[derive(Debug)]
pub struct Table {
    pub name: String,
    pub columns: Vec<String>,
}

const DELETED_SHEET: i32 = -1;

impl Scope {
    fn span(&self, index: u16) -> Option<(&Span, &Book)> {
        let span = self.spans.get(usize::from(index))?;
        Some((span, self.books.get(span.book)?))
    }

    /// A reference with its sheets in front.
    pub fn qualified(&self, index: u16, reference: &str) -> Option<String> {
        let (span, book) = self.span(index)?;
        let (book, sheets) = match book {
            Book::Own => (None, &self.sheets),
            Book::External { number, sheets, .. } => (Some(number.to_string()), sheets),
            Book::SameSheet => return Some(format!("!{reference}")),
            Book::AddIn { .. } => return None,
        };
        if span.first == DELETED_SHEET || span.last == DELETED_SHEET {
            return Some(book.map_or("#REF!".into(), |book| format!("[{book}]#REF!")));
        }
        let name = |index: i32| sheets.get(usize::try_from(index).ok()?).cloned();
        let prefix = Prefix {
            book,
            sheet: name(span.first)?,
            last_sheet: if span.last == span.first {
                None
            } else {
                Some(name(span.last)?)
            },
        };
        Some(format!("{prefix}{reference}"))
    }

    /// A defined name, counted from 1. One that belongs to a sheet other than `host` says so.
    pub fn name(&self, number: u32, host: Option<usize>) -> Option<String> {
        let name = self.names.get((number as usize).checked_sub(1)?)?;
        Some(match name.sheet.filter(|&sheet| Some(sheet) != host) {
            Some(sheet) => format!("{}{}", Prefix::sheet(self.sheets.get(sheet)?), name.text),
            None => name.text.clone(),
        })
    }

    pub fn linked_name(&self, span: u16, number: u32) -> Option<String> {
        let index = (number as usize).checked_sub(1)?;
        match self.span(span)?.1 {
            Book::Own if self.names.get(index)?.sheet.is_some() => self.name(number, None),
            Book::Own => Some(format!("[0]!{}", self.name(number, None)?)),
            Book::SameSheet => Some(format!("!{}", self.names.get(index)?.text)),
            Book::AddIn { functions } => Some(format!("_xll.{}", functions.get(index)?)),
            Book::External {
                number,
                sheets,
                names,
            } => {
                let name = names.get(index)?;
                let sheet = name.sheet.and_then(|sheet| sheets.get(sheet));
                let Some(mut prefix) = sheet.map(|it| Prefix::sheet(it)) else {
                    return Some(format!("[{number}]!{}", name.text));
                };
                prefix.book = Some(number.to_string());
                Some(format!("{prefix}{}", name.text))
            }
        }
    }

    /// The `[1]!` before a table of another workbook.
    pub fn book_prefix(&self, span: u16) -> Option<String> {
        match self.span(span)?.1 {
            Book::External { number, .. } => Some(format!("[{number}]!")),
            _ => None,
        }
    }
}

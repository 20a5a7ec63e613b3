//! Knows how the output spells what a snapshot shows more simply: its links and its functions.

use foldhash::HashMap;
use xldiff_formula::{Function, Prefix, Spelling, TokenKind, tokenize};

use super::store::{Vocabulary, stored};
use crate::error::{Result, WriteError};

pub(crate) struct Speller {
    /// The file names of the output's links, in the order by which formulas number them.
    links: Vec<String>,
    sheets: Vec<String>,
    spelling: Spelling,
    /// The marked names that formulas have shown, by the name in capitals.
    functions: HashMap<String, String>,
}

impl Speller {
    pub fn new<'a>(
        links: Vec<String>,
        sheets: Vec<String>,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self {
            spelling: Spelling::new(links.clone(), names),
            links,
            sheets,
            functions: HashMap::default(),
        }
    }

    /// Notes how a stored formula marks its functions: those of add-ins, and any newer than our list.
    pub fn learn(&mut self, stored: &str) {
        if !stored.contains("_xl") {
            return;
        }
        for call in tokenize(stored).filter(|token| token.kind == TokenKind::Function) {
            let mut name = call.text;
            while let Some((_, rest)) = name.split_once('.').filter(|_| name.starts_with("_xl")) {
                name = rest;
            }
            if name != call.text && !call.text.starts_with("_xlpm.") {
                let known = self.functions.entry(name.to_uppercase());
                known.or_insert_with(|| call.text.to_owned());
            }
        }
    }

    /// A formula as the file must store it.
    pub fn store(&self, shown: &str) -> Result<String> {
        stored(shown, self)
    }

    /// `guess`, if that is a way to store the formula. It keeps the spelling of whoever saved it.
    pub fn store_like(&mut self, shown: &str, guess: &str) -> Result<String> {
        if self.spelling.show(guess) == shown {
            return Ok(guess.to_owned());
        }
        self.learn(guess);
        self.store(shown)
    }
}

impl Vocabulary for Speller {
    fn function(&self, name: &str) -> Option<String> {
        let own = || Some(Function::named(name)?.stored_name());
        self.functions.get(name).cloned().or_else(own)
    }

    fn prefix(&self, text: &str) -> Result<String> {
        if text.starts_with('#') {
            return Ok(text.to_owned());
        }
        let mut prefix = Prefix::parse(text);
        // Before a name, a workbook stands as a sheet does.
        let is_book = self.links.contains(&prefix.sheet) && !self.sheets.contains(&prefix.sheet);
        if prefix.book.is_none() && is_book {
            prefix.book = Some(std::mem::take(&mut prefix.sheet));
        }
        let Some(book) = prefix.book.clone().filter(|it| it.parse::<u32>().is_err()) else {
            return Ok(text.to_owned());
        };
        let mut numbers = (1..).zip(&self.links).filter(|(_, link)| **link == book);
        let count = match (numbers.next(), numbers.next()) {
            (Some((number, _)), None) if prefix.sheet.is_empty() => {
                return Ok(format!("[{number}]!"));
            }
            (Some((number, _)), None) => {
                prefix.book = Some(number.to_string());
                return Ok(prefix.to_string());
            }
            (None, _) => "no link",
            _ => "several links",
        };
        Err(WriteError::Unsound(format!(
            "a formula reads {book}, and the workbook has {count} to a file of that name"
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn speller() -> Speller {
        Speller::new(vec!["Q1 plan.xlsx".into()], vec!["S".into()], [])
    }

    #[test]
    fn what_is_shown_is_stored_as_excel_stores_it() {
        for stored in [
            "_xlfn.LET(_xlpm.f,_xlfn.LAMBDA(_xlop.x,_xlpm.x+1),_xlfn._xlws.SORT(B:B)*_xlpm.f(x))",
            "SUM(_xlfn.ANCHORARRAY(S!C1))+_xlfn.SINGLE(D1:D9)+_xlfn.SINGLE(A:A+1)",
            "_xlfn.SINGLE(INDEX(A:A,2))*_xlfn.SINGLE(T[Qty])",
            "SUM(_xlfn._TRO_TRAILING(S!B:B))",
            "T[[#This Row],[Qty]]*T[[#This Row],[Unit price]]+SUM(T[[#This Row],[A]:[B]],T[#This Row])",
            "[1]Plan!A1+'[1]My plan'!A1+[1]!Rate&\"XLOOKUP(@\"",
        ] {
            let speller = speller();
            let shown = speller.spelling.show(stored);
            assert_eq!(speller.store(&shown).unwrap(), stored);
        }
    }

    #[test]
    fn an_add_in_function_is_marked_as_its_workbook_marks_it() {
        let mut speller = speller();
        speller.learn("_xll.BDP(A1)");
        assert_eq!(speller.store("BDP(B2)").unwrap(), "_xll.BDP(B2)");
    }

    #[test]
    fn a_workbook_with_no_link_cannot_be_read() {
        let error = speller().store("[Other.xlsx]S!A1").unwrap_err();
        assert!(error.to_string().contains("Other.xlsx"));
    }
}

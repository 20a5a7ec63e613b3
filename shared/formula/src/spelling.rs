//! Turns a formula as a file stores it into the formula as Excel shows it.

use std::collections::HashSet;

use crate::{Area, Prefix, Shape, Token, TokenKind, Trim, tokenize};

/// What Excel puts before newer functions, parameters, add-in functions and its own names.
const MARKERS: [&str; 7] = [
    "_xlfn.", "_xlws.", "_xlpm.", "_xleta.", "_xludf.", "_xll.", "_xlnm.",
];

/// The functions of XLL and COM add-ins that a stored formula calls, in capitals.
pub fn addin_functions(stored: &str) -> impl Iterator<Item = String> {
    const MARKER: &str = "_xll.";
    let tokens = stored.contains(MARKER).then(|| tokenize(stored));
    let calls = tokens
        .into_iter()
        .flatten()
        .filter(|token| token.kind == TokenKind::Function);
    calls.filter_map(|call| Some(after(call.text, MARKER)?.to_ascii_uppercase()))
}

/// What a workbook's formulas need in order to be shown.
#[derive(Clone, Debug, Default)]
pub struct Spelling {
    links: Vec<String>,
    names: HashSet<String>,
}

impl Spelling {
    /// `links` holds the file names of the external links, in the workbook's order. `names` are
    /// its defined names, which keep their letter case when they are called like functions.
    pub fn new<'a>(links: Vec<String>, names: impl IntoIterator<Item = &'a str>) -> Self {
        let names = names.into_iter().map(str::to_lowercase).collect();
        Self { links, names }
    }

    /// The formula as Excel shows it, trimmed and without a leading `=`.
    pub fn show(&self, stored: &str) -> String {
        let stored = stored.trim();
        let stored = stored.strip_prefix('=').unwrap_or(stored).trim_start();
        let tokens: Vec<Token<'_>> = tokenize(stored).collect();
        let mut out = String::with_capacity(stored.len());
        // For each open bracket, what to write in place of the one that closes it.
        let mut closers: Vec<Option<&str>> = Vec::new();
        let mut at = 0;
        while let Some(&Token { kind, text }) = tokens.get(at) {
            at += 1;
            if kind == TokenKind::Function
                && let Some(trimmed) = TrimmedArea::take(text, &tokens[at..])
            {
                match trimmed.prefix.contains('[') {
                    true => self.link(trimmed.prefix, &mut out),
                    false => out.push_str(trimmed.prefix),
                }
                trimmed.area.write(&mut out);
                at += trimmed.tokens;
                continue;
            }
            match kind {
                TokenKind::Function => match operator_for(text, &tokens[at..]) {
                    Some((opener, closer)) => {
                        out.push_str(opener);
                        closers.push(Some(closer));
                        at += 1;
                    }
                    None => self.function(text, &mut out),
                },
                TokenKind::Open => {
                    closers.push(None);
                    out.push_str(text);
                }
                TokenKind::Close => out.push_str(closers.pop().flatten().unwrap_or(text)),
                TokenKind::Name => name(text, &mut out),
                TokenKind::Prefix if text.contains('[') => self.link(text, &mut out),
                TokenKind::Specifier => specifier(text, &mut out),
                TokenKind::Area(area) => area.write(&mut out),
                _ => out.push_str(text),
            }
        }
        if out.contains('\r') {
            out = out.replace("\r\n", "\n").replace('\r', "\n");
        }
        out
    }

    fn function(&self, stored: &str, out: &mut String) {
        let name = unmarked(stored);
        let defined = name.len() == stored.len()
            && !self.names.is_empty()
            && name.bytes().any(|byte| byte.is_ascii_lowercase())
            && self.names.contains(&name.to_lowercase());
        let start = out.len();
        out.push_str(name);
        if !defined && after(stored, "_xlpm.").is_none() {
            out[start..].make_ascii_uppercase();
        }
    }

    fn link(&self, stored: &str, out: &mut String) {
        let mut prefix = Prefix::parse(stored);
        let number = prefix.book.as_deref().and_then(|book| book.parse().ok());
        match number.map(|number: usize| number.checked_sub(1).map(|i| self.links.get(i))) {
            // Link 0 is the workbook itself.
            Some(None) if prefix.sheet.is_empty() => return,
            Some(None) => prefix.book = None,
            Some(Some(Some(file))) if !file.is_empty() => prefix.book = Some(file.clone()),
            _ => return out.push_str(stored),
        }
        out.push_str(&prefix.to_string());
    }
}

fn after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(marker.len())?;
    start.eq_ignore_ascii_case(marker).then_some(rest)
}

fn unmarked(mut name: &str) -> &str {
    while name.starts_with('_')
        && let Some(rest) = MARKERS.iter().find_map(|marker| after(name, marker))
    {
        name = rest;
    }
    name
}

fn name(stored: &str, out: &mut String) {
    match after(stored, "_xlop.") {
        Some(optional) => out.extend(["[", optional, "]"]),
        None => out.push_str(unmarked(stored)),
    }
}

/// `B:.B`, which is stored as `_xlfn._TRO_TRAILING(B:B)`.
struct TrimmedArea<'a> {
    prefix: &'a str,
    area: Area,
    /// How many tokens its brackets and their content take.
    tokens: usize,
}

impl<'a> TrimmedArea<'a> {
    fn take(function: &str, call: &[Token<'a>]) -> Option<Self> {
        let trim = Trim::of_function(unmarked(function))?;
        let (prefix, rest) = match call {
            [_, prefix, rest @ ..] if prefix.kind == TokenKind::Prefix => (prefix.text, rest),
            _ => ("", call.get(1..)?),
        };
        let [TokenKind::Area(area), TokenKind::Close] = [rest.first()?.kind, rest.get(1)?.kind]
        else {
            return None;
        };
        (area.shape != Shape::Cell).then_some(Self {
            prefix,
            area: Area { trim, ..area },
            tokens: call.len() - rest.len() + 2,
        })
    }
}

/// `@` and `#` are stored as functions. Gives what to write for their two brackets.
fn operator_for(function: &str, call: &[Token<'_>]) -> Option<(&'static str, &'static str)> {
    let name = after(function, "_xlfn.")?;
    if name.eq_ignore_ascii_case("ANCHORARRAY") {
        Some(("", "#"))
    } else if name.eq_ignore_ascii_case("SINGLE") {
        Some(if is_one_operand(call) {
            ("@", "")
        } else {
            ("@(", ")")
        })
    } else {
        None
    }
}

fn is_one_operand(call: &[Token<'_>]) -> bool {
    // Looking no further keeps nested calls linear; brackets are never wrong.
    const LOOK_AHEAD: usize = 512;
    let mut depth = 0usize;
    for token in call.iter().take(LOOK_AHEAD) {
        match token.kind {
            TokenKind::Open => depth += 1,
            TokenKind::Close if depth <= 1 => return true,
            TokenKind::Close => depth -= 1,
            TokenKind::Operator if depth == 1 && token.text != ":" => return false,
            _ => {}
        }
    }
    false
}

fn specifier(stored: &str, out: &mut String) {
    if stored.eq_ignore_ascii_case("[#This Row]") || stored.eq_ignore_ascii_case("[[#This Row]]") {
        return out.push_str("[@]");
    }
    let inner = stored.strip_suffix(']').and_then(|s| s.strip_prefix('['));
    let columns = inner
        .and_then(|inner| after(inner.trim(), "[#This Row]"))
        .and_then(|rest| rest.trim_start().strip_prefix(','))
        .map(str::trim_start);
    let Some(columns) = columns else {
        return out.push_str(stored);
    };
    let bare = columns
        .strip_prefix('[')
        .and_then(|column| column.strip_suffix(']'))
        .filter(|column| column.chars().all(char::is_alphanumeric));
    out.extend(["[@", bare.unwrap_or(columns), "]"]);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(stored: &str) -> String {
        let links = vec!["Budget.xlsx".to_owned(), "Q1 plan.xlsx".to_owned()];
        Spelling::new(links, ["addTax"]).show(stored)
    }

    #[test]
    fn only_functions_go_upper_case() {
        assert_eq!(
            shown(" sum(taxRate,'sum(x)'!B1)&\"sum(a)\"&addTax(1) "),
            "SUM(taxRate,'sum(x)'!B1)&\"sum(a)\"&addTax(1)"
        );
    }

    #[test]
    fn markers_of_newer_functions_go() {
        assert_eq!(
            shown("_xlfn.LET(_xlpm.f,_xlfn.LAMBDA(_xlop.x,1),_xlfn._xlws.sort(B:B)*_xlpm.f(2))"),
            "LET(f,LAMBDA([x],1),SORT(B:B)*f(2))"
        );
    }

    #[test]
    fn spill_and_intersection_are_operators() {
        assert_eq!(
            shown("SUM(_xlfn.ANCHORARRAY(C1))+_xlfn.SINGLE(D1:D9)+_xlfn.SINGLE(A:A+1)"),
            "SUM(C1#)+@D1:D9+@(A:A+1)"
        );
    }

    #[test]
    fn trimmed_ranges_have_dots() {
        assert_eq!(
            shown("SUM(_xlfn._TRO_TRAILING(B:B),_xlfn._TRO_ALL([1]S!A1:C9),_xlfn._TRO_LEADING(x))"),
            "SUM(B:.B,[Budget.xlsx]S!A1.:.C9,_TRO_LEADING(x))"
        );
    }

    #[test]
    fn this_row_is_an_at_sign() {
        assert_eq!(
            shown("T[[#This Row],[Qty]]*T[[#This Row],[Unit price]]+SUM(T[[#This Row],[A]:[B]])"),
            "T[@Qty]*T[@[Unit price]]+SUM(T[@[A]:[B]])"
        );
    }

    #[test]
    fn add_in_functions_are_found_outside_strings() {
        let found: Vec<_> =
            addin_functions("_xll.bdp(A1,\"_xll.NO(\")+SUM(_xll.Risk.Mean(B1))").collect();
        assert_eq!(found, ["BDP", "RISK.MEAN"]);
    }

    #[test]
    fn links_are_named() {
        assert_eq!(
            shown("[1]Plan!A1+[2]Plan!A1+[1]!Rate+[0]!Own+[9]Gone!A1"),
            "[Budget.xlsx]Plan!A1+'[Q1 plan.xlsx]Plan'!A1+Budget.xlsx!Rate+Own+[9]Gone!A1"
        );
    }
}

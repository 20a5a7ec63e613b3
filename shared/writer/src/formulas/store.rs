//! Undoes [`xldiff_formula::Spelling::show`]: `@`, `#`, trimmed ranges and parameters are stored as
//! marked functions and names (MS-XLSX 2.2.2).

use xldiff_formula::{Area, Function, Parameter, Token, TokenKind, Trim, tokenize};

use crate::error::Result;

/// What differs from workbook to workbook.
pub(super) trait Vocabulary {
    /// The stored name of a function that has a marker.
    fn function(&self, name: &str) -> Option<String>;
    fn prefix(&self, text: &str) -> Result<String>;
}

/// A bracket that is open.
#[derive(Default)]
struct Bracket {
    /// The function that it belongs to.
    function: String,
    argument: usize,
    /// In lower case, the names that this `LET` or `LAMBDA` has declared so far.
    parameters: Vec<String>,
}

pub(super) fn stored(shown: &str, vocabulary: &dyn Vocabulary) -> Result<String> {
    let tokens: Vec<Token<'_>> = tokenize(shown).collect();
    let mut out = String::with_capacity(shown.len());
    let mut brackets: Vec<Bracket> = Vec::new();
    // The tokens after which the operand of an `@` ends.
    let mut operand_ends: Vec<usize> = Vec::new();
    let mut reference_start = 0;
    for (at, token) in tokens.iter().enumerate() {
        let before = at.checked_sub(1).map(|at| tokens[at]);
        let follows = |kind| before.is_some_and(|it| it.kind == kind);
        if !follows(TokenKind::Prefix) && token.kind != TokenKind::Specifier && token.text != "#" {
            reference_start = out.len();
        }
        let is_parameter = |brackets: &[Bracket]| {
            let mut known = brackets.iter().flat_map(|bracket| &bracket.parameters);
            !follows(TokenKind::Prefix) && known.any(|name| *name == token.text.to_lowercase())
        };
        match token.kind {
            TokenKind::Open => {
                let function = before.filter(|it| it.kind == TokenKind::Function);
                brackets.push(Bracket {
                    function: function.map_or("", |it| it.text).to_owned(),
                    ..Bracket::default()
                });
                out += token.text;
            }
            TokenKind::Close => {
                brackets.pop();
                out += token.text;
            }
            TokenKind::Separator => {
                brackets
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.argument += 1);
                out += token.text;
            }
            TokenKind::Name | TokenKind::Specifier if declares(brackets.last(), &tokens, at) => {
                let name = token.text.trim_matches(['[', ']']);
                let marker = if name == token.text {
                    "_xlpm."
                } else {
                    "_xlop."
                };
                out.extend([marker, name]);
                let bracket = brackets.last_mut().into_iter();
                bracket.for_each(|it| it.parameters.push(name.to_lowercase()));
            }
            TokenKind::Name | TokenKind::Function if is_parameter(&brackets) => {
                out.extend(["_xlpm.", token.text]);
            }
            TokenKind::Function => {
                out += vocabulary
                    .function(token.text)
                    .as_deref()
                    .unwrap_or(token.text)
            }
            TokenKind::Name if is_passed_function(token.text, brackets.last()) => {
                out.extend(["_xleta.", token.text]);
            }
            TokenKind::Prefix => out += &vocabulary.prefix(token.text)?,
            TokenKind::Specifier => out += &specifier(token.text),
            TokenKind::Area(area) if area.trim != Trim::default() => {
                out.insert_str(
                    reference_start,
                    &format!("_xlfn.{}(", area.trim.function().unwrap_or_default()),
                );
                let trim = Trim::default();
                Area { trim, ..area }.write(&mut out);
                out.push(')');
            }
            TokenKind::Operator if token.text == "#" => {
                out.insert_str(reference_start.min(out.len()), "_xlfn.ANCHORARRAY(");
                out.push(')');
            }
            TokenKind::Operator if token.text == "@" => {
                out += "_xlfn.SINGLE";
                if tokens.get(at + 1).is_none_or(|next| next.text != "(") {
                    out.push('(');
                    operand_ends.push(operand_end(&tokens, at));
                }
            }
            _ => out += token.text,
        }
        while operand_ends.pop_if(|end| *end <= at).is_some() {
            out.push(')');
        }
    }
    Ok(out)
}

/// Whether the token is a whole argument that names a parameter.
fn declares(bracket: Option<&Bracket>, tokens: &[Token<'_>], at: usize) -> bool {
    let is_declaration = bracket.is_some_and(|bracket| match bracket.function.as_str() {
        "LET" => bracket.argument % 2 == 0,
        "LAMBDA" => true,
        _ => false,
    });
    let is_word = |token: &&Token<'_>| token.kind != TokenKind::Space;
    let next = tokens[at + 1..].iter().find(is_word);
    is_declaration && next.is_some_and(|next| next.kind == TokenKind::Separator)
}

/// `SUM` in `BYROW(A1:C9,SUM)`.
fn is_passed_function(name: &str, bracket: Option<&Bracket>) -> bool {
    let takes_function = bracket.is_some_and(|bracket| {
        let callee = Function::named(&bracket.function);
        callee.is_some_and(|it| it.parameter(bracket.argument) == Parameter::Function)
    });
    takes_function && Function::named(name).is_some_and(|it| it.name == name)
}

/// The last token of the operand after the `@` at `at`.
fn operand_end(tokens: &[Token<'_>], at: usize) -> usize {
    let mut depth = 0usize;
    for (index, token) in tokens.iter().enumerate().skip(at + 1) {
        match token.kind {
            TokenKind::Open => depth += 1,
            TokenKind::Close if depth > 0 => depth -= 1,
            _ if depth > 0 || matches!(token.text, ":" | "#") => {}
            TokenKind::Close | TokenKind::Separator | TokenKind::Operator => return index - 1,
            _ => {}
        }
    }
    tokens.len() - 1
}

fn specifier(shown: &str) -> String {
    match shown.strip_prefix("[@").and_then(|it| it.strip_suffix(']')) {
        None => shown.to_owned(),
        Some("") => "[#This Row]".to_owned(),
        Some(columns) if columns.starts_with('[') => format!("[[#This Row],{columns}]"),
        Some(column) => format!("[[#This Row],[{column}]]"),
    }
}

//! Spells the formula of a column as a row rule.

use xldiff_formula::{
    Area, Axis, CellRef, Expr, Operator, Prefix, Shape, Specifier, TokenKind, tokenize,
};
use xldiff_snapshot::folded;

use super::super::expression::{Expression, as_word};
use super::layout::{Column, Family, Layout};

/// `None` if the formula reads other rows, or cells with no header.
pub(super) fn row_rule(
    layout: &Layout<'_>,
    column: &Column<'_>,
    family: &Family<'_>,
) -> Option<String> {
    let text = family.formula.text(family.first);
    let text = text.trim_start_matches(['=', '+']);
    let tree = Expr::parse(text).ok()?;
    let depends_on_place = |call: &&xldiff_formula::Call<'_>| {
        let function = call.function;
        function.computes_place
            || function.outside.is_some()
            || ["ROW", "COLUMN", "LET", "LAMBDA"].contains(&function.name)
    };
    if tree.is_broken() || tree.calls().iter().any(depends_on_place) {
        return None;
    }
    let own_prefix = Prefix::sheet(&layout.snapshot.sheets[layout.sheet].name).to_string();
    let (mut spelled, mut tokens) = (String::new(), tokenize(text).peekable());
    let mut prefix = "";
    while let Some(token) = tokens.next() {
        let is_table = tokens
            .peek()
            .is_some_and(|next| next.kind == TokenKind::Specifier);
        let piece = match token.kind {
            TokenKind::Prefix if token.text.contains('[') => return None,
            TokenKind::Prefix => {
                prefix = token.text;
                continue;
            }
            TokenKind::Area(area) if area.shape == Shape::Columns || is_fixed(area) => {
                let sheet = if prefix.is_empty() {
                    &own_prefix
                } else {
                    prefix
                };
                format!("{sheet}{}", token.text.replace('$', ""))
            }
            TokenKind::Area(area) if prefix.is_empty() || prefix == own_prefix => {
                in_row(layout, area, family.first)?
            }
            TokenKind::Area(_) => return None,
            TokenKind::Name if is_table => in_table(layout, token.text, tokens.next()?.text)?,
            TokenKind::Specifier => in_table(layout, &layout.name, token.text)?,
            // In a rule this word would mean the column.
            TokenKind::Name
                if layout
                    .columns
                    .iter()
                    .any(|it| folded(&it.header) == folded(token.text)) =>
            {
                return None;
            }
            TokenKind::Space => continue,
            TokenKind::Operator if is_between_operands(&spelled, token.text) => {
                format!(" {} ", token.text)
            }
            TokenKind::Separator if token.text == "," => ", ".to_owned(),
            _ => format!("{prefix}{}", token.text),
        };
        spelled += &piece;
        prefix = "";
    }
    let compares = matches!(&tree, Expr::Operation { rest, .. }
        if !rest[0].operator.is_arithmetic() && rest[0].operator != Operator::Concatenate);
    let spelled = if compares {
        format!("({spelled})")
    } else {
        spelled
    };
    Some(
        Expression::try_from(format!("{} = {spelled}", as_word(&column.header)))
            .ok()?
            .text,
    )
}

fn is_fixed(area: Area) -> bool {
    area.first.row_fixed && area.last.row_fixed
}

fn is_between_operands(before: &str, operator: &str) -> bool {
    !["%", ":", "@", "#"].contains(&operator) && !before.is_empty() && !before.ends_with([' ', '('])
}

/// `Qty` or `[Jan]:[Dec]`
fn in_row(layout: &Layout<'_>, area: Area, host: CellRef) -> Option<String> {
    let range = area.range();
    if range.span(Axis::Row) != (host.row, host.row) || area.first.row_fixed || area.last.row_fixed
    {
        return None;
    }
    let [first, last] = [range.first.col, range.last.col].map(|col| layout.header(col));
    Some(span(first?, last?))
}

fn span(first: &str, last: &str) -> String {
    let bracketed = |header| match as_word(header) {
        word if word.starts_with('[') => word,
        word => format!("[{word}]"),
    };
    match first == last {
        true => as_word(first),
        false => format!("{}:{}", bracketed(first), bracketed(last)),
    }
}

/// `[@Qty]` is a column of the row, and `Prices[Price]` stays as it is.
fn in_table(layout: &Layout<'_>, table: &str, text: &str) -> Option<String> {
    let specifier = Specifier::parse(text);
    if !specifier.is_this_row() {
        return Some(format!("{table}{text}"));
    }
    let header = |name: &String| {
        let found = layout
            .columns
            .iter()
            .find(|it| folded(&it.header) == folded(name));
        found
            .filter(|_| folded(table) == folded(&layout.name))
            .map(|it| &it.header)
    };
    Some(span(
        header(specifier.columns.first()?)?,
        header(specifier.columns.last()?)?,
    ))
}

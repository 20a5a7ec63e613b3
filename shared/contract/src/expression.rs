//! The formula of a row rule: Excel's language, with headers in place of cells.

use serde::Deserialize;
use xldiff_formula::{Area, CellRef, Expr, Formula, Operator, Shape, Token, TokenKind, tokenize};

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Expression {
    /// As it was written.
    pub text: String,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
enum Piece {
    /// A header or, failing that, a defined name.
    Word(String),
    Text(String),
}

/// An expression as it stands in the first row of a sheet.
pub(crate) struct Test {
    pub whole: Formula,
    /// If it compares two things: how, and those two.
    pub comparison: Option<(Operator, [Formula; 2])>,
}

impl TryFrom<String> for Expression {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim().trim_start_matches('=').trim().to_owned();
        let refusal = |why: &str| format!("the rule {text:?} {why}");
        let pieces = pieces(&text).map_err(refusal)?;
        let expression = Self {
            text: text.clone(),
            pieces,
        };
        if expression.words().next().is_none() {
            return Err(refusal("names no column"));
        }
        match Expr::parse(&expression.spelled(|_| None)) {
            Ok(_) => Ok(expression),
            Err(_) => Err(refusal("is not a formula such as Amount = Qty * Price")),
        }
    }
}

fn pieces(text: &str) -> Result<Vec<Piece>, &'static str> {
    let tokens = Vec::from_iter(tokenize(text));
    let mut pieces = Vec::new();
    for (index, &Token { kind, text }) in tokens.iter().enumerate() {
        let before = index.checked_sub(1).map(|it| tokens[it].kind);
        let after = tokens.get(index + 1).map(|it| it.kind);
        let is_truth = ["TRUE", "FALSE"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(text));
        let piece = match (before, kind, after) {
            (Some(TokenKind::Prefix), TokenKind::Area(area), _) => Piece::Text(fixed(area)),
            (Some(TokenKind::Prefix), ..)
            | (_, TokenKind::Name, Some(TokenKind::Specifier))
            | (Some(TokenKind::Name), TokenKind::Specifier, _) => Piece::Text(text.to_owned()),
            (_, TokenKind::Name, _) if !is_truth => Piece::Word(text.to_owned()),
            // Headers such as Q1 and FY2025 are addresses too.
            (_, TokenKind::Area(area), _) if area.shape == Shape::Cell && !text.contains('$') => {
                Piece::Word(text.to_owned())
            }
            (_, TokenKind::Area(_), _) => {
                return Err(
                    "has an address with no sheet; write Inputs!B2, or [Jan]:[Dec] for columns",
                );
            }
            (_, TokenKind::Specifier, _) => Piece::Word(unbracketed(text)),
            _ => Piece::Text(text.to_owned()),
        };
        if let ([.., Piece::Word(_), Piece::Text(gap)], Piece::Word(_)) = (&pieces[..], &piece)
            && gap.trim().is_empty()
        {
            return Err(
                "has two words in a row; put a header with spaces in brackets, as [Unit price]",
            );
        }
        pieces.push(piece);
    }
    Ok(pieces)
}

/// The same cells for every row.
fn fixed(mut area: Area) -> String {
    for corner in [&mut area.first, &mut area.last] {
        (corner.row_fixed, corner.col_fixed) = (true, true);
    }
    area.to_string()
}

/// The header in `[Unit price]` or `[@[Unit price]]`. As in Excel, `'` takes the meaning from a sign.
fn unbracketed(specifier: &str) -> String {
    let (mut header, mut chars) = (String::new(), specifier.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            '\'' => header.push(chars.next_if(|next| "[]#'@".contains(*next)).unwrap_or(c)),
            '[' | ']' => {}
            '@' if header.is_empty() => {}
            _ => header.push(c),
        }
    }
    header
}

/// A header as a rule spells it.
pub(crate) fn as_word(header: &str) -> String {
    let is_plain =
        header.starts_with(char::is_alphabetic) && header.chars().all(char::is_alphanumeric);
    if is_plain && matches!(pieces(header).as_deref(), Ok([Piece::Word(_)])) {
        return header.to_owned();
    }
    let escaped = header
        .chars()
        .flat_map(|c| "[]#'@".contains(c).then_some('\'').into_iter().chain([c]));
    format!("[{}]", String::from_iter(escaped))
}

impl Expression {
    pub fn words(&self) -> impl Iterator<Item = &String> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Word(word) => Some(word),
            Piece::Text(_) => None,
        })
    }

    /// Whether it names another sheet or table.
    pub fn looks_elsewhere(&self) -> bool {
        let is_elsewhere = |text: &str| text.ends_with('!') || text.starts_with('[');
        self.pieces
            .iter()
            .any(|piece| matches!(piece, Piece::Text(text) if is_elsewhere(text)))
    }

    /// A word for which `spell` has nothing is spelled as some cell.
    fn spelled(&self, spell: impl Fn(&str) -> Option<String>) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Word(word) => spell(word).unwrap_or_else(|| "$A1".to_owned()),
            Piece::Text(text) => text.clone(),
        };
        self.pieces.iter().map(text).collect()
    }

    /// A word for which `column` has nothing is a defined name.
    pub fn test(&self, column: impl Fn(&str) -> Option<u32>) -> Test {
        let text = self.spelled(|word| {
            Some(column(word).map_or(word.to_owned(), |col| format!("${}", CellRef::new(0, col))))
        });
        let formula = |text: &str| Formula::parse(text, CellRef::default());
        let comparison = match Expr::parse(&text) {
            Ok(Expr::Operation { first, rest })
                if rest.len() == 1 && compares(rest[0].operator) =>
            {
                let sides = [&*first, &rest[0].operand].map(|side| formula(&side.to_string()));
                Some((rest[0].operator, sides))
            }
            _ => None,
        };
        Test {
            whole: formula(&text),
            comparison,
        }
    }
}

fn compares(operator: Operator) -> bool {
    use Operator::*;
    matches!(
        operator,
        Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual
    )
}

#[test]
fn any_header_can_be_spelled_as_a_word() {
    for header in [
        "Qty",
        "Q1",
        "Unit price",
        "2025",
        "true",
        "Owner's share [%]",
        "# sold",
        "@ risk",
        "Größe",
    ] {
        let expression = Expression::try_from(format!("{} > 0", as_word(header))).unwrap();
        assert_eq!(Vec::from_iter(expression.words()), [header]);
    }
}

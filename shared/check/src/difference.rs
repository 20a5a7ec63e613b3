//! How a formula differs from the one that its neighbours have.

use xldiff_formula::{Axis, CellRef, Formula, Range, Token, TokenKind, tokenize};

#[derive(Debug, PartialEq)]
pub(crate) enum Difference {
    /// They differ at most in spaces and in `$`.
    Nothing,
    /// They differ only in the cells that they read: its own, and the usual ones.
    Cells(Vec<[Range; 2]>),
    Operator,
    /// It has an operator and a number more, as in `=C21*D21+500`.
    Plug,
    /// It has a number where the others read a cell.
    TypedOperand,
    /// It has one term more, or one less.
    Term,
    Other,
}

impl Difference {
    pub fn between(own: &Formula, usual: &Formula, at: CellRef) -> Self {
        let texts = [own, usual].map(|it| it.text(at));
        let [own, usual] = texts.each_ref().map(|text| {
            let tokens = tokenize(text.trim_start_matches(['=', '+']));
            Vec::from_iter(tokens.filter(|it| it.kind != TokenKind::Space))
        });
        let differing = || own.iter().zip(&usual).filter(|(a, b)| !is_same(a, b));
        if own.len() == usual.len()
            && let Some(cells) = differing()
                .map(|(a, b)| Some([range(a)?, range(b)?]))
                .collect::<Option<Vec<_>>>()
        {
            return if cells.is_empty() {
                Self::Nothing
            } else {
                Self::Cells(cells)
            };
        }
        let start = own
            .iter()
            .zip(&usual)
            .take_while(|(a, b)| is_same(a, b))
            .count();
        let [own, usual] = [&own[start..], &usual[start..]];
        let end = own
            .iter()
            .rev()
            .zip(usual.iter().rev())
            .take_while(|(a, b)| is_same(a, b))
            .count();
        let [own, usual] = [own, usual].map(|tokens| {
            let kinds = tokens[..tokens.len() - end].iter().map(|it| it.kind);
            Vec::from_iter(kinds.filter(|it| *it != TokenKind::Prefix))
        });
        use TokenKind::{Area, Number, Operator};
        match (&own[..], &usual[..]) {
            ([Operator], [Operator]) => Self::Operator,
            ([Operator, Number] | [Number, Operator], []) => Self::Plug,
            ([Number], [Area(_)]) => Self::TypedOperand,
            ([Operator, Area(_)] | [Area(_), Operator], [])
            | ([], [Operator, Area(_) | Number] | [Area(_), Operator]) => Self::Term,
            _ => Self::Other,
        }
    }

    /// Whether one reference has slipped across the line in which the formula was filled.
    pub fn slips_across(&self, axis: Axis) -> bool {
        const FARTHEST: u32 = 3;
        let Self::Cells(cells) = self else {
            return false;
        };
        let across = |range: &Range| range.first.line(axis.other());
        matches!(&cells[..], [[own, usual]] if own.span(axis) == usual.span(axis)
            && own.cell_count() == usual.cell_count() && across(own).abs_diff(across(usual)) <= FARTHEST)
    }

    /// Says it in a clause that follows "the formula".
    pub fn describe(&self, others: &str) -> String {
        match self {
            Self::Cells(cells) if cells.len() == 1 => format!(
                "reads {}, where {others} would read {}",
                cells[0][0], cells[0][1]
            ),
            Self::Cells(_) => format!("reads other cells than {others} would"),
            Self::Operator => format!("has another operator than {others}"),
            Self::Plug => format!("has a typed number that {others} do not have"),
            Self::TypedOperand => format!("has a typed number where {others} read a cell"),
            Self::Term => format!("does not have the same terms as {others}"),
            Self::Nothing | Self::Other => format!("differs from {others}"),
        }
    }
}

fn range(token: &Token<'_>) -> Option<Range> {
    match token.kind {
        TokenKind::Area(area) => Some(area.range()),
        _ => None,
    }
}

fn is_same(one: &Token<'_>, other: &Token<'_>) -> bool {
    one.text == other.text || range(one).is_some_and(|it| range(other) == Some(it))
}

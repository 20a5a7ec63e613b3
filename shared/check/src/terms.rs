//! A formula read as a sum: `A1-SUM(B1:B5,C1)` adds A1, and takes away B1:B5 and C1.

use xldiff_formula::{Area, Axis, CellRef, Expr, Operator, Range, Shape, Unary};

pub(crate) struct Term<'t, 'a> {
    pub expr: &'t Expr<'a>,
    pub is_added: bool,
}

pub(crate) fn terms<'t, 'a>(tree: &'t Expr<'a>) -> Vec<Term<'t, 'a>> {
    let mut terms = Vec::new();
    add_terms(tree, true, &mut terms);
    terms
}

fn add_terms<'t, 'a>(expr: &'t Expr<'a>, is_added: bool, terms: &mut Vec<Term<'t, 'a>>) {
    match expr.bare() {
        Expr::Unary(Unary::Minus, inner) => add_terms(inner, !is_added, terms),
        Expr::Call(call) if call.function.name == "SUM" => call
            .arguments
            .iter()
            .for_each(|it| add_terms(it, is_added, terms)),
        Expr::Operation { first, rest }
            if matches!(rest[0].operator, Operator::Add | Operator::Subtract) =>
        {
            add_terms(first, is_added, terms);
            for step in rest {
                add_terms(
                    &step.operand,
                    is_added == (step.operator == Operator::Add),
                    terms,
                );
            }
        }
        expr => terms.push(Term { expr, is_added }),
    }
}

/// A range of the formula's own sheet that a sum or an average takes.
#[derive(Clone, Copy)]
pub(crate) struct Summed {
    pub area: Area,
    pub is_average: bool,
}

impl Summed {
    pub fn all(tree: &Expr<'_>) -> Vec<Self> {
        let calls = tree.calls().into_iter().filter_map(|call| {
            let (is_average, range) = match (call.function.name, &call.arguments[..]) {
                ("SUM", [range]) | ("SUBTOTAL", [Expr::Number(9.0 | 109.0), range]) => {
                    (false, range)
                }
                ("AVERAGE", [range]) => (true, range),
                _ => return None,
            };
            match *range {
                Expr::Area { prefix: "", area } if area.shape == Shape::Block => {
                    Some(Self { area, is_average })
                }
                _ => None,
            }
        });
        calls.collect()
    }

    /// Gives the range and the axis along which it runs, if it stands in line with the formula's cell.
    pub fn in_line_with(self, host: CellRef) -> Option<(Range, Axis)> {
        let range = self.area.placed_at(host).range();
        let is_in_line =
            |axis: &Axis| range.span(axis.other()) == Range::from(host).span(axis.other());
        Some((range, Axis::BOTH.into_iter().find(is_in_line)?))
    }
}

/// Visits each operand of arithmetic, and says whether it is multiplied or divided.
pub(crate) fn for_each_operand<'t, 'a>(
    tree: &'t Expr<'a>,
    mut visit: impl FnMut(&'t Expr<'a>, bool),
) {
    let unsigned = |expr: &'t Expr<'a>| match expr.bare() {
        Expr::Unary(Unary::Minus, inner) => inner.bare(),
        other => other,
    };
    visit(unsigned(tree), false);
    tree.walk(&mut |expr| {
        if let Expr::Operation { first, rest } = expr
            && rest[0].operator.is_arithmetic()
        {
            let is_factor = !matches!(rest[0].operator, Operator::Add | Operator::Subtract);
            let operands = std::iter::once(&**first).chain(rest.iter().map(|it| &it.operand));
            operands.for_each(|it| visit(unsigned(it), is_factor));
        }
    });
}

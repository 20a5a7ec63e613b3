//! Google Sheets exports a formula with a function of its own as
//! `IFERROR(__xludf.DUMMYFUNCTION("the formula"),its last result)`. The result is no part of it.

use xldiff_formula::Expr;

const STAND_IN: &str = "__xludf.DUMMYFUNCTION";

/// The formula that the person wrote, if this is such an export. Both are without their `=`.
pub(crate) fn google_formula(formula: &str) -> Option<String> {
    // Few formulas start so, and the others need not be parsed.
    formula.strip_prefix("IFERROR(_")?;
    let Ok(Expr::Call(call)) = Expr::parse(formula) else {
        return None;
    };
    let Some(Expr::Apply { callee, arguments }) = call.arguments.first() else {
        return None;
    };
    let mut written = String::new();
    // A long formula is cut into several strings.
    arguments.first()?.walk(&mut |expr| {
        if let Expr::Text(text) = expr {
            written += text;
        }
    });
    matches!(**callee, Expr::Name { name, .. } if name.eq_ignore_ascii_case(STAND_IN))
        .then_some(written)
}

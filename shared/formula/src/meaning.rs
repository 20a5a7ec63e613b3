//! Questions that a formula's tree answers: what it calls, names and totals.

use crate::{Call, Expr, Parameter};

impl<'a> Expr<'a> {
    pub fn for_each_child<'t>(&'t self, mut visit: impl FnMut(&'t Expr<'a>)) {
        match self {
            Expr::Call(call) => call.arguments.iter().for_each(visit),
            Expr::Apply { callee, arguments } => {
                visit(callee);
                arguments.iter().for_each(visit);
            }
            Expr::Unary(_, inner) | Expr::Parentheses(inner) => visit(inner),
            Expr::Operation { first, rest } => {
                visit(first);
                rest.iter().for_each(|step| visit(&step.operand));
            }
            Expr::Array(rows) => rows.iter().flatten().for_each(visit),
            _ => {}
        }
    }

    /// Visits this expression and all within it, in the order in which they are written.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Expr<'a>)) {
        visit(self);
        self.for_each_child(|child| child.walk(visit));
    }

    /// Whether this expression, or any within it, passes the test.
    pub fn any(&self, test: impl Fn(&Expr<'a>) -> bool) -> bool {
        let mut is_found = false;
        self.walk(&mut |expr| is_found = is_found || test(expr));
        is_found
    }

    /// The expression without the parentheses and plus signs around it: `x` for `+(x)`.
    pub fn bare(&self) -> &Expr<'a> {
        match self {
            Expr::Parentheses(inner) | Expr::Unary(crate::Unary::Plus, inner) => inner.bare(),
            other => other,
        }
    }

    /// Its calls of Excel's own functions.
    pub fn calls(&self) -> Vec<&Call<'a>> {
        let mut calls = Vec::new();
        self.walk(&mut |expr| {
            if let Expr::Call(call) = expr {
                calls.push(call);
            }
        });
        calls
    }

    /// The defined names that it may use. Those of `LET` and `LAMBDA` are not among them.
    pub fn names(&self) -> Vec<UsedName<'a>> {
        let mut names = Vec::new();
        self.walk(&mut |expr| {
            if let Expr::Name { prefix, name } = *expr {
                names.push(UsedName { prefix, name });
            }
        });
        names
    }

    /// Whether it refers to cells or a sheet that were deleted.
    pub fn is_broken(&self) -> bool {
        self.any(|expr| match expr {
            Expr::Deleted { .. } => true,
            Expr::Area { prefix, .. } | Expr::Name { prefix, .. } => prefix.ends_with("#REF!"),
            _ => false,
        })
    }

    /// Whether it is only a way to type a number, as `5%`, `1/12` and `DATE(2026,1,31)` are.
    pub fn is_constant(&self) -> bool {
        !self.any(|expr| match expr {
            Expr::Number(_) | Expr::Unary(..) | Expr::Parentheses(_) => false,
            Expr::Operation { rest, .. } => !rest[0].operator.is_arithmetic(),
            Expr::Call(call) => call.function.name != "DATE",
            _ => true,
        })
    }

    /// Whether it can only give `TRUE`, `FALSE` or an error.
    pub fn is_test(&self) -> bool {
        match self.bare() {
            Expr::Boolean(_) => true,
            Expr::Operation { rest, .. } => rest[0].operator.compares(),
            Expr::Call(call) if call.function.name == "IF" => {
                call.arguments.iter().skip(1).all(Expr::is_test)
            }
            Expr::Call(call) => call.function.tests,
            _ => false,
        }
    }

    /// Whether it is an area, a name or part of a table.
    pub fn is_reference(&self) -> bool {
        matches!(
            self,
            Expr::Area { .. } | Expr::Name { .. } | Expr::Table { .. }
        )
    }

    /// The areas, names and parts of tables that its totals add up. For
    /// `SUM(A1:A9*costs)/VLOOKUP(B1,D1:E9,2)` they are `A1:A9` and `costs`.
    pub fn totalled(&self) -> Vec<&Expr<'a>> {
        let mut found = Vec::new();
        self.find_totalled(false, &mut found);
        found
    }

    fn find_totalled<'t>(&'t self, is_in_total: bool, found: &mut Vec<&'t Expr<'a>>) {
        match self {
            Expr::Call(call) => {
                for (parameter, argument) in call.parameters() {
                    let is_in_total = match parameter {
                        Parameter::Range | Parameter::Array => call.function.totals,
                        Parameter::Value | Parameter::PassedOn => is_in_total,
                        Parameter::Place | Parameter::Function => false,
                    };
                    argument.find_totalled(is_in_total, found);
                }
            }
            Expr::Apply { .. } => self.for_each_child(|it| it.find_totalled(false, found)),
            _ if is_in_total && self.is_reference() => found.push(self),
            _ => self.for_each_child(|it| it.find_totalled(is_in_total, found)),
        }
    }
}

/// A name as a formula spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UsedName<'a> {
    /// The sheet or workbook whose name it is, with its `!`. Mostly empty.
    pub prefix: &'a str,
    pub name: &'a str,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn totalled(text: &str) -> Vec<String> {
        let tree = Expr::parse(text).unwrap();
        tree.totalled().iter().map(ToString::to_string).collect()
    }

    fn names(text: &str) -> Vec<&str> {
        let names = Expr::parse(text).unwrap().names();
        names.iter().map(|used| used.name).collect()
    }

    #[test]
    fn only_the_ranges_of_a_total_are_totalled() {
        assert_eq!(
            totalled("SUM(A1:A9*costs)/VLOOKUP(B1,D1:E9,2)"),
            ["A1:A9", "costs"]
        );
        assert_eq!(totalled("SUMIF(A:A,B1,T[Qty])"), ["A:A", "T[Qty]"]);
        assert!(totalled("MINUTE(A1:A9)+SUM(INDEX(B1:B9,2),ROW(C1:C9))").is_empty());
    }

    #[test]
    fn names_of_let_and_lambda_hide_defined_names() {
        assert_eq!(names("LET(rate,B2,Rate*tax)"), ["tax"]);
        assert_eq!(names("LET(rate,rate*2,rate)+x"), ["rate", "x"]);
        assert_eq!(names("LAMBDA(x,[y],x+y+S!x)(y)"), ["x", "y"]);
        assert_eq!(names("LET(f,LAMBDA(n,n),f(1)+g(2))"), ["g"]);
    }

    #[test]
    fn a_test_gives_nothing_but_true_or_false() {
        let is_test = |text| Expr::parse(text).unwrap().is_test();
        assert!(
            ["(A1+1=B1)", "AND(A1,B1)", "IF(A1,TRUE,ISNA(B1))"]
                .into_iter()
                .all(is_test)
        );
        assert!(
            !["(A1=B1)*1", "A1&B1", "IF(A1=B1,1,0)", "A1"]
                .into_iter()
                .any(is_test)
        );
    }

    #[test]
    fn text_that_says_ref_is_not_broken() {
        let is_broken = |text| Expr::parse(text).unwrap().is_broken();
        assert!(is_broken("1+S!#REF!") && is_broken("#REF!A1"));
        assert!(!is_broken("\"#REF!\"&A1"));
    }
}

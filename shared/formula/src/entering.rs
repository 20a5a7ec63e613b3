//! What Excel does with a formula that a person types: it refuses some, and takes others for arrays.

use std::ops::RangeInclusive;

use crate::{Axis, Call, Expr, Parameter, Shape, Specifier, TokenKind, Unary, tokenize};

/// Both are in characters.
const LONGEST_FORMULA: usize = 8192;
const LONGEST_LITERAL: usize = 255;

fn argument_counts(function: &str) -> Option<RangeInclusive<usize>> {
    include_str!("argument_counts.txt")
        .lines()
        .find_map(|line| {
            let mut words = line.split(' ');
            let counts = words.next()?.parse().ok()?..=words.next()?.parse().ok()?;
            words.any(|name| name == function).then_some(counts)
        })
}

/// Why Excel would not take a formula, if it would not. The formula is without its `=`.
pub fn why_refused(formula: &str) -> Option<String> {
    let tree = match Expr::parse(formula) {
        Ok(tree) => tree,
        Err(error) => return Some(error.to_string()),
    };
    if formula.chars().count() > LONGEST_FORMULA {
        return Some(format!(
            "a formula may have at most {LONGEST_FORMULA} characters"
        ));
    }
    if tree.any(|it| matches!(it, Expr::Text(text) if text.chars().count() > LONGEST_LITERAL)) {
        return Some(format!(
            "a text in a formula may have at most {LONGEST_LITERAL} characters"
        ));
    }
    tree.calls().into_iter().find_map(|call| {
        let (name, given) = (call.function.name, call.arguments.len());
        let comes_in_pairs = match name {
            "COUNTIFS" | "IFS" => given % 2 == 0,
            "SUMIFS" | "AVERAGEIFS" | "MAXIFS" | "MINIFS" | "LET" => given % 2 == 1,
            _ => true,
        };
        let fits = comes_in_pairs && argument_counts(name).is_none_or(|it| it.contains(&given));
        let plural = if given == 1 { "" } else { "s" };
        (!fits).then(|| format!("{name} cannot take {given} argument{plural}"))
    })
}

/// A formula with `table` before each `[@Qty]` that names no table. `None` if one needs it and there is none.
pub fn with_table_name(formula: &str, table: Option<&str>) -> Option<String> {
    let has_unnamed = Expr::parse(formula)
        .is_ok_and(|tree| tree.any(|it| matches!(it, Expr::Table { table: "", .. })));
    let (mut named, mut before) = (String::new(), None);
    for token in tokenize(formula) {
        if has_unnamed && token.kind == TokenKind::Specifier && before != Some(TokenKind::Name) {
            named += table?;
        }
        named += token.text;
        before = Some(token.kind);
    }
    Some(named)
}

impl Expr<'_> {
    /// Whether it must be stored as a dynamic array: it works on several values where a formula of an
    /// older Excel would take only one. `is_block` says whether a defined name stands for several cells.
    pub fn needs_array(&self, is_block: &dyn Fn(&str) -> bool) -> bool {
        self.needs_array_as(Parameter::Value, is_block)
    }

    fn needs_array_as(&self, parameter: Parameter, is_block: &dyn Fn(&str) -> bool) -> bool {
        let takes_one = parameter == Parameter::Value;
        let operand = if parameter == Parameter::Array {
            parameter
        } else {
            Parameter::Value
        };
        match self {
            Expr::Area { area, .. } => takes_one && area.shape != Shape::Cell,
            Expr::Array(_) => takes_one,
            Expr::Name { name, .. } => takes_one && is_block(name),
            Expr::Table { specifier, .. } => {
                let Specifier { items, columns } = Specifier::parse(specifier);
                let is_one_row = matches!(&items[..], [only] if only != "#data" && only != "#all");
                takes_one && !(is_one_row && columns.len() == 1)
            }
            Expr::Parentheses(inner) => inner.needs_array_as(parameter, is_block),
            Expr::Unary(Unary::Single, _) => false,
            Expr::Unary(Unary::Spill, _) => takes_one,
            Expr::Unary(_, inner) => inner.needs_array_as(operand, is_block),
            Expr::Operation { rest, .. }
                if rest.iter().all(|it| it.operator.joins_references()) =>
            {
                takes_one
            }
            Expr::Call(call) => {
                let is_own_array =
                    call.function.spills || matches!(call.function.name, "LET" | "LAMBDA");
                (is_own_array && parameter != Parameter::Array)
                    || (takes_one && call.may_give_range(is_block))
                    || call.parameters().any(|(own, argument)| {
                        let own = match own {
                            Parameter::PassedOn => parameter,
                            Parameter::Place
                                if takes_one && matches!(call.function.name, "ROW" | "COLUMN") =>
                            {
                                Parameter::Value
                            }
                            own => own,
                        };
                        argument.needs_array_as(own, is_block)
                    })
            }
            _ => {
                let mut needs = false;
                self.for_each_child(|child| needs |= child.needs_array_as(operand, is_block));
                needs
            }
        }
    }
}

impl Call<'_> {
    /// Whether it may give a reference to several cells, as `INDEX(A1:C9,0,2)` and `OFFSET(A1,0,0,3)` do.
    fn may_give_range(&self, is_block: &dyn Fn(&str) -> bool) -> bool {
        let is_left_out = |index| matches!(self.arguments.get(index), None | Some(Expr::Missing));
        let is_number = |index, number| self.arguments.get(index) == Some(&Expr::Number(number));
        let Some(first) = self.arguments.first() else {
            return false;
        };
        match self.function.name {
            "INDIRECT" => true,
            "OFFSET" => [3, 4].into_iter().any(|size| match is_left_out(size) {
                true => first.needs_array(is_block),
                false => !is_number(size, 1.0),
            }),
            "INDEX" => {
                let is_line = matches!(first, Expr::Area { area, .. } if Axis::BOTH.iter().any(|&it| area.range().extent(it) == 1))
                    || matches!(first, Expr::Table { specifier, .. } if Specifier::parse(specifier).columns.len() == 1);
                let means_all = |index| is_left_out(index) || is_number(index, 0.0);
                means_all(1) || (means_all(2) && !is_line)
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_function_with_a_count_is_one_of_excel_s() {
        let lines = include_str!("argument_counts.txt")
            .lines()
            .filter(|it| !it.starts_with('#'));
        for name in lines.flat_map(|line| line.split(' ').skip(2)) {
            assert!(crate::Function::named(name).is_some(), "{name}");
        }
    }

    #[test]
    fn what_excel_refuses_is_refused() {
        let long = format!("LEN(\"{}\")", "x".repeat(256));
        for formula in [
            "ROUND(B2)",
            "SUMIFS(A:A,B:B,1,C:C)",
            "TODAY(1)",
            "1+",
            &long,
        ] {
            assert!(why_refused(formula).is_some(), "{formula}");
        }
        assert_eq!(why_refused("IF(A1,,ROUND(B2,0))+MyMacro()+NOW()"), None);
    }

    #[test]
    fn a_formula_is_an_array_where_it_works_on_several_values() {
        let needs = |formula| {
            Expr::parse(formula)
                .unwrap()
                .needs_array(&|name| name == "costs")
        };
        for formula in [
            "SUM(B2:B5*C2:C5)",
            "B2:B5",
            "SORT(A:A)",
            "MAX(IF(A:A=1,B:B))",
            "costs*2",
            "T[Qty]",
            "INDEX(A1:C9,0,2)",
            "INDEX(A1:C9,2)",
            "OFFSET(A1,0,0,3)",
        ] {
            assert!(needs(formula), "{formula}");
        }
        for formula in [
            "SUM(B2:B5)*rate",
            "SUMPRODUCT(A:A*B:B)",
            "T[@Qty]*2",
            "VLOOKUP(A1,C:D,2,0)",
            "@A:A",
            "INDEX(A:A,2)+INDEX(A1:C9,2,2)",
            "OFFSET(A1,1,0)+SUM(OFFSET(A1,0,0,3))",
        ] {
            assert!(!needs(formula), "{formula}");
        }
    }
}

//! Spells a syntax tree as a formula again, without the spaces that meant nothing.

use std::fmt::{self, Display, Formatter};

use crate::{Expr, Unary};

impl Display for Expr<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Expr::Missing => Ok(()),
            Expr::Number(number) => write_number(*number, f),
            Expr::Text(text) => write!(f, "\"{}\"", text.replace('"', "\"\"")),
            Expr::Boolean(truth) => f.write_str(if *truth { "TRUE" } else { "FALSE" }),
            Expr::Error(text) | Expr::Local(text) => f.write_str(text),
            Expr::OptionalLocal(name) => write!(f, "[{name}]"),
            Expr::Array(rows) => {
                for (index, row) in rows.iter().enumerate() {
                    write!(f, "{}{}", if index == 0 { "{" } else { ";" }, List(row))?;
                }
                f.write_str("}")
            }
            Expr::Area { prefix, area } => write!(f, "{prefix}{area}"),
            Expr::Deleted { prefix } => write!(f, "{prefix}#REF!"),
            Expr::Name { prefix, name } => write!(f, "{prefix}{name}"),
            Expr::Table {
                prefix,
                table,
                specifier,
            } => write!(f, "{prefix}{table}{specifier}"),
            Expr::Call(call) => write!(f, "{}({})", call.function.name, List(&call.arguments)),
            Expr::Apply { callee, arguments } => write!(f, "{callee}({})", List(arguments)),
            Expr::Unary(Unary::Plus, operand) => write!(f, "+{operand}"),
            Expr::Unary(Unary::Minus, operand) => write!(f, "-{operand}"),
            Expr::Unary(Unary::Single, operand) => write!(f, "@{operand}"),
            Expr::Unary(Unary::Percent, operand) => write!(f, "{operand}%"),
            Expr::Unary(Unary::Spill, operand) => write!(f, "{operand}#"),
            Expr::Operation { first, rest } => {
                first.fmt(f)?;
                rest.iter()
                    .try_for_each(|step| write!(f, "{}{}", step.operator.symbol(), step.operand))
            }
            Expr::Parentheses(inner) => write!(f, "({inner})"),
        }
    }
}

/// In plain digits, unless that would take more than twenty zeros.
fn write_number(number: f64, f: &mut Formatter<'_>) -> fmt::Result {
    match number == 0.0 || (1e-20..1e21).contains(&number.abs()) {
        true => write!(f, "{number}"),
        false => write!(f, "{number:E}"),
    }
}

struct List<'t, 'a>(&'t [Expr<'a>]);

impl Display for List<'_, '_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, item) in self.0.iter().enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { "," })?;
        }
        Ok(())
    }
}

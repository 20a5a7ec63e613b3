//! Finds the ranges that a formula reads side by side, and that must therefore keep one size.

use crate::{Area, Expr, Parameter};

/// These take the first cells of their ranges together, then the second cells, and so on.
const PAIRING_FUNCTIONS: &str = "AVERAGEIF AVERAGEIFS CORREL COUNTIFS COVAR COVARIANCE.P COVARIANCE.S \
    FILTER FORECAST FORECAST.LINEAR GROUPBY GROWTH HSTACK INDEX INTERCEPT LINEST LOGEST LOOKUP MAP MAXIFS \
    MINIFS PEARSON PIVOTBY RSQ SLOPE SORTBY STEYX SUMIF SUMIFS SUMPRODUCT SUMX2MY2 SUMX2PY2 SUMXMY2 TREND \
    XIRR XLOOKUP XNPV";

/// Each area comes after its prefix.
type Group<'a> = Vec<(&'a str, Area)>;

impl<'a> Expr<'a> {
    /// `SUMPRODUCT(B2:B9,D2:D9)` and `SUM(B2:B9*D2:D9)` have one such group. `SUM(B2:B9,D2:D9)` has none.
    pub fn ranges_in_step(&self) -> Vec<Group<'a>> {
        let mut groups = Vec::new();
        let outermost = self.shaping_ranges(&mut groups);
        groups.push(outermost);
        groups.retain(|it| it.len() > 1);
        groups
    }

    /// Gives the ranges whose size its result has, and adds the groups that end within it.
    fn shaping_ranges(&self, groups: &mut Vec<Group<'a>>) -> Group<'a> {
        let mut shaping = Vec::new();
        match self {
            Expr::Area { prefix, area } => shaping.push((*prefix, *area)),
            Expr::Call(call) => {
                let name = call.function.name;
                let mut paired = Vec::new();
                for (parameter, argument) in call.parameters() {
                    let ranges = argument.shaping_ranges(groups);
                    match parameter {
                        Parameter::Value | Parameter::PassedOn => shaping.extend(ranges),
                        _ if PAIRING_FUNCTIONS.split(' ').any(|it| it == name) => {
                            paired.extend(ranges)
                        }
                        _ => groups.push(ranges),
                    }
                }
                if name == "INDEX"
                    && let Some(Expr::Call(row)) = call.arguments.get(1)
                    && let ("MATCH" | "XMATCH", Some(searched)) =
                        (row.function.name, row.arguments.get(1))
                {
                    paired.extend(searched.shaping_ranges(&mut Vec::new()));
                }
                groups.push(paired);
            }
            _ => self.for_each_child(|it| shaping.extend(it.shaping_ranges(groups))),
        }
        shaping
    }
}

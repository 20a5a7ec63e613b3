//! Spreads, ranks and the statistics of pairs. IronCalc's one-pass formulas lose the digits of large numbers
//! that lie close together, and it sorts a range anew for each formula of a filled column.

use super::Engine;
use crate::Scalar;
use crate::array::Array;
use crate::budget::Budget;
use crate::operand::{Attempt, Operand};
use crate::scalar::{DIV_0, NA, NUM, to_15_digits};

pub(super) fn mean(numbers: &[f64]) -> f64 {
    let rough = numbers.iter().sum::<f64>() / numbers.len() as f64;
    rough + numbers.iter().map(|it| it - rough).sum::<f64>() / numbers.len() as f64
}

/// The sum of the products of two series' distances from their means.
fn co_deviation(x: &[f64], y: &[f64]) -> f64 {
    let (mean_x, mean_y) = (mean(x), mean(y));
    x.iter()
        .zip(y)
        .map(|(x, y)| (x - mean_x) * (y - mean_y))
        .sum()
}

fn ratio(above: f64, below: f64) -> Attempt<f64> {
    if below > 0.0 {
        Ok(above / below)
    } else {
        Err(DIV_0.into())
    }
}

/// How many of its values have to be looked at: all, unless it ends in many rows with no number.
fn telling_length(array: &Array, budget: &Budget) -> Attempt<usize> {
    let repeats_numbers = array.last_row().iter().any(|it| it.number().is_some());
    let length = if repeats_numbers {
        array.rows * array.columns
    } else {
        array.stored().len()
    };
    budget.spend(length as u64).map(|()| length)
}

/// The places at which both arrays have a number.
fn pairs(y: &Array, x: &Array, budget: &Budget) -> Attempt<(Vec<f64>, Vec<f64>)> {
    if let Some(error) = y.summary().error.or(x.summary().error) {
        return Err(error.into());
    }
    if y.rows * y.columns != x.rows * x.columns {
        return Err(NA.into());
    }
    let both = y
        .all()
        .zip(x.all())
        .take(telling_length(y, budget)?.min(telling_length(x, budget)?));
    Ok(both.filter_map(|(y, x)| y.number().zip(x.number())).unzip())
}

fn of_pairs(function: &str, y: &[f64], x: &[f64], at: f64) -> Attempt<f64> {
    let (count, xx, yy, xy) = (
        x.len() as f64,
        co_deviation(x, x),
        co_deviation(y, y),
        co_deviation(x, y),
    );
    match function {
        "SLOPE" => ratio(xy, xx),
        "INTERCEPT" | "FORECAST" | "FORECAST.LINEAR" => {
            Ok(mean(y) + ratio(xy, xx)? * (at - mean(x)))
        }
        "CORREL" | "PEARSON" => ratio(xy, xx.sqrt() * yy.sqrt()),
        "RSQ" => ratio(xy * xy, xx * yy),
        "STEYX" => Ok(ratio((yy - ratio(xy * xy, xx)?).max(0.0), count - 2.0)?.sqrt()),
        "SUMX2MY2" | "SUMX2PY2" | "SUMXMY2" if x.is_empty() => Err(DIV_0.into()),
        "SUMX2MY2" => Ok(y.iter().zip(x).map(|(a, b)| a * a - b * b).sum()),
        "SUMX2PY2" => Ok(y.iter().zip(x).map(|(a, b)| a * a + b * b).sum()),
        "SUMXMY2" => Ok(y.iter().zip(x).map(|(a, b)| (a - b) * (a - b)).sum()),
        "COVARIANCE.S" => ratio(xy, count - 1.0),
        _ => ratio(xy, count),
    }
}

/// The number at a place, counted from 0, that may lie between two.
fn between(sorted: &[f64], place: f64) -> Attempt<f64> {
    let place = to_15_digits(place);
    if !(0.0..=sorted.len() as f64 - 1.0).contains(&place) {
        return Err(NUM.into());
    }
    let (below, above) = (sorted[place as usize], sorted[place.ceil() as usize]);
    Ok(below + place.fract() * (above - below))
}

fn by_order(function: &str, sorted: &[f64], k: f64) -> Attempt<f64> {
    let count = sorted.len() as f64;
    let share = if function.starts_with("QUARTILE") {
        k.trunc() / 4.0
    } else {
        k
    };
    match function {
        _ if k < 0.0 => Err(NUM.into()),
        "LARGE" | "SMALL" if k < 1.0 || k > count => Err(NUM.into()),
        "LARGE" => between(sorted, count - to_15_digits(k).ceil()),
        "SMALL" => between(sorted, to_15_digits(k).floor() - 1.0),
        "PERCENTILE.EXC" | "QUARTILE.EXC" => between(sorted, share * (count + 1.0) - 1.0),
        _ if share > 1.0 => Err(NUM.into()),
        _ => between(sorted, share * (count - 1.0)),
    }
}

fn rank(function: &str, sorted: &[f64], number: f64, is_ascending: bool) -> Attempt<f64> {
    let (below, not_above) = (
        sorted.partition_point(|&it| it < number),
        sorted.partition_point(|&it| it <= number),
    );
    let before = if is_ascending {
        below
    } else {
        sorted.len() - not_above
    } as f64;
    match not_above - below {
        0 => Err(NA.into()),
        equal if function == "RANK.AVG" => Ok(before + (equal as f64 + 1.0) / 2.0),
        _ => Ok(before + 1.0),
    }
}

impl Engine {
    /// `None` if it is none of these functions, or its arguments are unusual.
    pub(super) fn statistic(
        &self,
        function: &str,
        arguments: &[Operand],
        budget: &Budget,
    ) -> Option<Attempt<f64>> {
        use Operand::{Array, Scalar};
        let paired =
            |y, x, at| pairs(y, x, budget).and_then(|(y, x)| of_pairs(function, &y, &x, at));
        fn sorted(array: &crate::array::Array) -> &[f64] {
            array.notes().sorted_numbers(array.stored())
        }
        Some(match (function, arguments) {
            (
                "STDEV" | "STDEV.S" | "STDEVP" | "STDEV.P" | "VAR" | "VAR.S" | "VARP" | "VAR.P"
                | "DEVSQ" | "AVEDEV" | "STDEVA" | "STDEVPA" | "VARA" | "VARPA",
                _,
            ) => self.spread(function, arguments, budget),
            (
                "SLOPE" | "INTERCEPT" | "CORREL" | "PEARSON" | "RSQ" | "STEYX" | "COVAR"
                | "COVARIANCE.P" | "COVARIANCE.S" | "SUMX2MY2" | "SUMX2PY2" | "SUMXMY2",
                [Array(y), Array(x)],
            ) => paired(y, x, 0.0),
            ("FORECAST" | "FORECAST.LINEAR", [Scalar(at), Array(y), Array(x)]) => {
                self.number(at).and_then(|at| paired(y, x, at))
            }
            (
                "LARGE" | "SMALL" | "PERCENTILE" | "PERCENTILE.INC" | "PERCENTILE.EXC" | "QUARTILE"
                | "QUARTILE.INC" | "QUARTILE.EXC",
                [Array(array), Scalar(k)],
            ) => match array.summary().error {
                Some(error) => Err(error.into()),
                None if array.summary().numbers > array.stored().len() => {
                    self.by_order_of_all(function, array, k, budget)
                }
                None => self
                    .number(k)
                    .and_then(|k| by_order(function, sorted(array), k)),
            },
            ("RANK" | "RANK.EQ" | "RANK.AVG", [Scalar(number), Array(array), order @ ..]) => {
                self.number(number).and_then(|number| {
                    let is_ascending =
                        matches!(order, [Scalar(order)] if self.number(order)? != 0.0);
                    rank(function, sorted(array), number, is_ascending)
                })
            }
            _ => return None,
        })
    }

    /// This is for an array that ends in many rows of one number, as `(A:A="x")*B:B` does.
    fn by_order_of_all(
        &self,
        function: &str,
        array: &Array,
        k: &Scalar,
        budget: &Budget,
    ) -> Attempt<f64> {
        budget.spend_on_array(array.rows, array.columns)?;
        let mut numbers = Vec::from_iter(array.all().filter_map(Scalar::number));
        numbers.sort_unstable_by(f64::total_cmp);
        by_order(function, &numbers, self.number(k)?)
    }

    fn spread(&self, function: &str, arguments: &[Operand], budget: &Budget) -> Attempt<f64> {
        let counts_all = function.ends_with('A');
        let mut numbers = Vec::new();
        for argument in arguments {
            match argument {
                Operand::Array(array) => {
                    for value in array.all().take(telling_length(array, budget)?) {
                        match value {
                            Scalar::Text(_) if counts_all => numbers.push(0.0),
                            Scalar::Boolean(_) if !counts_all => {}
                            Scalar::Empty | Scalar::Text(_) => {}
                            other => numbers.push(self.number(other)?),
                        }
                    }
                }
                Operand::Scalar(Scalar::Empty) => {}
                Operand::Scalar(value) => numbers.push(self.number(value)?),
                _ => numbers.push(0.0),
            }
        }
        let (count, middle, squares) = (
            numbers.len() as f64,
            mean(&numbers),
            co_deviation(&numbers, &numbers),
        );
        let variance = || {
            ratio(
                squares,
                if function.contains('P') {
                    count
                } else {
                    count - 1.0
                },
            )
        };
        match function {
            "DEVSQ" | "AVEDEV" if numbers.is_empty() => Err(NUM.into()),
            "DEVSQ" => Ok(squares),
            "AVEDEV" => Ok(numbers.iter().map(|it| (it - middle).abs()).sum::<f64>() / count),
            _ if function.starts_with("VAR") => variance(),
            _ => Ok(variance()?.sqrt()),
        }
    }
}

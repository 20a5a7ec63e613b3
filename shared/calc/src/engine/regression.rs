//! `LINEST`, `TREND` and their exponential twins. Like Excel, they orthogonalise the variables, which keeps
//! the digits of a fit against years or dates, and they give no weight to a variable that adds nothing.

use std::rc::Rc;

use super::statistics::mean;
use crate::Scalar;
use crate::array::Array;
use crate::budget::Budget;
use crate::operand::{Attempt, Operand};
use crate::scalar::{NA, NUM, REF, VALUE};

/// A variable is redundant if no more than this share of it is left beside the earlier ones.
const REDUNDANT: f64 = 1e-11;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn subtract(from: &mut [f64], times: f64, vector: &[f64]) {
    from.iter_mut()
        .zip(vector)
        .for_each(|(it, part)| *it -= times * part);
}

/// One of the orthogonal directions that the variables span.
struct Direction {
    values: Vec<f64>,
    /// How much of each variable makes it.
    recipe: Vec<f64>,
    square: f64,
}

struct Fit {
    slopes: Vec<f64>,
    intercept: f64,
    directions: Vec<Direction>,
    /// The means of the variables, or zeros for a line through the origin.
    centres: Vec<f64>,
    explained: f64,
    residual: f64,
}

impl Fit {
    fn new(y: &[f64], variables: &[Vec<f64>], has_intercept: bool) -> Self {
        let centre = |series: &[f64]| if has_intercept { mean(series) } else { 0.0 };
        let centred =
            |series: &[f64], centre: f64| Vec::from_iter(series.iter().map(|it| it - centre));
        let centres = Vec::from_iter(variables.iter().map(|it| centre(it)));
        let mut directions: Vec<Direction> = Vec::new();
        for (index, variable) in variables.iter().enumerate() {
            let (mut values, mut recipe) = (
                centred(variable, centres[index]),
                vec![0.0; variables.len()],
            );
            recipe[index] = 1.0;
            // A second pass takes out what rounding left of the first.
            for earlier in directions.iter().chain(&directions) {
                let share = dot(&values, &earlier.values) / earlier.square;
                subtract(&mut values, share, &earlier.values);
                subtract(&mut recipe, share, &earlier.recipe);
            }
            let square = dot(&values, &values);
            if square > REDUNDANT.powi(2) * dot(variable, variable) {
                directions.push(Direction {
                    values,
                    recipe,
                    square,
                });
            }
        }
        let (mut rest, mut slopes, mut explained) =
            (centred(y, centre(y)), vec![0.0; variables.len()], 0.0);
        for direction in &directions {
            let share = dot(&rest, &direction.values) / direction.square;
            subtract(&mut rest, share, &direction.values);
            subtract(&mut slopes, -share, &direction.recipe);
            explained += share * share * direction.square;
        }
        let intercept = centre(y) - dot(&slopes, &centres);
        Self {
            slopes,
            intercept,
            directions,
            centres,
            explained,
            residual: dot(&rest, &rest),
        }
    }

    /// The four rows of `LINEST` below the coefficients.
    fn statistics(&self, count: usize, has_intercept: bool) -> Vec<Scalar> {
        let used = self.directions.len() as f64;
        let freedom = count as f64 - used - f64::from(has_intercept);
        let variance = if freedom > 0.0 {
            self.residual / freedom
        } else {
            0.0
        };
        let error = |own: f64, weight: &dyn Fn(&[f64]) -> f64| {
            let parts = self
                .directions
                .iter()
                .map(|it| weight(&it.recipe).powi(2) / it.square);
            Scalar::from((variance * (own + parts.sum::<f64>())).sqrt())
        };
        let mut rows = Vec::from_iter(
            (0..self.slopes.len())
                .rev()
                .map(|index| error(0.0, &|it| it[index])),
        );
        rows.push(if has_intercept {
            error(1.0 / count as f64, &|it| dot(it, &self.centres))
        } else {
            Scalar::Error(NA)
        });
        let total = self.explained + self.residual;
        let r_squared = if total > 0.0 {
            self.explained / total
        } else {
            1.0
        };
        for pair in [
            [r_squared, variance.sqrt()],
            [self.explained / used / variance, freedom],
            [self.explained, self.residual],
        ] {
            rows.extend(pair.map(Scalar::from));
            rows.extend(std::iter::repeat_n(
                Scalar::Error(NA),
                self.slopes.len() - 1,
            ));
        }
        rows
    }
}

/// How the known values of x lie beside those of y.
#[derive(Clone, Copy)]
enum Layout {
    OneVariable,
    InColumns,
    InRows,
}

impl Layout {
    fn variables(self, array: &Array) -> Attempt<Vec<Vec<f64>>> {
        let numbers = numbers(array)?;
        Ok(match self {
            Self::OneVariable => vec![numbers],
            Self::InRows => numbers.chunks(array.columns).map(<[f64]>::to_vec).collect(),
            Self::InColumns => {
                let column = |first| {
                    numbers
                        .iter()
                        .copied()
                        .skip(first)
                        .step_by(array.columns)
                        .collect()
                };
                (0..array.columns).map(column).collect()
            }
        })
    }
}

fn numbers(array: &Array) -> Attempt<Vec<f64>> {
    array
        .all()
        .map(|it| it.number().ok_or(VALUE.into()))
        .collect()
}

pub(super) fn call(function: &str, arguments: &[Operand], budget: &Budget) -> Attempt<Operand> {
    let (predicts, is_exponential) = (
        matches!(function, "TREND" | "GROWTH"),
        matches!(function, "LOGEST" | "GROWTH"),
    );
    let array = |index: usize| match arguments.get(index) {
        Some(Operand::Array(array)) => budget
            .spend_on_array(array.rows, array.columns)
            .map(|()| Some(Rc::clone(array))),
        Some(Operand::Scalar(Scalar::Error(error))) => Err((*error).into()),
        _ => Ok(None),
    };
    let switch = |index: usize, if_left_out: bool| match arguments.get(index) {
        Some(Operand::Scalar(value)) => value.to_boolean(),
        _ => Ok(if_left_out),
    };
    let known_y = array(0)?.ok_or(VALUE)?;
    let (rows, columns) = (known_y.rows, known_y.columns);
    let counting = || {
        Rc::new(Array::new(
            rows,
            columns,
            (1..=rows * columns).map(|it| (it as f64).into()).collect(),
        ))
    };
    let known_x = array(1)?.unwrap_or_else(counting);
    let layout = match (known_x.rows == rows, known_x.columns == columns) {
        (true, true) => Layout::OneVariable,
        (true, false) if columns == 1 => Layout::InColumns,
        (false, true) if rows == 1 => Layout::InRows,
        _ => return Err(REF.into()),
    };
    let (mut y, variables) = (numbers(&known_y)?, layout.variables(&known_x)?);
    if is_exponential {
        y = y
            .iter()
            .map(|&it| if it > 0.0 { Ok(it.ln()) } else { Err(NUM) })
            .collect::<Result<_, _>>()?;
    }
    budget.spend((variables.len() as u64).pow(2) * (y.len() + variables.len()) as u64)?;
    let has_intercept = switch(2 + usize::from(predicts), true)?;
    let fit = Fit::new(&y, &variables, has_intercept);
    let unlogged = |number: f64| Scalar::from(if is_exponential { number.exp() } else { number });
    if !predicts {
        let mut values = Vec::from_iter(
            fit.slopes
                .iter()
                .rev()
                .chain([&fit.intercept])
                .map(|&it| unlogged(it)),
        );
        let columns = values.len();
        if switch(3, false)? {
            values.extend(fit.statistics(y.len(), has_intercept));
        }
        return Ok(Operand::of_array(Array::new(
            values.len() / columns,
            columns,
            values,
        )));
    }
    let new_x = array(2)?.unwrap_or(known_x);
    let new = layout.variables(&new_x)?;
    if new.len() != variables.len() {
        return Err(REF.into());
    }
    let centre_y = fit.intercept + dot(&fit.slopes, &fit.centres);
    let predict = |point: usize| {
        let parts = (0..new.len()).map(|it| fit.slopes[it] * (new[it][point] - fit.centres[it]));
        unlogged(centre_y + parts.sum::<f64>())
    };
    let (rows, columns) = match layout {
        Layout::OneVariable => (new_x.rows, new_x.columns),
        Layout::InColumns => (new_x.rows, 1),
        Layout::InRows => (1, new_x.columns),
    };
    Ok(Operand::of_array(Array::new(
        rows,
        columns,
        (0..rows * columns).map(predict).collect(),
    )))
}

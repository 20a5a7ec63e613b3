//! The plainest calls of the functions that models use in every row. A call through IronCalc takes
//! microseconds, a hundred times what these do. Anything else is left to it, and a test shows that
//! the two agree.

use crate::Scalar;
use crate::operand::Operand;
use crate::scalar::{NA, to_15_digits};

pub(super) fn result(function: &str, arguments: &[Operand]) -> Option<Scalar> {
    use Operand::Scalar as One;
    use Scalar::{Boolean, Error, Number};
    Some(match (function, arguments) {
        ("ROUND", [One(Number(number)), One(Number(digits))]) => rounded(*number, *digits)?.into(),
        ("ABS", [One(Number(number))]) => number.abs().into(),
        ("NOT", [One(Boolean(truth))]) => Boolean(!truth),
        ("ISBLANK", [One(value)]) => Boolean(*value == Scalar::Empty),
        ("ISERROR", [One(value)]) => Boolean(matches!(value, Error(_))),
        ("ISNA", [One(value)]) => Boolean(*value == Error(NA)),
        ("ISNUMBER", [One(value)]) => Boolean(matches!(value, Number(_))),
        _ => return None,
    })
}

fn rounded(number: f64, digits: f64) -> Option<f64> {
    let scale = (digits.fract() == 0.0 && (0.0..=10.0).contains(&digits))
        .then(|| 10f64.powi(digits as i32))?;
    let scaled = Some(number * scale).filter(|scaled| scaled.abs() < 1e13)?;
    // 2.675 is a little less than that as a double, and Excel still rounds it up.
    let is_near_half = (scaled.abs().fract() - 0.5).abs() < 1e-14 * scaled.abs();
    Some(
        if is_near_half {
            to_15_digits(scaled)
        } else {
            scaled
        }
        .round()
            / scale,
    )
}

#[cfg(test)]
mod tests {
    use xldiff_formula::Function;

    use super::super::scratch::Scratch;
    use super::*;

    #[test]
    fn each_shortcut_gives_what_ironcalc_gives() {
        let names = "ROUND ROUND ROUND ABS NOT ISBLANK ISERROR ISNA ISNUMBER";
        let (mut scratch, mut random) = (Scratch::new().unwrap(), fastrand::Rng::with_seed(1));
        let value = |random: &mut fastrand::Rng| match random.u8(..8) {
            0 => Scalar::Empty,
            1 => Scalar::Error(NA),
            2 | 3 => Scalar::Boolean(random.bool()),
            4 | 5 => f64::from(random.u8(..4)).into(),
            _ => (f64::from(random.i32(-99_999..99_999) * 5) / 1000.0).into(),
        };
        let mut compared = 0;
        for name in names.split(' ').cycle().take(30_000) {
            let count = random.usize(1..3);
            let arguments = Vec::from_iter((0..count).map(|_| Operand::Scalar(value(&mut random))));
            let Some(ours) = result(name, &arguments) else {
                continue;
            };
            let theirs = scratch.call(Function::named(name).unwrap(), &arguments);
            assert!(
                matches!(&theirs, Ok(Operand::Scalar(it)) if *it == ours),
                "{name}{arguments:?}: {theirs:?}"
            );
            compared += 1;
        }
        assert!(compared > 5000);
    }
}

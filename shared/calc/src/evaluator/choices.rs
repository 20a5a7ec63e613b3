//! `IF` and the other functions that work out only the argument that they choose.

use super::core::{Evaluator, Mode, all};
use crate::Scalar;
use crate::operand::{Attempt, Operand, Stop};
use crate::program::Call;
use crate::scalar::{NA, VALUE};

enum Choice {
    Argument(usize),
    Value(Scalar),
}

impl Evaluator<'_> {
    pub(super) fn choose(&mut self, call: &Call, mode: Mode) -> Attempt<Operand> {
        let (name, count) = (call.function.name, call.arguments.len());
        if count < 2 {
            return Err(Stop::unknown(format!("{name} has too few arguments")));
        }
        // The first test that turns out to be an array ends the choosing, and is kept.
        let mut several = None;
        let choice = self.choice(name, count, &mut |this, index| match this
            .values(&call.arguments[index].node, mode)?
        {
            Operand::Scalar(value) => Ok(value),
            Operand::Missing => Ok(Scalar::Empty),
            array => {
                several = Some((index, array));
                Err(VALUE.into())
            }
        });
        if let Some((index, array)) = several {
            let arguments =
                call.arguments
                    .iter()
                    .enumerate()
                    .map(|(other, argument)| match other == index {
                        true => Ok(array.clone()),
                        false => self.values(&argument.node, mode),
                    });
            let arguments = all(arguments)?;
            return self.choose_for_each(name, &arguments);
        }
        match choice? {
            Choice::Value(value) => Ok(value.into()),
            Choice::Argument(index) => match self.evaluate(&call.arguments[index].node, mode)? {
                Operand::Missing => Ok(0.0.into()),
                chosen => Ok(chosen),
            },
        }
    }

    fn choose_for_each(&mut self, name: &str, arguments: &[Operand]) -> Attempt<Operand> {
        self.for_each_place(&Vec::from_iter(arguments), |this, spot| {
            let value = |index: usize| spot.of(&arguments[index]).clone();
            Ok(
                match this.choice(name, arguments.len(), &mut |_, index| Ok(value(index)))? {
                    Choice::Value(value) => value,
                    // Within an array, an empty cell that is chosen counts as zero.
                    Choice::Argument(index) if value(index) == Scalar::Empty => 0.0.into(),
                    Choice::Argument(index) => value(index),
                },
            )
        })
    }

    /// `test` gives the value of an argument, and is only asked for those that decide.
    fn choice(
        &mut self,
        name: &str,
        count: usize,
        test: &mut dyn FnMut(&mut Self, usize) -> Attempt<Scalar>,
    ) -> Attempt<Choice> {
        let first = test(self, 0)?;
        Ok(match name {
            "IF" if first.to_boolean()? => Choice::Argument(1),
            "IF" if count > 2 => Choice::Argument(2),
            "IF" => Choice::Value(Scalar::Boolean(false)),
            "IFERROR" if matches!(first, Scalar::Error(_)) => Choice::Argument(1),
            "IFNA" if first == Scalar::Error(NA) => Choice::Argument(1),
            "IFERROR" | "IFNA" => Choice::Value(first),
            "CHOOSE" => match self.number(&first)? as usize {
                index if (1..count).contains(&index) => Choice::Argument(index),
                _ => return Err(VALUE.into()),
            },
            "IFS" if first.to_boolean()? => Choice::Argument(1),
            "IFS" => {
                for index in (2..count - 1).step_by(2) {
                    if test(self, index)?.to_boolean()? {
                        return Ok(Choice::Argument(index + 1));
                    }
                }
                return Err(NA.into());
            }
            _ => {
                for index in (1..count - 1).step_by(2) {
                    if first.compare(&test(self, index)?)?.is_eq() {
                        return Ok(Choice::Argument(index + 1));
                    }
                }
                // With an even count, the last argument of `SWITCH` is its default.
                match count.is_multiple_of(2) {
                    true => Choice::Argument(count - 1),
                    false => return Err(NA.into()),
                }
            }
        })
    }
}

//! A call of one of Excel's functions: its arguments are prepared as the table of functions says,
//! and it goes to the evaluator's own code or to the engine.

use std::rc::Rc;

use xldiff_formula::{Axis, Function, Outside, Parameter};

use super::core::{Evaluator, Mode, all, misplaced_functions};
use crate::Scalar;
use crate::array::Array;
use crate::operand::{Attempt, Operand, Stop};
use crate::program::{Argument, Call};

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call, mode: Mode) -> Attempt<Operand> {
        let function = call.function;
        if matches!(
            function.name,
            "IF" | "IFS" | "IFERROR" | "IFNA" | "CHOOSE" | "SWITCH"
        ) {
            return self.choose(call, mode);
        }
        if function.name == "SUMPRODUCT"
            && let Some(sum) = self.conditional_sum(call)?
        {
            return Ok(sum.into());
        }
        let arguments = all(call.arguments.iter().map(|it| self.argument(it, mode)))?;
        self.call_with(function, arguments, mode)
    }

    fn argument(&mut self, argument: &Argument, mode: Mode) -> Attempt<Operand> {
        match argument.parameter {
            Parameter::Value => self.values(&argument.node, mode),
            Parameter::Array => self.evaluate(&argument.node, Mode::Array),
            _ => self.evaluate(&argument.node, mode),
        }
    }

    /// Where the function takes one value and is given several, it is called for each.
    pub(super) fn call_with(
        &mut self,
        function: &'static Function,
        arguments: Vec<Operand>,
        mode: Mode,
    ) -> Attempt<Operand> {
        let is_several = |index: usize| {
            matches!(arguments[index], Operand::Array(_))
                && function.parameter(index) == Parameter::Value
        };
        if !(0..arguments.len()).any(is_several) {
            return self.call_once(function, arguments, mode);
        }
        let several = (0..arguments.len()).filter(|&index| is_several(index));
        let arrays = Vec::from_iter(several.clone().map(|index| &arguments[index]));
        // `YEAR($A$2:$A$9000)`, filled down, makes the same array in every row.
        let engine = &self.workbook.engine;
        engine.remembered(function, &arguments, || {
            self.for_each_place(&arrays, |this, spot| {
                let mut single = arguments.clone();
                for index in several.clone() {
                    single[index] = spot.of(&arguments[index]).clone().into();
                }
                let result = this.call_once(function, single, mode)?;
                this.first_value(&result)
            })
        })
    }

    fn call_once(
        &mut self,
        function: &'static Function,
        arguments: Vec<Operand>,
        mode: Mode,
    ) -> Attempt<Operand> {
        match (function.name, &arguments[..]) {
            ("SUM" | "COUNT" | "COUNTA" | "MIN" | "MAX" | "AVERAGE", _) => {
                self.plain_total(function.name, &arguments)
            }
            ("COUNTBLANK", [cells]) => self.count_blank(cells),
            ("SUMPRODUCT", [_, ..]) => self.sum_product(&arguments),
            (
                "SUMIF" | "SUMIFS" | "COUNTIF" | "COUNTIFS" | "AVERAGEIF" | "AVERAGEIFS" | "MINIFS"
                | "MAXIFS",
                _,
            ) => self.with_criteria(function.name, &arguments),
            ("SUBTOTAL", [_, _, ..]) => self.subtotal(&arguments),
            ("AGGREGATE", [_, _, _, ..]) => self.aggregate(&arguments),

            ("MATCH", [_, _, ..]) => self.match_call(&arguments),
            ("XMATCH", [_, _, ..]) => self.xmatch(&arguments),
            ("VLOOKUP", [_, _, _, ..]) => self.table_lookup(&arguments, Axis::Row),
            ("HLOOKUP", [_, _, _, ..]) => self.table_lookup(&arguments, Axis::Column),
            ("LOOKUP", [_, _, ..]) => self.lookup(&arguments),
            ("XLOOKUP", [_, _, _, ..]) => self.xlookup(&arguments),

            ("INDEX", [_, _, ..]) => self.index(&arguments),
            ("OFFSET", [_, _, _, ..]) => self.offset(&arguments),
            ("INDIRECT", [_, ..]) => self.indirect(&arguments),
            ("TRIMRANGE", [_, ..]) => self.trim_range(&arguments),
            ("ROW", _) => self.line_numbers(arguments.first(), Axis::Row, mode),
            ("COLUMN", _) => self.line_numbers(arguments.first(), Axis::Column, mode),
            ("CELL", [_, _]) => self.cell_fact(&arguments),
            ("ROWS" | "COLUMNS" | "AREAS" | "ISREF" | "ISFORMULA" | "FORMULATEXT", [cells]) => {
                self.fact(function.name, cells)
            }
            ("SHEET" | "SHEETS", _) => self.sheet_fact(function.name, arguments.first()),
            ("N" | "T" | "TYPE", [operand]) => self.kind_of_value(function, operand),

            ("ISOMITTED", [argument]) => {
                Ok(Scalar::Boolean(matches!(argument, Operand::Missing)).into())
            }
            ("MAP", [arrays @ .., callee]) => self.map(arrays, callee),
            ("REDUCE", [start, array, callee]) => self.fold(start, array, callee, |_| {}),
            ("SCAN", [start, array, callee]) => self.scan(start, array, callee),
            ("BYROW", [array, callee]) => self.by_line(array, callee, Axis::Row),
            ("BYCOL", [array, callee]) => self.by_line(array, callee, Axis::Column),
            ("MAKEARRAY", [_, _, callee]) => self.make_array(&arguments, callee),
            ("HSTACK" | "VSTACK", [_, ..]) if arguments.iter().all(Operand::is_function) => {
                Ok(match function.name {
                    "HSTACK" => Operand::of_items(1, arguments.len(), arguments),
                    _ => Operand::of_items(arguments.len(), 1, arguments),
                })
            }

            ("GROUPBY", [_, _, _, ..]) => self.group_by(&arguments),
            ("PIVOTBY", [_, _, _, _, ..]) => self.pivot_by(&arguments),
            ("GETPIVOTDATA", [_, _, ..]) => self.pivot_data(&arguments),
            _ => self.by_engine(function, arguments),
        }
    }

    pub(super) fn by_engine(
        &mut self,
        function: &'static Function,
        mut arguments: Vec<Operand>,
    ) -> Attempt<Operand> {
        refuse_outside(function)?;
        let mut is_waiting = false;
        for (index, argument) in arguments.iter_mut().enumerate() {
            let parameter = function.parameter(index);
            if let (Operand::Scalar(Scalar::Error(error)), Parameter::Array, false) =
                (&argument, parameter, function.spills)
            {
                return Err(Stop::Error(error));
            }
            match self.for_engine(argument, parameter) {
                Err(Stop::Waiting) => is_waiting = true,
                other => other?,
            }
        }
        if is_waiting {
            return Err(Stop::Waiting);
        }
        self.workbook
            .engine
            .call(function, &arguments, &self.workbook.budget)
    }

    /// A cell stays a range, since `MAX(A1)` passes over text and `MAX("1")` does not.
    fn for_engine(&mut self, argument: &mut Operand, parameter: Parameter) -> Attempt<()> {
        match argument {
            Operand::Lambda(..) | Operand::Function(_) if parameter == Parameter::Array => {
                return Err(misplaced_functions());
            }
            Operand::Reference(_) | Operand::Union(_) | Operand::Functions(_) => {
                *argument = Operand::Array(self.all_values(argument)?)
            }
            Operand::Scalar(Scalar::Error(_)) => {}
            Operand::Scalar(value) if parameter == Parameter::Array => {
                *argument = Operand::Array(Rc::new(Array::single(value.clone())));
            }
            Operand::Lambda(..) | Operand::Function(_) => {
                *argument = self.first_value(argument)?.into()
            }
            _ => {}
        }
        Ok(())
    }

    /// `N` and `T` take the first cell of a range, and each value of an array.
    fn kind_of_value(
        &mut self,
        function: &'static Function,
        operand: &Operand,
    ) -> Attempt<Operand> {
        const TYPE_OF_ARRAY: f64 = 64.0;
        let is_several = Axis::BOTH.into_iter().any(|axis| operand.extent(axis) > 1);
        match operand {
            _ if function.name == "TYPE" && is_several => Ok(TYPE_OF_ARRAY.into()),
            Operand::Array(_) => self.for_each_place(&[operand], |this, spot| {
                let result = this.by_engine(function, vec![spot.of(operand).clone().into()])?;
                this.first_value(&result)
            }),
            _ => {
                let value = self.first_value(operand)?;
                self.by_engine(function, vec![value.into()])
            }
        }
    }
}

fn refuse_outside(function: &Function) -> Attempt<()> {
    let what = match function.outside {
        None => return Ok(()),
        Some(Outside::Clock) => "reads the clock",
        Some(Outside::Chance) => "gives random numbers",
        Some(Outside::Machine) => "asks about the computer or the file",
        Some(Outside::PivotTable) => "reads a pivot table",
        Some(Outside::Service) => "reaches outside the workbook",
    };
    Err(Stop::unknown(format!("{} {what}", function.name)))
}

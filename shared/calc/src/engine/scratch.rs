//! A small IronCalc workbook, in which one call at a time is laid out and calculated.

use std::sync::Arc;

use foldhash::HashMap;
use ironcalc_base::Model;
use ironcalc_base::expressions::parser::static_analysis::StaticResult;
use ironcalc_base::expressions::parser::{Node, new_parser_english};
use ironcalc_base::expressions::token::Error;
use ironcalc_base::expressions::types::CellReferenceRC;
use ironcalc_base::types::{ArrayKind, Cell, FormulaValue, SpillValue};
use xldiff_formula::{Function, MAX_ROWS};

use super::cost::rows_given;
use crate::Scalar;
use crate::array::Array;
use crate::operand::{Attempt, Operand, Stop};
use crate::scalar::{CALC, DIV_0, NA, NAME, NULL, NUM, REF, SPILL, VALUE};

/// The call stands in A1 of the first sheet, and spills from there.
const CALL_SHEET: usize = 0;
/// The arrays of one call stand under each other here. Its first row stays empty.
const ARGUMENT_SHEET: usize = 1;

const ERRORS: [(&str, Error); 9] = [
    (CALC, Error::CALC),
    (DIV_0, Error::DIV),
    (NA, Error::NA),
    (NAME, Error::NAME),
    (NULL, Error::NULL),
    (NUM, Error::NUM),
    (REF, Error::REF),
    (SPILL, Error::SPILL),
    (VALUE, Error::VALUE),
];

pub(super) struct Scratch {
    model: Model<'static>,
    /// A call of each function with no arguments. Only IronCalc's parser can make one.
    calls: HashMap<&'static str, Node>,
    /// How many rows of the argument sheet this call has taken.
    rows_taken: usize,
}

impl Scratch {
    pub fn new() -> Option<Self> {
        let mut model = Model::new_empty("scratch", "en", "UTC", "en").ok()?;
        model.new_sheet();
        // IronCalc only looks for formulas on a sheet that lists one.
        model.workbook.worksheets[CALL_SHEET].shared_formulas = vec![String::new()];
        Some(Self {
            model,
            calls: HashMap::default(),
            rows_taken: 0,
        })
    }

    pub fn call(&mut self, function: &'static Function, arguments: &[Operand]) -> Attempt<Operand> {
        if std::mem::replace(&mut self.rows_taken, 1) > 1 {
            self.clear(ARGUMENT_SHEET);
        }
        self.model.workbook.shared_strings.clear();
        let mut call = self
            .calls
            .entry(function.name)
            .or_insert_with(|| parsed(function))
            .clone();
        let Node::FunctionKind { args, .. } = &mut call else {
            return Err(Stop::unknown(format!(
                "the engine has no function {}",
                function.name
            )));
        };
        for argument in arguments {
            args.push(match argument {
                Operand::Scalar(value) => literal(value),
                Operand::Array(array) => self.lay_out(array, rows_given(array, arguments))?,
                _ => Node::EmptyArgKind,
            });
        }
        let formulas = &mut self.model.parsed_formulas[CALL_SHEET];
        formulas.clear();
        formulas.push((Arc::new(call), StaticResult::Unknown));
        let (f, s, v) = (0, 0, FormulaValue::Unevaluated);
        let cell = match function.spills {
            true => Cell::ArrayFormula {
                f,
                s,
                v,
                r: (1, 1),
                kind: ArrayKind::Dynamic,
            },
            false => Cell::CellFormula { f, s, v },
        };
        self.model.workbook.worksheets[CALL_SHEET]
            .sheet_data
            .set_cell(1, 1, cell);
        self.model.evaluate();

        let result = self.result();
        if function.spills {
            self.clear(CALL_SHEET);
        }
        let refusal = || {
            format!(
                "the engine cannot calculate {} with these arguments",
                function.name
            )
        };
        result.ok_or_else(|| Stop::unknown(refusal()))
    }

    fn clear(&mut self, sheet: usize) {
        self.model.workbook.worksheets[sheet].sheet_data = Default::default();
    }

    /// Writes an array's first rows to a sheet, and gives the reference to them.
    fn lay_out(&mut self, array: &Array, rows: usize) -> Attempt<Node> {
        let top = self.rows_taken;
        self.rows_taken += rows;
        if self.rows_taken > MAX_ROWS as usize {
            return Err(Stop::unknown("its arrays are too tall for the engine"));
        }
        self.write(ARGUMENT_SHEET, top, array, rows);
        Ok(range(ARGUMENT_SHEET, top, rows, array.columns))
    }

    fn write(&mut self, sheet: usize, top: usize, array: &Array, rows: usize) {
        let workbook = &mut self.model.workbook;
        for row in 0..rows {
            for column in 0..array.columns {
                let cell = match array.get(row, column) {
                    Scalar::Empty => continue,
                    &Scalar::Number(v) => Cell::NumberCell { v, s: 0 },
                    &Scalar::Boolean(v) => Cell::BooleanCell { v, s: 0 },
                    Scalar::Error(error) => Cell::ErrorCell {
                        ei: engine_error(error),
                        s: 0,
                    },
                    Scalar::Text(text) => {
                        workbook.shared_strings.push(text.to_string());
                        let si = workbook.shared_strings.len() as i32 - 1;
                        Cell::SharedString { si, s: 0 }
                    }
                };
                let data = &mut workbook.worksheets[sheet].sheet_data;
                data.set_cell((top + row + 1) as i32, column as i32 + 1, cell);
            }
        }
    }

    /// `None` for one of IronCalc's own errors, which say that it cannot do something.
    fn result(&self) -> Option<Operand> {
        let sheet = &self.model.workbook.worksheets[CALL_SHEET];
        let Cell::ArrayFormula {
            r: (columns, rows), ..
        } = *sheet.cell(1, 1)?
        else {
            return scalar_of(&*sheet.cell(1, 1)?).map(Operand::Scalar);
        };
        let places = (1..=rows).flat_map(|row| (1..=columns).map(move |column| (row, column)));
        let values = places.map(|(row, column)| scalar_of(&*sheet.cell(row, column)?));
        let values = values.collect::<Option<_>>()?;
        Some(Operand::of_array(Array::new(
            rows as usize,
            columns as usize,
            values,
        )))
    }
}

fn parsed(function: &Function) -> Node {
    let sheet = "Sheet1".to_owned();
    let mut parser = new_parser_english(vec![sheet.clone()], Vec::new(), Default::default());
    let context = CellReferenceRC {
        sheet,
        row: 1,
        column: 1,
    };
    parser.parse(&format!("{}()", function.name), &context)
}

fn literal(value: &Scalar) -> Node {
    match value {
        Scalar::Empty => Node::ReferenceKind {
            sheet_name: None,
            sheet_index: ARGUMENT_SHEET as u32,
            absolute_row: true,
            absolute_column: true,
            row: 1,
            column: 1,
        },
        Scalar::Number(number) => Node::NumberKind(*number),
        Scalar::Text(text) => Node::StringKind(text.replace('"', "\"\"")),
        Scalar::Boolean(truth) => Node::BooleanKind(*truth),
        Scalar::Error(error) => Node::ErrorKind(engine_error(error)),
    }
}

fn range(sheet: usize, top: usize, rows: usize, columns: usize) -> Node {
    Node::RangeKind {
        sheet_name: None,
        sheet_index: sheet as u32,
        absolute_row1: true,
        absolute_column1: true,
        row1: top as i32 + 1,
        column1: 1,
        absolute_row2: true,
        absolute_column2: true,
        row2: (top + rows) as i32,
        column2: columns as i32,
    }
}

/// An error that IronCalc does not know is still an error to it, and no result if it comes back.
fn engine_error(error: &str) -> Error {
    let known = ERRORS.into_iter().find(|(name, _)| *name == error);
    known.map_or(Error::ERROR, |(_, error)| error)
}

fn scalar_of(cell: &Cell) -> Option<Scalar> {
    let error = |error: &Error| {
        let known = ERRORS.into_iter().find(|(_, known)| known == error);
        known.map(|(name, _)| Scalar::Error(name))
    };
    match cell {
        Cell::CellFormula { v, .. } | Cell::ArrayFormula { v, .. } => match v {
            FormulaValue::Number(number) => Some((*number).into()),
            FormulaValue::Text(text) => Some(text.as_str().into()),
            FormulaValue::Boolean(truth) => Some(Scalar::Boolean(*truth)),
            FormulaValue::Error { ei, .. } => error(ei),
            FormulaValue::Unevaluated => None,
        },
        Cell::SpillCell { v, .. } => match v {
            SpillValue::Number(number) => Some((*number).into()),
            SpillValue::Text(text) => Some(text.as_str().into()),
            SpillValue::Boolean(truth) => Some(Scalar::Boolean(*truth)),
            SpillValue::Error(ei) => error(ei),
        },
        _ => None,
    }
}

//! What `<row>`, `<c>` and `<f>` mean (ECMA-376 part 1, 18.3.1), however they were scanned.

use std::borrow::Cow;
use std::collections::HashMap;

use xldiff_formula::{CellRef, MAX_ROWS, Range};
use xldiff_package::ReadError;
use xldiff_package::xml::decode_escapes;
use xldiff_snapshot::{FillKind, FormulaId, Number, TextId, Value};

use super::{Line, SheetBuilder, SheetContent};

/// An element that takes its attributes one at a time.
pub(super) trait Attributes: Default {
    fn set(&mut self, name: &[u8], value: &[u8]);
}

#[inline]
fn integer(text: &[u8]) -> Option<u32> {
    let text = text.trim_ascii();
    let digit = |total: u32, &byte: &u8| {
        byte.is_ascii_digit()
            .then(|| total * 10 + u32::from(byte - b'0'))
    };
    (1..10)
        .contains(&text.len())
        .then(|| text.iter().try_fold(0, digit))?
}

#[inline]
fn flag(text: &[u8]) -> bool {
    matches!(text, b"1" | b"true")
}

fn parsed<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.trim().parse().ok()
}

/// A `<row>` or a `<col>`.
#[derive(Default)]
pub(super) struct RawLine {
    first: Option<u32>,
    last: Option<u32>,
    style: Option<u32>,
    has_own_format: bool,
    has_own_size: bool,
    best_fit: bool,
    line: Line,
}

impl Attributes for RawLine {
    #[inline]
    fn set(&mut self, name: &[u8], value: &[u8]) {
        match name {
            b"r" | b"min" => self.first = integer(value),
            b"max" => self.last = integer(value),
            b"s" | b"style" => self.style = integer(value),
            b"customFormat" => self.has_own_format = flag(value),
            b"customHeight" | b"customWidth" => self.has_own_size = flag(value),
            b"bestFit" => self.best_fit = flag(value),
            b"ht" | b"width" => self.line.size = parsed(value),
            b"hidden" => self.line.hidden = flag(value),
            b"outlineLevel" => self.line.level = parsed(value).unwrap_or(0),
            _ => {}
        }
    }
}

impl RawLine {
    fn line(&self, has_style: bool) -> Line {
        Line {
            style: has_style.then_some(self.style.unwrap_or(0)),
            size: self
                .line
                .size
                .filter(|_| self.has_own_size && !self.best_fit),
            ..self.line
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Type {
    #[default]
    Number,
    Shared,
    Text,
    Boolean,
    Error,
    Date,
}

#[derive(Default)]
pub(super) struct RawCell {
    /// `Some(None)` for an address that is none.
    pub at: Option<Option<CellRef>>,
    style: u32,
    kind: Type,
    /// Cell metadata, which marks a dynamic array.
    has_metadata: bool,
    /// From 1, or zero for none.
    value_metadata: u32,
}

impl Attributes for RawCell {
    #[inline(always)]
    fn set(&mut self, name: &[u8], value: &[u8]) {
        match name {
            b"r" if !value.is_empty() => self.at = Some(CellRef::parse(value)),
            b"s" => self.style = integer(value).unwrap_or(0),
            b"t" => {
                self.kind = match value {
                    b"s" => Type::Shared,
                    b"str" | b"inlineStr" => Type::Text,
                    b"b" => Type::Boolean,
                    b"e" => Type::Error,
                    b"d" => Type::Date,
                    _ => Type::Number,
                }
            }
            b"vm" => self.value_metadata = integer(value).unwrap_or(0),
            b"cm" => self.has_metadata = value != b"0",
            _ => {}
        }
    }
}

#[derive(Default)]
pub(super) struct RawFormula {
    fill: Option<FillKind>,
    is_shared: bool,
    shared_index: Option<u32>,
    range: Option<Range>,
    /// Of a data table: its input cells, whether they were deleted, and which way it runs.
    inputs: [Option<CellRef>; 2],
    deleted: [bool; 2],
    is_two_way: bool,
    is_row_input: bool,
}

impl Attributes for RawFormula {
    #[inline]
    fn set(&mut self, name: &[u8], value: &[u8]) {
        match (name, value) {
            (b"t", b"shared") => self.is_shared = true,
            (b"t", b"array") => self.fill = Some(FillKind::Array),
            (b"t", b"dataTable") => self.fill = Some(FillKind::DataTable),
            (b"si", _) => self.shared_index = integer(value),
            (b"ref", _) => self.range = parsed(value),
            (b"r1", _) => self.inputs[0] = CellRef::parse(value),
            (b"r2", _) => self.inputs[1] = CellRef::parse(value),
            (b"del1", _) => self.deleted[0] = flag(value),
            (b"del2", _) => self.deleted[1] = flag(value),
            (b"dt2D", _) => self.is_two_way = flag(value),
            (b"dtr", _) => self.is_row_input = flag(value),
            _ => {}
        }
    }
}

impl RawFormula {
    fn data_table(&self) -> String {
        let input = |index: usize| match self.inputs[index].filter(|_| !self.deleted[index]) {
            Some(cell) => cell.to_string(),
            None => "#REF!".to_owned(),
        };
        match (self.is_two_way, self.is_row_input) {
            (true, _) => format!("TABLE({},{})", input(0), input(1)),
            (false, true) => format!("TABLE({},)", input(0)),
            (false, false) => format!("TABLE(,{})", input(0)),
        }
    }
}

/// What stands between a cell's tags, with XML's own escapes undone.
#[derive(Default)]
pub(super) struct Inside<'a> {
    pub formula: Option<(RawFormula, Cow<'a, str>)>,
    pub value: Option<Cow<'a, [u8]>>,
    /// Free of `_x000D_` escapes too.
    pub inline: Option<Cow<'a, str>>,
}

/// Turns scanned elements into calls on the builder.
pub(super) struct Interpreter<'a> {
    pub builder: SheetBuilder<'a>,
    /// Where a row or a cell with no address of its own goes.
    next_row: u32,
    next: CellRef,
    shared: HashMap<u32, FormulaId, foldhash::fast::RandomState>,
    /// Copies of a shared formula that came before it.
    early: Vec<(CellRef, u32, Value<TextId>, u32)>,
}

impl<'a> Interpreter<'a> {
    pub fn new(builder: SheetBuilder<'a>) -> Self {
        Self {
            builder,
            next_row: 0,
            next: CellRef::default(),
            shared: HashMap::default(),
            early: Vec::new(),
        }
    }

    pub fn columns(&mut self, raw: &RawLine) {
        if let Some(first) = raw.first {
            let last = raw.last.unwrap_or(first);
            self.builder.columns(
                first.saturating_sub(1),
                last.saturating_sub(1),
                raw.line(true),
            );
        }
    }

    #[inline]
    pub fn row(&mut self, raw: &RawLine) {
        let row = raw.first.and_then(|number| number.checked_sub(1));
        let row = row.unwrap_or(self.next_row).min(MAX_ROWS);
        (self.next_row, self.next) = (row + 1, CellRef::new(row, 0));
        self.builder.row(row, raw.line(raw.has_own_format));
    }

    #[inline]
    pub fn cell(&mut self, raw: &RawCell, inside: &Inside<'_>) -> Result<(), ReadError> {
        let Some(at) = raw.at.unwrap_or(Some(self.next)) else {
            self.builder.warn(format_args!(
                "a cell near {} has no valid address and is left out",
                self.next
            ));
            return Ok(());
        };
        self.next = CellRef::new(at.row, at.col.saturating_add(1));
        let mut value = match (&inside.inline, &inside.value) {
            (Some(text), _) => Value::Text(self.builder.text(text)?),
            (None, Some(text)) => self.value(raw.kind, text, at)?,
            (None, None) => Value::Empty,
        };
        if raw.value_metadata > 0 {
            value =
                self.builder
                    .rich_value(at, raw.value_metadata, value, inside.formula.is_some());
        }
        let formula = match &inside.formula {
            None => {
                let digits = inside
                    .value
                    .as_ref()
                    .filter(|it| it.len() > 15 && matches!(value, Value::Number(_)));
                self.builder.next_digits =
                    digits.and_then(|it| str::from_utf8(it).ok()?.parse().ok());
                None
            }
            Some((formula, text)) if formula.is_shared && text.trim().is_empty() => {
                let index = formula.shared_index.unwrap_or(0);
                let Some(&id) = self.shared.get(&index) else {
                    self.early.push((at, raw.style, value, index));
                    return Ok(());
                };
                Some(id)
            }
            Some((formula, text)) => self.formula(raw, formula, text, at)?,
        };
        self.builder.cell(at, raw.style, value, formula);
        Ok(())
    }

    fn formula(
        &mut self,
        cell: &RawCell,
        raw: &RawFormula,
        text: &str,
        at: CellRef,
    ) -> Result<Option<FormulaId>, ReadError> {
        let id = match raw.fill {
            Some(FillKind::DataTable) => self.builder.formula(&raw.data_table(), at)?,
            // The other cells of an array can have an empty `<f>`.
            _ if text.trim().is_empty() => return Ok(None),
            _ => self.builder.formula(&decode_escapes(text), at)?,
        };
        if let Some(kind) = raw.fill {
            let spills = kind == FillKind::Array && cell.has_metadata;
            let kind = if spills { FillKind::Spill } else { kind };
            self.builder.fill(kind, at, raw.range.unwrap_or(at.into()));
        }
        let index = raw.shared_index.unwrap_or(0);
        if raw.is_shared && (raw.range.is_some() || !self.shared.contains_key(&index)) {
            self.shared.insert(index, id);
        }
        Ok(Some(id))
    }

    #[inline]
    fn value(&mut self, kind: Type, bytes: &[u8], at: CellRef) -> Result<Value<TextId>, ReadError> {
        let trimmed = bytes.trim_ascii();
        let read = match kind {
            Type::Text | Type::Error => None,
            _ if trimmed.is_empty() => Some(Value::Empty),
            Type::Number => Number::parse(trimmed).map(Value::Number),
            Type::Shared => {
                integer(trimmed).map(|index| self.builder.shared_text(at, index as usize))
            }
            Type::Boolean => Some(Value::Boolean(flag(&trimmed.to_ascii_lowercase()))),
            Type::Date => self.serial(trimmed).map(Value::Number),
        };
        if let Some(value) = read {
            return Ok(value);
        }
        let text = self.builder.text(&decode_escapes(
            str::from_utf8(bytes).map_err(ReadError::damaged)?,
        ))?;
        Ok(match kind {
            Type::Error if trimmed.is_empty() => Value::Empty,
            Type::Error => Value::Error(text),
            Type::Text => Value::Text(text),
            _ => {
                self.builder.warn(format_args!(
                    "{at} is not of the type it claims, and is read as text"
                ));
                Value::Text(text)
            }
        })
    }

    /// Strict OOXML stores a date, a time or both as ISO 8601.
    fn serial(&self, text: &[u8]) -> Option<Number> {
        let text = str::from_utf8(text).ok()?.trim_end_matches('Z');
        // Excel writes more decimals than a nanosecond has.
        let end = text
            .find('.')
            .map_or(text.len(), |point| text.len().min(point + 10));
        self.builder.context.calendar.parse_serial(text.get(..end)?)
    }

    pub fn finish(mut self) -> SheetContent {
        for (at, style, value, index) in self.early {
            let formula = self.shared.get(&index).copied();
            if formula.is_none() {
                self.builder.warn(format_args!(
                    "{at} shares a formula that is missing; only its value is kept"
                ));
            }
            self.builder.cell(at, style, value, formula);
        }
        self.builder.finish()
    }
}

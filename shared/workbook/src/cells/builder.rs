//! Takes a sheet's columns, rows and cells from any encoding.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::sync::Arc;

use xldiff_formula::{CellRef, Formula, MAX_COLUMNS, MAX_ROWS, Range, addin_functions};
use xldiff_package::ReadError;
use xldiff_snapshot::{
    Cells, CellsBuilder, Fields, Fill, FillKind, Formats, FormatsBuilder, FormulaId,
};
use xldiff_snapshot::{LineState, Number, RichText, TextId, TextRuns, Value};

use super::rich::RunFonts;
use super::{Context, FORMULA_LENGTH, Marks, RichValue, STRING_LENGTH};

const MOST_WARNINGS: usize = 20;

pub struct SheetContent {
    pub cells: Cells,
    pub formats: Formats,
    pub rich_text: RichText,
    /// The pictures and linked data types that a person put in cells.
    pub rich_values: Vec<(CellRef, Arc<Fields>)>,
    pub rows: Vec<LineState>,
    pub columns: Vec<LineState>,
    /// The functions of add-ins that its formulas call.
    pub addin_functions: BTreeSet<String>,
    /// They name cells, but not the sheet.
    pub warnings: Vec<String>,
}

/// What a row or a column says of itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Line {
    /// The cell style of the whole line.
    pub style: Option<u32>,
    pub hidden: bool,
    pub level: u8,
    /// The height or width, if a person chose it and no best fit did.
    pub size: Option<f64>,
}

impl Line {
    fn state(self, first: u32, last: u32) -> LineState {
        let size = self
            .size
            .and_then(|size| Number::from_f64((size * 100.0).round() / 100.0));
        LineState {
            first,
            last,
            hidden: self.hidden || self.size == Some(0.0),
            level: self.level,
            size: size.filter(|_| self.size != Some(0.0)),
        }
    }
}

/// Give it the columns first, then each row followed by its cells.
pub struct SheetBuilder<'a> {
    pub(super) context: Context<'a>,
    cells: CellsBuilder,
    formats: FormatsBuilder,
    pub(super) fonts: RunFonts,
    rich_text: Vec<(CellRef, TextRuns)>,
    /// Those of the text that the next cell will hold.
    next_runs: Option<TextRuns>,
    /// The next cell's number, where it may have more than 15 digits.
    pub next_digits: Option<f64>,
    rich_values: Vec<(CellRef, Arc<Fields>)>,
    rich_results: HashMap<u32, Value<TextId>>,
    addin_functions: BTreeSet<String>,
    rows: Vec<LineState>,
    columns: Vec<LineState>,
    /// The latest formula of each column, and of all: the next is most often a copy of one.
    above: Vec<Option<FormulaId>>,
    latest: Option<FormulaId>,
    scratch: String,
    warnings: Vec<String>,
    warning_count: usize,
}

impl<'a> SheetBuilder<'a> {
    pub fn new(context: Context<'a>) -> Self {
        Self {
            context,
            cells: CellsBuilder::new(Arc::clone(&context.strings.texts)),
            formats: FormatsBuilder::default(),
            fonts: RunFonts::default(),
            rich_text: Vec::new(),
            next_runs: None,
            next_digits: None,
            rich_values: Vec::new(),
            rich_results: HashMap::new(),
            addin_functions: BTreeSet::new(),
            rows: Vec::new(),
            columns: Vec::new(),
            above: Vec::new(),
            latest: None,
            scratch: String::new(),
            warnings: Vec::new(),
            warning_count: 0,
        }
    }

    /// Columns and rows count from zero. Those off the sheet are left out.
    pub fn columns(&mut self, first: u32, last: u32, line: Line) {
        // Columns that overlap could otherwise cost a sheet's width each.
        let free = self.columns.last().filter(|before| before.first <= first);
        let first = free.map_or(first, |before| first.max(before.last + 1));
        let last = last.min(MAX_COLUMNS - 1);
        if first <= last && self.columns.len() < MAX_COLUMNS as usize {
            let style = self.context.styles.cell_style(line.style.unwrap_or(0));
            self.formats.columns(first, last, style.format);
            self.columns.push(line.state(first, last));
        }
    }

    #[inline]
    pub fn row(&mut self, row: u32, line: Line) {
        if row >= MAX_ROWS {
            return;
        }
        let format = line
            .style
            .map(|style| self.context.styles.cell_style(style).format);
        self.formats.row(row, format);
        if line.hidden || line.level > 0 || line.size.is_some() {
            let state = line.state(row, row);
            match self.rows.last_mut() {
                Some(above)
                    if above.last + 1 == row
                        && state
                            == LineState {
                                first: row,
                                last: row,
                                ..*above
                            } =>
                {
                    above.last = row;
                }
                _ => self.rows.push(state),
            }
        }
    }

    /// A number becomes a date here, if its style says so. An empty cell still has a format.
    #[inline(always)]
    pub fn cell(
        &mut self,
        at: CellRef,
        style: u32,
        value: Value<TextId>,
        formula: Option<FormulaId>,
    ) {
        let runs = self.next_runs.take();
        if at.row >= MAX_ROWS || at.col >= MAX_COLUMNS {
            return self.warn("a cell past the edge of the sheet is left out");
        }
        let style = self.context.styles.cell_style(style);
        let value = match (value, style.date) {
            (Value::Number(serial), Some(date)) => {
                self.context
                    .calendar
                    .value(serial, date, style.number_format_id)
            }
            _ => value,
        };
        self.formats.cell(at, style.format);
        self.cells.push(at, value, formula);
        if let Some(exact) = self.next_digits.take() {
            self.cells.keep_digits(at, exact);
        }
        // Excel shows a formula's result in one font.
        if let (Some(runs), Value::Text(_), None) = (runs, value, formula) {
            self.rich_text.push((at, runs));
        }
    }

    /// For a cell with value metadata, gives the value to keep in place of the `stored` one.
    #[cold]
    pub fn rich_value(
        &mut self,
        at: CellRef,
        number: u32,
        stored: Value<TextId>,
        has_formula: bool,
    ) -> Value<TextId> {
        let known = self
            .context
            .rich_values
            .get((number as usize).wrapping_sub(1));
        match known.and_then(Option::as_ref) {
            Some(value) if has_formula => {
                *self
                    .rich_results
                    .entry(number)
                    .or_insert_with(|| match value {
                        RichValue::Error(name) => Value::Error(self.cells.text(name)),
                        RichValue::Content(fields) => {
                            let shown = fields.get("text").or(fields.get("type"));
                            Value::Text(self.cells.text(shown.unwrap_or_default()))
                        }
                    })
            }
            Some(RichValue::Content(fields)) => {
                self.rich_values.push((at, Arc::clone(fields)));
                stored
            }
            _ => stored,
        }
    }

    /// Gives the fonts within the next cell's own text.
    pub fn mark_next(&mut self, marks: &Marks) {
        self.next_runs = (!marks.is_empty()).then(|| self.fonts.runs(marks, self.context.styles));
    }

    /// The value of the next cell, which refers to a shared string.
    #[inline]
    pub fn shared_text(&mut self, at: CellRef, index: usize) -> Value<TextId> {
        self.next_runs = self.context.strings.runs.get(&index).cloned();
        self.cells.shared_text(index).map_or_else(
            || {
                self.missing(format_args!(
                    "{at} refers to shared string {index}, which is missing"
                ))
            },
            Value::Text,
        )
    }

    #[cold]
    fn missing(&mut self, warning: impl Display) -> Value<TextId> {
        self.warn(warning);
        Value::Empty
    }

    /// Text or an error's name, already free of escapes.
    #[inline]
    pub fn text(&mut self, text: &str) -> Result<TextId, ReadError> {
        STRING_LENGTH.check(text.len() as u64)?;
        Ok(self.cells.text(text))
    }

    /// A formula as the XML would store it in `at`. Its id serves every cell it is filled into.
    pub fn formula(&mut self, stored: &str, at: CellRef) -> Result<FormulaId, ReadError> {
        FORMULA_LENGTH.check(stored.len() as u64)?;
        let col = at.col.min(MAX_COLUMNS) as usize;
        if self.above.len() <= col {
            self.above.resize(col + 1, None);
        }
        let copied = [self.above[col], self.latest]
            .into_iter()
            .flatten()
            .find(|&id| {
                let known = self.cells.known_formula(id);
                self.scratch.clear();
                known.without_areas().len() <= stored.len() && {
                    known.write(at, &mut self.scratch);
                    self.scratch == stored
                }
            });
        let id = copied.unwrap_or_else(|| {
            self.addin_functions.extend(addin_functions(stored));
            self.cells
                .formula(Formula::parse(&self.context.spelling.show(stored), at))
        });
        (self.above[col], self.latest) = (Some(id), Some(id));
        Ok(id)
    }

    /// Says that the formula in `at` fills the cells from there to the end of `range`.
    pub fn fill(&mut self, kind: FillKind, at: CellRef, range: Range) {
        let range = Range {
            first: at,
            last: range.union(at.into()).last,
        };
        self.cells.fill(Fill { kind, range });
    }

    /// Only the first few are kept, since a damaged sheet may have one for every cell.
    #[cold]
    pub fn warn(&mut self, warning: impl Display) {
        self.warning_count += 1;
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(warning.to_string());
        }
    }

    pub fn finish(mut self) -> SheetContent {
        if let more @ 1.. = self.warning_count - self.warnings.len() {
            self.warnings
                .push(format!("{more} more cells could not be read in full"));
        }
        let cells = self.cells.finish();
        self.rich_values
            .retain(|(at, _)| cells.get(*at).is_some_and(|cell| cell.is_hardcoded()));
        SheetContent {
            cells,
            rich_values: self.rich_values,
            formats: self.formats.finish(),
            rich_text: RichText::new(self.rich_text),
            addin_functions: self.addin_functions,
            rows: LineState::tidy(self.rows),
            columns: LineState::tidy(self.columns),
            warnings: self.warnings,
        }
    }
}

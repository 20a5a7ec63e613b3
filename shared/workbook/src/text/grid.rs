//! Collects the cells of a text file, and gives each its type.
//!
//! A cell with two readings takes the one that the other cells of its column call for, or else
//! those of the file. Where nothing tells, it stays text, and a warning says so.

use std::collections::{BTreeMap, BTreeSet};

use xldiff_formula::{CellRef, ERRORS, Formula};
use xldiff_package::ReadError;
use xldiff_snapshot::{
    Calendar, CellsBuilder, DateStyle, Format, FormatId, FormatsBuilder, Locale, Number, Object,
    Provenance, Reading, Sheet, Snapshot, TextReader, Unit, Value,
};

use crate::limits::{TEXT_COLUMNS, TEXT_ROWS};

/// Excel names it after the file, but then two versions under two names would differ in it.
const SHEET_NAME: &str = "Sheet1";
/// The id of Excel's short date.
const DATE_FORMAT_ID: u32 = 14;

/// A header with one of these words stands over codes.
const CODE_WORDS: &str =
    "account acct id code version release section item no ref sku konto compte cuenta conta conto";

/// Countries differ in two habits, so `1,250` and `01/02/2026` each have two readings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Habit {
    DecimalMark,
    DateOrder,
}

/// The habit that a text depends on, and what it means in the US way and in the other.
fn readings(text: &str) -> (Habit, [Option<Reading>; 2]) {
    let ways = [Locale::US, Locale::CONTINENTAL].map(|mut locale| {
        // An export holds more dates that are due in 2035 than dates of 1935.
        locale.earliest_short_year = 1969;
        let reading = TextReader::new(locale, Calendar::From1900).read(text);
        reading.filter(|it| !it.may_be_code)
    });
    match ways.iter().flatten().any(Reading::is_moment) {
        true => (Habit::DateOrder, ways),
        false => (Habit::DecimalMark, ways),
    }
}

/// Whether a text is made of runs of digits with points between them, as `3.10` and `4.0.2` are.
fn is_dotted(text: &str) -> bool {
    text.contains('.')
        && text
            .split('.')
            .all(|it| it.parse::<u64>().is_ok() && !it.starts_with('+'))
}

#[derive(Default)]
pub struct Grid {
    cells: CellsBuilder,
    /// The cells that have a number format, and the formats' codes after `General`.
    formatted: Vec<(CellRef, FormatId)>,
    codes: Vec<String>,
    undecided: Vec<(CellRef, String)>,
    /// Numbers such as `3.10`, whose last zero counts if their column holds codes.
    padded: Vec<(CellRef, String)>,
    /// The columns that hold versions or accounts, as their header or one of their cells shows.
    code_columns: BTreeSet<u32>,
    /// The columns in which a cell has been seen.
    started_columns: BTreeSet<u32>,
    /// For a column, or with `None` for the file, which ways of a habit some cell calls for.
    called_for: BTreeMap<(Habit, Option<u32>), [bool; 2]>,
    /// Whether `1.250` is one and a quarter if nothing else tells.
    pub assumes_decimal_point: bool,
    pub sheet_objects: Vec<Object>,
    pub workbook_objects: Vec<Object>,
}

/// The cell, if a sheet has one there.
pub fn cell(row: usize, col: usize) -> Result<CellRef, ReadError> {
    TEXT_ROWS.check(row as u64 + 1)?;
    TEXT_COLUMNS.check(col as u64 + 1)?;
    Ok(CellRef::new(row as u32, col as u32))
}

impl Grid {
    /// Takes text that may stand for a number, a date, a boolean or an error.
    pub fn add(&mut self, at: CellRef, text: &str) {
        let bare = text.trim();
        if !bare.is_empty() && self.started_columns.insert(at.col) {
            let header = bare.to_lowercase();
            // The last word decides: an account number is a code, and an account balance is not.
            let mut words = header.rsplit(|c: char| !c.is_alphabetic());
            let word = words.find(|it| !matches!(*it, "" | "number" | "nr"));
            if word.is_some_and(|word| CODE_WORDS.split(' ').any(|it| it == word)) {
                self.code_columns.insert(at.col);
            }
        }
        match bare.ends_with('0') && is_dotted(bare) && bare.matches('.').count() == 1 {
            true => self.padded.push((at, text.to_owned())),
            false => self.add_value(at, text),
        }
    }

    fn add_value(&mut self, at: CellRef, text: &str) {
        let bare = text.trim();
        if let Some(truth) = ["FALSE", "TRUE"]
            .iter()
            .position(|it| it.eq_ignore_ascii_case(bare))
        {
            return self.cells.push(at, Value::Boolean(truth == 1), None);
        }
        if ERRORS.contains(&bare) {
            let error = self.cells.text(bare);
            return self.cells.push(at, Value::Error(error), None);
        }
        let (habit, ways) = readings(bare);
        match ways {
            [None, None] => {
                if is_dotted(bare) {
                    self.code_columns.insert(at.col);
                }
                self.add_text(at, text);
            }
            [Some(one), Some(other)] if one.number == other.number => self.add_reading(at, one),
            [Some(_), Some(_)] => self.undecided.push((at, text.to_owned())),
            [first, second] => {
                for place in [Some(at.col), None] {
                    let ways = self.called_for.entry((habit, place)).or_default();
                    ways[usize::from(first.is_none())] = true;
                }
                first
                    .or(second)
                    .into_iter()
                    .for_each(|it| self.add_reading(at, it));
            }
        }
    }

    pub fn add_text(&mut self, at: CellRef, text: &str) {
        if !text.is_empty() {
            let text = self.cells.text(text);
            self.cells.push(at, Value::Text(text), None);
        }
    }

    /// Takes a number whose exact value the file gives beside the text that it `shows`.
    pub fn add_number(&mut self, at: CellRef, number: Number, shows: &str) {
        let (_, [first, second]) = readings(shows.trim());
        self.add_formatted(at, number, first.or(second));
    }

    pub fn add_formula(&mut self, at: CellRef, formula: &str, result: Option<Number>) {
        let formula = self.cells.formula(Formula::parse(formula, at));
        self.cells.push(
            at,
            result.map_or(Value::Empty, Value::Number),
            Some(formula),
        );
    }

    fn add_reading(&mut self, at: CellRef, reading: Reading) {
        let number = Number::from_f64(reading.number).unwrap_or_default();
        self.add_formatted(at, number, Some(reading));
    }

    fn add_formatted(&mut self, at: CellRef, number: Number, shown: Option<Reading>) {
        let Some(format) = shown
            .filter(|it| it.unit != Unit::None)
            .map(|it| it.format())
        else {
            return self.cells.push(at, Value::Number(number), None);
        };
        let value = match DateStyle::of(&format) {
            Some(style) => Calendar::From1900.value(number, style, DATE_FORMAT_ID),
            None => Value::Number(number),
        };
        self.cells.push(at, value, None);
        let known = self.codes.iter().position(|it| *it == format);
        let index = known.unwrap_or_else(|| {
            self.codes.push(format);
            self.codes.len() - 1
        });
        self.formatted.push((at, FormatId(index as u32 + 1)));
    }

    /// Which way of a habit a column follows.
    fn way(&self, habit: Habit, col: u32) -> Option<usize> {
        let mut evidence = [Some(col), None]
            .into_iter()
            .filter_map(|it| self.called_for.get(&(habit, it)));
        match evidence.next() {
            Some([true, true]) => None,
            Some([first, _]) => Some(usize::from(!first)),
            None => (habit == Habit::DecimalMark && self.assumes_decimal_point).then_some(0),
        }
    }

    /// Gives a warning for each habit that could not be told.
    fn decide(&mut self) -> Vec<String> {
        for (at, text) in std::mem::take(&mut self.padded) {
            match self.code_columns.contains(&at.col) {
                true => self.add_text(at, &text),
                false => self.add_value(at, &text),
            }
        }
        self.undecided.sort_by_key(|(at, _)| *at);
        let mut left: BTreeMap<Habit, (CellRef, String, usize)> = BTreeMap::new();
        for (at, text) in std::mem::take(&mut self.undecided) {
            let (habit, ways) = readings(text.trim());
            match self.way(habit, at.col).and_then(|way| ways[way]) {
                Some(reading) => self.add_reading(at, reading),
                None => {
                    self.add_text(at, &text);
                    left.entry(habit).or_insert((at, text, 0)).2 += 1;
                }
            }
        }
        let warning = |(habit, (at, text, count)): (Habit, (CellRef, String, usize))| {
            let (question, remedy) = match habit {
                Habit::DecimalMark => ("whether its mark is decimal", "1250.50, without grouping"),
                Habit::DateOrder => ("which of its numbers is the month", "2026-01-31"),
            };
            let cells = match count {
                1 => "it is".to_owned(),
                _ => format!("all {count} such cells are"),
            };
            format!(
                "{at} holds {text}, and nothing tells {question}, so {cells} read as text; write such values as {remedy}"
            )
        };
        left.into_iter().map(warning).collect()
    }

    pub fn finish(mut self) -> Snapshot {
        let mut snapshot = Snapshot::new(Provenance::default());
        snapshot.warnings = self.decide();
        let mut formats = FormatsBuilder::default();
        self.formatted.sort_by_key(|(at, _)| *at);
        for (at, format) in self.formatted {
            formats.cell(at, format);
        }
        snapshot
            .formats
            .extend(self.codes.into_iter().map(|number| Format {
                number,
                ..Format::default()
            }));
        snapshot.sheets.push(Sheet {
            name: SHEET_NAME.to_owned(),
            id: 1,
            cells: self.cells.finish(),
            formats: formats.finish(),
            objects: self.sheet_objects,
            ..Sheet::default()
        });
        snapshot.objects = self.workbook_objects;
        snapshot.put_in_order();
        snapshot
    }
}

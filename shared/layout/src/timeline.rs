//! A row of periods, such as `Q1 Q2 Q3 Q4 FY25`, under which a model's rows run.

use xldiff_snapshot::{Cell, Locale, Row, Value};

/// Fewer periods side by side may be chance, and fewer values in a row are no series.
pub(crate) const SHORTEST_SERIES: usize = 3;
/// A year's total and a spacer may stand between two quarters.
const MOST_COLUMNS_BETWEEN: u32 = 4;

#[derive(Clone, Copy)]
pub struct Timeline<'a>(Row<'a>);

/// Periods of one length are spelled alike: `Q324` and `Q424E`, but not `FY24`.
#[derive(PartialEq)]
enum Shape {
    Date,
    Year,
    Month,
    /// This holds the text's letters, without one at its end that marks an actual or a forecast.
    Code(String),
}

fn shape(cell: &Cell<'_>) -> Shape {
    let Some(text) = cell.value.text().map(str::trim) else {
        return if cell.value.is_year() {
            Shape::Year
        } else {
            Shape::Date
        };
    };
    let up_to_last_digit = &text[..text
        .rfind(|c: char| c.is_ascii_digit())
        .unwrap_or(text.len())];
    let letters = String::from_iter(up_to_last_digit.chars().filter(|c| c.is_alphabetic()));
    match Locale::US.language.month_named(&letters) {
        _ if letters.is_empty() => Shape::Year,
        Some(_) => Shape::Month,
        None => Shape::Code(letters.to_lowercase()),
    }
}

impl<'a> Timeline<'a> {
    pub(crate) fn new(row: Row<'a>) -> Self {
        Self(row)
    }

    pub fn row(self) -> u32 {
        self.0.number
    }

    pub fn periods(self) -> impl DoubleEndedIterator<Item = Cell<'a>> + Clone {
        self.0.cells().filter(is_period)
    }

    pub fn has_period(self, col: u32) -> bool {
        self.0.get(col).is_some_and(|it| is_period(&it))
    }

    /// Gives the column of the period before, passing over a year's total among quarters.
    pub fn previous(self, col: u32) -> Option<u32> {
        let own = shape(&self.0.get(col).filter(is_period)?);
        let before = self.0.between(
            col.saturating_sub(MOST_COLUMNS_BETWEEN + 1),
            col.checked_sub(1)?,
        );
        Some(
            before
                .cells()
                .rfind(|it| is_period(it) && shape(it) == own)?
                .at
                .col,
        )
    }
}

/// A period is a date, a year, a month's name, or a short code with a number such as `FY25` or `Q3`.
fn is_period(cell: &Cell<'_>) -> bool {
    const LONGEST_CODE: usize = "Quarter 4 2025".len();
    let Some(text) = cell.value.text().map(str::trim) else {
        return matches!(cell.value, Value::Date { .. }) || cell.value.is_year();
    };
    let is_code = text.len() <= LONGEST_CODE && text.contains(|c: char| c.is_ascii_digit());
    is_code || Locale::US.language.month_named(text).is_some()
}

/// Gives the column of the first period, if most of the row is periods, and no dates run backwards.
pub(crate) fn timeline_start(row: Row<'_>) -> Option<u32> {
    let periods = row.cells().filter(is_period);
    let serials = periods.clone().filter_map(|cell| cell.value.number());
    let count = periods.clone().count();
    let is_timeline = count >= SHORTEST_SERIES
        && 2 * count > row.cells().len()
        && serials.is_sorted_by(|a, b| a.to_f64() <= b.to_f64());
    periods
        .map(|cell| cell.at.col)
        .next()
        .filter(|_| is_timeline)
}

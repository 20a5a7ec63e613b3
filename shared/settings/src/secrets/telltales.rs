//! Knows a sensitive value where it is repeated: in another cell, a formula, a note or a filter.
//!
//! Only a value that is unlikely to stand elsewhere by chance counts. A salary does, and a grade from
//! 1 to 5 or a department's name does not.

use foldhash::{HashMap, HashSet};
use xldiff_formula::{TokenKind, tokenize};
use xldiff_layout::Labels;
use xldiff_snapshot::{Snapshot, Value};

use super::sets::Places;

const FEWEST_DIGITS: usize = 4;
const FEWEST_LETTERS: usize = 3;
/// A longer text is known by its first words.
const MOST_WORDS: usize = 4;
const YEARS: std::ops::RangeInclusive<f64> = 1900.0..=2100.0;

#[derive(Default)]
pub(super) struct Telltales {
    /// Each number's digits, without its sign and separators.
    numbers: HashSet<String>,
    /// Each text's words, in lower case.
    texts: HashSet<String>,
}

fn digits(text: &str) -> String {
    let all = text.chars().filter(char::is_ascii_digit);
    all.skip_while(|&digit| digit == '0').collect()
}

/// `None` for a date, a year and a number of few digits.
fn digits_of(value: Value<&str>) -> Option<String> {
    let Value::Number(number) = value else {
        return None;
    };
    let number = number.to_f64();
    let is_year = number.fract() == 0.0 && YEARS.contains(&number);
    Some(digits(&number.to_string())).filter(|it| it.len() >= FEWEST_DIGITS && !is_year)
}

/// A round number, such as 50,000, stands in many cells that have nothing to do with each other.
fn is_round(digits: &str) -> bool {
    digits.trim_end_matches('0').len() < FEWEST_DIGITS
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|it| !it.is_empty())
        .map(str::to_lowercase)
        .collect()
}

impl Telltales {
    pub fn add_named(&mut self, snapshot: &Snapshot, places: &Places) {
        let mut headers: HashMap<usize, Vec<u32>> = HashMap::default();
        let mut counts: HashMap<(usize, &str), usize> = HashMap::default();
        for &(index, at) in places {
            let sheet = &snapshot.sheets[index];
            let headers = headers
                .entry(index)
                .or_insert_with(|| Labels::new(sheet, snapshot.calendar).header_rows());
            let value = sheet.cells.get(at).map_or(Value::Empty, |cell| cell.value);
            self.numbers.extend(digits_of(value));
            if let Some(text) = value
                .text()
                .filter(|_| headers.binary_search(&at.row).is_err())
            {
                *counts.entry((index, text)).or_default() += 1;
            }
        }
        // A text that a list has several times is a category, such as `Sales`.
        for ((_, text), _) in counts.into_iter().filter(|&(_, count)| count == 1) {
            let mut words = words(text);
            words.truncate(MOST_WORDS);
            self.texts
                .extend(Some(words.join(" ")).filter(|it| it.chars().count() >= FEWEST_LETTERS));
        }
    }

    pub fn add_calculated(&mut self, snapshot: &Snapshot, places: &Places) {
        let cells = places
            .iter()
            .filter_map(|&(sheet, at)| snapshot.sheets[sheet].cells.get(at));
        let numbers = cells.filter_map(|cell| digits_of(cell.value));
        self.numbers.extend(numbers.filter(|it| !is_round(it)));
    }

    pub fn are_repeated_by(&self, value: Value<&str>) -> bool {
        match value {
            Value::Text(text) => self.are_in(text),
            _ => digits_of(value).is_some_and(|it| !is_round(&it) && self.numbers.contains(&it)),
        }
    }

    /// Only its numbers and texts count, and not its references or the names of its functions.
    pub fn are_in_formula(&self, formula: &str) -> bool {
        tokenize(formula).any(|token| match token.kind {
            TokenKind::Number => !is_round(&digits(token.text)) && self.are_in(token.text),
            TokenKind::Text => self.are_in(token.text),
            _ => false,
        })
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.numbers_are_in(text) || (!self.texts.is_empty() && self.texts_are_in(text))
    }

    /// A number may be spelled `81234`, `81,234.00` or `81 234`, or stand in a list such as `81234,72345`.
    fn numbers_are_in(&self, text: &str) -> bool {
        const SEPARATORS: [char; 6] = ['.', ',', '\'', ' ', '\u{a0}', '\u{202f}'];
        let runs = text.split(|c: char| !c.is_ascii_digit() && !SEPARATORS.contains(&c));
        runs.filter(|run| run.len() >= FEWEST_DIGITS).any(|run| {
            let groups = Vec::from_iter(run.split(SEPARATORS));
            (0..groups.len()).any(|first| {
                let mut number = String::new();
                groups[first..]
                    .iter()
                    .take_while(|it| !it.is_empty())
                    .take(6)
                    .any(|group| {
                        number += group;
                        self.numbers.contains(number.trim_start_matches('0'))
                    })
            })
        })
    }

    fn texts_are_in(&self, text: &str) -> bool {
        let words = words(text);
        (1..=MOST_WORDS).any(|count| {
            words
                .windows(count)
                .any(|it| self.texts.contains(&it.join(" ")))
        })
    }
}

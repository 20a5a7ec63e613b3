//! A number format such as `#,##0;(#,##0)`, and the choice among its sections.

use super::sections::{Condition, Piece, Section, sections};
use super::{number, time};
use crate::{Calendar, Locale};

/// In characters. Excel takes no longer format.
const LONGEST_CODE: usize = 255;

pub struct FormatCode {
    for_numbers: Vec<Section>,
    for_text: Option<Section>,
    locale: Locale,
}

impl FormatCode {
    /// `None` if Excel would refuse the code. A cell's format is always stored as in [`Locale::US`],
    /// while that of `TEXT` is in the locale of whoever wrote it.
    pub fn parse(code: &str, locale: Locale) -> Option<Self> {
        if code.chars().count() > LONGEST_CODE {
            return None;
        }
        let mut for_numbers = sections(code, locale)?;
        let has_text_section =
            for_numbers.len() == 4 || for_numbers.last().is_some_and(|it| it.has(&Piece::At));
        Some(Self {
            for_text: for_numbers.pop_if(|_| has_text_section),
            for_numbers,
            locale,
        })
    }

    /// Whether it asks for a language, a calendar or numerals that are shown here in English.
    pub fn is_unknown(&self) -> bool {
        self.for_numbers.iter().any(|section| section.is_unknown)
    }

    /// Whether it seems to be written for another locale, as `TT.MM.JJJJ` and `0,00` do in the US.
    pub fn looks_foreign(&self) -> bool {
        self.for_numbers.iter().any(|section| {
            let pieces = &section.pieces;
            let is_stray =
                |piece: &Piece| matches!(piece, Piece::Letters(run) if run.chars().count() > 1);
            let marks_decimals = |comma: usize| {
                let after = pieces[comma + 1..]
                    .iter()
                    .take_while(|it| matches!(it, Piece::Digit(_)));
                comma > 0
                    && pieces[comma - 1] == Piece::Digit('0')
                    && (1..=2).contains(&after.count())
            };
            pieces.iter().any(is_stray)
                || pieces
                    .iter()
                    .rposition(|it| *it == Piece::Comma)
                    .is_some_and(marks_decimals)
        })
    }

    pub fn show_text(&self, text: &str) -> String {
        let section = self.for_text.as_ref();
        section.map_or_else(|| text.to_owned(), |section| section.around(text))
    }

    /// `None` where a cell would show `####`, as for a date before 1900.
    pub fn show_number(&self, number: f64, calendar: Calendar) -> Option<String> {
        let locale = self.locale;
        let Some(Chosen {
            section,
            shows_sign,
        }) = choose(number, &self.for_numbers)
        else {
            let sign = if number < 0.0 { "-" } else { "" };
            return Some(format!("{sign}{}", number::general(number.abs(), locale)));
        };
        let is_negative = number < 0.0 && shows_sign && !section.pieces.is_empty();
        let text = match section.is_time() {
            // Only the 1904 calendar has negative times.
            true if is_negative && calendar == Calendar::From1900 => return None,
            true => time::spelled(number.abs(), section, calendar, locale)?,
            false => number::spelled(number.abs(), section, locale),
        };
        // A number that rounds to zero loses its sign.
        let has_sign = is_negative && number::rounded(number.abs(), section) != Some(0.0);
        Some(if has_sign { format!("-{text}") } else { text })
    }

    /// The number with only the digits that the format shows.
    pub fn rounded(&self, number: f64) -> f64 {
        let chosen = choose(number, &self.for_numbers);
        let size = chosen.and_then(|it| number::rounded(number.abs(), it.section));
        size.map_or(number, |size| size.copysign(number))
    }
}

struct Chosen<'a> {
    section: &'a Section,
    /// A section that only takes negative numbers brings its own sign.
    shows_sign: bool,
}

/// `None` if no section takes the number.
fn choose(number: f64, sections: &[Section]) -> Option<Chosen<'_>> {
    let chosen = |index: usize, shows_sign| {
        Some(Chosen {
            section: sections.get(index)?,
            shows_sign,
        })
    };
    let first = match (sections.first()?.condition, sections.len()) {
        (Some(condition), _) => condition,
        (None, 1) => return chosen(0, true),
        (None, 2) if sections[1].condition.is_none() => Condition::NOT_NEGATIVE,
        (None, _) => Condition::POSITIVE,
    };
    if first.holds(number) {
        return chosen(0, !first.is_only_negative());
    }
    match sections.get(1).map(|second| second.condition) {
        Some(Some(second)) if second.holds(number) => chosen(1, !second.is_only_negative()),
        Some(None) if sections.len() == 2 => {
            chosen(1, !first.takes_all_positive_or_only_negative())
        }
        Some(None) if number < 0.0 => chosen(1, false),
        _ => chosen(2, true),
    }
}

//! `TEXT`, in the en-US locale (ECMA-376 part 1, 18.8.31). Labels and keys are built with it, so it has
//! to be exact, and IronCalc refuses or misreads formats as ordinary as `hh:mm:ss.0` and `[<10]0`.

mod code;
mod number;
mod time;

use xldiff_snapshot::Calendar;

use crate::Scalar;
use crate::operand::Attempt;
use crate::scalar::VALUE;
use code::{Condition, Piece, Section};

/// In characters. Excel takes no longer format.
const LONGEST_CODE: usize = 255;

pub(super) fn formatted(value: &Scalar, code: &str, calendar: Calendar) -> Attempt<Scalar> {
    if code.chars().count() > LONGEST_CODE {
        return Err(VALUE.into());
    }
    let mut sections = code::sections(code)?;
    let has_text_section =
        sections.len() == 4 || sections.last().is_some_and(|it| it.has(&Piece::At));
    let text_section = sections.pop_if(|_| has_text_section);
    let text = match (value, text_section) {
        (&Scalar::Number(number), _) => of_number(number, &sections, calendar)?,
        (_, None) => value.to_text()?.to_string(),
        (_, Some(section)) => section.around(&value.to_text()?),
    };
    Ok(text.as_str().into())
}

fn of_number(number: f64, sections: &[Section], calendar: Calendar) -> Attempt<String> {
    let Some(Chosen {
        section,
        shows_sign,
    }) = choose(number, sections)
    else {
        return Ok(format!(
            "{}{}",
            if number < 0.0 { "-" } else { "" },
            number::general(number.abs())
        ));
    };
    let is_negative = number < 0.0 && shows_sign;
    let text = if section.is_time() {
        // Only the 1904 calendar has negative times.
        if is_negative && calendar == Calendar::From1900 {
            return Err(VALUE.into());
        }
        time::spelled(number.abs(), section, calendar)?
    } else {
        number::spelled(number.abs(), section)
    };
    // A number that rounds to zero loses its sign.
    let has_digits = section
        .pieces
        .iter()
        .any(|piece| matches!(piece, Piece::Digit(_)));
    let is_zero =
        has_digits && text == number::spelled(0.0, section) && !section.has(&Piece::Slash);
    Ok(if is_negative && !is_zero && !section.pieces.is_empty() {
        format!("-{text}")
    } else {
        text
    })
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

//! A serial that is not negative, as a date, a time of day or elapsed time.

use super::sections::{Piece, Section};
use crate::{Calendar, Day, Locale};

/// Excel shows no more than thousandths of a second.
const MOST_DECIMALS: usize = 3;

pub(super) fn spelled(
    serial: f64,
    section: &Section,
    calendar: Calendar,
    locale: Locale,
) -> Option<String> {
    let pieces = &section.pieces;
    let zeros = pieces
        .iter()
        .skip_while(|piece| !matches!(piece, Piece::Time { letter: 's', .. }));
    let zeros = zeros.skip_while(|piece| **piece != Piece::Point).skip(1);
    let decimals = zeros
        .take_while(|piece| **piece == Piece::Digit('0'))
        .count();
    if decimals > MOST_DECIMALS
        || pieces
            .iter()
            .filter(|it| matches!(it, Piece::Digit(_)))
            .count()
            > decimals
    {
        return None;
    }
    let ticks_per_second = 10i64.pow(decimals as u32);
    let ticks = (serial * 86_400.0 * ticks_per_second as f64).round() as i64;
    let seconds = ticks / ticks_per_second;
    let days = seconds / 86_400 + calendar.days_after_1900();
    let day = Day::of(days)?;
    let language = section.language.unwrap_or(locale.language);
    let hour = seconds / 3600 % 24;
    let has_meridiem = pieces
        .iter()
        .any(|piece| matches!(piece, Piece::Meridiem { .. }));

    let second_fraction = format!("{:0decimals$}", ticks % ticks_per_second);
    let mut fraction_digits = second_fraction.chars();
    let mut text = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        let &Piece::Time {
            letter,
            count,
            is_elapsed,
        } = piece
        else {
            match piece {
                Piece::Meridiem { am, pm } => text += if hour < 12 { am } else { pm },
                Piece::Point => text.push(locale.decimal),
                Piece::Digit(_) => text.extend(fraction_digits.next()),
                other => text += other.literal(),
            }
            continue;
        };
        let is_same_elapsed = |other: &Piece| matches!(*other, Piece::Time { letter: it, is_elapsed: true, .. } if it == letter);
        let is_elapsed = is_elapsed || pieces.iter().any(is_same_elapsed);
        let padded = |number: i64| format!("{number:0width$}", width = count.min(2));
        text += &match (letter, count) {
            ('h', _) if is_elapsed => padded(seconds / 3600),
            ('m', _) if is_elapsed => padded(seconds / 60),
            ('s', _) if is_elapsed => padded(seconds),
            ('h', _) if has_meridiem => padded((hour + 11) % 12 + 1),
            ('h', _) => padded(hour),
            ('s', _) => padded(seconds % 60),
            ('m', ..=2) if is_minute(pieces, index) => padded(seconds / 60 % 60),
            ('m', ..=2) => padded(day.month),
            ('m', 5) => language.month(day.month, false)[..1].to_owned(),
            ('m', _) => language.month(day.month, count == 3).to_owned(),
            ('d', ..=2) => padded(day.day),
            ('d', _) => language.weekday(days, count == 3).to_owned(),
            (_, ..=2) => format!("{:02}", day.year % 100),
            _ => day.year.to_string(),
        };
    }
    Some(text)
}

/// `m` is the month, unless it follows hours, or stands before seconds, or follows seconds that
/// have no minutes yet.
fn is_minute(pieces: &[Piece], index: usize) -> bool {
    let letter = |piece: &Piece| match piece {
        Piece::Time { letter, .. } => Some(*letter),
        _ => None,
    };
    let mut before = pieces[..index].iter().rev().filter_map(letter);
    match (before.next(), pieces[index + 1..].iter().find_map(letter)) {
        (Some('h'), _) | (_, Some('s')) => true,
        (Some('s'), _) => before.next() != Some('m'),
        _ => false,
    }
}

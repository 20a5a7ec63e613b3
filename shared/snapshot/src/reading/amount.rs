//! Amounts in text: `-1,250.5`, `(500)`, `500-`, `$12`, `1 250,50 €`, `27%` or `1 1/2`.

use super::{Reading, Unit};
use crate::{Locale, Number};

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];
const SPACES: [char; 3] = [' ', '\u{a0}', '\u{202f}'];
/// Excel keeps no more. A longer run of digits is an account or a card, and each digit counts.
const MAX_DIGITS: usize = 15;
/// So many digits after a plus are a telephone number.
const SHORTEST_TELEPHONE: usize = 8;

pub(super) fn read(text: &str, locale: Locale) -> Option<Reading> {
    let is_numeral = |c: char| c.is_ascii_digit() || c == locale.decimal;
    let (start, end) = (text.find(is_numeral)?, text.rfind(is_numeral)? + 1);
    let (before, digits, after) = (&text[..start], &text[start..end], &text[end..]);
    let (mut signs, mut unit, mut is_foreign) = (String::new(), Unit::None, false);
    for mark in before.chars().chain(after.chars()) {
        is_foreign |= mark == '−' || (SPACES[1..].contains(&mark) && locale.decimal == '.');
        match mark {
            '-' | '−' => signs.push('-'),
            '(' | ')' | '+' => signs.push(mark),
            _ if SPACES.contains(&mark) => {}
            '%' if unit == Unit::None => unit = Unit::Percent,
            _ if unit == Unit::None && CURRENCIES.contains(&mark) => unit = Unit::Currency(mark),
            _ => return None,
        }
    }
    let sign = match signs.as_str() {
        "" => 1.0,
        "+" if before.contains('+') => 1.0,
        "-" => -1.0,
        "()" if before.contains('(') && after.contains(')') => -1.0,
        _ => return None,
    };
    let power = if unit == Unit::Percent { -2 } else { 0 };
    let size = decimal(digits, power, locale).or_else(|| fraction(digits, power))?;
    Some(Reading {
        number: sign * size.number,
        unit,
        may_be_code: size.may_be_code || (signs == "+" && digits.len() >= SHORTEST_TELEPHONE),
        is_foreign: size.is_foreign || is_foreign || after.contains('-'),
    })
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|it| it.is_ascii_digit())
}

/// Reads `1,250.5` or `1.5E-3`, times ten to the `power`.
fn decimal(text: &str, power: i16, locale: Locale) -> Option<Reading> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "+0"));
    let power = power.checked_add(exponent.parse().ok()?)?;
    let (grouped, fraction) = digits.split_once(locale.decimal).unwrap_or((digits, ""));
    let is_own_mark = |c: char| c == locale.group || (c == ' ' && SPACES.contains(&locale.group));
    let is_mark = |c: char| is_own_mark(c) || c == '\'' || c == '’' || SPACES.contains(&c);
    let groups = Vec::from_iter(grouped.split(is_mark));
    let whole = groups.concat();
    // Excel asks only for three digits or more after each of its own marks.
    let suits_excel = groups.len() == 1
        || (!groups[0].is_empty()
            && groups[1..].iter().all(|it| it.len() >= 3)
            && grouped.chars().all(|c| is_own_mark(c) || !is_mark(c)));
    let is_usual = is_grouped_as_usual(&groups, grouped.contains(','));
    if !is_digits(&whole) || !is_digits(fraction) || !(suits_excel || is_usual) {
        return None;
    }
    Some(Reading {
        number: Number::parse(format!("{whole}.{fraction}E{power}").as_bytes())?.to_f64(),
        unit: Unit::None,
        may_be_code: !is_usual
            || whole.len() > MAX_DIGITS
            || (whole.len() > 1 && whole.starts_with('0'))
            || digits.ends_with(locale.decimal)
            || !exponent.starts_with(['+', '-']),
        is_foreign: !suits_excel,
    })
}

/// Whether the groups are those of `1,250,000`, or of India's `12,50,000`.
fn is_grouped_as_usual(groups: &[&str], has_commas: bool) -> bool {
    let [first, middle @ .., last] = groups else {
        return true;
    };
    let all_have = |size| middle.iter().all(|it| it.len() == size);
    let is_indian = has_commas && first.len() <= 2 && all_have(2);
    (1..=3).contains(&first.len()) && last.len() == 3 && (all_have(3) || is_indian)
}

/// Reads `1 1/2`. Without its whole part, Excel takes a fraction for a date.
fn fraction(text: &str, power: i16) -> Option<Reading> {
    let (whole, rest) = text.split_once(' ')?;
    let (above, below) = rest.split_once('/')?;
    let [whole, above, below] = [whole, above, below].map(|it| {
        it.parse::<u32>()
            .ok()
            .filter(|_| is_digits(it))
            .map(f64::from)
    });
    Some(Reading {
        number: (whole? + above? / below.filter(|&it| it > 0.0)?) * 10f64.powi(power.into()),
        unit: Unit::None,
        may_be_code: true,
        is_foreign: false,
    })
}

//! What the text of a cell can mean. Countries differ in two habits, so `1,250` and `01/02/2026` each
//! have two readings.

use jiff::civil::DateTime;
use jiff::fmt::strtime;
use xldiff_snapshot::{Calendar, Number};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Habit {
    /// First a decimal point, and then a decimal comma.
    DecimalMark,
    /// First the month before the day, and then the day before the month.
    DateOrder,
}

/// A number or a date's serial, and the number format that keeps what else the text showed.
#[derive(Clone, PartialEq)]
pub struct Reading {
    pub number: Number,
    pub format: String,
}

pub struct Readings {
    pub habit: Habit,
    /// Under each of the two ways of the habit.
    pub ways: [Option<Reading>; 2],
}

/// Neither way has a reading if the text is just text.
pub fn of(text: &str) -> Readings {
    let ways = [number(text, '.', ','), number(text, ',', '.')];
    if ways.iter().any(Option::is_some) {
        let habit = Habit::DecimalMark;
        return Readings { habit, ways };
    }
    Readings {
        habit: Habit::DateOrder,
        ways: [date(text, &MONTH_FIRST), date(text, &DAY_FIRST)],
    }
}

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];
const SPACES: [char; 3] = [' ', '\u{a0}', '\u{202f}'];
/// Excel keeps no more. A longer run of digits is an account or a card, and each digit counts.
const MAX_DIGITS: usize = 15;

/// `-1,250.5`, `(500)`, `500-`, `$12`, `1 250,50 €` or `27%`. `007` is a code, and no number.
fn number(text: &str, decimal: char, group: char) -> Option<Reading> {
    let start = text.find(|c: char| c.is_ascii_digit() || c == decimal)?;
    let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    let (before, digits, after) = (&text[..start], text.get(start..end)?, &text[end..]);
    let (mut signs, mut unit) = (String::new(), None);
    for mark in before.chars().chain(after.chars()) {
        match mark {
            '-' | '−' => signs.push('-'),
            '(' | ')' | '+' => signs.push(mark),
            _ if SPACES.contains(&mark) => {}
            _ if unit.is_none() && (mark == '%' || CURRENCIES.contains(&mark)) => unit = Some(mark),
            _ => return None,
        }
    }
    let sign = match signs.as_str() {
        "" => "",
        // A long run after a plus is a telephone number.
        "+" if before.contains('+') && digits.len() < 8 => "",
        "-" => "-",
        "()" if before.contains('(') && after.contains(')') => "-",
        _ => return None,
    };
    // Without its sign, `12E3` is more often a code.
    let (digits, power) = match digits.split_once(['e', 'E']) {
        Some((digits, power)) if power.starts_with(['+', '-']) => (digits, power.parse().ok()?),
        _ => (digits, 0i16),
    };
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let whole = without_groups(whole, group)?;
    let is_code = whole.len() > MAX_DIGITS || (whole.len() > 1 && whole.starts_with('0'));
    if is_code || !fraction.bytes().all(|it| it.is_ascii_digit()) {
        return None;
    }
    let (power, format) = match unit {
        Some('%') => (power.checked_sub(2)?, "0.00%".to_owned()),
        Some(currency) => (power, format!("\"{currency}\"#,##0.00")),
        None => (power, "General".to_owned()),
    };
    let number = Number::parse(format!("{sign}{whole}.{fraction}E{power}").as_bytes())?;
    Some(Reading { number, format })
}

/// The digits of `1,250,000`, `1 250 000`, `1'250'000` or India's `12,50,000`.
fn without_groups(whole: &str, mark: char) -> Option<String> {
    let is_mark = |c: char| c == mark || c == '\'' || c == '’' || SPACES.contains(&c);
    let groups = Vec::from_iter(whole.split(is_mark));
    let is_grouped_well = match groups[..] {
        [first, ref middle @ .., last] => {
            let all_have = |size| middle.iter().all(|it| it.len() == size);
            let is_indian = whole.contains(',') && first.len() <= 2 && all_have(2);
            (1..=3).contains(&first.len()) && last.len() == 3 && (all_have(3) || is_indian)
        }
        _ => true,
    };
    let digits = groups.concat();
    (is_grouped_well && digits.bytes().all(|it| it.is_ascii_digit())).then_some(digits)
}

/// A year of two digits comes first, since `%Y` would take `26` for the year 26.
const EITHER_ORDER: [&str; 9] = [
    "%d-%b-%y",
    "%d.%m.%Y",
    "%d-%b-%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%Y-%m-%d",
    "%Y/%m/%d",
];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%y", "%m/%d/%Y", "%m-%d-%Y"];
const DAY_FIRST: [&str; 3] = ["%d/%m/%y", "%d/%m/%Y", "%d-%m-%Y"];
const TIMES: [&str; 6] = [
    "",
    " %H:%M",
    " %H:%M:%S",
    "T%H:%M:%S",
    " %I:%M %p",
    " %I:%M:%S %p",
];
/// From `1/2/26` to `September 30, 2026 11:59:59 PM`.
const DATE_LENGTHS: std::ops::RangeInclusive<usize> = 6..=30;

fn date(text: &str, ordered: &[&str]) -> Option<Reading> {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    if !DATE_LENGTHS.contains(&text.len()) || digits < 3 {
        return None;
    }
    let moment = ordered.iter().chain(&EITHER_ORDER).find_map(|pattern| {
        let (day, used) = strtime::BrokenDownTime::parse_prefix(pattern, text).ok()?;
        let day = day.to_date().ok().filter(|it| it.year() >= 1900)?;
        let rest = &text[used..];
        let time = TIMES.iter().find_map(|it| strtime::parse(it, rest).ok())?;
        Some(DateTime::from_parts(
            day,
            time.to_time().unwrap_or_default(),
        ))
    })?;
    let has_time = moment.time() != jiff::civil::Time::midnight();
    Some(Reading {
        number: Calendar::From1900.parse_serial(&moment.to_string())?,
        format: if has_time {
            "yyyy-mm-dd hh:mm:ss"
        } else {
            "yyyy-mm-dd"
        }
        .to_owned(),
    })
}

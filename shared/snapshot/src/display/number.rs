//! A number that is not negative, in a format of digits, with or without an exponent or a fraction.

use super::sections::{Piece, Section};
use crate::{Locale, Number};

/// Excel works with so many significant digits.
const DIGITS: usize = 15;
/// `General` fits a number into so many characters.
const GENERAL_WIDTH: usize = 11;

/// The digits of a rounded number. `whole` is empty for a number below 1.
struct Decimal {
    whole: String,
    fraction: String,
}

/// The power of ten of a number's first digit.
fn magnitude(number: f64) -> i32 {
    let text = format!("{number:.*e}", DIGITS - 1);
    text.split_once('e')
        .and_then(|(_, exponent)| exponent.parse().ok())
        .unwrap_or(0)
}

impl Decimal {
    /// `number × 10^shift`, with halves rounded up. It works on decimal digits, so 1.005 gives 1.01.
    fn new(number: f64, shift: i32, decimals: usize) -> Self {
        let text = format!("{number:.*e}", DIGITS - 1).replace('.', "");
        let significant: u64 = text[..DIGITS].parse().unwrap_or(0);
        let zeros = magnitude(number) + shift + decimals as i32 - (DIGITS as i32 - 1);
        let digits = match usize::try_from(zeros) {
            Ok(zeros) => format!("{significant}{}", "0".repeat(zeros)),
            Err(_) => {
                let unit = 10u64.pow(zeros.unsigned_abs().min(DIGITS as u32 + 2));
                ((significant + unit / 2) / unit).to_string()
            }
        };
        let digits = format!("{digits:0>decimals$}");
        let (whole, fraction) = digits.split_at(digits.len() - decimals);
        Self {
            whole: whole.trim_start_matches('0').to_owned(),
            fraction: fraction.to_owned(),
        }
    }

    fn plain(&self) -> String {
        let text = format!("{:0>1}.{}", self.whole, self.fraction);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    }
}

pub(super) fn general(number: f64, locale: Locale) -> String {
    with_point(number).replace('.', locale.decimal.encode_utf8(&mut [0; 4]))
}

fn with_point(number: f64) -> String {
    let power = magnitude(number);
    let decimals = (GENERAL_WIDTH as i32 - 2 - power.max(0)).max(0) as usize;
    let plain = Decimal::new(number, 0, decimals).plain();
    let fits = plain.len() <= GENERAL_WIDTH
        && (power >= -4 || Number::parse(plain.as_bytes()) == Number::from_f64(number));
    if fits {
        return plain;
    }
    let decimals = if power.abs() < 100 { 5 } else { 4 };
    let power = power + i32::from(Decimal::new(number, -power, decimals).whole.len() > 1);
    format!(
        "{}E{power:+03}",
        Decimal::new(number, -power, decimals).plain()
    )
}

fn is_digit(piece: &Piece) -> bool {
    matches!(piece, Piece::Digit(_))
}

fn count_digits(pieces: &[Piece]) -> usize {
    pieces.iter().filter(|piece| is_digit(piece)).count()
}

/// What a placeholder shows where there is no digit.
fn padding(placeholder: char) -> &'static str {
    match placeholder {
        '0' => "0",
        '?' => " ",
        _ => "",
    }
}

pub(super) fn spelled(number: f64, section: &Section, locale: Locale) -> String {
    let pieces = &section.pieces[..];
    if count_digits(pieces) == 0 {
        return section.around(&general(number, locale));
    }
    if let Some(at) = pieces
        .iter()
        .position(|piece| matches!(piece, Piece::Exponent { .. }))
    {
        return scientific(number, pieces, at, locale);
    }
    if let Some(slash) = pieces.iter().position(|piece| *piece == Piece::Slash)
        && count_digits(&pieces[..slash]) > 0
    {
        return fraction(number * 100f64.powi(percents(pieces)), pieces, slash);
    }
    fixed(number, shift(pieces), pieces, locale)
}

/// The number that a section shows, or `None` if it shows no fixed count of decimals.
pub(super) fn rounded(number: f64, section: &Section) -> Option<f64> {
    let pieces = &section.pieces[..];
    if count_digits(pieces) == 0 || section.has(&Piece::Slash) || section.is_time() {
        return None;
    }
    let exponent = pieces
        .iter()
        .position(|it| matches!(it, Piece::Exponent { .. }));
    let shift = exponent.map_or(shift(pieces), |_| -magnitude(number));
    let (_, decimals) = split_at_point(&pieces[..exponent.unwrap_or(pieces.len())]);
    let digits = Decimal::new(number, shift, count_digits(decimals)).plain();
    format!("{digits}e{}", -shift).parse().ok()
}

fn percents(pieces: &[Piece]) -> i32 {
    pieces.iter().filter(|it| **it == Piece::Percent).count() as i32
}

/// The power of ten by which a format multiplies a number before it shows it.
fn shift(pieces: &[Piece]) -> i32 {
    // Commas after the last digit of the whole part, or of the decimals, each divide by 1,000.
    let (whole, decimals) = split_at_point(pieces);
    let scaling_commas = |pieces: &[Piece]| {
        let after_digits = &pieces[pieces
            .iter()
            .rposition(is_digit)
            .map_or(pieces.len(), |it| it + 1)..];
        after_digits
            .iter()
            .take_while(|piece| **piece == Piece::Comma)
            .count() as i32
    };
    2 * percents(pieces) - 3 * (scaling_commas(whole) + scaling_commas(decimals))
}

/// The second part starts with the point, if there is one.
fn split_at_point(pieces: &[Piece]) -> (&[Piece], &[Piece]) {
    pieces.split_at(
        pieces
            .iter()
            .position(|piece| *piece == Piece::Point)
            .unwrap_or(pieces.len()),
    )
}

fn fixed(number: f64, shift: i32, pieces: &[Piece], locale: Locale) -> String {
    let (whole, decimals) = split_at_point(pieces);
    let decimal = Decimal::new(number, shift, count_digits(decimals));
    let mut text = grouped(&decimal.whole, whole, locale.group);
    let mut digits = decimal.fraction.trim_end_matches('0').chars();
    for piece in decimals {
        match piece {
            Piece::Digit(placeholder) => match digits.next() {
                Some(digit) => text.push(digit),
                None => text += padding(*placeholder),
            },
            Piece::Comma => {}
            Piece::Point => text.push(locale.decimal),
            other => text += other.literal(),
        }
    }
    text
}

fn whole_part(digits: &str, pieces: &[Piece]) -> String {
    grouped(digits, pieces, ',')
}

/// Fills the placeholders from the right. The first takes all the digits that are left over.
fn grouped(digits: &str, pieces: &[Piece], mark: char) -> String {
    let (Some(first), Some(last)) = (
        pieces.iter().position(is_digit),
        pieces.iter().rposition(is_digit),
    ) else {
        return pieces.iter().map(Piece::literal).chain([digits]).collect();
    };
    let is_grouped = pieces[first..last].contains(&Piece::Comma);
    let mut text = String::new();
    // How many digits or placeholders stand from here to the right.
    let mut places = count_digits(pieces).max(digits.len());
    let mut placeholders = count_digits(pieces);
    for (index, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Digit(placeholder) => {
                placeholders -= 1;
                while places > placeholders {
                    let shown = digits
                        .len()
                        .checked_sub(places)
                        .map_or(padding(*placeholder), |at| &digits[at..=at]);
                    text += shown;
                    places -= 1;
                    if is_grouped && places > 0 && places.is_multiple_of(3) && !shown.is_empty() {
                        text.push(if shown == " " { ' ' } else { mark });
                    }
                }
            }
            Piece::Comma if index > first => {}
            other => text += other.literal(),
        }
    }
    text
}

/// With several whole digits, the exponent is a multiple of their count.
fn scientific(number: f64, pieces: &[Piece], at: usize, locale: Locale) -> String {
    let (mantissa, exponent) = (&pieces[..at], &pieces[at + 1..]);
    let (whole, decimals) = split_at_point(mantissa);
    let width = count_digits(whole) as i32;
    let mut power = match width {
        _ if number == 0.0 => 0,
        0 => magnitude(number) + 1,
        _ => magnitude(number).div_euclid(width) * width,
    };
    if Decimal::new(number, -power, count_digits(decimals))
        .whole
        .len() as i32
        > width
    {
        power += width.max(1);
    }
    let mut text = match number {
        0.0 => whole_part(&"0".repeat(width as usize), whole) + &fixed(0.0, 0, decimals, locale),
        _ => fixed(number, -power, mantissa, locale),
    };
    let (before, digits) = exponent.split_at(exponent.iter().position(is_digit).unwrap_or(0));
    if let Piece::Exponent { letter, shows_plus } = pieces[at] {
        text.push(letter);
        text.extend(before.iter().map(Piece::literal));
        text += if power < 0 {
            "-"
        } else if shows_plus {
            "+"
        } else {
            ""
        };
    }
    let digits = Vec::from_iter(digits.iter().filter(|it| **it != Piece::Comma).cloned());
    text + &whole_part(&power.unsigned_abs().to_string(), &digits)
}

/// Shows a number in a format such as `# ?/?`, `??/??` or `# ?/8`.
fn fraction(number: f64, pieces: &[Piece], slash: usize) -> String {
    /// Excel looks no further for a denominator.
    const MOST_DIGITS: usize = 7;
    let numerator_end = pieces[..slash]
        .iter()
        .rposition(is_digit)
        .map_or(0, |it| it + 1);
    let numerator_start = pieces[..numerator_end]
        .iter()
        .rposition(|it| !is_digit(it))
        .map_or(0, |it| it + 1);
    let (front, numerator_pieces) = pieces[..slash].split_at(numerator_start);
    let is_numeral = |piece: &Piece| is_digit(piece) || piece.literal().parse::<u8>().is_ok();
    let behind = &pieces[slash + 1..];
    let (gap, behind) = behind.split_at(behind.iter().position(is_numeral).unwrap_or(0));
    let (denominator_pieces, tail) =
        behind.split_at(behind.iter().take_while(|it| is_numeral(it)).count());
    let spelled_out = denominator_pieces.iter().map(|it| {
        if *it == Piece::Digit('0') {
            "0"
        } else {
            it.literal()
        }
    });
    let given = spelled_out
        .collect::<String>()
        .parse()
        .ok()
        .filter(|&it: &f64| it > 0.0);

    let has_whole = count_digits(front) > 0;
    let largest = 10f64.powi(denominator_pieces.len().clamp(1, MOST_DIGITS) as i32) - 1.0;
    let denominator = given.unwrap_or_else(|| best_denominator(number.fract(), largest));
    let parts = (number * denominator).round();
    let whole = if has_whole {
        (parts / denominator).floor()
    } else {
        0.0
    };
    let numerator = parts - whole * denominator;

    let mut rest = whole_part(&numerator.to_string(), numerator_pieces) + "/";
    rest.extend(gap.iter().map(Piece::literal));
    let zeros = denominator_pieces
        .iter()
        .filter(|it| given.is_none() && **it == Piece::Digit('0'))
        .count();
    let denominator = format!("{denominator:0>zeros$}");
    rest += &format!(
        "{denominator:<0$}",
        denominator_pieces
            .iter()
            .filter(|it| **it == Piece::Digit('?'))
            .count()
    );
    let is_whole = has_whole && numerator == 0.0 && !numerator_pieces.contains(&Piece::Digit('0'));
    if is_whole {
        let keeps_width = pieces[numerator_start..].contains(&Piece::Digit('?'));
        rest = " ".repeat(if keeps_width { rest.chars().count() } else { 0 });
    }
    let whole = if whole == 0.0 && !is_whole {
        String::new()
    } else {
        whole.to_string()
    };
    // What parts the whole number from the fraction only shows when both do.
    let (front, separator) = front.split_at(
        front
            .iter()
            .rposition(is_digit)
            .map_or(front.len(), |it| it + 1),
    );
    let mut separator = String::from_iter(separator.iter().map(Piece::literal));
    if is_whole || (whole.is_empty() && !front.contains(&Piece::Digit('0'))) {
        let keeps_width = pieces.contains(&Piece::Digit('?'));
        separator = " ".repeat(if keeps_width {
            separator.chars().count()
        } else {
            0
        });
    }
    whole_part(&whole, front)
        + &separator
        + &rest
        + &String::from_iter(tail.iter().map(Piece::literal))
}

/// Excel finds the denominator by continued fractions.
fn best_denominator(fraction: f64, largest: f64) -> f64 {
    let (mut before, mut latest, mut rest) = (0.0, 1.0, fraction);
    while rest > 1e-9 {
        let next = (1.0 / rest + 1e-9).floor() * latest + before;
        if next > largest {
            break;
        }
        (before, latest, rest) = (latest, next, 1.0 / rest - (1.0 / rest + 1e-9).floor());
    }
    latest
}

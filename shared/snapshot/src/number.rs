//! A number as a snapshot holds it: a decimal of at most 15 significant digits, Excel's precision.
//!
//! That is what the text form holds, so files and snapshots compare alike. Most numbers are read and written
//! without a double. A typed number's further digits are kept beside it, for `calc` alone.

use std::fmt;

const DIGITS: u32 = 15;
const EXPONENT_BITS: u32 = 12;

/// `mantissa × 10^exponent`, packed. The mantissa has no trailing zero, so equal numbers have
/// equal bits, and reading or writing one needs no floating point.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Number(i64);

impl Number {
    #[inline]
    fn new(negative: bool, mut mantissa: u64, mut exponent: i32) -> Option<Self> {
        if mantissa == 0 || exponent < -400 {
            return Some(Self(0));
        }
        // Excel stores 0.3 as 0.29999999999999999, which rounds to a 3 and fourteen zeros.
        if mantissa.is_multiple_of(10) {
            for zeros in [8, 4, 2, 1] {
                if mantissa.is_multiple_of(10u64.pow(zeros)) {
                    mantissa /= 10u64.pow(zeros);
                    exponent += zeros as i32;
                }
            }
        }
        let signed = if negative {
            -(mantissa as i64)
        } else {
            mantissa as i64
        };
        let exponent_field = i64::from(exponent) & ((1 << EXPONENT_BITS) - 1);
        let finite = exponent < 290 || exponent + mantissa.ilog10() as i32 <= 308;
        finite.then_some(Self(signed << EXPONENT_BITS | exponent_field))
    }

    #[inline]
    fn parts(self) -> (i64, i32) {
        let unused = 64 - EXPONENT_BITS;
        (self.0 >> EXPONENT_BITS, (self.0 << unused >> unused) as i32)
    }

    #[inline]
    pub fn to_bits(self) -> u64 {
        self.0 as u64
    }

    #[inline]
    pub(crate) fn from_bits(bits: u64) -> Self {
        Self(bits as i64)
    }

    /// Reads `-12.5` or `1.5E-3`, to the same number as its nearest double would give.
    #[inline]
    pub fn parse(text: &[u8]) -> Option<Self> {
        let negative = text.first() == Some(&b'-');
        let unsigned = &text[usize::from(negative || text.first() == Some(&b'+'))..];
        let (mut mantissa, mut exponent) =
            plain_decimal(unsigned).or_else(|| any_decimal(unsigned))?;
        if mantissa >= 10u64.pow(DIGITS) {
            if mantissa < 10u64.pow(DIGITS + 1) {
                (mantissa, exponent) = (mantissa * 10, exponent.saturating_sub(1));
            }
            // Near a tie, only the double itself can say which way to round.
            if (35..=65).contains(&(mantissa % 100)) {
                return Self::from_f64(str::from_utf8(text).ok()?.parse().ok()?);
            }
            (mantissa, exponent) = ((mantissa + 50) / 100, exponent + 2);
        }
        Self::new(negative, mantissa, exponent)
    }

    /// `None` for an infinity or a NaN.
    pub fn from_f64(value: f64) -> Option<Self> {
        // Whole numbers and amounts in cents are most of all numbers.
        let cents = (value * 100.0).round();
        if cents.abs() < 1e15 && cents / 100.0 == value {
            return Self::new(cents < 0.0, cents.abs() as u64, -2);
        }
        match rounded(value.abs()) {
            Some((mantissa, exponent)) => Self::new(value < 0.0, mantissa, exponent),
            None => Self::parse(format!("{value:.14e}").as_bytes()),
        }
    }

    #[inline]
    pub fn to_f64(self) -> f64 {
        let (mantissa, exponent) = self.parts();
        // Powers of ten up to 22 are exact doubles, so one operation rounds correctly.
        match exponent {
            0..=19 => mantissa as f64 * 10u64.pow(exponent.unsigned_abs()) as f64,
            -19..0 => mantissa as f64 / 10u64.pow(exponent.unsigned_abs()) as f64,
            _ => format!("{mantissa}e{exponent}").parse().unwrap_or(0.0),
        }
    }

    /// Plain decimal, unless that would take more than twenty zeros.
    #[inline]
    pub fn write(self, out: &mut String) {
        const ZEROS: &str = "00000000000000000000";
        let (mantissa, exponent) = self.parts();
        if mantissa < 0 {
            out.push('-');
        }
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(mantissa.unsigned_abs());
        let point = digits.len() as i32 + exponent;
        match point {
            1..=21 if exponent >= 0 => out.extend([digits, &ZEROS[..exponent as usize]]),
            1..=21 => {
                let (whole, fraction) = digits.split_at(point as usize);
                out.push_str(whole);
                out.push('.');
                out.push_str(fraction);
            }
            -20..=0 => out.extend(["0.", &ZEROS[..-point as usize], digits]),
            _ => {
                let (first, rest) = digits.split_at(1);
                let dot = if rest.is_empty() { "" } else { "." };
                out.push_str(&format!("{first}{dot}{rest}E{:+}", point - 1));
            }
        }
    }
}

/// Gives the digits and the exponent of a number such as `1250.5`, if it has no more than 17 digits.
#[inline(always)]
fn plain_decimal(text: &[u8]) -> Option<(u64, i32)> {
    const ONES: u64 = u64::MAX / 255;
    // Twenty digits could overflow.
    if text.len() > 19 {
        return None;
    }
    let (mut mantissa, mut rest) = (0u64, text);
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        (mantissa, rest) = (mantissa * 10 + u64::from(digit - b'0'), after);
    }
    let mut fraction = match rest {
        _ if rest.len() == text.len() => return None,
        [] => rest,
        [b'.', fraction @ ..] => fraction,
        _ => return None,
    };
    let exponent = -(fraction.len() as i32);
    // Excel writes seventeen digits, so they are taken eight at a time: in pairs, then fours, then all.
    while let Some((&eight, after)) = fraction.split_first_chunk::<8>() {
        let digits = u64::from_le_bytes(eight) ^ (0x30 * ONES);
        if (digits | digits.wrapping_add(6 * ONES)) & (0xf0 * ONES) != 0 {
            return None;
        }
        let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        let all = (fours & 0xffff) * 10_000 + (fours >> 32);
        (mantissa, fraction) = (mantissa * 100_000_000 + all, after);
    }
    for digit in fraction {
        mantissa = mantissa * 10 + u64::from(digit.is_ascii_digit().then(|| digit - b'0')?);
    }
    (mantissa < 10u64.pow(DIGITS + 2)).then_some((mantissa, exponent))
}

/// Gives the first 17 digits and the exponent of any number that has no sign.
fn any_decimal(text: &[u8]) -> Option<(u64, i32)> {
    let (mut mantissa, mut exponent, mut seen, mut in_fraction) = (0u64, 0i32, false, false);
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' if mantissa < 10u64.pow(DIGITS + 1) => {
                mantissa = mantissa * 10 + u64::from(byte - b'0');
                exponent = exponent.saturating_sub(in_fraction.into());
                seen = true;
            }
            b'0'..=b'9' => exponent = exponent.saturating_add((!in_fraction).into()),
            b'.' if !in_fraction => in_fraction = true,
            b'e' | b'E' => {
                let power: i16 = str::from_utf8(&text[at + 1..]).ok()?.parse().ok()?;
                exponent = exponent.saturating_add(power.into());
                break;
            }
            _ => return None,
        }
    }
    (seen && exponent <= 400).then_some((mantissa, exponent))
}

/// Rounds a double of ordinary size to 15 digits exactly, as printing it would, in a tenth of the time.
fn rounded(value: f64) -> Option<(u64, i32)> {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    if !(1e-7..1e14).contains(&value) {
        return None;
    }
    // The value is `significand × 2^(power − FRACTION_BITS)`.
    let significand = value.to_bits() & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS;
    let power = (value.to_bits() >> FRACTION_BITS) as i32 - (f64::MAX_EXP - 1);
    // 1233 / 4096 is log₁₀ 2. This gives the right number of decimals, or one too many.
    let mut decimals = DIGITS as i32 - 1 - ((power * 1233) >> 12);
    loop {
        let scaled = u128::from(significand) * u128::from(5u64.pow(decimals as u32));
        let shift = FRACTION_BITS as i32 - power - decimals;
        let (whole, rest) = ((scaled >> shift) as u64, scaled & ((1 << shift) - 1));
        if whole < 10u64.pow(DIGITS) {
            // A tie goes to the even digit.
            let goes_up = rest + u128::from(whole % 2) > 1 << (shift - 1);
            return Some((whole + u64::from(goes_up), -decimals));
        }
        decimals -= 1;
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.pad(&text)
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// JSON has it as text, which a double could not always give back.
impl serde::Serialize for Number {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Number {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(text.as_bytes()).ok_or_else(|| serde::de::Error::custom("expected a number"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_one_spelling() {
        for (stored, shown) in [
            ("0.30000000000000004", "0.3"),
            ("1.5E-3", "0.0015"),
            ("100.0", "100"),
            ("1E+6", "1000000"),
            ("-2.2000000000000002", "-2.2"),
            ("-0", "0"),
            ("0.99999999999999989", "1"),
            ("12345678901234567890", "12345678901234600000"),
            ("1.5e300", "1.5E+300"),
            ("1e-30", "1E-30"),
        ] {
            assert_eq!(Number::parse(stored.as_bytes()).unwrap().to_string(), shown);
        }
    }

    #[test]
    fn other_text_is_no_number() {
        for text in [
            "",
            "-",
            ".",
            "1e",
            "1.2.3",
            "1,5",
            "inf",
            "NaN",
            "1e999",
            "e5",
            "0.1234567:",
            "0.1234/678",
            "0.123456é",
        ] {
            assert_eq!(Number::parse(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn rounding_gives_the_digits_that_printing_does() {
        let near_powers = (-9..16).flat_map(|it| {
            [
                10f64.powi(it),
                2f64.powi(3 * it),
                2f64.powi(3 * it + 1),
                2f64.powi(3 * it + 2),
            ]
        });
        let neighbours = near_powers.flat_map(|it| {
            (-9..9).map(move |step| f64::from_bits(it.to_bits().wrapping_add_signed(step)))
        });
        let ties = (1..200).map(|it| 1e12 + f64::from(it) / 8.0);
        for value in neighbours.chain(ties) {
            let printed = Number::parse(format!("{value:.14e}").as_bytes());
            assert_eq!(Number::from_f64(value), printed, "{value}");
        }
    }

    #[test]
    fn a_double_reads_the_same_however_it_was_printed() {
        let mut value = 0.123_456_789_f64;
        for step in 0..20_000 {
            value = (value * 997.3).fract();
            let scaled = value * 10f64.powi(step % 30 - 15);
            let number = Number::from_f64(scaled);
            assert_eq!(Number::parse(format!("{scaled:.14e}").as_bytes()), number);
            assert_eq!(Number::parse(format!("{scaled}").as_bytes()), number);
            assert_eq!(Number::parse(format!("{scaled:.16e}").as_bytes()), number);
            assert_eq!(Number::from_f64(number.unwrap().to_f64()), number);
        }
    }
}

//! Reads a number format into its sections and their pieces.

use std::cmp::Ordering;

use crate::locale::LANGUAGES;
use crate::{Language, Locale};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Piece {
    Literal(String),
    /// A run of one letter that has no meaning in the format's language, and no quotes around it.
    Letters(String),
    /// `0`, `#` or `?`.
    Digit(char),
    Point,
    Comma,
    Percent,
    Slash,
    /// `E+` or `e-`.
    Exponent {
        letter: char,
        shows_plus: bool,
    },
    At,
    General,
    /// A run of `y`, `m`, `d`, `h` or `s`, in lower case. In brackets it counts all elapsed time.
    Time {
        letter: char,
        count: usize,
        is_elapsed: bool,
    },
    Meridiem {
        am: String,
        pm: String,
    },
}

#[derive(Default)]
pub(super) struct Section {
    pub condition: Option<Condition>,
    pub pieces: Vec<Piece>,
    /// The language of its months and weekdays, where it names one, as `[$-407]` does.
    pub language: Option<&'static Language>,
    /// It asks for a language, a calendar or numerals that we do not know.
    pub is_unknown: bool,
}

impl Section {
    pub fn has(&self, piece: &Piece) -> bool {
        self.pieces.contains(piece)
    }

    pub fn is_time(&self) -> bool {
        self.pieces
            .iter()
            .any(|piece| matches!(piece, Piece::Time { .. } | Piece::Meridiem { .. }))
    }

    /// Its literal pieces, with a text in place of `@` and `General`.
    pub fn around(&self, text: &str) -> String {
        let pieces = self.pieces.iter().map(|piece| match piece {
            Piece::At | Piece::General => text,
            other => other.literal(),
        });
        pieces.collect()
    }
}

impl Piece {
    /// What it shows where it has no meaning of its own.
    pub fn literal(&self) -> &str {
        match self {
            Piece::Literal(text) | Piece::Letters(text) => text,
            Piece::Point => ".",
            Piece::Comma => ",",
            Piece::Percent => "%",
            Piece::Slash => "/",
            _ => "",
        }
    }
}

/// Such as `[<=10]`.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    below: bool,
    equal: bool,
    above: bool,
    limit: f64,
}

impl Condition {
    pub const POSITIVE: Self = Self {
        below: false,
        equal: false,
        above: true,
        limit: 0.0,
    };
    pub const NOT_NEGATIVE: Self = Self {
        equal: true,
        ..Self::POSITIVE
    };

    fn parse(text: &str) -> Option<Self> {
        let limit = text.trim_start_matches(['<', '=', '>']);
        let operator = &text[..text.len() - limit.len()];
        Some(Self {
            below: operator.contains('<'),
            equal: operator.contains('='),
            above: operator.contains('>'),
            limit: limit.trim().parse().ok()?,
        })
    }

    pub fn holds(self, number: f64) -> bool {
        match number.partial_cmp(&self.limit) {
            Some(Ordering::Less) => self.below,
            Some(Ordering::Greater) => self.above,
            _ => self.equal,
        }
    }

    pub fn is_only_negative(self) -> bool {
        !self.above && self.limit <= 0.0 && !self.holds(0.0)
    }

    /// After such a condition, Excel shows the other numbers without their sign.
    pub fn takes_all_positive_or_only_negative(self) -> bool {
        self.limit <= 0.0 && (self.above || self.below)
    }
}

/// `None` if Excel would refuse the code.
pub(super) fn sections(code: &str, locale: Locale) -> Option<Vec<Section>> {
    let (mut sections, mut section) = (Vec::new(), Section::default());
    let mut rest = code;
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        rest = match first {
            ';' => {
                sections.push(std::mem::take(&mut section));
                after
            }
            '[' => {
                let (inside, after) = after.split_once(']')?;
                add_bracketed(inside, &mut section, locale)?;
                after
            }
            _ => {
                let (piece, after) = piece(first, rest, &mut section, locale)?;
                section.pieces.push(piece);
                after
            }
        };
    }
    sections.push(section);
    (sections.len() <= 4).then_some(sections)
}

/// The English letter for a part of a date or a time.
fn time_letter(letter: char, locale: Locale) -> Option<char> {
    let [year, day, hour] = locale.language.letters;
    let index = [year, day, hour, 'm', 's']
        .iter()
        .position(|it| *it == letter)?;
    Some(['y', 'd', 'h', 'm', 's'][index])
}

/// The piece that `text` starts with, and the text after it.
fn piece<'t>(
    first: char,
    text: &'t str,
    section: &mut Section,
    locale: Locale,
) -> Option<(Piece, &'t str)> {
    let starts_with = |word: &str| {
        text.get(..word.len())
            .is_some_and(|it| it.eq_ignore_ascii_case(word))
    };
    let after = &text[first.len_utf8()..];
    let (next, after_next) = after.split_at(after.chars().next().map_or(0, char::len_utf8));
    let literal = |text: &str| Piece::Literal(text.to_owned());
    let meridiem = |am: &str, pm: &str| Piece::Meridiem {
        am: am.to_owned(),
        pm: pm.to_owned(),
    };
    let lower = first.to_ascii_lowercase();
    let after_run = text.trim_start_matches(|c: char| c.eq_ignore_ascii_case(&first));
    let run = &text[..text.len() - after_run.len()];
    let time = |letter, count| Piece::Time {
        letter,
        count,
        is_elapsed: false,
    };
    Some(match lower {
        '"' => {
            let (inside, after) = after.split_once('"').unwrap_or((after, ""));
            (literal(inside), after)
        }
        '\\' => (literal(next), after_next),
        '_' => (literal(" "), after_next),
        '*' => (literal(""), after_next),
        '0' | '#' | '?' => (Piece::Digit(first), after),
        _ if first == locale.decimal => (Piece::Point, after),
        _ if first == locale.group && !section.is_time() => (Piece::Comma, after),
        ' ' if locale.group == '\u{a0}' && "0#".contains(next) && !next.is_empty() => {
            (Piece::Comma, after)
        }
        '%' => (Piece::Percent, after),
        '/' => (Piece::Slash, after),
        '@' => (Piece::At, after),
        _ if starts_with("general") => (Piece::General, &text["general".len()..]),
        _ if starts_with("am/pm") => (meridiem("AM", "PM"), &text["am/pm".len()..]),
        _ if starts_with("a/p") => (meridiem(&text[..1], &text[2..3]), &text["a/p".len()..]),
        'e' if matches!(next, "+" | "-") => (
            Piece::Exponent {
                letter: first,
                shows_plus: next == "+",
            },
            after_next,
        ),
        'n' => return None,
        _ if first.is_alphabetic() => match time_letter(lower, locale) {
            Some(letter) => (time(letter, run.len()), after_run),
            None => {
                // These stand for the year or the era in the calendars of Asia.
                section.is_unknown |= "beg".contains(lower);
                match lower {
                    'e' => (time('y', 4), after_run),
                    'b' | 'g' => (literal(""), after_run),
                    _ => (Piece::Letters(run.to_owned()), after_run),
                }
            }
        },
        _ => (literal(&text[..first.len_utf8()]), after),
    })
}

fn add_bracketed(inside: &str, section: &mut Section, locale: Locale) -> Option<()> {
    const COLORS: [&str; 9] = [
        "black", "blue", "cyan", "green", "magenta", "red", "white", "yellow", "color",
    ];
    let lower = inside.to_lowercase();
    let first = lower.chars().next()?;
    match (first, time_letter(first, locale)) {
        ('<' | '=' | '>', _) => section.condition = Some(Condition::parse(inside)?),
        (_, Some(letter @ ('h' | 'm' | 's'))) if lower.chars().all(|c| c == first) => {
            section.pieces.push(Piece::Time {
                letter,
                count: lower.len(),
                is_elapsed: true,
            });
        }
        // `[$€-407]` is a currency's symbol and a locale.
        ('$', _) => {
            let (symbol, locale) = inside[1..].split_once('-').unwrap_or((&inside[1..], "en"));
            let id = u16::from_str_radix(locale, 16).ok();
            let is_named = |it: &&Language| match id {
                Some(id) => id & 0x3ff == u16::from(it.id),
                None => locale.starts_with(it.tag),
            };
            section.language = LANGUAGES.iter().find(is_named);
            section.is_unknown |= section.language.is_none() && symbol.is_empty();
            section.pieces.push(Piece::Literal(symbol.to_owned()));
        }
        _ => section.is_unknown |= !COLORS.iter().any(|color| lower.starts_with(color)),
    }
    Some(())
}

//! Reads a number format into its sections and their pieces.

use std::cmp::Ordering;

use crate::operand::{Attempt, Stop};
use crate::scalar::VALUE;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Piece {
    Literal(String),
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
            Piece::Literal(text) => text,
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

pub(super) fn sections(code: &str) -> Attempt<Vec<Section>> {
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
                let (inside, after) = after.split_once(']').ok_or(VALUE)?;
                add_bracketed(inside, &mut section)?;
                after
            }
            _ => {
                let (piece, after) = piece(first, rest)?;
                section.pieces.push(piece);
                after
            }
        };
    }
    sections.push(section);
    if sections.len() > 4 {
        Err(VALUE.into())
    } else {
        Ok(sections)
    }
}

/// The piece that `text` starts with, and the text after it.
fn piece(first: char, text: &str) -> Attempt<(Piece, &str)> {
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
    Ok(match first.to_ascii_lowercase() {
        '"' => {
            let (inside, after) = after.split_once('"').unwrap_or((after, ""));
            (literal(inside), after)
        }
        '\\' => (literal(next), after_next),
        '_' => (literal(" "), after_next),
        '*' => (literal(""), after_next),
        '0' | '#' | '?' => (Piece::Digit(first), after),
        '.' => (Piece::Point, after),
        ',' => (Piece::Comma, after),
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
        letter @ ('y' | 'm' | 'd' | 'h' | 's') => {
            let after = text.trim_start_matches(|c: char| c.eq_ignore_ascii_case(&letter));
            (
                Piece::Time {
                    letter,
                    count: text.len() - after.len(),
                    is_elapsed: false,
                },
                after,
            )
        }
        'n' => return Err(VALUE.into()),
        'b' | 'e' | 'g' => return Err(unknown()),
        _ => (literal(&text[..first.len_utf8()]), after),
    })
}

fn add_bracketed(inside: &str, section: &mut Section) -> Attempt<()> {
    const COLORS: [&str; 9] = [
        "black", "blue", "cyan", "green", "magenta", "red", "white", "yellow", "color",
    ];
    let lower = inside.to_lowercase();
    match lower.chars().next() {
        Some('<' | '=' | '>') => section.condition = Some(Condition::parse(inside).ok_or(VALUE)?),
        Some(letter @ ('h' | 'm' | 's')) if lower.chars().all(|c| c == letter) => {
            section.pieces.push(Piece::Time {
                letter,
                count: lower.len(),
                is_elapsed: true,
            });
        }
        // A currency's symbol, and a locale. Those of English end in 09.
        Some('$') => match inside[1..].split_once('-') {
            Some(("", locale)) if !locale.ends_with("09") && !locale.starts_with("en") => {
                return Err(unknown());
            }
            Some((symbol, _)) => section.pieces.push(Piece::Literal(symbol.to_owned())),
            None => section.pieces.push(Piece::Literal(inside[1..].to_owned())),
        },
        _ if COLORS.iter().any(|color| lower.starts_with(color)) => {}
        _ => return Err(unknown()),
    }
    Ok(())
}

fn unknown() -> Stop {
    Stop::unknown("TEXT has a format of another language or calendar")
}

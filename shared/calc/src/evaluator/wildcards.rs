//! Text with `*` and `?`, in any letter case. `~` takes the meaning from the next character.

use crate::Scalar;
use crate::array::Array;

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Letter(char),
    AnyOne,
    AnyNumber,
}

pub(super) struct Pattern(Vec<Piece>);

impl Pattern {
    /// `None` for a value with no wildcard.
    pub fn of(value: &Scalar) -> Option<Self> {
        match value {
            Scalar::Text(text) if text.contains(['*', '?', '~']) => Some(Self(pieces(text))),
            _ => None,
        }
    }

    /// Some places of an array, in order, among which are all whose texts fit. `None` if no index tells.
    pub fn candidates(&self, array: &Array) -> Option<Vec<u32>> {
        let runs = self.0.split(|piece| !matches!(piece, Piece::Letter(_)));
        let longest = runs
            .max_by_key(|run| run.len())
            .filter(|run| !run.is_empty())?;
        let letters = longest.iter().filter_map(|piece| match piece {
            Piece::Letter(letter) => Some(letter),
            _ => None,
        });
        array
            .notes()
            .places_holding(array.stored(), &String::from_iter(letters))
    }

    /// The stretches between the stars have to stand in the text in their order.
    pub fn fits(&self, text: &str) -> bool {
        let letters = Vec::from_iter(text.chars().flat_map(char::to_lowercase));
        let is_at = |stretch: &[Piece], letters: &[char]| {
            let is_same = |(piece, &letter): (&Piece, &char)| {
                *piece == Piece::AnyOne || *piece == Piece::Letter(letter)
            };
            stretch.len() <= letters.len() && stretch.iter().zip(letters).all(is_same)
        };
        let mut stretches = self.0.split(|piece| *piece == Piece::AnyNumber);
        let first = stretches.next().unwrap_or_default();
        let Some(last) = stretches.next_back() else {
            return first.len() == letters.len() && is_at(first, &letters);
        };
        if !is_at(first, &letters) {
            return false;
        }
        let mut rest = &letters[first.len()..];
        for stretch in stretches {
            match (0..=rest.len()).find(|&start| is_at(stretch, &rest[start..])) {
                Some(start) => rest = &rest[start + stretch.len()..],
                None => return false,
            }
        }
        rest.len() >= last.len() && is_at(last, &rest[rest.len() - last.len()..])
    }
}

fn pieces(pattern: &str) -> Vec<Piece> {
    let mut letters = pattern.chars().flat_map(char::to_lowercase);
    let next = || {
        Some(match letters.next()? {
            '~' => Piece::Letter(letters.next()?),
            '?' => Piece::AnyOne,
            '*' => Piece::AnyNumber,
            letter => Piece::Letter(letter),
        })
    };
    std::iter::from_fn(next).collect()
}

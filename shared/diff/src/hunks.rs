//! The lines in which two texts differ, as the hunks of a unified diff.

use std::cmp::Ordering;
use std::io::{self, Write};
use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag};
use xldiff_formula::CellRef;
use xldiff_snapshot::File;

use crate::sequence::{longest_increasing, unique};

/// Myers' method takes up to the product of two lengths, so longer texts are first cut at the
/// lines that are unique on both sides.
const MAX_PAIRS: usize = 25_000_000;

/// Steps through a text that comes in pieces of whole lines.
pub(crate) struct Lines<'a> {
    pieces: Box<dyn Iterator<Item = String> + 'a>,
    piece: String,
    line: Range<usize>,
    /// How many lines are behind.
    number: usize,
}

impl<'a> Lines<'a> {
    pub fn of(file: Option<&'a File<'_>>) -> Self {
        Self::new(file.map_or_else(|| Box::new(std::iter::empty()) as _, File::pieces))
    }

    fn new(pieces: Box<dyn Iterator<Item = String> + 'a>) -> Self {
        let mut lines = Self {
            pieces,
            piece: String::new(),
            line: 0..0,
            number: 0,
        };
        lines.advance();
        Self { number: 0, ..lines }
    }

    /// With its line end. Empty after the last.
    fn line(&self) -> &str {
        &self.piece[self.line.clone()]
    }

    fn advance(&mut self) {
        let mut start = self.line.end;
        if start == self.piece.len() {
            (self.piece, start) = (
                self.pieces
                    .find(|piece| !piece.is_empty())
                    .unwrap_or_default(),
                0,
            );
        }
        self.line = start
            ..self.piece[start..]
                .find('\n')
                .map_or(self.piece.len(), |length| start + length + 1);
        self.number += 1;
    }

    fn write(&mut self, mark: u8, numbers: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
        while self.number < numbers.end {
            if self.number >= numbers.start {
                let end = if self.line().ends_with('\n') {
                    ""
                } else {
                    "\n\\ No newline at end of file\n"
                };
                [&[mark], self.line().as_bytes(), end.as_bytes()]
                    .iter()
                    .try_for_each(|bytes| out.write_all(bytes))?;
            }
            self.advance();
        }
        Ok(())
    }
}

/// The hunks have three lines of context, and no file's header.
pub(crate) fn between(old: &str, new: &str) -> String {
    let lines = [old, new].map(|text| Lines::new(Box::new([text.to_owned()].into_iter())));
    let mut bytes = Vec::new();
    write_hunks(by_content(old, new), lines, 3, &mut bytes).expect("a vector takes every write");
    with_procedures(&String::from_utf8_lossy(&bytes), old)
}

/// Names, after each hunk's header, the VBA procedure in which its first change lies.
fn with_procedures(hunks: &str, old: &str) -> String {
    let opens = |line: &&str| {
        let mut words = line
            .split_whitespace()
            .skip_while(|it| ["Public", "Private", "Friend", "Static"].contains(it));
        words
            .next()
            .is_some_and(|it| ["Sub", "Function", "Property"].contains(&it))
    };
    let closes = |line: &&str| ["End Sub", "End Function", "End Property"].contains(&line.trim());
    let (code, lines) = (
        Vec::from_iter(old.lines()),
        Vec::from_iter(hunks.split_inclusive('\n')),
    );
    let named = lines.iter().enumerate().map(|(index, &line)| {
        let start = line
            .strip_prefix("@@ -")
            .and_then(|it| it.split([',', ' ']).next()?.parse::<usize>().ok());
        let procedure = start.and_then(|start| {
            let unchanged = lines[index + 1..]
                .iter()
                .take_while(|it| it.starts_with(' '))
                .count();
            let before = code.get(..start.saturating_sub(1) + unchanged)?;
            before
                .iter()
                .copied()
                .rfind(|it| opens(it) || closes(it))
                .filter(opens)?
                .split('(')
                .next()
        });
        procedure.map_or(line.to_owned(), |it| {
            format!("{} {}\n", line.trim_end(), it.trim())
        })
    });
    named.collect()
}

pub(crate) fn write_hunks(
    operations: Vec<DiffOp>,
    [mut old, mut new]: [Lines<'_>; 2],
    context: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    for hunk in similar::group_diff_ops(operations, context.min(usize::MAX / 4)) {
        writeln!(out, "{}", similar::udiff::UnifiedHunkHeader::new(&hunk))?;
        for operation in hunk {
            match operation.as_tag_tuple() {
                (DiffTag::Equal, before, _) => old.write(b' ', before, out)?,
                (_, before, after) => old
                    .write(b'-', before, out)
                    .and_then(|()| new.write(b'+', after, out))?,
            }
        }
    }
    Ok(())
}

/// The operations so far, and the lines that they reach on each side.
#[derive(Default)]
struct Operations {
    list: Vec<DiffOp>,
    reached: (usize, usize),
}

impl Operations {
    fn replace_up_to(&mut self, (old, new): (usize, usize)) {
        let (old_index, new_index) = std::mem::replace(&mut self.reached, (old, new));
        let (old_len, new_len) = (old - old_index, new - new_index);
        self.list
            .extend((old_len + new_len > 0).then_some(DiffOp::Replace {
                old_index,
                old_len,
                new_index,
                new_len,
            }));
    }

    fn keep(&mut self, (old_index, new_index): (usize, usize)) {
        self.replace_up_to((old_index, new_index));
        self.reached = (old_index + 1, new_index + 1);
        match self.list.last_mut() {
            Some(DiffOp::Equal { len, .. }) => *len += 1,
            _ => self.list.push(DiffOp::Equal {
                old_index,
                new_index,
                len: 1,
            }),
        }
    }
}

/// Cell files are in the order of their addresses, so one pass finds the lines that stay.
pub(crate) fn by_address(mut old: Lines<'_>, mut new: Lines<'_>) -> Vec<DiffOp> {
    let address = |line: &str| {
        (
            line.is_empty(),
            line.split('\t')
                .next()
                .and_then(|text| CellRef::parse(text.as_bytes())),
        )
    };
    let mut operations = Operations::default();
    while !(old.line().is_empty() && new.line().is_empty()) {
        let order = if old.line() == new.line() {
            operations.keep((old.number, new.number));
            Ordering::Equal
        } else {
            address(old.line()).cmp(&address(new.line()))
        };
        if order.is_le() {
            old.advance();
        }
        if order.is_ge() {
            new.advance();
        }
    }
    operations.replace_up_to((old.number, new.number));
    operations.list
}

pub(crate) fn by_content(old: &str, new: &str) -> Vec<DiffOp> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut operations = Operations::default();
    kept_lines(&old, &new)
        .into_iter()
        .for_each(|pair| operations.keep(pair));
    operations.replace_up_to((old.len(), new.len()));
    operations.list
}

fn kept_lines(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let mut cuts = Vec::new();
    if old.len() * new.len() > MAX_PAIRS {
        let unique = unique(old.iter().enumerate(), new.iter().enumerate());
        let rising = longest_increasing(&unique.iter().map(|&((_, j), _)| j).collect::<Vec<_>>());
        cuts.extend(
            unique
                .iter()
                .zip(rising)
                .filter(|&(_, rises)| rises)
                .map(|(&(pair, _), _)| pair),
        );
    }
    let (mut kept, mut from) = (Vec::new(), (0, 0));
    for cut in cuts.into_iter().chain([(old.len(), new.len())]) {
        if (1..=MAX_PAIRS).contains(&((cut.0 - from.0) * (cut.1 - from.1))) {
            let found =
                similar::capture_diff(Algorithm::Myers, old, from.0..cut.0, new, from.1..cut.1);
            let equal = found
                .iter()
                .map(DiffOp::as_tag_tuple)
                .filter(|(tag, ..)| *tag == DiffTag::Equal);
            kept.extend(equal.flat_map(|(_, before, after)| before.zip(after)));
        }
        kept.extend((cut.0 < old.len()).then_some(cut));
        from = (cut.0 + 1, cut.1 + 1);
    }
    kept
}

//! Of the lines that both sides added in one place, finds those that are the same.

use std::hash::{DefaultHasher, Hash, Hasher};

use similar::{Algorithm, DiffTag};
use xldiff_formula::{Axis, Range};
use xldiff_snapshot::{Cells, Value, ValueType};

/// Two new lines with one key are one record if they agree in this part of their cells. Then the
/// cells that differ are conflicts. With another key, or less in common, both are kept.
const SAME_RECORD: f64 = 0.5;
/// Past this many pairs of lines, only equal ones are found.
const MAX_PAIRS: usize = 250_000;

/// A line's cells, each as a hash of its content and of where it is across the line.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Signature {
    pub cells: Vec<u64>,
    /// The first cell, if it is typed. In a list that is the record's key, unless it is a date, which
    /// many rows can share.
    pub key: Option<u64>,
}

impl Signature {
    /// `across` gives a place along the line in terms that both sides share. A formula counts
    /// without its references, which the two sides spell differently.
    pub fn of(cells: &Cells, axis: Axis, line: u32, across: &dyn Fn(u32) -> Option<u32>) -> Self {
        let mut this = Self::default();
        for cell in cells
            .within(Range::lines(axis, line, line))
            .filter(|cell| !cell.is_filled)
        {
            let mut hasher = DefaultHasher::new();
            across(cell.at.line(axis.other())).hash(&mut hasher);
            match (cell.formula, cell.value.plain()) {
                (Some(id), _) => cells.formula(id).without_areas().hash(&mut hasher),
                (_, Value::Number(number)) => number.hash(&mut hasher),
                (_, value) => value.content(Default::default()).hash(&mut hasher),
            }
            if this.cells.is_empty()
                && cell.is_hardcoded()
                && (axis == Axis::Column || cell.value_type() != Some(ValueType::Date))
            {
                this.key = Some(hasher.finish());
            }
            this.cells.push(hasher.finish());
        }
        this.cells.sort_unstable();
        this
    }

    fn shared_part(&self, other: &Self) -> f64 {
        let shared = self
            .cells
            .iter()
            .filter(|cell| other.cells.binary_search(cell).is_ok())
            .count();
        shared as f64 / self.cells.len().max(other.cells.len()).max(1) as f64
    }
}

/// Pairs of indexes, rising on both sides. `is_unique_key` tells whether our line's first cell is a
/// key that no two lines of its list share.
pub(super) fn same_lines(
    ours: &[Signature],
    theirs: &[Signature],
    is_unique_key: &dyn Fn(usize) -> bool,
) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let is_blank = |line: &Signature| line.cells.is_empty();
    let all_blank = ours.iter().chain(theirs).all(is_blank);
    for operation in similar::capture_diff_slices(Algorithm::Patience, ours, theirs) {
        match operation.as_tag_tuple() {
            // A spacer that each put beside a section of their own belongs to that section.
            (DiffTag::Equal, a, b) if all_blank || !ours[a.clone()].iter().all(is_blank) => {
                pairs.extend(a.zip(b))
            }
            (DiffTag::Replace, a, mut b) if a.len() * b.len() <= MAX_PAIRS => {
                for i in a {
                    let is_same = |&j: &usize| {
                        let (x, y) = (&ours[i], &theirs[j]);
                        x.key.is_some()
                            && x.key == y.key
                            && (is_unique_key(i) || x.shared_part(y) > SAME_RECORD)
                    };
                    if let Some(j) = b.clone().find(is_same) {
                        pairs.push((i, j));
                        b.start = j + 1;
                    }
                }
            }
            _ => {}
        }
    }
    pairs
}

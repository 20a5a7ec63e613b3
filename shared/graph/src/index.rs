//! Finds the rectangles that cross a rectangle: a packed tree of bounding boxes.

use xldiff_formula::{Axis, Range};

/// How many boxes each larger box is drawn around.
const FAN: usize = 8;

pub struct Index<T> {
    entries: Vec<(Range, T)>,
    /// The boxes around each `FAN` entries, then around each `FAN` of those, and so on.
    levels: Vec<Vec<Range>>,
}

impl<T: Copy> Index<T> {
    pub fn new(mut entries: Vec<(Range, T)>) -> Self {
        // Tall ranges stand together, or each would make its neighbours' boxes tall.
        entries.sort_by_key(|(range, _)| (range.extent(Axis::Row).ilog2() / 3, range.first));
        let around = |ranges: &mut dyn Iterator<Item = Range>| {
            ranges.reduce(Range::union).unwrap_or_default()
        };
        let mut levels = vec![
            entries
                .chunks(FAN)
                .map(|some| around(&mut some.iter().map(|entry| entry.0)))
                .collect::<Vec<_>>(),
        ];
        while let Some(top) = levels.last().filter(|top| top.len() > 1) {
            levels.push(
                top.chunks(FAN)
                    .map(|some| around(&mut some.iter().copied()))
                    .collect(),
            );
        }
        Self { entries, levels }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn crossing(&self, cells: Range) -> impl Iterator<Item = (Range, T)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            while let Some(&(range, value)) = self.entries.get(next) {
                // Pass over the largest box that starts here and misses.
                let starting = (next.trailing_zeros() / FAN.ilog2()).min(self.levels.len() as u32);
                let misses = |&level: &u32| {
                    self.levels[level as usize - 1][next / FAN.pow(level)]
                        .intersection(cells)
                        .is_none()
                };
                match (1..=starting).rev().find(misses) {
                    Some(level) => next += FAN.pow(level),
                    None => {
                        next += 1;
                        if range.intersection(cells).is_some() {
                            return Some((range, value));
                        }
                    }
                }
            }
            None
        })
    }
}

#[cfg(test)]
mod tests {
    use xldiff_formula::CellRef;

    use super::*;

    #[test]
    fn it_finds_what_a_plain_search_finds() {
        let range = |n: u32| {
            Range::new(
                CellRef::new(n * 7 % 90, n % 13),
                CellRef::new(n * 7 % 90 + n % 5 * n % 40, n % 13 + n % 3),
            )
        };
        let index = Index::new((0..700).map(|n| (range(n), n)).collect());
        for wanted in (1000..1050).map(range) {
            let mut found: Vec<u32> = index.crossing(wanted).map(|(_, n)| n).collect();
            found.sort_unstable();
            assert_eq!(
                found,
                (0..700)
                    .filter(|&n| range(n).intersection(wanted).is_some())
                    .collect::<Vec<_>>()
            );
        }
    }
}

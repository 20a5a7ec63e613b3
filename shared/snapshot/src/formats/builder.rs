//! Collects formats as a reader meets them, keeping only what differs from the layer below.

use std::collections::BTreeMap;

use xldiff_formula::{Axis, CellRef, MAX_COLUMNS, Range};

use super::{Band, FormatId, Formats, Run};

/// Takes the columns first, then each row followed by its cells.
#[derive(Default)]
pub struct FormatsBuilder {
    formats: Formats,
    by_column: Vec<FormatId>,
    /// The row being read. Its runs are the tail of `formats.runs`.
    open: Option<Band>,
    disordered: bool,
}

impl FormatsBuilder {
    pub fn columns(&mut self, first: u32, last: u32, format: FormatId) {
        let end = last.min(MAX_COLUMNS - 1) as usize + 1;
        if format != FormatId::DEFAULT && (first as usize) < end {
            self.by_column
                .resize(self.by_column.len().max(end), FormatId::DEFAULT);
            self.by_column[first as usize..end].fill(format);
        }
    }

    /// Starts a row. `format` is that of the whole row, if it has one.
    #[inline]
    pub fn row(&mut self, row: u32, format: Option<FormatId>) {
        let hides_nothing = format == Some(FormatId::DEFAULT) && self.by_column.is_empty();
        self.start(row, row, format.filter(|_| !hides_nothing));
    }

    #[inline]
    fn start(&mut self, first: u32, last: u32, row_format: Option<FormatId>) {
        self.close();
        let end = self.formats.runs.len();
        self.open = Some(Band {
            first,
            last,
            row_format,
            runs: end..end,
        });
    }

    #[inline(always)]
    pub fn cell(&mut self, at: CellRef, format: FormatId) {
        if self.open.as_ref().is_none_or(|band| band.first != at.row) {
            self.start(at.row, at.row, None);
        }
        let inherited = (self.open.as_ref().and_then(|band| band.row_format))
            .or_else(|| self.by_column.get(at.col as usize).copied())
            .unwrap_or_default();
        if format != inherited {
            let col = at.col as u16;
            self.run(Run {
                first: col,
                last: col,
                format,
            });
        }
    }

    #[inline]
    fn run(&mut self, run: Run) {
        let start = self.open.as_ref().map_or(0, |band| band.runs.start);
        match self.formats.runs[start..].last_mut() {
            Some(before) if before.last + 1 == run.first && before.format == run.format => {
                before.last = run.last;
            }
            before => {
                self.disordered |= before.is_some_and(|before| before.last >= run.first);
                self.formats.runs.push(run);
            }
        }
    }

    fn close(&mut self) {
        let Some(mut band) = self.open.take() else {
            return;
        };
        let Formats { bands, runs, .. } = &mut self.formats;
        band.runs.end = runs.len();
        match bands.last_mut() {
            _ if band.runs.is_empty() && band.row_format.is_none() => {}
            Some(above)
                if above.last + 1 == band.first
                    && above.row_format == band.row_format
                    && runs[above.runs.clone()] == runs[band.runs.clone()] =>
            {
                above.last = band.last;
                runs.truncate(band.runs.start);
            }
            above => {
                self.disordered |= above.is_some_and(|above| above.last >= band.first);
                bands.push(band);
            }
        }
    }

    /// The formats of rectangles that do not overlap. All other cells have the default.
    pub fn of_rectangles(mut rectangles: Vec<(Range, FormatId)>) -> Formats {
        rectangles.retain(|&(_, format)| format != FormatId::DEFAULT);
        let mut builder = Self::default();
        builder.ranges(Vec::new(), rectangles, usize::MAX);
        builder.finish()
    }

    pub fn finish(mut self) -> Formats {
        self.close();
        if self.disordered {
            let (rows, cells) = (self.formats.row_ranges(), self.formats.cell_ranges());
            self.formats = Formats::default();
            self.ranges(rows, cells, usize::MAX);
            self.close();
        }
        let mut first = 0;
        for same in self.by_column.chunk_by(|a, b| a == b) {
            let (last, format) = (first + same.len() as u16 - 1, same[0]);
            if format != FormatId::DEFAULT {
                self.formats.columns.push(Run {
                    first,
                    last,
                    format,
                });
            }
            first = last + 1;
        }
        self.formats
    }

    /// Adds the layers of rows and cells from ranges in any order. Where ranges of one layer
    /// overlap, one of them counts. False if that takes more than `limit` steps.
    pub(crate) fn ranges(
        &mut self,
        mut rows: Vec<(Range, FormatId)>,
        mut cells: Vec<(Range, FormatId)>,
        mut limit: usize,
    ) -> bool {
        rows.sort_by_key(|(range, _)| range.first);
        cells.sort_by_key(|(range, _)| range.first);
        let spans = rows
            .iter()
            .chain(&cells)
            .map(|(range, _)| range.span(Axis::Row));
        let mut edges: Vec<u32> = spans.flat_map(|(first, last)| [first, last + 1]).collect();
        edges.sort_unstable();
        edges.dedup();
        let (mut rows, mut cells) = (rows.into_iter().peekable(), cells.into_iter().peekable());
        let (mut row, mut open) = (None, BTreeMap::new());
        for pair in edges.windows(2) {
            let first = pair[0];
            while let Some(next) = rows.next_if(|(range, _)| range.first.row <= first) {
                row = Some(next);
            }
            open.retain(|_, (range, _): &mut (Range, FormatId)| range.last.row >= first);
            while let Some(next) = cells.next_if(|(range, _)| range.first.row <= first) {
                open.insert(next.0.first.col, next);
            }
            let Some(left) = limit.checked_sub(open.len()) else {
                return false;
            };
            limit = left;
            let row = row.filter(|(range, _)| range.last.row >= first);
            self.start(first, pair[1] - 1, row.map(|(_, format)| format));
            let mut free = 0;
            for &(range, format) in open.values() {
                let (first, last) = (free.max(range.first.col as u16), range.last.col as u16);
                if first <= last {
                    self.run(Run {
                        first,
                        last,
                        format,
                    });
                    free = last + 1;
                }
            }
        }
        true
    }
}

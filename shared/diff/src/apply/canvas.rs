//! Formats and states of lines, in a form that can be painted over.

use std::ops::RangeInclusive;

use rangemap::RangeInclusiveMap;
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{FormatId, Formats, FormatsBuilder, LineState};

use crate::compare::format_from;
use crate::mapping::{LineMap, Segment, span_from};

/// A sheet's formats by row and column. What is painted later covers what was there.
#[derive(Default)]
pub(super) struct Canvas(RangeInclusiveMap<u32, RangeInclusiveMap<u32, FormatId>>);

impl Canvas {
    /// Paints the formats of the rectangle `from` with its first cell at `to`.
    pub fn copy(
        &mut self,
        formats: &Formats,
        from: Range,
        to: CellRef,
        mut id: impl FnMut(FormatId) -> FormatId,
    ) {
        let mut row = from.first.row;
        while row <= from.last.row {
            let (band, last_row) = span_from(
                formats.bands(),
                |band| (band.first, band.last),
                Axis::Row,
                row,
            );
            let last_row = last_row.min(from.last.row);
            let (mut col, mut runs) = (from.first.col, Vec::new());
            while col <= from.last.col {
                let (format, last_col) = format_from(formats, band, col);
                let ends =
                    [col, last_col.min(from.last.col)].map(|col| col - from.first.col + to.col);
                runs.push((ends[0]..=ends[1], id(format)));
                col = last_col + 1;
            }
            self.paint(
                row - from.first.row + to.row..=last_row - from.first.row + to.row,
                &runs,
            );
            row = last_row + 1;
        }
    }

    /// Paints the formats of each of those rows and columns where the segments put them.
    pub fn carry(&mut self, formats: &Formats, all_rows: &[Segment], all_columns: &[Segment]) {
        for rows in all_rows {
            for columns in all_columns {
                let from = Range::new(
                    CellRef::new(rows.old, columns.old),
                    CellRef::new(rows.old_end() - 1, columns.old_end() - 1),
                );
                self.copy(formats, from, CellRef::new(rows.new, columns.new), |id| id);
            }
        }
    }

    pub fn paint(&mut self, rows: RangeInclusive<u32>, runs: &[(RangeInclusive<u32>, FormatId)]) {
        let blank = self
            .0
            .gaps(&rows)
            .map(|gap| (gap, RangeInclusiveMap::new()));
        let painted = self.0.overlapping(&rows).map(|(band, columns)| {
            (
                *band.start().max(rows.start())..=*band.end().min(rows.end()),
                columns.clone(),
            )
        });
        for (rows, mut columns) in Vec::from_iter(blank.chain(painted)) {
            columns.extend(runs.iter().cloned());
            self.0.insert(rows, columns);
        }
    }

    pub fn finish(self) -> Formats {
        let rectangles = self.0.iter().flat_map(|(rows, columns)| {
            columns.iter().map(move |(cols, &format)| {
                (
                    Range::new(
                        CellRef::new(*rows.start(), *cols.start()),
                        CellRef::new(*rows.end(), *cols.end()),
                    ),
                    format,
                )
            })
        });
        FormatsBuilder::of_rectangles(rectangles.collect())
    }
}

/// The segments of a map, and one for the lines that deletes drew in over the sheet's far edge.
/// Those look like the lines that were last.
pub(super) fn with_drawn_in(map: &LineMap, axis: Axis) -> Vec<Segment> {
    let end = map
        .segments()
        .iter()
        .map(Segment::new_end)
        .max()
        .unwrap_or(0);
    let drawn_in = (end < axis.size()).then(|| Segment::kept(end, end, axis.size() - end));
    map.segments().iter().copied().chain(drawn_in).collect()
}

/// The states of a sheet's rows, or of its columns.
#[derive(Default)]
pub(super) struct LineStates(RangeInclusiveMap<u32, LineState>);

impl LineStates {
    pub fn copy(&mut self, from: &[LineState], lines: &Segment) {
        self.0.remove(lines.new..=lines.new_end() - 1);
        let from = &from[from.partition_point(|state| state.last < lines.old)..];
        for state in from
            .iter()
            .take_while(|state| state.first < lines.old_end())
        {
            let [first, last] = [
                state.first.max(lines.old),
                state.last.min(lines.old_end() - 1),
            ]
            .map(|line| line - lines.old + lines.new);
            self.set(LineState {
                first,
                last,
                ..*state
            });
        }
    }

    pub fn set(&mut self, state: LineState) {
        self.0.insert(
            state.first..=state.last,
            LineState {
                first: 0,
                last: 0,
                ..state
            },
        );
    }

    pub fn finish(self) -> Vec<LineState> {
        let states = self.0.into_iter().map(|(lines, state)| LineState {
            first: *lines.start(),
            last: *lines.end(),
            ..state
        });
        LineState::tidy(states.collect())
    }
}

//! Builds the appearance of a sheet that is in no workbook yet.

use indexmap::IndexSet;
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Format, FormatId, LineState, RichText, Snapshot};

use super::canvas::{Canvas, LineStates, with_drawn_in};
use crate::compare::format_from;
use crate::mapping::{Segment, SheetPair, span_from};
use crate::model::Appearance;

/// The format of a cell, and the far corner of a rectangle from there that surely shares it.
pub fn format_run(formats: &xldiff_snapshot::Formats, at: CellRef) -> (FormatId, CellRef) {
    let (band, last_row) = span_from(
        formats.bands(),
        |band| (band.first, band.last),
        Axis::Row,
        at.row,
    );
    let (format, last_col) = format_from(formats, band, at.col);
    (format, CellRef::new(last_row, last_col))
}

impl Appearance {
    pub fn of(snapshot: &Snapshot, sheet: usize) -> Self {
        let sheet = &snapshot.sheets[sheet];
        Self {
            formats: sheet.formats.clone(),
            format_table: snapshot.formats.as_slice().into(),
            rich_text: sheet.rich_text.clone(),
            rows: sheet.rows.clone(),
            columns: sheet.columns.clone(),
        }
    }

    /// The same on the new sheet of a pair. As in Excel, an inserted line looks like the one before it.
    pub fn carried(self, pair: &SheetPair) -> Self {
        if pair.is_identity() {
            return self;
        }
        let segments = Axis::BOTH.map(|axis| with_drawn_in(pair.map(axis), axis));
        let [rows, columns] =
            [(&self.rows, &segments[0]), (&self.columns, &segments[1])].map(|(old, segments)| {
                let mut states = LineStates::default();
                segments.iter().for_each(|lines| states.copy(old, lines));
                states.finish()
            });
        let [all_rows, all_columns] = Axis::BOTH.map(|axis| {
            let map = pair.map(axis);
            let before = |(first, last): (u32, u32)| {
                Some((map.slot_backward(first.checked_sub(1)?)?, first..=last))
            };
            let inserted = map
                .added()
                .into_iter()
                .filter_map(before)
                .flat_map(|(old, lines)| lines.map(move |new| Segment::kept(old, new, 1)));
            Vec::from_iter(with_drawn_in(map, axis).into_iter().chain(inserted))
        });
        let mut canvas = Canvas::default();
        canvas.carry(&self.formats, &all_rows, &all_columns);
        let fonts = self
            .rich_text
            .iter()
            .filter_map(|(at, runs)| Some((pair.forward(at)?, runs.into())));
        Self {
            formats: canvas.finish(),
            rich_text: RichText::new(fonts.collect()),
            rows,
            columns,
            format_table: self.format_table,
        }
    }

    pub fn painted(self, rectangles: &[(Range, Format)]) -> Self {
        let mut table = IndexSet::<Format>::from_iter(self.format_table.iter().cloned());
        let mut canvas = Canvas::default();
        canvas.copy(&self.formats, Range::SHEET, CellRef::default(), |id| id);
        for (Range { first, last }, format) in rectangles {
            let id = FormatId(table.insert_full(format.clone()).0 as u32);
            canvas.paint(first.row..=last.row, &[(first.col..=last.col, id)]);
        }
        Self {
            formats: canvas.finish(),
            format_table: table.into_iter().collect(),
            ..self
        }
    }

    pub fn set_lines(&mut self, axis: Axis, new: &[LineState]) {
        let lines = if axis == Axis::Row {
            &mut self.rows
        } else {
            &mut self.columns
        };
        let mut states = LineStates::default();
        lines.iter().chain(new).for_each(|&state| states.set(state));
        *lines = states.finish();
    }
}

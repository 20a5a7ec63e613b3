//! Carries the old formats, widths and hidden lines along, and copies the edited ones over them.

use std::sync::Arc;

use indexmap::IndexSet;
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Format, FormatId, LineState, RichText, Sheet, Snapshot};

use super::canvas::{Canvas, LineStates, with_drawn_in};
use super::layout::Tab;
use crate::mapping::{Segment, SheetPair};
use crate::model::{Appearance, Operation};

/// The formats of the result. Old ones keep their ids.
pub(super) struct FormatTable {
    formats: IndexSet<Format>,
    /// If the default changes, so does every format that is based on it.
    new_default: Option<(Format, Vec<Arc<Appearance>>)>,
}

impl FormatTable {
    pub fn new(old: &Snapshot, operations: &[&Operation]) -> Self {
        let new_default = operations.iter().find_map(|operation| match operation {
            Operation::SetDefaultFormat { format, sheets, .. } => {
                Some(((**format).clone(), sheets.clone()))
            }
            _ => None,
        });
        let formats = match &new_default {
            Some((format, _)) => IndexSet::from([format.clone()]),
            None => old.formats.iter().cloned().collect(),
        };
        Self {
            formats,
            new_default,
        }
    }

    fn id(&mut self, format: &Format) -> FormatId {
        let known = self.formats.get_index_of(format);
        FormatId(known.unwrap_or_else(|| self.formats.insert_full(format.clone()).0) as u32)
    }

    pub fn finish(self) -> Vec<Format> {
        self.formats.into_iter().collect()
    }
}

/// Ranges of a new sheet whose look an operation brings.
struct BroughtLook<'a> {
    appearance: &'a Appearance,
    ranges: &'a [Range],
    has_formats: bool,
    has_line_states: bool,
}

fn source(operation: &Operation) -> Option<BroughtLook<'_>> {
    let (appearance, has_formats, has_line_states) = match operation {
        Operation::AddSheet { appearance, .. } | Operation::InsertLines { appearance, .. } => {
            (appearance, true, true)
        }
        Operation::SortLines { appearance, .. } => (appearance, true, false),
        Operation::SetFormats(edit) => (&edit.appearance, true, false),
        Operation::SetLineState { appearance, .. } => (appearance, false, true),
        Operation::ResizeLines(edit) => (&edit.appearance, false, true),
        _ => return None,
    };
    let ranges = Some(operation.ranges())
        .filter(|it| !it.is_empty())
        .unwrap_or(&[Range::SHEET]);
    Some(BroughtLook {
        appearance,
        ranges,
        has_formats,
        has_line_states,
    })
}

/// Sets the formats and the states of lines of `sheet`, and the fonts in text that were restyled.
pub(super) fn give(
    sheet: &mut Sheet,
    before: Option<(&Sheet, &SheetPair)>,
    tab: &Tab<'_>,
    table: &mut FormatTable,
) {
    let sources: Vec<BroughtLook<'_>> = tab.operations.iter().copied().filter_map(source).collect();
    [sheet.rows, sheet.columns] = Axis::BOTH.map(|axis| line_states(axis, before, &sources));

    let mut canvas = Canvas::default();
    let whole = table
        .new_default
        .as_ref()
        .and_then(|(_, sheets)| sheets.get(tab.index).cloned());
    match (whole, before) {
        (Some(new), _) => canvas.copy(&new.formats, Range::SHEET, CellRef::default(), |id| {
            table.id(&new.format_table[id.0 as usize])
        }),
        (None, Some((old, pair)))
            if pair.is_identity() && !sources.iter().any(|it| it.has_formats) =>
        {
            return sheet.formats = old.formats.clone();
        }
        (None, Some((old, pair))) => {
            let [rows, columns] = Axis::BOTH.map(|axis| with_drawn_in(pair.map(axis), axis));
            canvas.carry(&old.formats, &rows, &columns);
        }
        (None, None) => {}
    }
    let mut fonts = Vec::from_iter(sheet.rich_text.iter().map(|(at, runs)| (at, runs.into())));
    for BroughtLook {
        appearance, ranges, ..
    } in sources.iter().filter(|it| it.has_formats)
    {
        for &range in *ranges {
            canvas.copy(&appearance.formats, range, range.first, |id| {
                table.id(&appearance.format_table[id.0 as usize])
            });
        }
        let cells = sheet
            .rich_text
            .iter()
            .chain(appearance.rich_text.iter())
            .map(|(at, _)| at);
        let restyled = cells.filter(|&at| ranges.iter().any(|range| range.contains(at)));
        fonts.extend(restyled.map(|at| (at, appearance.rich_text.at(at).into())));
    }
    (sheet.formats, sheet.rich_text) = (canvas.finish(), RichText::new(fonts));
}

fn line_states(
    axis: Axis,
    before: Option<(&Sheet, &SheetPair)>,
    sources: &[BroughtLook<'_>],
) -> Vec<LineState> {
    let mut states = LineStates::default();
    if let Some((old, pair)) = before {
        with_drawn_in(pair.map(axis), axis)
            .iter()
            .for_each(|lines| states.copy(old.lines(axis), lines));
    }
    for source in sources.iter().filter(|it| it.has_line_states) {
        let Appearance { rows, columns, .. } = source.appearance;
        for range in source.ranges.iter().filter(|range| range.is_lines(axis)) {
            let first = range.first.line(axis);
            states.copy(
                if axis == Axis::Row { rows } else { columns },
                &Segment::kept(first, first, range.extent(axis)),
            );
        }
    }
    states.finish()
}

//! Carries the old formats, widths and hidden lines along, and copies the edited ones over them.

use std::sync::Arc;

use indexmap::IndexSet;
use rangemap::RangeInclusiveMap;
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{
    Format, FormatId, Formats, FormatsBuilder, LineState, RichText, Sheet, Snapshot,
};

use super::layout::Tab;
use crate::compare::{format_from, span_from};
use crate::mapping::{LineMap, Segment, SheetPair};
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

/// A sheet's formats by row and column. What is painted later covers what was there.
#[derive(Default)]
struct Canvas(RangeInclusiveMap<u32, RangeInclusiveMap<u32, FormatId>>);

impl Canvas {
    /// Paints the formats of the rectangle `from` with its first cell at `to`.
    fn copy(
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
            let rows = row - from.first.row + to.row..=last_row - from.first.row + to.row;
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
            row = last_row + 1;
        }
    }

    fn finish(self) -> Formats {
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
fn with_drawn_in(map: &LineMap, axis: Axis) -> Vec<Segment> {
    let end = map
        .segments()
        .iter()
        .map(Segment::new_end)
        .max()
        .unwrap_or(0);
    let drawn_in = (end < axis.size()).then(|| Segment::kept(end, end, axis.size() - end));
    map.segments().iter().copied().chain(drawn_in).collect()
}

/// Ranges of a new sheet whose look an operation brings.
struct Source<'a> {
    appearance: &'a Appearance,
    ranges: &'a [Range],
    has_formats: bool,
    has_line_states: bool,
}

fn source(operation: &Operation) -> Option<Source<'_>> {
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
    Some(Source {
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
    let sources: Vec<Source<'_>> = tab.operations.iter().copied().filter_map(source).collect();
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
            let all_columns = with_drawn_in(&pair.columns, Axis::Column);
            for rows in with_drawn_in(&pair.rows, Axis::Row) {
                for columns in &all_columns {
                    let from = Range::new(
                        CellRef::new(rows.old, columns.old),
                        CellRef::new(rows.old_end() - 1, columns.old_end() - 1),
                    );
                    canvas.copy(
                        &old.formats,
                        from,
                        CellRef::new(rows.new, columns.new),
                        |id| id,
                    );
                }
            }
        }
        (None, None) => {}
    }
    let mut fonts = Vec::from_iter(sheet.rich_text.iter().map(|(at, runs)| (at, runs.into())));
    for Source {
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
    sources: &[Source<'_>],
) -> Vec<LineState> {
    let mut states: RangeInclusiveMap<u32, LineState> = RangeInclusiveMap::new();
    let mut copy = |from: &[LineState], lines: &Segment| {
        states.remove(lines.new..=lines.new_end() - 1);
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
            states.insert(
                first..=last,
                LineState {
                    first: 0,
                    last: 0,
                    ..*state
                },
            );
        }
    };
    if let Some((old, pair)) = before {
        with_drawn_in(pair.map(axis), axis)
            .iter()
            .for_each(|lines| copy(old.lines(axis), lines));
    }
    for source in sources.iter().filter(|it| it.has_line_states) {
        let Appearance { rows, columns, .. } = source.appearance;
        for range in source.ranges.iter().filter(|range| range.is_lines(axis)) {
            let first = range.first.line(axis);
            copy(
                if axis == Axis::Row { rows } else { columns },
                &Segment::kept(first, first, range.extent(axis)),
            );
        }
    }
    let states = states.into_iter().map(|(lines, state)| LineState {
        first: *lines.start(),
        last: *lines.end(),
        ..state
    });
    LineState::tidy(states.collect())
}

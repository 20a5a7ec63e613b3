//! Compares how cells look, band by band, so that a million formatted rows cost one step.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use xldiff_formula::{Axis, CellRef, MAX_COLUMNS, MAX_ROWS, Range};
use xldiff_snapshot::{Band, FormatId, Formats, Run};

use super::looks::differences;
use super::rectangles::{Rectangles, format_edit};
use crate::mapping::{Mapper, Segment, SheetPair, span_from};
use crate::model::{FieldChange, FormatEdit, FormatOrigin};

/// Many formats of columns under many bands of rows cost their product.
const MAX_STEPS: usize = 100_000_000;

/// Place by place: one edit for each change of format, with all the ranges that had it.
pub(crate) fn compare_formats(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    warnings: &mut Vec<String>,
) -> Vec<FormatEdit> {
    let mut sweep = Sweep::over(mapper, pair, pair.rows.segments());
    // A sort takes some formats along and leaves others, as does a script.
    if !pair.rows.sorts().is_empty() && !sweep.restylings.is_empty() {
        let carried = Sweep::over(mapper, pair, &pair.rows.content_segments());
        sweep = if carried.size() < sweep.size() {
            carried
        } else {
            sweep
        };
    }
    let mut edits = Vec::new();
    if sweep.steps > MAX_STEPS {
        let name = &mapper.new.sheets[pair.new].name;
        warnings.push(format!(
            "{name}: its formats are too intricate to compare in full"
        ));
        edits.push(format_edit(mapper, pair, Vec::new(), Vec::new()));
    }
    for Restyling {
        fields,
        mut cells,
        origin,
    } in sweep.restylings
    {
        cells.ranges.sort_unstable();
        edits.push(FormatEdit {
            origin,
            ..format_edit(mapper, pair, cells.ranges, fields.into_iter().collect())
        });
    }
    edits
}

/// One change of format, and the cells that had it.
#[derive(Default)]
struct Restyling {
    fields: BTreeSet<FieldChange>,
    cells: Rectangles,
    origin: FormatOrigin,
}

/// Neighbouring columns of one band that had one restyling.
struct Stretch {
    /// Its index in [`Sweep::restylings`].
    restyling: usize,
    first: u32,
    last: u32,
}

struct Sweep<'a> {
    mapper: &'a Mapper<'a>,
    restylings: Vec<Restyling>,
    /// A restyling is known by what the cells were given; only where that is nothing, by what they lost.
    by_outcome: BTreeMap<(Vec<FieldChange>, FormatOrigin), usize>,
    by_formats: HashMap<(FormatId, FormatId, bool), Option<usize>>,
    /// From this column on there is no content, if lines shifted. Programs then rewrite the formats
    /// out there as they see fit, so only a gained fill or border is taken for an edit.
    margin: u32,
    steps: usize,
}

fn band_from(formats: &Formats, row: u32) -> (Option<&Band>, u32) {
    span_from(
        formats.bands(),
        |band| (band.first, band.last),
        Axis::Row,
        row,
    )
}

/// The format at a column, and the last column that surely shares it.
pub(crate) fn format_from(formats: &Formats, band: Option<&Band>, col: u32) -> (FormatId, u32) {
    let layer = |runs: &[Run]| {
        let ends = |run: &Run| (run.first.into(), run.last.into());
        let (run, last) = span_from(runs, ends, Axis::Column, col);
        (run.map(|run| run.format), last)
    };
    let (own, last) = layer(band.map_or(&[], |band| formats.runs(band)));
    match own.or(band.and_then(|band| band.row_format)) {
        Some(format) => (format, last),
        None => {
            let (format, column_last) = layer(formats.columns());
            (format.unwrap_or_default(), last.min(column_last))
        }
    }
}

impl<'a> Sweep<'a> {
    fn over(mapper: &'a Mapper<'a>, pair: &SheetPair, rows: &[Segment]) -> Self {
        let extent = (!pair.is_identity()).then(|| mapper.new.sheets[pair.new].cells.extent());
        let margin = extent
            .flatten()
            .map_or(MAX_COLUMNS, |extent| extent.last.col + 1);
        let mut sweep = Self {
            mapper,
            margin,
            restylings: Vec::new(),
            by_outcome: BTreeMap::new(),
            by_formats: HashMap::default(),
            steps: 0,
        };
        let (old, new) = (
            &mapper.old.sheets[pair.old].formats,
            &mapper.new.sheets[pair.new].formats,
        );
        let mut runs: Vec<Stretch> = Vec::new();
        for (index, segment) in rows.iter().enumerate() {
            // A range runs on over inserted rows, and to the edge of the sheet.
            let reach = match rows.get(index + 1) {
                Some(next) if !next.is_moved && !segment.is_moved => {
                    next.new.max(segment.new_end())
                }
                Some(_) => segment.new_end(),
                None if segment.old_end() == MAX_ROWS => MAX_ROWS,
                None => segment.new_end(),
            };
            let mut done = 0;
            while done < segment.len && sweep.steps <= MAX_STEPS {
                let ((a, a_last), (b, b_last)) = (
                    band_from(old, segment.old + done),
                    band_from(new, segment.new + done),
                );
                let end = (a_last + 1 - segment.old)
                    .min(b_last + 1 - segment.new)
                    .min(segment.len);
                runs.clear();
                for columns in pair.columns.segments() {
                    sweep.across((old, a), (new, b), columns, &mut runs);
                }
                let is_whole_columns = end == segment.len && a.is_none() && b.is_none();
                let rows = (
                    segment.new + done,
                    if is_whole_columns {
                        reach
                    } else {
                        segment.new + end
                    } - 1,
                );
                for run in &runs {
                    let range = Range::new(
                        CellRef::new(rows.0, run.first),
                        CellRef::new(rows.1, run.last),
                    );
                    sweep.restylings[run.restyling].cells.add(range);
                }
                done = end;
            }
        }
        sweep
    }

    fn across(
        &mut self,
        old: (&Formats, Option<&Band>),
        new: (&Formats, Option<&Band>),
        columns: &Segment,
        runs: &mut Vec<Stretch>,
    ) {
        let mut done = 0;
        while done < columns.len {
            let (a, a_last) = format_from(old.0, old.1, columns.old + done);
            let (b, b_last) = format_from(new.0, new.1, columns.new + done);
            let end = (a_last + 1 - columns.old)
                .min(b_last + 1 - columns.new)
                .min(columns.len);
            let (first, last) = (columns.new + done, columns.new + end - 1);
            // Columns that a deletion drew onto the sheet or an insert pushed off it say nothing.
            let is_at_edge = columns.old != columns.new
                && first.max(columns.old + done) + columns.old.abs_diff(columns.new) >= MAX_COLUMNS;
            match (
                self.restyling(a, b, first >= self.margin)
                    .filter(|_| !is_at_edge),
                runs.last_mut(),
            ) {
                (Some(restyling), Some(before))
                    if before.restyling == restyling && before.last + 1 == first =>
                {
                    before.last = last
                }
                (Some(restyling), _) => runs.push(Stretch {
                    restyling,
                    first,
                    last,
                }),
                (None, _) => {}
            }
            done = end;
            self.steps += 1;
        }
    }

    fn restyling(&mut self, a: FormatId, b: FormatId, in_margin: bool) -> Option<usize> {
        let Mapper {
            old, new, resave, ..
        } = *self.mapper;
        *self.by_formats.entry((a, b, in_margin)).or_insert_with(|| {
            let defaults = [old, new].map(|snapshot| snapshot.format(FormatId::DEFAULT));
            let mut fields = differences(old.format(a), new.format(b), Some(defaults));
            if fields.is_empty() {
                return None;
            }
            let is_respelled =
                |field: &FieldChange| resave.is_some_and(|it| it.only_respells(field));
            let is_by_save = fields.iter().all(is_respelled);
            fields.retain(|field| is_by_save || !is_respelled(field));
            let outcome = fields.iter().map(|f| FieldChange {
                old: f
                    .old
                    .clone()
                    .filter(|_| f.new.is_none() && f.field != "fill"),
                ..f.clone()
            });
            let shows = |f: &FieldChange| f.new.is_some() && matches!(&*f.field, "fill" | "border");
            let origin = if is_by_save {
                FormatOrigin::Save
            } else if in_margin && !fields.iter().any(shows) {
                FormatOrigin::Margin
            } else {
                FormatOrigin::Person
            };
            let restyling = *self
                .by_outcome
                .entry((outcome.collect(), origin))
                .or_insert(self.restylings.len());
            self.restylings
                .resize_with(self.restylings.len().max(restyling + 1), Restyling::default);
            self.restylings[restyling].fields.extend(fields);
            self.restylings[restyling].origin = origin;
            Some(restyling)
        })
    }

    fn size(&self) -> u64 {
        self.restylings
            .iter()
            .flat_map(|restyling| &restyling.cells.ranges)
            .map(|range| range.cell_count())
            .sum()
    }
}

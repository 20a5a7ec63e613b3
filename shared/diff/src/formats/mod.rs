//! Compares how cells look, band by band, so that a million formatted rows cost one step.

pub(crate) mod carried;
mod looks;
pub(crate) mod rich_text;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use xldiff_formula::{Axis, CellRef, MAX_COLUMNS, MAX_ROWS, Range};
use xldiff_snapshot::{Band, Calendar, FormatId, Formats, Run, Snapshot};

use self::looks::differences;
use crate::objects::describe;
use crate::references::Mapper;
use crate::spans::span_from;
use crate::{Action, Category, Change, FieldChange, PartOf, Segment, SheetPair};

/// Many formats of columns under many bands of rows cost their product.
const MOST_STEPS: usize = 100_000_000;

pub(crate) fn of_workbook(old: &Snapshot, new: &Snapshot) -> Vec<Change> {
    let year = |calendar| {
        Some(
            if calendar == Calendar::From1904 {
                "1904"
            } else {
                "1900"
            }
            .to_owned(),
        )
    };
    let calendar = FieldChange {
        field: "date system".to_owned(),
        old: year(old.calendar),
        new: year(new.calendar),
    };
    let default = differences(
        old.format(FormatId::DEFAULT),
        new.format(FormatId::DEFAULT),
        None,
    );
    let entries = [
        (
            Category::Workbook,
            "calendar",
            Vec::from_iter((calendar.old != calendar.new).then_some(calendar)),
        ),
        (Category::Format, "default format", default),
    ];
    let entry = |(category, name, fields): (Category, &str, _)| {
        let mut change = Change::new(category, Action::Modified, None);
        change.about_mut().name = Some(name.to_owned());
        describe(&mut change, fields);
        change
    };
    entries
        .into_iter()
        .filter(|entry| !entry.2.is_empty())
        .map(entry)
        .collect()
}

/// One entry for each way in which formats changed, with all the ranges that changed that way.
pub(crate) fn compare(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    warnings: &mut Vec<String>,
) -> Vec<Change> {
    let mut sweep = Sweep::over(mapper, pair, pair.rows.segments());
    // A sort takes some formats along and leaves others, as does a script.
    if !pair.rows.sorts().is_empty() && !sweep.ways.is_empty() {
        let carried = Sweep::over(mapper, pair, &pair.rows.content_segments());
        sweep = if carried.size() < sweep.size() {
            carried
        } else {
            sweep
        };
    }
    let name = &mapper.new.sheets[pair.new].name;
    let mut changes: Vec<Change> = Vec::new();
    if sweep.steps > MOST_STEPS {
        warnings.push(format!(
            "{name}: its formats are too intricate to compare in full"
        ));
        changes.push(Change::new(Category::Format, Action::Modified, Some(name)));
    }
    for way in sweep.ways {
        let mut change = Change::new(Category::Format, Action::Modified, Some(name));
        change.ranges = way.ranges;
        change.ranges.sort_unstable();
        change.part_of = way.is_incidental.then_some(if pair.columns.is_identity() {
            PartOf::Row
        } else {
            PartOf::Column
        });
        describe(&mut change, way.fields.into_iter().collect());
        changes.push(change);
    }
    changes
}

#[derive(Default)]
struct Way {
    fields: BTreeSet<FieldChange>,
    ranges: Vec<Range>,
    is_incidental: bool,
    /// By its columns, the lowest range so far.
    open: HashMap<(u32, u32), usize>,
}

struct Sweep<'a> {
    mapper: &'a Mapper<'a>,
    ways: Vec<Way>,
    /// A way is known by what the cells were given; only where that is nothing, by what they lost.
    by_outcome: BTreeMap<(Vec<FieldChange>, bool), usize>,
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
fn format_from(formats: &Formats, band: Option<&Band>, col: u32) -> (FormatId, u32) {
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
            ways: Vec::new(),
            by_outcome: BTreeMap::new(),
            by_formats: HashMap::default(),
            steps: 0,
        };
        let (old, new) = (
            &mapper.old.sheets[pair.old].formats,
            &mapper.new.sheets[pair.new].formats,
        );
        let mut runs: Vec<(usize, u32, u32)> = Vec::new();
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
            while done < segment.len && sweep.steps <= MOST_STEPS {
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
                runs.iter()
                    .for_each(|&(way, first, last)| sweep.ways[way].add(rows, (first, last)));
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
        runs: &mut Vec<(usize, u32, u32)>,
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
                self.way(a, b, first >= self.margin).filter(|_| !is_at_edge),
                runs.last_mut(),
            ) {
                (Some(way), Some(before)) if before.0 == way && before.2 + 1 == first => {
                    before.2 = last
                }
                (Some(way), _) => runs.push((way, first, last)),
                (None, _) => {}
            }
            done = end;
            self.steps += 1;
        }
    }

    fn way(&mut self, a: FormatId, b: FormatId, in_margin: bool) -> Option<usize> {
        let Mapper { old, new, .. } = *self.mapper;
        *self.by_formats.entry((a, b, in_margin)).or_insert_with(|| {
            let defaults = [old, new].map(|snapshot| snapshot.format(FormatId::DEFAULT));
            let fields = differences(old.format(a), new.format(b), Some(defaults));
            if fields.is_empty() {
                return None;
            }
            let outcome = fields.iter().map(|f| FieldChange {
                old: f
                    .old
                    .clone()
                    .filter(|_| f.new.is_none() && f.field != "fill"),
                ..f.clone()
            });
            let shows = |f: &FieldChange| f.new.is_some() && matches!(&*f.field, "fill" | "border");
            let is_incidental = in_margin && !fields.iter().any(shows);
            let way = *self
                .by_outcome
                .entry((outcome.collect(), is_incidental))
                .or_insert(self.ways.len());
            self.ways
                .resize_with(self.ways.len().max(way + 1), Way::default);
            self.ways[way].fields.extend(fields);
            self.ways[way].is_incidental = is_incidental;
            Some(way)
        })
    }

    fn size(&self) -> u64 {
        self.ways
            .iter()
            .flat_map(|way| &way.ranges)
            .map(|range| range.cell_count())
            .sum()
    }
}

impl Way {
    fn add(&mut self, (top, bottom): (u32, u32), (left, right): (u32, u32)) {
        match self
            .open
            .get(&(left, right))
            .map(|&index| &mut self.ranges[index])
        {
            Some(above) if above.last.row + 1 == top => above.last.row = bottom,
            _ => {
                self.open.insert((left, right), self.ranges.len());
                self.ranges.push(Range::new(
                    CellRef::new(top, left),
                    CellRef::new(bottom, right),
                ));
            }
        }
    }
}

/// The entry for cells whose formats changed in one way. They are in row-major order.
fn entry(sheet: &str, fields: Vec<FieldChange>, cells: &[CellRef]) -> Change {
    let mut way = Way::default();
    for run in cells.chunk_by(|a, b| (a.row, a.col + 1) == (b.row, b.col)) {
        way.add(
            (run[0].row, run[0].row),
            (run[0].col, run[run.len() - 1].col),
        );
    }
    let mut change = Change::new(Category::Format, Action::Modified, Some(sheet));
    change.ranges = way.ranges;
    describe(&mut change, fields);
    change
}

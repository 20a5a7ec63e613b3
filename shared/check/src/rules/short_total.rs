//! A total leaves out amounts that stand next to its range.
//!
//! `=SUM(G20:G24)` stands in G27, and G25 holds one more amount of the list. Excel does not stretch a
//! range over a row that is inserted after its end. Percentages, subtotals and amounts that another
//! total takes are not counted as left out.
//!
//! Stretch the range.

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_graph::Run;
use xldiff_snapshot::{Cell, Total, Value};

use crate::audit::{Audit, is_amount};
use crate::terms::Summed;
use crate::{Fault, Rule};

/// A total that is further than this from its range is a summary elsewhere.
const FARTHEST: u32 = 12;
/// More amounts than this above a range are a list of their own.
const MOST_LEFT_OUT_ABOVE: u32 = 3;
const MOST_READERS: usize = 20;

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for (run, tree) in audit.trees() {
        for summed in Summed::all(tree) {
            let mut hosts = audit.within((run.sheet, run.range)).map(|it| it.at);
            let Some((host, range, left_out)) = hosts.find_map(|host| {
                let (range, axis) = summed.in_line_with(host)?;
                let total = Sum {
                    audit,
                    run: Run {
                        range: host.into(),
                        ..run
                    },
                    range,
                    axis,
                };
                let left_out = total
                    .left_out()
                    .filter(|&it| !(summed.is_average && total.has_chosen_periods(it)))?;
                Some((total.run, range, left_out))
            }) else {
                continue;
            };
            let message = format!(
                "the total covers {range}, and leaves out {}",
                audit.name(run.sheet, (run.sheet, left_out))
            );
            let cells = Run {
                range: Range::new(host.range.first, run.range.last),
                ..run
            };
            faults.push(
                Fault::on(Rule::ShortTotal, cells, message).expecting(audit.with_range(
                    host,
                    summed.area,
                    range.union(left_out),
                )),
            );
        }
    }
}

/// One cell with a total, and the range in line with it that it adds up.
struct Sum<'s, 'a> {
    audit: &'s Audit<'a>,
    run: Run,
    range: Range,
    axis: Axis,
}

impl<'a> Sum<'_, 'a> {
    fn cell(&self, line: u32) -> Option<Cell<'a>> {
        let at = CellRef::on(self.axis, line, self.range.first.line(self.axis.other()));
        self.audit.cell((self.run.sheet, at))
    }

    fn left_out(&self) -> Option<Range> {
        let (first, last) = self.range.span(self.axis);
        let host = self.run.range.first;
        let gap = host
            .line(self.axis)
            .checked_sub(last + 1)
            .filter(|&gap| gap <= FARTHEST && first < last)?;
        let between = Vec::from_iter((last + 1..last + 1 + gap).filter_map(|line| self.cell(line)));
        if between.is_empty()
            && let Some(lines) = self.empty_lines(gap)
        {
            return Some(lines).filter(|&it| !self.audit.does_read(self.run, (self.run.sheet, it)));
        }
        let left_out = if between.is_empty() {
            self.above()
        } else {
            self.below(&between)
        }?;
        let total = Total {
            snapshot: self.audit.graph.snapshot,
            formula: self.audit.formula(self.run),
            place: (self.run.sheet, host),
            summed: (self.run.sheet, self.range),
        };
        total.leaves_out(left_out).then_some(left_out)
    }

    /// Gives the rows of the list that stand between the range and its total, with labels and no amounts yet.
    fn empty_lines(&self, gap: u32) -> Option<Range> {
        let cells = &self.audit.sheet(self.run.sheet).cells;
        let start = |row: u32| {
            cells.row(row)?.cells().next().map(|it| {
                (
                    it.at.col,
                    it.value.value_type(),
                    self.audit.sheet(self.run.sheet).formats.at(it.at),
                )
            })
        };
        let (last, own) = (
            self.range.last.row,
            start(self.range.last.row).filter(|it| it.0 < self.range.last.col)?,
        );
        let is_of_list = self.axis == Axis::Row
            && gap >= 2
            && (last + 1..=last + gap).all(|row| start(row) == Some(own));
        is_of_list.then(|| self.range.with_span(Axis::Row, (last + 1, last + gap)))
    }

    /// Gives the amounts between the range and its total.
    fn below(&self, between: &[Cell<'_>]) -> Option<Range> {
        let (audit, sheet) = (self.audit, self.run.sheet);
        let end = audit.within((sheet, self.range)).next_back()?;
        let belongs = |cell: &&Cell<'_>| {
            let is_unlike = cell.formula.is_some() && cell.formula != end.formula;
            is_amount(cell)
                && audit.is_percent((sheet, cell.at)) == audit.is_percent((sheet, end.at))
                && !(is_unlike && (self.axis == Axis::Column || self.is_derived(cell.at)))
                && !self.is_in_other_total(cell.at)
        };
        let amounts = Vec::from_iter(between.iter().take_while(belongs));
        let left_out = Range::new(amounts.first()?.at, amounts.last()?.at);
        let adjoins = left_out.first.line(self.axis) == self.range.last.line(self.axis) + 1;
        let is_unread = audit.graph.is_final(sheet, left_out.first);
        (adjoins && (amounts.len() == between.len() || (is_unread && amounts.len() == 1)))
            .then_some(left_out)
    }

    /// Whether a formula is worked out from two or more amounts of the range, as a subtotal is.
    fn is_derived(&self, at: CellRef) -> bool {
        let reads = self
            .audit
            .run_at((self.run.sheet, at))
            .into_iter()
            .flat_map(|run| self.audit.reads(run));
        let shared = reads.filter_map(|(sheet, range)| {
            range
                .intersection(self.range)
                .filter(|_| sheet == self.run.sheet)
        });
        shared.map(Range::cell_count).sum::<u64>() > 1
    }

    /// Whether a formula takes the amount together with this total, or in a list of its own.
    fn is_in_other_total(&self, at: CellRef) -> bool {
        let (audit, sheet) = (self.audit, self.run.sheet);
        audit
            .graph
            .dependents(sheet, at.into())
            .take(MOST_READERS)
            .any(|reader| {
                let reader = Run {
                    range: reader.cells.first.into(),
                    ..audit.graph.runs[reader.run]
                };
                let is_other_list = |(on, range): (usize, Range)| {
                    on == sheet
                        && range.contains(at)
                        && range.extent(self.axis) > 1
                        && range.intersection(self.range).is_none()
                };
                reader.sheet == sheet
                    && (audit.does_read(reader, (sheet, self.run.range))
                        || audit.reads(reader).any(is_other_list))
            })
    }

    /// Gives the amounts between a header and the range. The header may be a year, and an opening
    /// balance has another look.
    fn above(&self) -> Option<Range> {
        let (first, last) = self.range.span(self.axis);
        let top = self
            .cell(first)
            .filter(|_| self.axis == Axis::Row && last - first >= 2)?;
        let look = |cell: &Cell<'_>| self.audit.sheet(self.run.sheet).formats.at(cell.at);
        let belongs = |cell: Cell<'_>| {
            is_amount(&cell)
                && !cell.value.is_year()
                && cell.formula == top.formula
                && look(&cell) == look(&top)
        };
        let lines = (first.saturating_sub(MOST_LEFT_OUT_ABOVE)..first).rev();
        let start = lines
            .take_while(|&line| self.cell(line).is_some_and(belongs))
            .last()?;
        self.cell(start.checked_sub(1)?)?.value.text()?;
        Some(self.range.with_span(self.axis, (start, first - 1)))
    }

    /// An average is often meant to take only some periods, such as the past years and not the
    /// forecasts. Periods run along a row, or stand beside years or dates, or look different.
    fn has_chosen_periods(&self, left_out: Range) -> bool {
        let sheet = self.audit.sheet(self.run.sheet);
        let mut beside = sheet
            .cells
            .row(left_out.first.row)
            .into_iter()
            .flat_map(|row| row.cells().take(2));
        let is_period = |cell: Cell<'_>| {
            cell.at.col < left_out.first.col
                && (cell.value.is_year() || matches!(cell.value, Value::Date { .. }))
        };
        self.axis == Axis::Column
            || beside.any(is_period)
            || sheet.formats.at(left_out.first) != sheet.formats.at(self.range.last)
    }
}

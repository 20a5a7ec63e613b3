//! Flags new lines or cells with numbers just past an end of a total that covers their neighbours.

use std::collections::{BTreeMap, HashMap};

use xldiff_formula::{Area, Axis, CellRef, Expr, Formula, Prefix, Range, Shape};
use xldiff_snapshot::{Cells, FormulaId, Kind, Snapshot, Total};

use super::evidence::{MAX_NAMED, full_name};
use crate::mapping::{Mapper, Target};
use crate::model::{Action, Category, Change, Flag};

/// Where a range would start or end, if it stopped just short of something new.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    sheet: usize,
    axis: Axis,
    line: u32,
    is_end: bool,
}

/// The entries beside each edge, by their places in the diff, with their cells.
type Edges = BTreeMap<Edge, Vec<(usize, Range)>>;

/// A block of cells that a total adds up, as if the total stood in A1.
#[derive(Clone, Copy)]
struct Summed<'a> {
    prefix: &'a str,
    area: Area,
}

impl<'a> Summed<'a> {
    fn of(expr: &Expr<'a>) -> Option<Self> {
        match *expr {
            Expr::Area { prefix, area } if area.shape == Shape::Block => {
                Some(Self { prefix, area })
            }
            _ => None,
        }
    }
}

/// The blocks that each defined name stands for, by its sheet if it has one and its name in lower case.
struct Names<'a>(HashMap<(Option<usize>, String), Vec<Summed<'a>>>);

impl<'a> Names<'a> {
    fn of(snapshot: &'a Snapshot) -> Self {
        let names = snapshot.objects_of(Kind::Name).filter_map(|(sheet, name)| {
            let target = Expr::parse(name.as_name().refers_to).ok()?;
            let mut blocks = Vec::new();
            // One that is worked out, as with OFFSET, may well grow by itself.
            if target.calls().is_empty() {
                target.walk(&mut |expr| blocks.extend(Summed::of(expr)));
            }
            Some(((sheet, name.name.to_lowercase()), blocks))
        });
        Self(names.collect())
    }

    /// What a formula's totals add up, directly or through a name.
    fn summed_by(
        &self,
        formula: &'a Formula,
        snapshot: &Snapshot,
        sheet: usize,
    ) -> Vec<Summed<'a>> {
        let has_block = formula.references().any(|it| it.area.shape == Shape::Block);
        let Some(Ok(tree)) = (has_block || !self.0.is_empty()).then(|| formula.tree()) else {
            return Vec::new();
        };
        let mut summed = Vec::new();
        for expr in tree.totalled() {
            summed.extend(Summed::of(expr));
            if let Expr::Name { prefix, name } = *expr {
                let scope = match prefix {
                    "" => Some(sheet),
                    _ => snapshot.sheet_index(&Prefix::parse(prefix).sheet),
                };
                let find = |scope| self.0.get(&(scope, name.to_lowercase()));
                summed.extend(find(scope).or_else(|| find(None)).into_iter().flatten());
            }
        }
        summed
    }
}

fn edges(changes: &[Change]) -> Edges {
    let mut edges = Edges::new();
    for (index, change) in changes.iter().enumerate() {
        if !change.is_edit() || !matches!(change.action(), Action::Added | Action::Moved) {
            continue;
        }
        let sheet = change.operation.sheet().and_then(|sheet| sheet.new);
        let (Some(sheet), Some(place)) = (sheet, change.place()) else {
            continue;
        };
        for axis in Axis::BOTH {
            let mut add = |line, is_end| {
                let edge = Edge {
                    sheet,
                    axis,
                    line,
                    is_end,
                };
                edges.entry(edge).or_default().push((index, place));
            };
            let (first, last) = place.span(axis);
            let is_lines = change.category() == Category::of_lines(axis);
            if is_lines || change.category().is_content() {
                add(first.wrapping_sub(1), true);
            }
            // A cell just before a range is more often its header.
            if is_lines {
                add(last + 1, false);
            }
        }
    }
    edges
}

pub(crate) fn on_additions(mapper: &Mapper<'_>, changes: &mut [Change]) {
    let edges = edges(changes);
    if edges.is_empty() {
        return;
    }
    let names = Names::of(mapper.new);
    for (sheet, cells) in mapper
        .new
        .sheets
        .iter()
        .map(|sheet| &sheet.cells)
        .enumerate()
    {
        let ranges: Vec<_> = cells
            .formulas()
            .iter()
            .map(|it| names.summed_by(it, mapper.new, sheet))
            .collect();
        if ranges.iter().all(Vec::is_empty) {
            continue;
        }
        for (at, formula) in cells
            .iter()
            .filter_map(|cell| Some((cell.at, cell.formula?)))
        {
            let total = TotalCell {
                mapper,
                sheet,
                at,
                formula,
            };
            for &summed in &ranges[formula.index()] {
                total.flag_what_it_misses(summed, &edges, changes);
            }
        }
    }
}

/// A cell of the new workbook that totals a range.
struct TotalCell<'a> {
    mapper: &'a Mapper<'a>,
    sheet: usize,
    at: CellRef,
    formula: FormulaId,
}

impl TotalCell<'_> {
    fn cells(&self, sheet: usize) -> &Cells {
        &self.mapper.new.sheets[sheet].cells
    }

    fn flag_what_it_misses(&self, summed: Summed<'_>, edges: &Edges, changes: &mut [Change]) {
        let target = self
            .mapper
            .vocabulary
            .new_target(summed.prefix, Some(self.sheet));
        let Target::Sheet(sheet) = *target else {
            return;
        };
        let area = summed.area.placed_at(self.at).ordered();
        for (axis, is_end) in Axis::BOTH
            .into_iter()
            .flat_map(|axis| [(axis, true), (axis, false)])
        {
            let corner = if is_end { area.last } else { area.first };
            let edge = Edge {
                sheet,
                axis,
                line: corner.at.line(axis),
                is_end,
            };
            let Some(entries) = edges.get(&edge).filter(|_| area.range().extent(axis) > 1) else {
                continue;
            };
            // A running total or a moving window is filled along the axis, and ends anywhere.
            if !corner.is_fixed(axis) && self.is_filled_along(axis) {
                continue;
            }
            for &(index, place) in entries.iter().take(MAX_NAMED) {
                if self.misses(area, &edge, place) {
                    self.flag(&mut changes[index]);
                }
            }
        }
    }

    fn is_filled_along(&self, axis: Axis) -> bool {
        [-1, 1].into_iter().any(|by| {
            let beside = match axis {
                Axis::Row => self.at.offset(by, 0),
                Axis::Column => self.at.offset(0, by),
            };
            beside.and_then(|at| self.cells(self.sheet).get(at)?.formula) == Some(self.formula)
        })
    }

    /// Whether the total leaves out an amount of `added` that is in line with `area`.
    fn misses(&self, area: Area, edge: &Edge, added: Range) -> bool {
        let total = Total {
            snapshot: self.mapper.new,
            formula: self.cells(self.sheet).formula(self.formula),
            place: (self.sheet, self.at),
            summed: (edge.sheet, area.range()),
        };
        let in_line = area.range().with_span(edge.axis, added.span(edge.axis));
        (edge.sheet != self.sheet || !added.contains(self.at))
            && in_line
                .intersection(added)
                .is_some_and(|it| total.leaves_out(it))
    }

    fn flag(&self, change: &mut Change) {
        change.add_flag(Flag::OutsideRange);
        let name = full_name(self.mapper.new, (self.sheet, self.at));
        let named = &mut change.evidence.get_or_insert_default().totals;
        if named.len() < MAX_NAMED && named.last() != Some(&name) {
            named.push(name);
        }
    }
}

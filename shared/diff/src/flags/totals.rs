//! Flags new lines or cells with numbers just past an end of a total that covers their neighbours.

use std::collections::{BTreeMap, HashMap};

use xldiff_formula::{Area, Axis, CellRef, Formula, Prefix, Range, Shape, TokenKind, tokenize};
use xldiff_snapshot::{Cell, Cells, FormulaId, Kind, Snapshot};

use super::{MOST_NAMED, full_name};
use crate::references::{Mapper, Target};
use crate::{Action, Category, Change, Flag};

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

fn is_total(formula: &Formula) -> bool {
    const TOTALS: [&str; 9] = [
        "SUM",
        "AVERAGE",
        "COUNT",
        "MIN",
        "MAX",
        "SUBTOTAL(",
        "AGGREGATE(",
        "NPV(",
        "IRR(",
    ];
    TOTALS
        .iter()
        .any(|name| formula.without_areas().contains(name))
}

fn has_block(formula: &Formula) -> bool {
    formula.references().any(|r| r.area.shape == Shape::Block)
}

/// The defined names that stand for ranges, by their sheet if they have one, in lower case.
struct Names(HashMap<(Option<usize>, String), Formula>);

impl Names {
    fn of(snapshot: &Snapshot) -> Self {
        let names = snapshot.objects_of(Kind::Name).filter_map(|(sheet, name)| {
            let target = Formula::parse(name.fields.get("refers to")?, CellRef::default());
            // One that is worked out, as with OFFSET, may well grow by itself.
            let is_plain = has_block(&target) && !target.without_areas().contains('(');
            is_plain.then(|| ((sheet, name.name.to_lowercase()), target))
        });
        Self(names.collect())
    }

    /// If a formula is a total, the formulas that hold its ranges: itself, and the names that it uses.
    fn ranges_of<'a>(
        &'a self,
        formula: &'a Formula,
        snapshot: &Snapshot,
        sheet: usize,
    ) -> Vec<&'a Formula> {
        if !is_total(formula) {
            return Vec::new();
        }
        let words = tokenize(if self.0.is_empty() {
            ""
        } else {
            formula.without_areas()
        });
        let mut scope = Some(sheet);
        let named = words.filter_map(|word| {
            let next = match word.kind {
                TokenKind::Prefix => snapshot.sheet_index(&Prefix::parse(word.text).sheet),
                _ => Some(sheet),
            };
            let find = |scope| self.0.get(&(scope, word.text.to_lowercase()));
            let scope = std::mem::replace(&mut scope, next);
            (word.kind == TokenKind::Name).then(|| find(scope).or_else(|| find(None)))?
        });
        named
            .chain(Some(formula).filter(|it| has_block(it)))
            .collect()
    }
}

fn edges(mapper: &Mapper<'_>, changes: &[Change]) -> Edges {
    let names = mapper.new.sheets.iter().map(|sheet| sheet.name.as_str());
    let sheets: HashMap<&str, usize> = names.zip(0..).collect();
    let mut edges = Edges::new();
    for (index, change) in changes.iter().enumerate() {
        if !change.is_edit() || !matches!(change.action, Action::Added | Action::Moved) {
            continue;
        }
        let sheet = change.sheet.as_deref().and_then(|name| sheets.get(name));
        let (Some(&sheet), Some(place)) = (sheet, change.place()) else {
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
            let is_lines = change.category == Category::of_lines(axis);
            if is_lines || change.category.is_content() {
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
    let edges = edges(mapper, changes);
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
            .map(|it| names.ranges_of(it, mapper.new, sheet))
            .collect();
        if ranges.iter().all(Vec::is_empty) {
            continue;
        }
        for (at, formula) in cells
            .iter()
            .filter_map(|cell| Some((cell.at, cell.formula?)))
        {
            let total = Total {
                mapper,
                sheet,
                at,
                formula,
            };
            for holder in &ranges[formula.index()] {
                total.flag_what_it_misses(holder, &edges, changes);
            }
        }
    }
}

/// A cell of the new workbook that totals a range.
struct Total<'a> {
    mapper: &'a Mapper<'a>,
    sheet: usize,
    at: CellRef,
    formula: FormulaId,
}

impl Total<'_> {
    fn cells(&self, sheet: usize) -> &Cells {
        &self.mapper.new.sheets[sheet].cells
    }

    fn flag_what_it_misses(&self, holder: &Formula, edges: &Edges, changes: &mut [Change]) {
        for reference in holder.references().filter(|r| r.area.shape == Shape::Block) {
            let target = self
                .mapper
                .vocabulary
                .new_target(reference.prefix, Some(self.sheet));
            let Target::Sheet(sheet) = *target else {
                continue;
            };
            let area = reference.area.placed_at(self.at).ordered();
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
                let Some(entries) = edges.get(&edge).filter(|_| area.range().extent(axis) > 1)
                else {
                    continue;
                };
                // A running total or a moving window is filled along the axis, and ends anywhere.
                if !corner.is_fixed(axis) && self.is_filled_along(axis) {
                    continue;
                }
                for &(index, place) in entries.iter().take(MOST_NAMED) {
                    if self.misses(area, &edge, place) {
                        self.flag(&mut changes[index]);
                    }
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

    /// Whether `added` has an amount in line with `area`, and is not the total itself.
    fn misses(&self, area: Area, edge: &Edge, added: Range) -> bool {
        let (cells, summed) = (self.cells(edge.sheet), area.range());
        let beside = summed
            .with_span(edge.axis, added.span(edge.axis))
            .intersection(added);
        (edge.sheet != self.sheet || !added.contains(self.at))
            && beside.is_some_and(|beside| {
                cells
                    .within(beside)
                    .any(|cell| is_amount(cells, &cell, summed))
            })
    }

    fn flag(&self, change: &mut Change) {
        change.flag(Flag::OutsideRange, true);
        let name = full_name(self.mapper.new, (self.sheet, self.at));
        let named = &mut change.about_mut().data.totals;
        if named.len() < MOST_NAMED && named.last() != Some(&name) {
            named.push(name);
        }
    }
}

/// A number, or a formula other than a subtotal of the range itself.
fn is_amount(cells: &Cells, cell: &Cell<'_>, total: Range) -> bool {
    let Some(formula) = cell.formula.map(|id| cells.formula(id)) else {
        return cell.value.number().is_some();
    };
    let sums_it = formula.references().any(|r| {
        r.prefix.is_empty()
            && r.area.shape == Shape::Block
            && r.area
                .placed_at(cell.at)
                .range()
                .intersection(total)
                .is_some()
    });
    !sums_it && cell.value.text().is_none()
}

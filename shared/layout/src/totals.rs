//! Tells a total from the cells that it sums up.

use xldiff_formula::{Axis, CellRef, Range, Shape};
use xldiff_snapshot::{Cell, Cells};

use crate::words::TOTALS;

/// Whether a formula reads several of some cells, as `=SUM(B2:B4)` and `=B2+B3+B4` do. One that is filled
/// from line to line of the axis, such as a moving average, is no total.
pub fn sums_up(cells: &Cells, cell: &Cell<'_>, among: Range, axis: Axis) -> bool {
    let Some(id) = cell.formula else {
        return false;
    };
    let has_same_formula = |step| {
        let other = match axis {
            Axis::Row => cell.at.offset(step, 0),
            Axis::Column => cell.at.offset(0, step),
        };
        other
            .and_then(|it| cells.get(it))
            .is_some_and(|it| it.formula == Some(id))
    };
    let on_own_sheet = cells
        .formula(id)
        .references()
        .filter(|it| it.prefix.is_empty());
    let mut read = on_own_sheet.filter_map(|it| {
        let range = it.area.placed_at(cell.at).range();
        // `=SUM(B2:B2)` is the total of one record, but `=SUM(B2:D2)` sums up no rows.
        let is_range = it.area.shape == Shape::Block
            && range.extent(axis) >= range.extent(axis.other()).min(2);
        Some((
            range
                .intersection(among)
                .filter(|_| !range.contains(cell.at))?,
            is_range,
        ))
    });
    let reads_several = read.next().is_some_and(|(first, is_range)| {
        is_range || read.any(|(other, is_range)| is_range || other.span(axis) != first.span(axis))
    });
    reads_several && !has_same_formula(-1) && !has_same_formula(1)
}

/// The cell in a block's last row that is labelled as a total, and holds the sum of its column as a typed number.
pub fn typed_total(cells: &Cells, block: Range) -> Option<CellRef> {
    let mut last = cells.within(block.with_span(Axis::Row, (block.last.row, block.last.row)));
    last.find(|it| it.value.text().is_some_and(|text| TOTALS.are_in(text)))?;
    let number = |cell: Cell<'_>| Some(cell.value.number()?.to_f64());
    let is_sum = |cell: &Cell<'_>| {
        let column = cells.within(block.with_span(Axis::Column, (cell.at.col, cell.at.col)));
        let above = column
            .filter(|it| it.at != cell.at)
            .filter_map(number)
            .reduce(|a, b| a + b);
        // Whoever typed it may have rounded it.
        above
            .zip(number(*cell))
            .is_some_and(|(sum, own)| (sum - own).abs() < 0.5)
    };
    last.filter(Cell::is_hardcoded).find(is_sum).map(|it| it.at)
}

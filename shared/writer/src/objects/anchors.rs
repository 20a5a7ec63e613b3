//! The cells under a drawing, in DrawingML and in VML.

use xldiff_formula::{CellRef, Range};
use xldiff_package::xml::Element;
use xldiff_snapshot::{Kind, Object};

use super::job::Stored;

fn corner(node: &Element) -> Option<CellRef> {
    let number = |name| node.child(name)?.text.trim().parse().ok();
    CellRef::default().offset(number("row")?, number("col")?)
}

/// Of an anchor, or of the first anchor in an `mc:AlternateContent`.
pub(super) fn cells_of(anchor: &Element) -> Option<Range> {
    let first = anchor.all("from").find_map(corner)?;
    Some(Range::new(
        first,
        anchor.all("to").find_map(corner).unwrap_or(first),
    ))
}

pub(super) fn set_cells(anchor: &mut Element, cells: Range) {
    if cells_of(anchor) == Some(cells) {
        return;
    }
    anchor.walk(&mut |node| {
        let at = match node.name.as_str() {
            "from" => cells.first,
            "to" => cells.last,
            _ => return,
        };
        if corner(node).is_some() {
            node.ensure("row").text = at.row.to_string();
            node.ensure("col").text = at.col.to_string();
        }
    });
}

/// Where a drawing over these cells of a stored sheet is in the output.
pub(super) fn carried(cells: Range, stored: &Stored) -> Range {
    let shape = Object::at(Kind::Shape, vec![cells]);
    let shape = stored.side.to_output.carried(&shape, Some(stored.sheet));
    shape
        .and_then(|it| it.ranges.first().copied())
        .unwrap_or(cells)
}

/// The cells under a VML shape.
pub(super) fn legacy_cells(shape: &Element) -> Option<Range> {
    let mut cells = None;
    move_legacy(&mut shape.find("Anchor")?.clone(), |it| *cells.insert(it));
    cells
}

/// Changes the cells of a VML `x:Anchor`: column, offset, row and offset, for each of two corners.
pub(super) fn move_legacy(anchor: &mut Element, to: impl FnOnce(Range) -> Range) {
    let numbers = anchor.text.split(',').map(|it| it.trim().parse().ok());
    let numbers: Option<Vec<i32>> = numbers.collect();
    let Some(&[left, x, top, y, right, end_x, bottom, end_y]) = numbers.as_deref() else {
        return;
    };
    let corner = |row, col| CellRef::default().offset(row, col);
    let Some((first, last)) = corner(top, left).zip(corner(bottom, right)) else {
        return;
    };
    let before = Range::new(first, last);
    let now = to(before);
    if now != before {
        let (first, last) = (now.first, now.last);
        anchor.text = format!(
            "{}, {x}, {}, {y}, {}, {end_x}, {}, {end_y}",
            first.col, first.row, last.col, last.row
        );
    }
}

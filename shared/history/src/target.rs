//! The cells that a user asks `blame` about.

use xldiff_diff::Place;
use xldiff_formula::{Prefix, Range};
use xldiff_layout::{PlaceError, Spot, locate};
use xldiff_snapshot::{Kind, Snapshot, folded};

pub(crate) struct Target {
    /// `Model!H101`, `Model!B2:D9` or `Model`.
    pub name: String,
    pub sheet: usize,
    /// One cell, even if it is empty; or those cells of a range that hold something.
    pub places: Vec<Place>,
    pub is_range: bool,
}

impl Target {
    pub fn find(snapshot: &Snapshot, text: &str) -> Result<Self, PlaceError> {
        let (sheet, range) = match whole_sheet(snapshot, text) {
            Some(sheet) => (sheet, Range::SHEET),
            None => locate(snapshot, text)?,
        };
        let cells = &snapshot.sheets[sheet].cells;
        // A cell that shows part of an array's result belongs to that array's formula.
        let arrays = cells.fills().iter().map(|fill| fill.range);
        let mut formulas = arrays
            .filter(|it| it.intersection(range).is_some())
            .map(|it| it.first);
        if range.cell_count() == 1 {
            let place = (sheet, formulas.next().unwrap_or(range.first));
            return Ok(Self {
                name: address(snapshot, place),
                sheet,
                places: vec![place],
                is_range: false,
            });
        }
        let typed = cells
            .within(range)
            .filter(|cell| !cell.is_filled)
            .map(|cell| cell.at);
        let outside = formulas.filter(|&at| !range.contains(at));
        let name = snapshot.sheets[sheet].name.clone();
        Ok(Self {
            name: match range == Range::SHEET {
                true => name,
                false => Spot { sheet: name, range }.to_string(),
            },
            sheet,
            places: outside.chain(typed).map(|at| (sheet, at)).collect(),
            is_range: true,
        })
    }
}

/// `Model`, `'Q1 plan'` or `Model!`. Without the `!`, a defined name or a cell's address comes first.
fn whole_sheet(snapshot: &Snapshot, text: &str) -> Option<usize> {
    let text = text.trim();
    let is_name = snapshot
        .objects_of(Kind::Name)
        .any(|(_, it)| folded(&it.name) == folded(text));
    let is_address = snapshot.sheets.len() == 1 && text.parse::<Range>().is_ok();
    if is_name || is_address {
        return None;
    }
    snapshot.find_sheet(&Prefix::parse(text.strip_suffix('!').unwrap_or(text)).sheet)
}

pub(crate) fn address(snapshot: &Snapshot, (sheet, at): Place) -> String {
    let spot = Spot {
        sheet: snapshot.sheets[sheet].name.clone(),
        range: at.into(),
    };
    spot.to_string()
}
